// Scopes, named threads, run-time names and spans that end on another thread, from C++17.
#include <future>
#include <string>
#include <tracer/tracer.hpp>
#include <vector>

namespace {

size_t Decode(const std::string& file, uint64_t request) {
  tracer_set_thread_name("decoder");
  TRACER_SCOPE_DYNAMIC("pipeline", ("decode " + file).c_str());
  TRACER_ASYNC_END("requests", request, tracer::Arg("bytes", file.size()));
  return file.size();
}

}  // namespace

int main() {
  TRACER_SCOPE("pipeline", "batch");
  std::vector<std::future<size_t>> results;
  for (const std::string file : {"cat.png", "heron.png"}) {
    TRACER_ASYNC_BEGIN("requests", "request", results.size(), tracer::Arg("file", file));
    results.push_back(std::async(std::launch::async, Decode, file, results.size()));
  }
  size_t total = 0;
  for (std::future<size_t>& result : results) total += result.get();
  TRACER_COUNTER("pipeline", "bytes", total);
  return 0;
}
