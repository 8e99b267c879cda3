#include "client/drops.h"

#include <algorithm>
#include <csignal>
#include <iterator>

#include "client/abi/test_point.h"

namespace tracer::client {
namespace {

// A handler runs at least this far below the code that it interrupts, past the kernel's frame.
constexpr uintptr_t kSignalFrameBytes = 1024;

// From deeper in the stack, a longjmp looks like a handler. No handler emits for this long.
constexpr int64_t kLongestHandlerNs = 1'000'000'000;

int32_t DepthChange(const Record& record) {
  if (record.kind == abi::Kind::kBegin || record.kind == abi::Kind::kLaunch) return 1;
  return record.kind == abi::Kind::kEnd ? -1 : 0;
}

bool OnAlternateStack() {
  const KeepErrno keep_errno;
  stack_t stack{};
  return sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_ONSTACK) != 0;
}

}  // namespace

void CountDrop(Process& process, const Record& record, uint32_t lane) {
  __atomic_add_fetch(&abi::DropCount(*process.ring().control, record.category, lane), 1,
                     __ATOMIC_RELAXED);
  TRACER_TEST_POINT("drop_counted");
}

void CountDropInGap(Process& process, Writer& writer, const Record& record) {
  CountDrop(process, record, writer.lane);
  const int32_t change = DepthChange(record);
  Gap& gap = writer.gap;
  if (change == 0 || gap.spoils_all) return;
  abi::GapEntry* end = gap.entries + gap.count;
  abi::GapEntry* entry = std::find_if(
      gap.entries, end, [&](const abi::GapEntry& e) { return e.category == record.category; });
  if (entry == std::end(gap.entries) || entry->final == INT32_MAX || entry->final == INT32_MIN) {
    gap.spoils_all = true;
    return;
  }
  if (entry == end) gap.entries[gap.count++] = {.category = record.category};
  entry->final += change;
  entry->lowest = std::min(entry->lowest, entry->final);
}

void CountNestedDrop(Process& process, Writer& writer, const Record& record) {
  CountDrop(process, record, writer.lane);
  // Comes back to zero if the handler closes just what it opens.
  writer.nested_balance =
      writer.nested_balance + DepthChange(record) * (int64_t{1} << 32 | record.category);
  if (writer.nested_balance < 0) writer.nested_spoils_all = true;
  if (writer.nested_since_ns == 0) writer.nested_since_ns = ClockNs(CLOCK_MONOTONIC_COARSE);
  writer.cursor.limit = 0;
}

void TakeNestedDrops(Writer& writer) {
  if (!HasNestedDrops(writer)) return;
  writer.nested_since_ns = 0;
  const int64_t balance = writer.nested_balance;
  if (balance == 0 && !writer.nested_spoils_all) return;
  writer.nested_balance = 0;
  writer.nested_spoils_all = false;
  writer.gap.spoils_all = true;
}

bool RecoverFromLongjmp(Writer& writer) {
  const bool above_any_handler =
      tracer_abi_stack_pointer() + kSignalFrameBytes > writer.cursor.busy && !OnAlternateStack();
  const bool overdue = HasNestedDrops(writer) &&
                       ClockNs(CLOCK_MONOTONIC_COARSE) - writer.nested_since_ns > kLongestHandlerNs;
  if (!above_any_handler && !overdue) return false;
  // The cursor may be half updated, but the chunk's head is right.
  SealChunk(writer);
  writer.gap.spoils_all = true;
  return true;
}

}  // namespace tracer::client
