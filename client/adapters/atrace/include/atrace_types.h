/* The types of the Atrace interface, as tracer's libascend_trace.so serves it. */
#ifndef ATRACE_TYPES_H
#define ATRACE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Handles are valid when above 0. */
typedef intptr_t TraHandle;
typedef intptr_t TraEventHandle;
typedef int32_t TraStatus;

#define TRACE_EXPORT __attribute__((visibility("default")))

enum {
  TRACE_SUCCESS = 0,
  TRACE_FAILURE = -1,
  TRACE_INVALID_PARAM = -2,
  TRACE_INVALID_PTR = -3,
  TRACE_INVALID_DATA = -4,
  TRACE_UNSUPPORTED = -5,
  TRACE_INVALID_HANDLE = -1,
  TRACE_UNSUPPORTED_HANDLE = -2,
};

#define DEFAULT_ATRACE_MSG_NUM 1024U
#define DEFAULT_ATRACE_MSG_SIZE 112U
#define TRACE_NAME_LENGTH 32U
#define TRACE_STRUCT_ENTRY_MAX_NUM 10U
#define TRACE_LOCK_BASED 0U
#define TRACE_LOCK_FREE 1U

#define TRACE_TYPES_FROM_(prefix, first)                                              \
  prefix##CHAR = (first), prefix##INT8, prefix##UINT8, prefix##INT16, prefix##UINT16, \
  prefix##INT32, prefix##UINT32, prefix##INT64, prefix##UINT64

/* TRACE_STRUCT_FIELD_TYPE_CHAR and so on, and likewise for arrays. */
enum {
  TRACE_TYPES_FROM_(TRACE_STRUCT_FIELD_TYPE_, 0),
  TRACE_TYPES_FROM_(TRACE_STRUCT_ARRAY_TYPE_, 100)
};

enum {
  TRACE_STRUCT_SHOW_MODE_DEC,
  TRACE_STRUCT_SHOW_MODE_BIN,
  TRACE_STRUCT_SHOW_MODE_HEX,
  TRACE_STRUCT_SHOW_MODE_CHAR
};

typedef enum TracerType {
  TRACER_TYPE_SCHEDULE,
  TRACER_TYPE_PROGRESS,
  TRACER_TYPE_STATISTICS,
  TRACER_TYPE_MAX
} TracerType;

/* Describes the struct that one buffer type holds. It may be on the stack. */
typedef struct TraceStructEntry {
  char name[TRACE_NAME_LENGTH];
  void* list; /* the library's; null once a handle has taken it */
} TraceStructEntry;

/* Zeros mean the defaults. The rounded count times (msgSize + 16) may not pass 128 KiB. */
typedef struct TraceAttr {
  bool exitSave;    /* save its records when the process exits */
  uint16_t msgNum;  /* up to 1,024; rounded up to a power of two */
  uint16_t msgSize; /* from 64 to 1,024 */
  TraceStructEntry* handle[TRACE_STRUCT_ENTRY_MAX_NUM]; /* by buffer type */
  uint8_t noLock;                                       /* ignored: every handle is thread-safe */
  uint8_t reserve[31];
} TraceAttr;

typedef struct TraceEventAttr {
  uint16_t limitedNum; /* of reports; 0 for no limit */
  uint8_t reserve[30];
} TraceEventAttr;

/* Accepted and not used. */
typedef struct TraceGlobalAttr {
  uint8_t saveMode;
  uint8_t deviceId;
  uint32_t pid;
  uint8_t reserve[32];
} TraceGlobalAttr;

/* Does not compile if a layout differs from the original's. */
typedef char
    TraceLayoutCheck_[sizeof(TracerType) == 4 && sizeof(TraceStructEntry) == 40 &&
                              sizeof(TraceAttr) == 120 && offsetof(TraceAttr, msgSize) == 4 &&
                              offsetof(TraceAttr, handle) == 8 &&
                              offsetof(TraceAttr, noLock) == 88 && sizeof(TraceEventAttr) == 32 &&
                              sizeof(TraceGlobalAttr) == 40 && offsetof(TraceGlobalAttr, pid) == 4
                          ? 1
                          : -1];

#endif /* ATRACE_TYPES_H */
