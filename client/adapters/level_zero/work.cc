#include "client/adapters/level_zero/work.h"

#include <optional>
#include <utility>

namespace tracer::level_zero {
namespace {

std::optional<ze_kernel_timestamp_data_t> Stamps(ze_event_handle_t event) {
  ze_kernel_timestamp_result_t result{};
  if (zeEventQueryStatus(event) != ZE_RESULT_SUCCESS ||
      zeEventQueryKernelTimestamp(event, &result) != ZE_RESULT_SUCCESS) {
    return std::nullopt;
  }
  return result.global;
}

uint64_t StaleStart(const Command& command) {
  return command.event == nullptr || command.event_is_ours
             ? 0
             : Stamps(command.event).value_or(ze_kernel_timestamp_data_t{}).kernelStart;
}

}  // namespace

uint32_t Work::QueueNumber(const void* queue, bool is_new) {
  uint32_t& number = queues_[queue];
  if (is_new || number == 0) number = ++queues_ever_;
  return number;
}

List* Work::FindList(ze_command_list_handle_t handle) {
  const auto found = lists_.find(handle);
  return found == lists_.end() ? nullptr : &found->second;
}

void Work::ListEmptied(ze_command_list_handle_t handle, bool destroyed) {
  List* list = FindList(handle);
  if (list == nullptr) return;
  if (list->queue != 0) {
    for (std::list<Running>& queue = running_[list->queue]; !queue.empty();)
      Settle(queue.front().command->event);
    running_.erase(list->queue);
  }
  for (const std::shared_ptr<Command>& command : std::exchange(list->commands, {})) {
    const auto running = by_event_.find(command->event);
    if (running != by_event_.end() && running->second->list == list) Settle(command->event);
    if (command->event_is_ours) events_.GiveBack(list->context, command->event);
  }
  if (destroyed) lists_.erase(handle);
}

void Work::ChooseEvent(const List& list, Command& command, ze_event_handle_t& signal) {
  if (list.queue != 0) Collect(/*all=*/false);
  if (signal == nullptr) {
    signal = command.event = events_.TakeSpare(list.context);
    command.event_is_ours = signal != nullptr;
  } else if (events_.CanTime(signal)) {
    command.event = signal;
  }
  if (list.queue == 0) return;
  Settle(command.event);
  command.stale_start = StaleStart(command);
  devices_.Find(list.device);
}

void Work::Appended(List& list, Command command, bool succeeded, uint64_t launch_id) {
  if (!succeeded && command.event_is_ours) events_.GiveBack(list.context, command.event);
  auto kept = std::make_shared<Command>(std::move(command));
  if (list.queue == 0) {
    if (succeeded) list.commands.push_back(std::move(kept));
  } else if (!succeeded || !Follow({std::move(kept), &list, list.queue, launch_id})) {
    tracer_launch_cancel(category, launch_id);
  }
}

void Work::BeforeExecuting(const List& list) {
  for (const std::shared_ptr<Command>& command : list.commands) {
    Settle(command->event);
    if (command->event_is_ours) zeEventHostReset(command->event);
    command->stale_start = StaleStart(*command);
  }
  if (!list.commands.empty()) devices_.Find(list.device);
}

bool Work::Executed(const List& list, uint32_t queue, uint64_t launch_id) {
  bool any = false;
  for (const std::shared_ptr<Command>& command : list.commands)
    any = Follow({command, &list, queue, launch_id}) || any;
  return any;
}

bool Work::Follow(Running running) {
  ze_event_handle_t event = running.command->event;
  if (event == nullptr) {
    tracer_count_dropped(category, 1);
    return false;
  }
  // A list that signals one event twice leaves only the later stamps.
  if (const auto earlier = by_event_.find(event); earlier != by_event_.end())
    Finish(earlier->second, false);
  std::list<Running>& queue = running_[running.queue];
  by_event_[event] = queue.insert(queue.end(), std::move(running));
  return true;
}

bool Work::Record(const Running& running) {
  const Command& command = *running.command;
  const auto stamps = Stamps(command.event);
  if (!stamps || (command.stale_start != 0 && stamps->kernelStart == command.stale_start))
    return false;
  tracer_completion completion{command.name.c_str(), running.launch_id,   running.queue,
                               command.kind,         stamps->kernelStart, stamps->kernelEnd};
  command.sizes.AttachTo(completion);
  tracer_complete(devices_.Find(running.list->device), &completion);
  return true;
}

std::list<Work::Running>::iterator Work::Finish(std::list<Running>::iterator running,
                                                bool recorded) {
  const Command& command = *running->command;
  if (!recorded) {
    tracer_count_dropped(category, 1);
    tracer_launch_cancel(category, running->launch_id);
  }
  // One that may yet be signalled is not used again.
  if (recorded && command.event_is_ours && running->list->queue != 0)
    events_.GiveBack(running->list->context, command.event);
  by_event_.erase(command.event);
  return running_[running->queue].erase(running);
}

void Work::Collect(bool all) {
  for (auto& [number, queue] : running_) {
    for (auto running = queue.begin(); running != queue.end();) {
      if (Record(*running)) {
        running = Finish(running, true);
      } else if (all) {
        ++running;
      } else {
        break;
      }
    }
  }
}

void Work::Settle(ze_event_handle_t event) {
  const auto found = by_event_.find(event);
  if (found != by_event_.end()) Finish(found->second, Record(*found->second));
}

void Work::ContextEnds(ze_context_handle_t context) {
  std::vector<ze_command_list_handle_t> left;
  for (const auto& [handle, list] : lists_) {
    if (list.context == context) left.push_back(handle);
  }
  for (ze_command_list_handle_t handle : left) ListEmptied(handle, /*destroyed=*/true);
  events_.ContextEnds(context);
}

}  // namespace tracer::level_zero
