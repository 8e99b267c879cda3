#include "storage/session_info.h"

#include "storage/frame.h"

namespace tracer::storage {
namespace {

constexpr size_t kMaxLosses = 32;
constexpr size_t kMaxDetailBytes = 160;
constexpr int64_t kNearNs = 2'000'000'000;

}  // namespace

void SessionInfo::AddLoss(Loss loss) {
  loss.detail.resize(std::min(loss.detail.size(), kMaxDetailBytes));
  const auto like = std::find_if(losses.rbegin(), losses.rend(),
                                 [&loss](const Loss& other) { return other.cause == loss.cause; });
  const bool continues = like != losses.rend() && !loss.is_gap() &&
                         (loss.cause != Loss::kWriteFailed || loss.from_ns - like->to_ns < kNearNs);
  if (like != losses.rend() && (continues || losses.size() >= kMaxLosses)) {
    like->Absorb(loss);
  } else {
    losses.push_back(std::move(loss));
  }
}

std::string SessionFrame(const SessionInfo& info) {
  std::string payload;
  ByteWriter{payload}(info);
  return MakeFrame(FrameType::kSession, payload);
}

std::optional<SessionInfo> ParseSessionInfo(std::string_view payload) {
  SessionInfo info{};
  ByteReader reader(payload);
  reader(info);
  const bool valid = reader.ok() && info.start_wall_ns >= 0 && info.start_wall_ns / 4 <= kMaxTimeNs;
  return valid ? std::optional(std::move(info)) : std::nullopt;
}

}  // namespace tracer::storage
