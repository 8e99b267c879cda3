/* Spans, an instant and counters from C.
 *
 *   cc hello.c $(pkg-config --cflags --libs tracer) -o hello
 *   tracectl run -o hello.trace -- ./hello && tracectl query hello.trace */
#include <stdio.h>
#include <tracer/tracer.h>

int main(void) {
  double sum = 0;
  TRACER_BEGIN("app", "main");
  for (int step = 1; step <= 3; ++step) {
    TRACER_BEGIN("app", "step", TRACER_INT("number", step));
    for (int i = 1; i <= 100000; ++i) sum += 1.0 / (i * step);
    TRACER_END("app");
    TRACER_COUNTER("app", "sum", sum);
  }
  TRACER_INSTANT("app", "done", TRACER_STRING("result", "converged"));
  TRACER_END("app");
  printf("%.3f\n", sum);
  return 0;
}
