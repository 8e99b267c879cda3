// A trace made of handmade rings by the daemon's own code. A tick is a nanosecond of the session.
#ifndef TESTS_SUPPORT_HANDMADE_TRACE_H_
#define TESTS_SUPPORT_HANDMADE_TRACE_H_

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "daemon/correlate/block_builder.h"
#include "daemon/ingest/ring_reader.h"
#include "query/answers.h"
#include "tests/support/handmade_ring.h"
#include "tests/support/scratch.h"

namespace tracer::testing {

class HandmadeProcess {
 public:
  using Args = HandmadeRing::Args;

  HandmadeProcess(storage::Process identity, std::vector<std::string>& frames);

  HandmadeRing& ring() { return ring_; }

  void Begin(int32_t tid, int64_t ns, const std::string& category, const std::string& name,
             const Args& args = {});
  void End(int32_t tid, int64_t ns, const std::string& category);
  void Instant(int32_t tid, int64_t ns, const std::string& category, const std::string& name);

  // A call "launch" of no length, in the runtime "gpu".
  void Launch(int32_t tid, int64_t ns, uint64_t id);
  // On thread 0. `work.device` is the device's index; `info` describes its clock.
  void Complete(int64_t ns, const std::string& name, abi::CompletionPayload work,
                const Args& args = {}, abi::DeviceEntry info = {});
  void Sample(abi::ClockSamplePayload sample, abi::DeviceEntry info = {});

  // Stores what the ring holds as a block, and forgets all but what a restart would find.
  absl::Status EndBlock();

 private:
  uint32_t Device(uint32_t index, abi::DeviceEntry info);

  storage::Process identity_;
  std::vector<std::string>& frames_;
  HandmadeRing ring_;
  std::unique_ptr<daemon::Ring> mapped_;
  daemon::RingReader reader_;
  storage::Block last_{};
  uint64_t sequence_ = 0;
  absl::Status status_;
};

class HandmadeTrace {
 public:
  HandmadeProcess& AddProcess(storage::Process identity = {.pid = 1}) {
    return processes_.emplace_back(std::move(identity), frames_);
  }

  // These end each process's block first.
  std::string Bytes();
  storage::Source Open();

 private:
  Scratch scratch_;
  std::vector<std::string> frames_;
  std::list<HandmadeProcess> processes_;
};

// Runs a streamed answer and joins its messages.
template <typename Request, typename Response>
Response Ask(absl::Status (*answer)(const storage::Source&, const Request&,
                                    const query::Sink<Response>&),
             const storage::Source& source, const Request& request = {}) {
  Response whole;
  Must(answer(source, request, [&whole](const Response& part) {
    whole.MergeFrom(part);
    return absl::OkStatus();
  }));
  return whole;
}

inline absl::Status IgnoreProgress(double /*fraction*/) { return absl::OkStatus(); }

}  // namespace tracer::testing

#endif  // TESTS_SUPPORT_HANDMADE_TRACE_H_
