#include "storage/block.h"

#include <algorithm>

namespace tracer::storage {

int64_t TimeBase::ToNsClamped(uint64_t at) const {
  const __int128 ticks = static_cast<int64_t>(at - tick);
  const __int128 exact = ns + (ticks * static_cast<int64_t>(ns_per_tick) >> 32);
  return static_cast<int64_t>(std::clamp<__int128>(exact, -kMaxTimeNs, kMaxTimeNs));
}

}  // namespace tracer::storage
