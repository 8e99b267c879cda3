// The tracer that records commands for tracerd.
#include "client/adapters/common/calls.h"
#include "client/adapters/opencl/tracers.h"

namespace tracer::opencl {
namespace {

void Init() { category = tracer_category_register("opencl"); }

void Record(cl_event event, int status) {
  const Command* command = UpdatedCommand();
  if (status > CL_COMPLETE || command == nullptr) return;
  const Work& work = command->work;
  tracer_completion completion{
      command->kernel_name.empty() ? work.type : command->kernel_name.c_str(),
      command->id,
      command->queue.number,
      work.kind,
      Stamp(event, CL_PROFILING_COMMAND_START),
      Stamp(event, CL_PROFILING_COMMAND_END),
      Stamp(event, CL_PROFILING_COMMAND_QUEUED),
      Stamp(event, CL_PROFILING_COMMAND_SUBMIT),
      status};
  if (command->after != 0 && completion.queued != 0) {
    tracer_clock_sample(command->queue.device, command->before, completion.queued, command->after);
  }
  adapters::Sizes sizes;
  sizes.Add("bytes", work.bytes)
      .Add("global_x", work.global[0])
      .Add("global_y", work.global[1])
      .Add("global_z", work.global[2]);
  sizes.Add("local_x", work.local[0])
      .Add("local_y", work.local[1])
      .Add("local_z", work.local[2])
      .AttachTo(completion);
  tracer_complete(command->queue.device, &completion);
}

}  // namespace

const tracer_opencl_tracer kCollector = {"collector", Init, Record};

}  // namespace tracer::opencl
