// What the adapter does before and after each call, beyond its span. Overloads are chosen by the
// type of the call's parameters, and run with the Work locked.
#ifndef CLIENT_ADAPTERS_LEVEL_ZERO_HOOKS_H_
#define CLIENT_ADAPTERS_LEVEL_ZERO_HOOKS_H_

#include <level_zero/layers/zel_tracing_register_cb.h>

#include <concepts>
#include <optional>

#include "client/adapters/level_zero/work.h"

namespace tracer::level_zero {

// From a call's prologue to its epilogue.
struct Call {
  bool recording;
  uint64_t launch_id;  // 0 unless the call is a launch
  std::optional<Command> command;
  ze_event_pool_desc_t pool_desc;
};

inline uint64_t NewLaunchId() {
  static uint64_t last = 0;
  return ++last;
}

template <typename Params, typename... Kinds>
concept OneOf = (std::same_as<Params, Kinds> || ...);

inline std::string KernelName(ze_kernel_handle_t kernel) {
  size_t size = 0;
  zeKernelGetName(kernel, &size, nullptr);
  std::string name(size, '\0');
  zeKernelGetName(kernel, &size, name.data());
  return name.substr(0, name.find('\0'));
}

Command Describe(
    const OneOf<ze_command_list_append_launch_kernel_params_t,
                ze_command_list_append_launch_cooperative_kernel_params_t> auto& params) {
  Command command{KernelName(*params.phKernel), TRACER_WORK_KERNEL};
  if (const ze_group_count_t* groups = *params.ppLaunchFuncArgs) {
    command.sizes.Add("groups_x", groups->groupCountX)
        .Add("groups_y", groups->groupCountY)
        .Add("groups_z", groups->groupCountZ);
  }
  return command;
}
inline Command Describe(const ze_command_list_append_launch_kernel_indirect_params_t& params) {
  return {KernelName(*params.phKernel), TRACER_WORK_KERNEL};
}
inline Command Describe(
    const ze_command_list_append_launch_multiple_kernels_indirect_params_t& /*params*/) {
  return {"multiple_kernels", TRACER_WORK_KERNEL};
}
Command Describe(
    const OneOf<ze_command_list_append_memory_copy_params_t,
                ze_command_list_append_memory_copy_from_context_params_t> auto& params) {
  return {"memory_copy", TRACER_WORK_COPY, adapters::Sizes().Add("bytes", *params.psize)};
}
inline Command Describe(const ze_command_list_append_memory_copy_region_params_t& params) {
  const ze_copy_region_t* region = *params.psrcRegion;
  const uint64_t bytes =
      region == nullptr ? 0
                        : uint64_t{region->width} * region->height * std::max(region->depth, 1U);
  return {"memory_copy_region", TRACER_WORK_COPY, adapters::Sizes().Add("bytes", bytes)};
}
inline Command Describe(const ze_command_list_append_memory_fill_params_t& params) {
  return {"memory_fill", TRACER_WORK_FILL, adapters::Sizes().Add("bytes", *params.psize)};
}
Command Describe(
    const OneOf<ze_command_list_append_image_copy_params_t,
                ze_command_list_append_image_copy_region_params_t,
                ze_command_list_append_image_copy_to_memory_params_t,
                ze_command_list_append_image_copy_from_memory_params_t,
                ze_command_list_append_image_copy_to_memory_ext_params_t,
                ze_command_list_append_image_copy_from_memory_ext_params_t> auto& /*params*/) {
  return {"image_copy", TRACER_WORK_COPY};
}

template <typename Params>
concept Append = requires(Params params) {
  Describe(params);
};

void Before(Work& work, Call& call, Append auto& params) {
  const List* list = work.FindList(*params.phCommandList);
  if (!call.recording || list == nullptr) return;
  work.ChooseEvent(*list, call.command.emplace(Describe(params)), *params.phSignalEvent);
  if (list->queue != 0) call.launch_id = NewLaunchId();
}
void After(Work& work, Call& call, Append auto& params, bool ok) {
  if (call.command)
    work.Appended(*work.FindList(*params.phCommandList), *std::move(call.command), ok,
                  call.launch_id);
}

inline std::vector<const List*> ListsOf(
    Work& work, const ze_command_queue_execute_command_lists_params_t& params) {
  std::vector<const List*> lists;
  for (uint32_t i = 0; *params.pphCommandLists != nullptr && i < *params.pnumCommandLists; ++i) {
    if (const List* list = work.FindList((*params.pphCommandLists)[i])) lists.push_back(list);
  }
  return lists;
}
inline void Before(Work& work, Call& call,
                   ze_command_queue_execute_command_lists_params_t& params) {
  for (const List* list : ListsOf(work, params)) work.BeforeExecuting(*list);
  if (call.recording) call.launch_id = NewLaunchId();
}
inline void After(Work& work, Call& call, ze_command_queue_execute_command_lists_params_t& params,
                  bool ok) {
  if (!call.recording) return;
  bool any = false;
  for (const List* list : ListsOf(work, params)) {
    any = (ok && work.Executed(*list, work.QueueNumber(*params.phCommandQueue), call.launch_id)) ||
          any;
  }
  if (!any) tracer_launch_cancel(category, call.launch_id);
}

inline void After(Work& work, Call& /*call*/, ze_command_queue_create_params_t& params, bool ok) {
  if (ok) work.QueueNumber(**params.pphCommandQueue, /*is_new=*/true);
}
inline void After(Work& work, Call& /*call*/, ze_command_list_create_params_t& params, bool ok) {
  if (ok) work.ListCreated(**params.pphCommandList, {*params.phContext, *params.phDevice});
}
inline void After(Work& work, Call& /*call*/, ze_command_list_create_immediate_params_t& params,
                  bool ok) {
  if (!ok) return;
  ze_command_list_handle_t list = **params.pphCommandList;
  work.ListCreated(list,
                   {*params.phContext, *params.phDevice, work.QueueNumber(list, /*is_new=*/true)});
}
inline void Before(Work& work, Call& /*call*/, ze_command_list_reset_params_t& params) {
  work.ListEmptied(*params.phCommandList, /*destroyed=*/false);
}
inline void Before(Work& work, Call& /*call*/, ze_command_list_destroy_params_t& params) {
  work.ListEmptied(*params.phCommandList, /*destroyed=*/true);
}
inline void Before(Work& work, Call& /*call*/, ze_context_destroy_params_t& params) {
  work.ContextEnds(*params.phContext);
}

// A session may start at any time, so every pool that can take stamps is made to.
inline void Before(Work& /*work*/, Call& call, ze_event_pool_create_params_t& params) {
  const ze_event_pool_desc_t* desc = *params.pdesc;
  if (desc == nullptr || desc->pNext != nullptr || (desc->flags & ~kTimingFlags) != 0) return;
  call.pool_desc = *desc;
  call.pool_desc.flags = kTimingFlags;
  *params.pdesc = &call.pool_desc;
}
inline void After(Work& work, Call& /*call*/, ze_event_pool_create_params_t& params, bool ok) {
  if (ok) work.events().PoolCreated(**params.pphEventPool, (*params.pdesc)->flags);
}
inline void After(Work& work, Call& /*call*/, ze_event_create_params_t& params, bool ok) {
  if (ok) work.events().Created(**params.pphEvent, *params.phEventPool);
}
inline void Before(Work& work, Call& /*call*/, ze_event_destroy_params_t& params) {
  work.Settle(*params.phEvent);
  work.events().Destroyed(*params.phEvent);
}
inline void Before(Work& work, Call& /*call*/, ze_event_host_reset_params_t& params) {
  work.Settle(*params.phEvent);
}

void After(Work& work, Call& /*call*/,
           OneOf<ze_command_queue_synchronize_params_t, ze_fence_host_synchronize_params_t,
                 ze_event_host_synchronize_params_t> auto& /*params*/,
           bool ok) {
  if (ok) work.Collect(/*all=*/false);
}

}  // namespace tracer::level_zero

#endif  // CLIENT_ADAPTERS_LEVEL_ZERO_HOOKS_H_
