// Gives each thread a lane: a numbered sequence of chunks with one writer.
//
// There are no thread-exit hooks, which would not survive the unloading of a library and could
// not serve later destructors. Instead, lanes are swept for threads that no longer exist.
#ifndef CLIENT_LANES_H_
#define CLIENT_LANES_H_

#include <cstdint>

#include "client/abi/records.h"
#include "client/process.h"

namespace tracer::client {

// What drops have done to a thread's spans since its last record.
struct Gap {
  bool spoils_all;
  uint32_t count;
  abi::GapEntry entries[8];
};

// A lane's state. Only its thread touches it while that lives.
struct alignas(64) Writer {
  tracer_cursor cursor;       // first: tracer_this_thread.cursor points at the Writer
  abi::RingControl* control;  // the ring that `cursor` and `sequence` belong to
  uint64_t sequence;          // of the lane's last chunk
  uint32_t lane;
  uint32_t creator;  // the CopyId() that attached the thread
  int32_t tid;
  uint32_t thread_serial;
  bool named_by_program;
  char name[sizeof(abi::ChunkHeader::thread_name)];

  // Changed by signal handlers that interrupt a write.
  volatile bool nested_spoils_all;
  volatile int64_t nested_balance;
  volatile int64_t nested_since_ns;

  Gap gap;
};

// Finds or makes the calling thread's writer. Returns null if no lane can be had.
Writer* AttachThread(Process& process);

// Hands the writer's chunk, if it has one, to the daemon for good.
void SealChunk(Writer& writer);

// The rest require the lock.

// Forgets the lanes of a parent process.
bool StartLanes(Process& process);

// Looks at up to `count` lanes, in turn, and frees those whose threads have ended.
void SweepLanes(Process& process, uint32_t count);

// Sends each thread's next event through the library.
void InterruptWriters(Process& process);

}  // namespace tracer::client

#endif  // CLIENT_LANES_H_
