#include "client/adapters/opencl/tracers.h"

#include <dlfcn.h>
#include <strings.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "client/adapters/common/calls.h"
#include "client/adapters/common/immortal.h"
#include "client/adapters/common/settings.h"

namespace tracer::opencl {
namespace {

using Tracers = std::vector<const tracer_opencl_tracer*>;

[[gnu::tls_model("initial-exec")]] thread_local const Command* updated_command = nullptr;

const tracer_opencl_tracer* Find(const std::string& name) {
  for (const tracer_opencl_tracer* ours : {&kCollector, &kTextTracer}) {
    if (strcasecmp(name.c_str(), ours->name) == 0) return ours;
  }
  const char* problem = "it is not collector, text, or a path with a /";
  if (name.find('/') != std::string::npos) {
    void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_NODELETE);
    const auto* plugin = static_cast<const tracer_opencl_tracer*>(
        library == nullptr ? nullptr : dlsym(library, "tracer_opencl_plugin"));
    if (plugin != nullptr && plugin->event_updated != nullptr) {
      has_plugins = true;
      return plugin;
    }
    problem = plugin == nullptr ? dlerror() : "it has no event_updated";
  }
  fprintf(stderr, "tracer: skipping \"%s\" in TRACER_OPENCL_TRACERS: %s\n", name.c_str(), problem);
  return nullptr;
}

}  // namespace

void InitTracers() {
  Tracers& tracers = adapters::The<Tracers>();
  for (const std::string& name : adapters::ListSetting("TRACER_OPENCL_TRACERS", kCollector.name)) {
    const tracer_opencl_tracer* found = Find(name);
    if (found == nullptr || std::ranges::count(tracers, found) != 0) continue;
    if (found->init != nullptr) found->init();
    has_other_tracers = has_other_tracers || found != &kCollector;
    tracers.push_back(found);
  }
}

void EventUpdated(cl_event event, int status, const Command* command) {
  const adapters::OwnCalls own_calls;
  const Command* outer = std::exchange(updated_command, command);
  for (const tracer_opencl_tracer* tracer : adapters::The<Tracers>())
    tracer->event_updated(event, status);
  updated_command = outer;
}

const Command* UpdatedCommand() { return updated_command; }

}  // namespace tracer::opencl
