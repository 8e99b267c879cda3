// A file's bytes, as they are and with their checksums made right.
#include "tests/fuzz/fuzz.h"
#include "tests/support/random_trace.h"

namespace tracer::testing {
namespace {

using storage::FrameHeader;

// Calls `rewrite(header, payload)` for each frame, and frames what that returns.
std::string Reframe(std::string_view bytes, auto rewrite) {
  std::string file;
  while (bytes.size() >= sizeof(FrameHeader)) {
    const auto header = Take<FrameHeader>(bytes);
    const std::string_view payload = bytes.substr(0, header.payload_size);
    bytes.remove_prefix(payload.size());
    file += MakeFrame(header.type, rewrite(header, payload), header.block);
  }
  return file;
}

void Run(std::string_view input) {
  static const Scratch kScratch;
  for (const std::string& bytes :
       {std::string(input), Reframe(input, [](auto, auto payload) { return payload; })}) {
    WriteFile(kScratch / "x.trace", bytes);
    if (const auto source = storage::Source::Open({kScratch / "x.trace"}); source.ok())
      ReadEveryWay(*source);
  }
}

// So that a changed byte changes a field, rather than failing in zstd.
std::string Uncompressed(const FrameHeader& header, std::string_view payload) {
  if (header.type != storage::FrameType::kBlock) return std::string(payload);
  std::string out;
  storage::ByteReader in(payload);
  const auto copy_sections = [&](size_t count) {
    for (size_t size = 0; count > 0; --count) {
      std::string stored;
      in(size, stored);
      std::string plain = stored;
      plain.resize(size);
      if (stored.size() != size) ZSTD_decompress(plain.data(), size, stored.data(), stored.size());
      storage::ByteWriter{out}(size, plain);
    }
  };
  copy_sections(1);
  for (size_t column = 0, planes = 0; column < 2; ++column) {
    in(planes);
    storage::ByteWriter{out}(planes);
    copy_sections(planes);
  }
  copy_sections(4);
  return out;
}

std::string Seed() {
  HandmadeTrace trace;
  HandmadeProcess& process = trace.AddProcess();
  Dice dice(1);
  AddRandomSpans(process, dice, {.steps = 30, .drops = true});
  process.Launch(1, 20000, 1);
  process.Complete(21000, "kernel", {.id = 1, .start = 20100, .end = 20900}, {{"bytes", 8}});
  process.Complete(21000, "early", {.id = 2, .start = 20100, .end = 20900});
  process.ring().Long(2, 21000, abi::Kind::kAsyncBegin, process.ring().Name("a", "async"));
  Must(process.EndBlock());
  process.Launch(1, 22000, 2);
  return Reframe(trace.Bytes(), Uncompressed);
}

}  // namespace

FuzzTarget SegmentTarget() { return {"segment", Run, Seed}; }

void ReadEveryWay(const storage::Source& source) {
  const auto ignore = [](const auto& /*response*/) { return absl::OkStatus(); };
  v1::SaveRequest save;
  v1::Scope& scope = *save.mutable_scope();
  query::Info(source, scope, ignore).IgnoreError();
  query::Query(source, {}, ignore).IgnoreError();
  for (int pass = 0; pass < 2; ++pass) {
    const auto ask = [&](auto answer, auto request) {
      *request.mutable_scope() = scope;
      answer(source, request, ignore).IgnoreError();
    };
    // The report, below, asks the other questions.
    v1::StatsRequest stats;
    stats.add_group_by("arg:n");
    ask(query::Stats, stats);
    ask(query::Profile, v1::ProfileRequest());
    v1::SqlRequest sql;
    sql.set_statement(
        "SELECT * FROM device_events LEFT JOIN arguments ON id = event_id LEFT JOIN threads USING "
        "(tid)");
    ask(query::Sql, sql);
    for (int format = v1::SaveRequest::Format_MIN; format <= v1::SaveRequest::Format_MAX;
         ++format) {
      save.set_format(static_cast<v1::SaveRequest::Format>(format));
      query::Save(source, save, ignore).IgnoreError();
    }
    scope.mutable_from()->set_before_end_ns(150);
    scope.mutable_selection()->add_excluded_categories("b");
  }
}

}  // namespace tracer::testing
