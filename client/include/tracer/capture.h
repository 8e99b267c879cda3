/* Lets any user's program record itself through the daemon, and get the trace. It sees only its
 * own process. These are the only calls of the client that wait, and they are not for signal
 * handlers. One thread at a time may use a capture.
 *
 * Each waits up to `timeout_ms` for all that has been asked so far, and gives the first failure.
 * TRACER_PENDING means that time ran out, as it nearly always does with 0: the work goes on, and a
 * later call can wait for it. */
#ifndef TRACER_CAPTURE_H_
#define TRACER_CAPTURE_H_

#include "tracer/detail.h"

typedef enum tracer_result {
  TRACER_OK = 0,
  TRACER_PENDING = 1,
  TRACER_NO_DAEMON = 2, /* none is running, or it has ended and the capture with it */
  TRACER_REFUSED = 3,   /* the user's budget is used up, or the process is not being traced */
  TRACER_EMPTY = 4,     /* there is no event to write */
  TRACER_INVALID = 5,   /* a bad argument, or a call out of order */
  TRACER_FAILED = 6     /* the daemon's disk, or the descriptor, could not be written */
} tracer_result;

typedef enum tracer_format {
  TRACER_FORMAT_TRACE = 0,
  TRACER_FORMAT_PERFETTO = 1,
  TRACER_FORMAT_JSON = 2,
  TRACER_FORMAT_JSON_GZ = 3,
  TRACER_FORMAT_CSV = 4
} tracer_format;

typedef struct tracer_capture {
  char message[256]; /* why the last call failed */
  uint64_t lost;     /* after a write: records that were dropped, or evicted by `max_bytes` */
  uint64_t opaque[8];
} tracer_capture;

#ifdef TRACER_DISABLE
#define TRACER_CAPTURE_CALL_(name, parameters) \
  TRACER_STUB_(tracer_result name parameters { \
    capture->message[0] = '\0';                \
    return TRACER_NO_DAEMON;                   \
  })
#else
#define TRACER_CAPTURE_CALL_(name, parameters) TRACER_FUNCTION_(tracer_result, name, parameters)
#endif

/* Fills `capture` in; close it afterwards, whatever the result. With TRACER_OK the process is
 * recording. `categories` is a list with commas, or null for all. Past `max_bytes` on the daemon's
 * disk (0 means 64 MiB) the oldest data is evicted. */
TRACER_CAPTURE_CALL_(tracer_capture_start, (tracer_capture * capture, const char* categories,
                                            uint64_t max_bytes, int timeout_ms))

/* The trace ends at this call, whether or not it waits. */
TRACER_CAPTURE_CALL_(tracer_capture_stop, (tracer_capture * capture, int timeout_ms))

/* Writes a stopped capture to `fd`, which must stay open until the result is no longer pending.
 * The bytes move only during this call and tracer_capture_wait(). It may be done again. */
TRACER_CAPTURE_CALL_(tracer_capture_write, (tracer_capture * capture, int fd, tracer_format format,
                                            const char* categories, int timeout_ms))

TRACER_CAPTURE_CALL_(tracer_capture_wait, (tracer_capture * capture, int timeout_ms))

/* Discards it, as the end of the process does. Never waits. */
TRACER_PROCEDURE_(tracer_capture_close, (tracer_capture * capture))

#endif /* TRACER_CAPTURE_H_ */
