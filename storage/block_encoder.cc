#define ZSTD_STATIC_LINKING_ONLY  // for ZSTD_c_literalCompressionMode
#include <algorithm>
#include <limits>
#include <span>

#include "storage/block_codec.h"

namespace tracer::storage {
namespace {

// In columns, short matches are chance: they cost time and save nothing. So the search there
// takes only long ones and skips ahead, and leaves the rest to the entropy coder.
constexpr BlockEncoder::Search kInColumns{.shortest_match = 7, .stride = 128};
constexpr BlockEncoder::Search kElsewhere{.shortest_match = 5, .stride = 0};

TRACER_VECTORIZED uint32_t CountRecords(std::span<const uint32_t> symbols) {
  uint32_t records = 0;
  for (const uint32_t symbol : symbols) records += SymbolOp(symbol) != kAbandon ? 1 : 0;
  return records;
}

// Returns all the bits that are set in any of the values.
TRACER_VECTORIZED uint32_t CopyPlane(std::span<const uint32_t> values, int plane,
                                     char* __restrict out) {
  uint32_t all_bits = 0;
  for (const uint32_t value : values) {
    all_bits |= value;
    *out++ = static_cast<char>(value >> (8 * plane));
  }
  return all_bits;
}

}  // namespace

BlockSummary Summarize(const Block& block, int64_t quiet_ns) {
  BlockSummary summary{.reach_ns = kMaxTimeNs, .first_ns = kMaxTimeNs, .last_ns = -kMaxTimeNs};
  const auto cover = [&summary](int64_t from_ns, int64_t to_ns) {
    summary.reach_ns = std::min({summary.reach_ns, from_ns, to_ns});
    summary.last_ns = std::max({summary.last_ns, from_ns, to_ns});
  };
  const auto add_record = [&](int64_t ns, uint32_t count) {
    cover(ns, ns);
    summary.first_ns = std::min(summary.first_ns, ns);
    summary.records += count;
    summary.flags |= BlockSummary::kHasRecords;
  };

  size_t first_op = 0;
  for (const Run& run : block.head.runs) {
    const auto symbols = std::span(block.columns.symbols).subspan(first_op, run.op_count);
    const auto deltas = std::span(block.columns.deltas).subspan(first_op, run.op_count);
    first_op += run.op_count;
    if (symbols.empty()) continue;
    // Only an operation that leaves fewer spans than the run began with can end one of those.
    int32_t rise = 0;
    int32_t lowest = 0;
    for (size_t i = 0; i < symbols.size() && lowest + std::ssize(run.start.open) > 0; ++i) {
      const Op op = SymbolOp(symbols[i]);
      const int32_t ends = op == kEnd || op == kAbandon ? 1 : 0;
      lowest = std::min(lowest, rise - ends * static_cast<int32_t>(1 + SymbolOperand(symbols[i])));
      rise += (op == kBegin ? 1 : 0) - ends;
    }
    add_record(block.head.time.ToNs(run.base_tick + deltas[0]), CountRecords(symbols));
    const uint64_t last_tick = run.base_tick + Sum(deltas);
    int64_t reach_ns = run.start.open.empty() ? summary.first_ns : run.start.last_ns;
    if (lowest < 0) {
      const auto oldest = std::max<ptrdiff_t>(0, std::ssize(run.start.open) + lowest);
      reach_ns = std::min(reach_ns, run.start.open[oldest].begin_ns);
    }
    cover(reach_ns, block.head.time.ToNs(last_tick));
  }
  for (const DeviceEvent& event : block.rows.device_events) {
    add_record(event.recorded_ns, 1);
    if ((event.flags & DeviceEvent::kImpossible) != 0) continue;
    const Device& device = block.head.devices[event.device];
    const int64_t slack_ns = device.provisional ? device.error_ns : 0;
    cover(std::max(device.ToNs(event.start_tick) - slack_ns, -kMaxTimeNs),
          std::min(device.ToNs(event.end_tick) + slack_ns, kMaxTimeNs));
  }
  for (const FreeSpan& span : block.rows.spans) {
    add_record(span.recorded_ns, span.kind == FreeSpan::kAbandoned ? 0 : 1);
    cover(span.begin_ns, span.end_ns);
  }
  for (const Note& note : block.rows.notes) add_record(note.ns, 1);
  for (const Link& link : block.rows.links) {
    cover(link.reach_ns, link.launch.ns);
    summary.flags |= BlockSummary::kHasLinks;
  }
  for (const Loss& loss : block.head.losses) {
    cover(loss.from_ns, loss.to_ns);
    summary.dropped += loss.records;
    summary.flags |= BlockSummary::kHasLosses;
  }
  const Block::Open& open = block.open;
  const auto has_spans = [](const Thread& thread) { return !thread.open.empty(); };
  if (std::ranges::any_of(open.threads, has_spans) || !open.spans.empty() ||
      !open.launches.empty()) {
    summary.flags |= BlockSummary::kHasOpen;
  }
  if (summary.last_ns < summary.reach_ns) cover(quiet_ns, quiet_ns);
  summary.first_ns = std::min(summary.first_ns, summary.last_ns);
  return summary;
}

std::optional<std::string> TrimmedFrame(std::string_view payload, BlockSummary summary,
                                        bool keep_open) {
  ByteReader in(payload);
  std::string_view section;
  const auto skip_sections = [&](size_t count) {
    for (size_t size = 0; count > 0 && in.ok(); --count) in(size, section);
  };
  skip_sections(1);
  for (int column = 0; column < 2; ++column) {
    size_t planes = 0;
    in(planes);
    skip_sections(planes);
  }
  skip_sections(keep_open ? 3 : 2);
  if (!in.ok()) return std::nullopt;
  std::string frame(sizeof(FrameHeader), '\0');
  frame.append(payload.data(), section.data() + section.size());
  if (!keep_open) {
    std::string nothing;
    ByteWriter{nothing}(Block::Open{});
    ByteWriter{frame}(nothing.size(), nothing);
    summary.flags &= ~BlockSummary::kHasOpen;
  }
  ByteWriter{frame}(size_t{0}, std::string_view());
  FinishFrame(FrameType::kBlock, summary, frame);
  return frame;
}

BlockEncoder::BlockEncoder() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_contentSizeFlag, 0);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
}

void BlockEncoder::AppendSection(std::string_view bytes, Search search) {
  packed_.resize(std::max(packed_.size(), bytes.size()));
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_minMatch, search.shortest_match);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_targetLength, search.stride);
  // Fails unless it makes the bytes smaller, and then they are stored as they are.
  const size_t size = bytes.size() < 64 ? bytes.size()
                                        : ZSTD_compress2(context_.get(), packed_.data(),
                                                         bytes.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
  ByteWriter{frame_}(bytes.size(),
                     size < bytes.size() ? std::string_view(packed_.data(), size) : bytes);
}

void BlockEncoder::AppendStruct(const auto& object) {
  fields_.clear();
  ByteWriter{fields_}(object);
  AppendSection(fields_, kElsewhere);
}

void BlockEncoder::AppendColumn(const Column& values) {
  plain_.resize(std::max(plain_.size(), values.size()));
  const int planes =
      (static_cast<int>(std::bit_width(CopyPlane(values, 0, plain_.data()))) + 7) / 8;
  AppendVarint(frame_, planes);
  for (int plane = 0; plane < planes; ++plane) {
    if (plane != 0) CopyPlane(values, plane, plain_.data());
    AppendSection({plain_.data(), values.size()}, kInColumns);
  }
}

std::string_view BlockEncoder::Encode(const Block& block, const BlockSummary& summary) {
  frame_.assign(sizeof(FrameHeader), '\0');
  AppendStruct(block.head);
  AppendColumn(block.columns.symbols);
  AppendColumn(block.columns.deltas);
  AppendSection(block.columns.args, kElsewhere);
  AppendStruct(block.rows);
  AppendStruct(block.open);
  AppendSection(block.resume, kElsewhere);
  FinishFrame(FrameType::kBlock, summary, frame_);
  return frame_;
}

}  // namespace tracer::storage
