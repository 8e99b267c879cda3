// Turns blocks into frames and back. Each object keeps its buffers between calls, so that a
// steady stream allocates nothing. Not thread-safe.
#ifndef STORAGE_BLOCK_CODEC_H_
#define STORAGE_BLOCK_CODEC_H_

#include <zstd.h>

#include <memory>
#include <string>
#include <string_view>

#include "storage/block.h"
#include "storage/frame.h"

namespace tracer::storage {

// Everything in a summary that follows from the block's contents. `quiet_ns` is the time given
// to a block with no records and no losses.
BlockSummary Summarize(const Block& block, int64_t quiet_ns);

// A frame of the same block without its `resume` part and, unless `keep_open`, its `open` part.
// Nothing if the payload is malformed.
std::optional<std::string> TrimmedFrame(std::string_view payload, BlockSummary summary,
                                        bool keep_open);

class BlockEncoder {
 public:
  struct Search {
    int shortest_match;
    int stride;
  };

  BlockEncoder();

  // Returns the frame, valid until the next call.
  std::string_view Encode(const Block& block, const BlockSummary& summary);

 private:
  void AppendSection(std::string_view bytes, Search search);
  void AppendStruct(const auto& object);
  void AppendColumn(const Column& values);

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_;
  std::string frame_;
  std::string fields_;
  std::string plain_;
  std::string packed_;
};

class BlockDecoder {
 public:
  // The head is always decoded.
  enum Parts : unsigned { kHead = 0, kColumns = 1, kRows = 2, kOpen = 4, kResume = 8 };

  BlockDecoder();

  // Takes any bytes. Returns false unless they are a block whose indexes and times are all in
  // range, symbols aside: Replay() checks those. Parts that were not asked for are left empty.
  bool Decode(std::string_view payload, unsigned parts, int64_t shift_ns, Block& block);

 private:
  bool ReadSection(ByteReader& in, bool wanted, std::string& plain);
  bool ReadStruct(ByteReader& in, bool wanted, int64_t shift_ns, auto& object);
  bool ReadColumn(ByteReader& in, bool wanted, size_t count, Column& values);

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
  std::string plain_;
};

}  // namespace tracer::storage

#endif  // STORAGE_BLOCK_CODEC_H_
