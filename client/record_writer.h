// Writes any record, and handles all that the inline path leaves to the library: first use, new
// chunks, long pauses, full rings, signals, forks and reconnection.
#ifndef CLIENT_RECORD_WRITER_H_
#define CLIENT_RECORD_WRITER_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "client/abi/records.h"
#include "client/process.h"
#include "tracer/tracer.h"

namespace tracer::client {

// Borrows everything that it points at.
struct Record {
  abi::Kind kind;
  uint32_t category;
  uint32_t name_id;              // 0 to write `inline_name` in its place
  std::string_view inline_name;  // at most abi::kMaxNameBytes
  std::span<const tracer_arg> args;
  const void* payload;
  size_t payload_bytes;  // whole words
};

// Publishes the record, or counts it as dropped and returns false. May fill in its `name_id`.
bool Write(Process& process, Record& record);

// The current time on the ring's clock.
uint64_t Now(const Process& process);

void SetThreadName(Process& process, const char* name);

}  // namespace tracer::client

#endif  // CLIENT_RECORD_WRITER_H_
