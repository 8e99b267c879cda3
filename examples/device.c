/* Traces an accelerator of your own. This one is made up: its clock counts microseconds from an
 * arbitrary start, and its kernels run inside the call that waits for them. */
#include <time.h>
#include <tracer/tracer.h>

static uint64_t read_device_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 123456789 + (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

int main(void) {
  const tracer_category runtime = tracer_category_register("toy");
  const tracer_device_info info = {.name = "Toy 1", .ticks_per_second = 1000000};
  const tracer_device device = tracer_device_register(runtime, &info);

  for (uint64_t id = 1; id <= 3; ++id) {
    TRACER_BEGIN("app", "iteration");
    tracer_launch_begin(runtime, "toyLaunch", id, NULL, 0);
    /* Submit the work here. */
    tracer_end(runtime, NULL, 0);
    TRACER_END("app");

    /* Samples are optional, and make the mapping of the clock tighter. */
    const uint64_t before = tracer_now();
    const uint64_t tick = read_device_clock();
    tracer_clock_sample(device, before, tick, tracer_now());

    tracer_completion done = {.name = "blur", .launch_id = id, .queue = 1, .start = tick + 10};
    while ((done.end = read_device_clock()) < done.start + 200) {
    }
    tracer_complete(device, &done);
  }
  return 0;
}
