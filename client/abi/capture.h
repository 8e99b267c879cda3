// Requests and replies, for a program that captures itself. Each capture has a connection of its
// own to the client socket, and ends with it. Every request gets data, if any, and then one result.
#ifndef CLIENT_ABI_CAPTURE_H_
#define CLIENT_ABI_CAPTURE_H_

#include "client/abi/socket.h"

namespace tracer::abi {

struct CaptureRequest {
  Message head;
  uint64_t tick;       // when it was made
  uint64_t max_bytes;  // to start; 0 for the default
  uint32_t format;     // to write: a tracer.v1.SaveRequest.Format
  uint32_t reserved;
  char categories[1024];  // to start or write: with commas, or empty for all
};

// The values are those of the public tracer_result.
enum class CaptureResult : uint16_t {
  kOk = 0,
  kPending,
  kNoDaemon,
  kRefused,
  kEmpty,
  kInvalid,
  kFailed
};

// Followed by a part of the file if the result is kPending, and else by a message.
struct CaptureReply {
  uint32_t magic;
  uint16_t version;
  CaptureResult result;
  uint64_t lost;  // after a write: records dropped or evicted
};
inline constexpr size_t kMostReplyBytes = 16 << 10;

}  // namespace tracer::abi

#endif  // CLIENT_ABI_CAPTURE_H_
