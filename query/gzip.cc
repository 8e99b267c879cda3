#define ZLIB_CONST
#include <zlib.h>

#include "absl/cleanup/cleanup.h"
#include "query/exports.h"

namespace tracer::query {

absl::Status Gzip(const std::function<absl::Status(const ByteSink&)>& write, const ByteSink& out) {
  constexpr int kWithGzipHeader = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kWithGzipHeader, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return absl::ResourceExhaustedError("there is no memory for gzip.");
  const absl::Cleanup end = [&stream] { deflateEnd(&stream); };
  std::string packed(64 << 10, '\0');
  const auto pack = [&](std::string_view bytes, int flush) -> absl::Status {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    do {
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = packed.size();
      deflate(&stream, flush);
      RETURN_IF_ERROR(out({packed.data(), packed.size() - stream.avail_out}));
    } while (stream.avail_out == 0);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(write([&](std::string_view bytes) { return pack(bytes, Z_NO_FLUSH); }));
  return pack({}, Z_FINISH);
}

}  // namespace tracer::query
