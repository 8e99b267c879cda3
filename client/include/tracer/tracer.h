/* tracer's client, for C99 and C++. There is no init call: emit, and a running session records.
 *
 * Everything here may be called from any thread, from signal handlers, from static constructors
 * and destructors, and on both sides of a fork. Nothing waits for the daemon, prints, or changes
 * errno. An event that does not fit in the ring is dropped and counted.
 *
 * With -DTRACER_DISABLE all of it compiles to nothing and no library is needed. */
#ifndef TRACER_TRACER_H_
#define TRACER_TRACER_H_

#include <stddef.h>
#include <stdint.h>

#include "tracer/detail.h"
#include "tracer/types.h"

/* In the macros, `category` and `name` are string literals. Up to 32 arguments made by
 * TRACER_INT() and its like may follow. Nothing is evaluated while the category is not recorded. */

/* TRACER_BEGIN(category, name, arguments...) opens a span on this thread. */
#define TRACER_BEGIN(category, ...) TRACER_NAMED_(BEGIN, category, __VA_ARGS__)

/* TRACER_END(category, arguments...) closes this thread's newest open span of that category. */
#define TRACER_END(...) TRACER_PICK_(TRACER_END_PLAIN_, TRACER_END_ARGS_, __VA_ARGS__)(__VA_ARGS__)

/* TRACER_INSTANT(category, name, arguments...) marks a moment. */
#define TRACER_INSTANT(category, ...) TRACER_NAMED_(INSTANT, category, __VA_ARGS__)

/* `value` is an integer or a floating-point number. */
#define TRACER_COUNTER(category, name, value) \
  TRACER_ARGS_(COUNTER, category, name, NULL, 0, TRACER_NUMBER_(value))

/* TRACER_TRIGGER(category, name, arguments...) is an instant that is flagged as a trigger. */
#define TRACER_TRIGGER(category, ...) TRACER_TRIGGER_(category, __VA_ARGS__, TRACER_NO_ARG_)

/* The same with a name known only at run time. It is copied, up to 4,096 bytes.
 * TRACER_BEGIN_DYNAMIC(category, name, arguments...), and likewise for the instant. */
#define TRACER_BEGIN_DYNAMIC(category, ...) \
  TRACER_DYNAMIC_(BEGIN, category, __VA_ARGS__, TRACER_NO_ARG_)
#define TRACER_INSTANT_DYNAMIC(category, ...) \
  TRACER_DYNAMIC_(INSTANT, category, __VA_ARGS__, TRACER_NO_ARG_)
#define TRACER_COUNTER_DYNAMIC(category, name, value) \
  TRACER_DYNAMIC_(COUNTER, category, name, TRACER_NUMBER_(value))

/* A span that may end on another thread. `id` is unique among the category's open spans.
 * TRACER_ASYNC_BEGIN(category, name, id, arguments...)
 * TRACER_ASYNC_END(category, id, arguments...) */
#define TRACER_ASYNC_BEGIN(category, name, ...) \
  TRACER_WITH_ID_(ASYNC_BEGIN, category, name, __VA_ARGS__, TRACER_NO_ARG_)
#define TRACER_ASYNC_END(category, ...) \
  TRACER_WITH_ID_(ASYNC_END, category, "", __VA_ARGS__, TRACER_NO_ARG_)

/* Typed arguments. Keys are cut at 64 bytes and text at 2,048; both are copied. */
#define TRACER_INT(key, value) tracer_arg_int(key, value)
#define TRACER_UINT(key, value) tracer_arg_uint(key, value)
#define TRACER_DOUBLE(key, value) tracer_arg_double(key, value)
#define TRACER_BOOL(key, value) tracer_arg_bool(key, (value) ? 1 : 0)
#define TRACER_POINTER(key, value) tracer_arg_pointer(key, value)
#define TRACER_STRING(key, value) tracer_arg_string(key, value)

/* Labels. Rank and job start as the MPI, Slurm or torchrun variables give them. */
TRACER_PROCEDURE_(tracer_set_thread_name, (const char* name))  /* cut at 31 bytes */
TRACER_PROCEDURE_(tracer_set_process_name, (const char* name)) /* cut at 63 bytes */
TRACER_PROCEDURE_(tracer_set_job, (const char* job))           /* cut at 63 bytes */
TRACER_PROCEDURE_(tracer_set_rank, (int64_t rank))
TRACER_FUNCTION_(int64_t, tracer_get_rank, (void)) /* negative if there is none */

/* Says why something in this process is not traced, for `tracectl status` and `info`. It is cut at
 * 127 bytes; null takes it back. */
TRACER_PROCEDURE_(tracer_set_notice, (const char* notice))

/* Functions, for categories known only at run time and for other languages. They do nothing
 * while their category is not recorded. `args` may be null if `count` is 0. */

/* The same text gives the same handle, which lasts as long as the process and its forks. */
TRACER_FUNCTION_(tracer_category, tracer_category_register, (const char* category))
TRACER_FUNCTION_(int, tracer_enabled, (tracer_category category))
TRACER_PROCEDURE_(tracer_begin, (tracer_category category, const char* name, const tracer_arg* args,
                                 size_t count))
TRACER_PROCEDURE_(tracer_end, (tracer_category category, const tracer_arg* args, size_t count))
TRACER_PROCEDURE_(tracer_instant, (tracer_category category, const char* name,
                                   const tracer_arg* args, size_t count))
TRACER_PROCEDURE_(tracer_trigger, (tracer_category category, const char* name,
                                   const tracer_arg* args, size_t count))
/* `value` is an int, uint or double argument; its key is ignored. */
TRACER_PROCEDURE_(tracer_counter, (tracer_category category, const char* name, tracer_arg value))
TRACER_PROCEDURE_(tracer_async_begin, (tracer_category category, const char* name, uint64_t id,
                                       const tracer_arg* args, size_t count))
TRACER_PROCEDURE_(tracer_async_end,
                  (tracer_category category, uint64_t id, const tracer_arg* args, size_t count))

/* Adds events that were lost before they reached tracer to the category's dropped count. */
TRACER_PROCEDURE_(tracer_count_dropped, (tracer_category category, uint64_t count))

/* The host's clock, in ticks that only tracer can interpret. Take it while recording. */
TRACER_FUNCTION_(uint64_t, tracer_now, (void))

/* Records a finished span that another tool timed. It joins no thread's stack. */
TRACER_PROCEDURE_(tracer_span_at, (tracer_category category, const tracer_timed_span* span))

/* Describes a struct of up to 64 fields, once. tracer_blob() then copies such a struct (up to
 * 2,048 bytes) as an instant, and the daemon makes its fields the arguments. */
TRACER_FUNCTION_(tracer_schema, tracer_schema_register,
                 (tracer_category category, const tracer_field* fields, size_t count))
/* Returns the processor's counter if it was read for the record, else 0. That spares a caller who
 * keeps stamps of its own a second tracer_read_counter(). */
TRACER_FUNCTION_(uint64_t, tracer_blob,
                 (tracer_schema schema, const char* name, const void* data, size_t size))
TRACER_FUNCTION_(uint64_t, tracer_read_counter, (void))

/* Devices. A runtime is a category, such as "opencl"; launch ids are unique within it and within
 * the process. docs/devices.md has the steps. */

/* Devices with different clocks must differ in `name` or `index`. */
TRACER_FUNCTION_(tracer_device, tracer_device_register,
                 (tracer_category runtime, const tracer_device_info* info))

/* Opens the span of the host call that submits the work `id`. Close it with tracer_end().
 * Returns its time, as tracer_now() would, or 0 if it was not recorded. */
TRACER_FUNCTION_(uint64_t, tracer_launch_begin,
                 (tracer_category runtime, const char* name, uint64_t id, const tracer_arg* args,
                  size_t count))

/* Says that the call submitted nothing after all, so no completion will come. */
TRACER_PROCEDURE_(tracer_launch_cancel, (tracer_category runtime, uint64_t id))

/* Says that the work `id` waits for the work `waits_for`. Call it before the completion. */
TRACER_PROCEDURE_(tracer_launch_depends, (tracer_category runtime, uint64_t id, uint64_t waits_for))

/* Records work that the device has finished. Call it from any thread, any number of times for one
 * launch, even before the launch itself is recorded. */
TRACER_PROCEDURE_(tracer_complete, (tracer_device device, const tracer_completion* completion))

/* Says that the device's clock read `device_tick` between two calls of tracer_now(). */
TRACER_PROCEDURE_(tracer_clock_sample, (tracer_device device, uint64_t host_before,
                                        uint64_t device_tick, uint64_t host_after))

#endif /* TRACER_TRACER_H_ */
