// Makes and labels the process's ring. All of these require the lock.
#ifndef CLIENT_RING_MEMORY_H_
#define CLIENT_RING_MEMORY_H_

#include "client/process.h"

namespace tracer::client {

// Reads the ring's size, the labels and the daemon's directories. Once is enough: later calls
// could race with the program's setenv().
void ReadEnvironment(Process& process);

// Moves to a new, empty ring with the same names and with every gate unset. A shared ring is a
// sealed memfd; a private one only holds names until a daemon appears. Other threads may be
// writing: the old ring's addresses stay mapped. On failure nothing changes.
bool ReplaceRing(Process& process, bool shared);

// Copies `process.labels` into the ring.
void PublishLabels(Process& process);

template <size_t kSize>
void CopyLabel(char (&label)[kSize], const char* text) {
  const size_t size = text == nullptr ? 0 : strnlen(text, kSize - 1);
  memset(label, 0, kSize);
  if (size != 0) memcpy(label, text, size);
}

}  // namespace tracer::client

#endif  // CLIENT_RING_MEMORY_H_
