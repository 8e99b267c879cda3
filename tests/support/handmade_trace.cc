#include "tests/support/handmade_trace.h"

namespace tracer::testing {
namespace {

using abi::Kind;

const daemon::HostClock& Clock() {
  // Its readings lie after any time that a test makes up.
  static const daemon::HostClock kClock(abi::Clock::kCounter);
  return kClock;
}

}  // namespace

HandmadeProcess::HandmadeProcess(storage::Process identity, std::vector<std::string>& frames)
    : identity_(std::move(identity)),
      frames_(frames),
      mapped_(Must(daemon::Ring::Map(ring_.fd()))),
      reader_(mapped_->view(), Clock()) {}

void HandmadeProcess::Begin(int32_t tid, int64_t ns, const std::string& category,
                            const std::string& name, const Args& args) {
  const uint32_t id = ring_.Name(category, name);
  args.empty() ? ring_.Short(tid, ns, TRACER_ABI_BEGIN, id)
               : ring_.Long(tid, ns, Kind::kBegin, id, "", args);
}

void HandmadeProcess::End(int32_t tid, int64_t ns, const std::string& category) {
  ring_.Short(tid, ns, TRACER_ABI_END, ring_.Name(category, ""));
}

void HandmadeProcess::Instant(int32_t tid, int64_t ns, const std::string& category,
                              const std::string& name) {
  ring_.Short(tid, ns, TRACER_ABI_INSTANT, ring_.Name(category, name));
}

void HandmadeProcess::Launch(int32_t tid, int64_t ns, uint64_t id) {
  ring_.Long(tid, ns, Kind::kLaunch, ring_.Name("gpu", "launch"), BytesOf(id));
  End(tid, ns, "gpu");
}

uint32_t HandmadeProcess::Device(uint32_t index, abi::DeviceEntry info) {
  info.index = index;
  return ring_.Name("gpu", BytesOf(info) + "toy");
}

void HandmadeProcess::Complete(int64_t ns, const std::string& name, abi::CompletionPayload work,
                               const Args& args, abi::DeviceEntry info) {
  work.device = Device(work.device, info);
  ring_.Long(0, ns, Kind::kCompletion, ring_.Name("gpu", name), BytesOf(work), args);
}

void HandmadeProcess::Sample(abi::ClockSamplePayload sample, abi::DeviceEntry info) {
  sample.device = Device(sample.device, info);
  ring_.Long(0, sample.host_after, Kind::kClockSample, ring_.Name("gpu", ""), BytesOf(sample));
}

absl::Status HandmadeProcess::EndBlock() {
  static storage::BlockEncoder encoder;
  static storage::BlockDecoder decoder;
  static daemon::LongRecord scratch;
  const storage::Selection everything;
  daemon::BuilderState state;
  storage::ByteReader(last_.resume)(state);
  daemon::BlockBuilder builder(*mapped_, everything, {}, 0, last_, state);
  if (status_.ok())
    status_ = reader_
                  .Read(ring_.view().chunk_count,
                        [&](const daemon::Slice& slice) {
                          return builder.Add(slice, 1ULL << 50, scratch);
                        })
                  .status();
  reader_.Release();
  storage::Block block = builder.Finish(1 << 16, state);
  block.head.process = identity_;
  storage::ByteWriter{block.resume}(state);
  storage::BlockSummary summary = Summarize(block, 0);
  summary.stream = identity_.pid;
  summary.sequence = ++sequence_;
  const std::string_view frame = frames_.emplace_back(encoder.Encode(block, summary));
  if (!decoder.Decode(frame.substr(sizeof(storage::FrameHeader)), ~0U, 0, last_)) {
    Must(absl::InternalError("the daemon wrote a block that it cannot read"));
  }
  return status_;
}

std::string HandmadeTrace::Bytes() {
  for (HandmadeProcess& process : processes_) process.EndBlock().IgnoreError();
  const storage::SessionInfo info{.holder = storage::SessionInfo::Holder::kSavedFile, .id = 1};
  std::string bytes = SessionFrame(info);
  std::vector<storage::IndexEntry> index;
  for (const std::string& frame : frames_) {
    index.push_back({bytes.size(), *storage::ParseFrameHeader(frame)});
    bytes += frame;
  }
  return bytes + ClosingFrames(info, index, bytes.size());
}

storage::Source HandmadeTrace::Open() {
  WriteFile(scratch_ / "x.trace", Bytes());
  return Must(storage::Source::Open({scratch_ / "x.trace"}));
}

}  // namespace tracer::testing
