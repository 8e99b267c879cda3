/* The types in tracer's C API. Include <tracer/tracer.h>, not this. */
#ifndef TRACER_TYPES_H_
#define TRACER_TYPES_H_

#include <stddef.h>
#include <stdint.h>

/* Handles. Zero is valid for each and records nothing. */
typedef uint32_t tracer_category;
typedef uint64_t tracer_device;
typedef uint64_t tracer_schema;

typedef enum tracer_arg_type {
  TRACER_TYPE_NONE = 0, /* skipped */
  TRACER_TYPE_INT = 1,
  TRACER_TYPE_UINT = 2,
  TRACER_TYPE_DOUBLE = 3,
  TRACER_TYPE_BOOL = 4,
  TRACER_TYPE_HEX = 5,
  TRACER_TYPE_STRING = 6,
  TRACER_TYPE_BINARY = 8 /* for a tracer_field only: an integer, shown as text such as 0b101 */
} tracer_arg_type;

/* Borrows its key and text until the call that it is passed to returns. Make it with the functions
 * below, and leave its fields as they set them. */
typedef struct tracer_arg {
  const char* key;
  uint32_t type; /* a tracer_arg_type */
  uint32_t size; /* of the text. For a number: of the key, or 0 if that has to be measured */
  union {
    uint64_t bits;
    double real;
    const char* text;
  } value;
} tracer_arg;

static __inline__ tracer_arg tracer_arg_of(const char* key, tracer_arg_type type, uint64_t bits) {
  tracer_arg arg;
  arg.key = key;
  arg.type = type;
  arg.size =
      key && __builtin_constant_p(__builtin_strlen(key)) ? (uint32_t)__builtin_strlen(key) : 0;
  arg.value.bits = bits;
  return arg;
}
static __inline__ tracer_arg tracer_arg_int(const char* key, int64_t value) {
  return tracer_arg_of(key, TRACER_TYPE_INT, (uint64_t)value);
}
static __inline__ tracer_arg tracer_arg_uint(const char* key, uint64_t value) {
  return tracer_arg_of(key, TRACER_TYPE_UINT, value);
}
static __inline__ tracer_arg tracer_arg_bool(const char* key, int value) {
  return tracer_arg_of(key, TRACER_TYPE_BOOL, value != 0 ? 1U : 0U);
}
static __inline__ tracer_arg tracer_arg_pointer(const char* key, const void* value) {
  return tracer_arg_of(key, TRACER_TYPE_HEX, (uintptr_t)value);
}
static __inline__ tracer_arg tracer_arg_double(const char* key, double value) {
  tracer_arg arg = tracer_arg_of(key, TRACER_TYPE_DOUBLE, 0);
  arg.value.real = value;
  return arg;
}
/* `text` need not end in a zero byte. */
static __inline__ tracer_arg tracer_arg_text(const char* key, const char* text, size_t size) {
  tracer_arg arg = tracer_arg_of(key, TRACER_TYPE_STRING, 0);
  arg.value.text = text;
  arg.size = size > 0xffff ? 0xffff : (uint32_t)size;
  return arg;
}
static __inline__ tracer_arg tracer_arg_string(const char* key, const char* text) {
  return tracer_arg_text(key, text, text ? __builtin_strlen(text) : 0);
}

typedef struct tracer_timed_span {
  const char* name;
  uint64_t begin; /* from tracer_now() */
  uint64_t end;
  int32_t tid;
  int32_t is_launch; /* if set, the span is the host call that submitted `launch_id` */
  uint64_t launch_id;
  const tracer_arg* args;
  size_t arg_count;
} tracer_timed_span;

typedef struct tracer_field {
  const char* name; /* cut at 31 bytes */
  tracer_arg_type type;
  uint16_t offset;
  uint16_t size;  /* of one element: 1, 2, 4 or 8 */
  uint16_t count; /* of elements; for a string, of bytes */
} tracer_field;

typedef struct tracer_device_info {
  const char* name;
  uint32_t index;
  uint32_t valid_bits;       /* of its clock, which wraps after them; 0 means 64 */
  uint64_t ticks_per_second; /* 0 means nanoseconds */
} tracer_device_info;

typedef enum tracer_work {
  TRACER_WORK_KERNEL = 0,
  TRACER_WORK_COPY = 1,
  TRACER_WORK_FILL = 2,
  TRACER_WORK_OTHER = 3
} tracer_work;

typedef struct tracer_completion {
  const char* name;
  uint64_t launch_id;
  uint32_t queue; /* any number that tells the device's queues apart */
  tracer_work work;
  /* On the device's clock. `queued` and `submitted` are 0 where the runtime does not give them. */
  uint64_t start;
  uint64_t end;
  uint64_t queued;
  uint64_t submitted;
  int32_t status; /* 0, or the runtime's error */
  const tracer_arg* args;
  size_t arg_count;
} tracer_completion;

#endif /* TRACER_TYPES_H_ */
