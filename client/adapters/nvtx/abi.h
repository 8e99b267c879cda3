// The part of NVTX 3's injection interface that we use, so that the adapter builds without CUDA.
#ifndef CLIENT_ADAPTERS_NVTX_ABI_H_
#define CLIENT_ADAPTERS_NVTX_ABI_H_

#include <cstddef>
#include <cstdint>

namespace tracer::nvtx {

struct Attributes {
  enum PayloadType : int32_t { kUint64 = 1, kInt64, kDouble, kUint32, kInt32, kFloat };
  enum MessageType : int32_t { kAscii = 1, kWide, kRegistered };

  uint16_t version;
  uint16_t size;
  uint32_t category;
  int32_t color_type;
  uint32_t color;
  PayloadType payload_type;
  int32_t reserved;
  uint64_t payload;
  MessageType message_type;
  const void* message;
};
static_assert(sizeof(Attributes) == 48);

// A module's functions, in the order of their ids from 1.
enum Module : int { kCore = 1, kDomains = 5 };

inline constexpr uint32_t kCallbacksTable = 1;
struct CallbacksTable {
  size_t size;
  int (*get_module)(Module module, void**** slots, unsigned* count);
};

// What a push or a pop returns with no tool attached.
inline constexpr int kDepthNotTracked = -2;

}  // namespace tracer::nvtx

#endif  // CLIENT_ADAPTERS_NVTX_ABI_H_
