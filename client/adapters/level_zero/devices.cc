#include "client/adapters/level_zero/devices.h"

#include <algorithm>
#include <thread>

namespace tracer::level_zero {
namespace {

using namespace std::chrono_literals;

// A resolution in whole nanoseconds a tick can be a percent off, so the rate is measured.
uint64_t MeasureRate(ze_device_handle_t device, uint64_t ns_per_tick, uint32_t valid_bits) {
  const uint64_t nominal = 1'000'000'000 / std::max<uint64_t>(ns_per_tick, 1);
  uint64_t host[2] = {};
  uint64_t ticks[2] = {};
  zeDeviceGetGlobalTimestamps(device, &host[0], &ticks[0]);
  std::this_thread::sleep_for(20ms);
  zeDeviceGetGlobalTimestamps(device, &host[1], &ticks[1]);
  const uint64_t elapsed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - valid_bits) % 64);
  const double rate = 1e9 * static_cast<double>(elapsed) / static_cast<double>(host[1] - host[0]);
  const double ratio = rate / static_cast<double>(nominal);
  return ratio > 0.45 && ratio < 2 ? static_cast<uint64_t>(rate) : nominal;
}

tracer_device Register(ze_device_handle_t device, uint32_t index) {
  // With this type the resolution is in ticks a second. Older drivers ignore the type, or refuse
  // it.
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
  if (zeDeviceGetProperties(device, &properties) != ZE_RESULT_SUCCESS) {
    properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    zeDeviceGetProperties(device, &properties);
  }
  // Samples and kernels' stamps agree in the bits that both have.
  const uint32_t bits =
      std::min(properties.kernelTimestampValidBits, properties.timestampValidBits);
  const uint64_t resolution = properties.timerResolution;
  const tracer_device_info info{
      properties.name, index, bits,
      resolution >= 100'000 ? resolution : MeasureRate(device, resolution, bits)};
  return tracer_device_register(category, &info);
}

}  // namespace

tracer_device Devices::Find(ze_device_handle_t device) {
  const auto [found, is_new] = entries_.try_emplace(device);
  Entry& entry = found->second;
  if (is_new) entry.handle = Register(device, entries_.size() - 1);
  if (const auto now = std::chrono::steady_clock::now(); now >= entry.next_sample) {
    entry.next_sample = now + 50ms;
    uint64_t host = 0;
    uint64_t tick = 0;
    const uint64_t before = tracer_now();
    if (zeDeviceGetGlobalTimestamps(device, &host, &tick) == ZE_RESULT_SUCCESS) {
      tracer_clock_sample(entry.handle, before, tick, tracer_now());
    }
  }
  return entry.handle;
}

}  // namespace tracer::level_zero
