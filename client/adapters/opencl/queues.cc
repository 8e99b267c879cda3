#include "client/adapters/opencl/queues.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "client/adapters/common/calls.h"
#include "client/adapters/common/immortal.h"

namespace tracer::opencl {
namespace {

using Properties = std::vector<cl_queue_properties>;

struct Entry {
  Queue queue;
  bool hides_profiling;
  Properties asked_for;
};

// An entry lasts until its address is used again, since events can outlive their queue's release.
struct Registry {
  std::mutex mutex;
  std::unordered_map<cl_command_queue, Entry> queues;
  std::unordered_map<cl_device_id, uint32_t> device_indexes;
  std::atomic<uint32_t> queues_ever = 0;
};

void Remember(cl_command_queue queue, cl_device_id device, bool hides_profiling,
              Properties asked_for) {
  if (queue == nullptr) return;
  const std::string name = InfoText(next.clGetDeviceInfo, device, CL_DEVICE_NAME);
  Registry& registry = adapters::The<Registry>();
  const std::lock_guard lock(registry.mutex);
  auto& indexes = registry.device_indexes;
  const tracer_device_info info{name.c_str(),
                                indexes.try_emplace(device, indexes.size()).first->second};
  registry.queues[queue] = {
      {tracer_device_register(category, &info), info.index, ++registry.queues_ever},
      hides_profiling,
      std::move(asked_for)};
}

// What the program asked for, if that was not profiling.
std::optional<Properties> HiddenBehind(cl_command_queue queue) {
  Registry& registry = adapters::The<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.queues.find(queue);
  if (found == registry.queues.end() || !found->second.hides_profiling) return std::nullopt;
  return found->second.asked_for;
}

cl_command_queue Create(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                        cl_int* error) {
  cl_command_queue queue =
      next.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error);
  const bool hides = queue != nullptr && (flags & CL_QUEUE_PROFILING_ENABLE) == 0;
  if (queue == nullptr) queue = next.clCreateCommandQueue(context, device, flags, error);
  Remember(queue, device, hides, {});
  return queue;
}

cl_command_queue CreateWithProperties(cl_context context, cl_device_id device,
                                      const cl_queue_properties* list, cl_int* error) {
  Properties asked_for;
  Properties forced = {CL_QUEUE_PROPERTIES, 0};
  for (const cl_queue_properties* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    asked_for.insert(asked_for.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      forced[1] = pair[1];
    } else {
      forced.insert(forced.end(), pair, pair + 2);
    }
  }
  if (list != nullptr) asked_for.push_back(0);
  forced.push_back(0);
  cl_command_queue queue = nullptr;
  if ((forced[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0) {
    forced[1] |= CL_QUEUE_PROFILING_ENABLE;
    queue = next.clCreateCommandQueueWithProperties(context, device, forced.data(), error);
  }
  const bool hides = queue != nullptr;
  if (queue == nullptr)
    queue = next.clCreateCommandQueueWithProperties(context, device, list, error);
  Remember(queue, device, hides, std::move(asked_for));
  return queue;
}

cl_int GetQueueInfo(cl_command_queue queue, cl_command_queue_info what, size_t room, void* value,
                    size_t* size) {
  const auto asked_for = what == CL_QUEUE_PROPERTIES || what == CL_QUEUE_PROPERTIES_ARRAY
                             ? HiddenBehind(queue)
                             : std::nullopt;
  if (asked_for && what == CL_QUEUE_PROPERTIES_ARRAY) {
    const cl_int supported = next.clGetCommandQueueInfo(queue, what, 0, nullptr, nullptr);
    if (supported != CL_SUCCESS) return supported;
    return Answer(asked_for->data(), asked_for->size() * sizeof(cl_queue_properties), room, value,
                  size);
  }
  const cl_int result = next.clGetCommandQueueInfo(queue, what, room, value, size);
  if (asked_for && result == CL_SUCCESS && value != nullptr) {
    *static_cast<cl_command_queue_properties*>(value) &=
        ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  }
  return result;
}

cl_int GetProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* value,
                        size_t* size) {
  if (!adapters::OwnCalls::UnderWay() && HiddenBehind(QueueOf(event)))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return next.clGetEventProfilingInfo(event, what, room, value, size);
}

}  // namespace

Queue FindQueue(cl_command_queue queue) {
  struct Recent {
    cl_command_queue handle;
    uint32_t queues_ever;  // a newer queue may have the same address
    Queue queue;
  };
  [[gnu::tls_model("initial-exec")]] static thread_local Recent recent;
  Registry& registry = adapters::The<Registry>();
  if (recent.handle == queue && recent.queues_ever == registry.queues_ever) return recent.queue;
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.queues.find(queue);
  recent = {queue, registry.queues_ever,
            found == registry.queues.end() ? Queue{} : found->second.queue};
  return recent.queue;
}

cl_command_queue QueueOf(cl_event event) {
  cl_command_queue queue = nullptr;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the answer is a handle
  next.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(queue), &queue, nullptr);
  return queue;
}

void HookQueues(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = Create;
  table.clCreateCommandQueueWithProperties = CreateWithProperties;
  table.clGetCommandQueueInfo = GetQueueInfo;
  table.clGetEventProfilingInfo = GetProfilingInfo;
}

}  // namespace tracer::opencl
