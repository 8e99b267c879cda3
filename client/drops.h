// Counts the records that cannot be written, and remembers what they did to the thread's spans so
// that the daemon never pairs a begin with the wrong end. Counts go straight into the ring, where
// they outlive the process.
#ifndef CLIENT_DROPS_H_
#define CLIENT_DROPS_H_

#include "client/lanes.h"
#include "client/record_writer.h"

namespace tracer::client {

void CountDrop(Process& process, const Record& record, uint32_t lane);

// For a record that met a full ring.
void CountDropInGap(Process& process, Writer& writer, const Record& record);

// For a record from a signal handler that interrupted a write.
void CountNestedDrop(Process& process, Writer& writer, const Record& record);

inline bool HasNestedDrops(const Writer& writer) { return writer.nested_since_ns != 0; }

// Moves what handlers have dropped into the writer's gap.
void TakeNestedDrops(Writer& writer);

// Call with the writer busy. If the interrupted write will never resume, because its handler
// left by longjmp, discards it and returns true.
bool RecoverFromLongjmp(Writer& writer);

}  // namespace tracer::client

#endif  // CLIENT_DROPS_H_
