#include <tracer/tracer.h>

#include "bench/ways.h"

void SpansInC(long turns, long size) {
  (void)size;
  for (; turns > 0; --turns) {
    TRACER_BEGIN("bench", "span");
    TRACER_END("bench");
  }
}
