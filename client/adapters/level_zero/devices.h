// Level Zero devices and their clocks. Not thread-safe.
#ifndef CLIENT_ADAPTERS_LEVEL_ZERO_DEVICES_H_
#define CLIENT_ADAPTERS_LEVEL_ZERO_DEVICES_H_

#include <level_zero/ze_api.h>

#include <chrono>
#include <map>

#include "tracer/tracer.h"

namespace tracer::level_zero {

// Set once, when the adapter attaches.
inline tracer_category category;

class Devices {
 public:
  // Also samples its clock, if that is due.
  tracer_device Find(ze_device_handle_t device);

 private:
  struct Entry {
    tracer_device handle;
    std::chrono::steady_clock::time_point next_sample;
  };

  std::map<ze_device_handle_t, Entry> entries_;
};

}  // namespace tracer::level_zero

#endif  // CLIENT_ADAPTERS_LEVEL_ZERO_DEVICES_H_
