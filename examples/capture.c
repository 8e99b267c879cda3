/* Records a part of its own run, as any user may while tracerd runs:  ./capture > part.trace */
#include <stdio.h>
#include <tracer/capture.h>
#include <tracer/tracer.h>
#include <unistd.h>

int main(void) {
  enum { kTimeoutMs = 10000 };
  tracer_capture capture;
  TRACER_INSTANT("app", "warm-up");
  tracer_result result = tracer_capture_start(&capture, NULL, 0, kTimeoutMs);
  for (int step = 0; step < 3; ++step) {
    TRACER_BEGIN("app", "step", TRACER_INT("number", step));
    TRACER_END("app");
  }
  if (result == TRACER_OK) result = tracer_capture_stop(&capture, kTimeoutMs);
  if (result == TRACER_OK)
    result = tracer_capture_write(&capture, STDOUT_FILENO, TRACER_FORMAT_TRACE, NULL, kTimeoutMs);
  if (result != TRACER_OK) fprintf(stderr, "capture: %s\n", capture.message);
  tracer_capture_close(&capture);
  return result;
}
