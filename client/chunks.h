// Takes free chunks from the ring.
#ifndef CLIENT_CHUNKS_H_
#define CLIENT_CHUNKS_H_

#include <cstdint>

#include "client/lanes.h"

namespace tracer::client {

// Seals the writer's chunk and gives it an empty one whose time starts at `tick`.
// Returns false, leaving it with none, if the ring is full.
bool NextChunk(Process& process, Writer& writer, uint64_t tick);

}  // namespace tracer::client

#endif  // CLIENT_CHUNKS_H_
