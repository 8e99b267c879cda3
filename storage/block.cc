#include "storage/block.h"

#include <algorithm>
#include <cmath>

namespace tracer::storage {

int64_t TimeBase::ToNsClamped(uint64_t at) const {
  const __int128 ticks = static_cast<int64_t>(at - tick);
  const __int128 exact = ns + (ticks * static_cast<int64_t>(ns_per_tick) >> 32);
  return static_cast<int64_t>(std::clamp<__int128>(exact, -kMaxTimeNs, kMaxTimeNs));
}

int64_t Device::ToNs(uint64_t at) const {
  constexpr auto kLimit = static_cast<double>(kMaxTimeNs);
  const double offset = static_cast<double>(static_cast<int64_t>(at - tick)) * ns_per_tick;
  return std::clamp<int64_t>(ns + std::llround(std::fmin(std::fmax(offset, -kLimit), kLimit)),
                             -kMaxTimeNs, kMaxTimeNs);
}

}  // namespace tracer::storage
