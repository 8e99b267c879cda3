/* A library that emits four records each time that it is loaded, used and unloaded. */
#include <tracer/tracer.h>

__attribute__((constructor)) static void Load(void) { TRACER_INSTANT("plugin", "load"); }
__attribute__((destructor)) static void Unload(void) { TRACER_INSTANT("plugin", "unload"); }

void Work(void) {
  TRACER_BEGIN("plugin", "work");
  TRACER_END("plugin");
}
