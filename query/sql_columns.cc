// The columns of the tables of events.
#include "absl/strings/ascii.h"
#include "query/sql_tables.h"

namespace tracer::query {
namespace {

using storage::Arg;

void Put(sqlite3_context* result, std::integral auto number) {
  sqlite3_result_int64(result, static_cast<int64_t>(number));
}

void Put(sqlite3_context* result, std::string_view text) {
  sqlite3_result_text64(result, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}  // NOLINT(performance-no-int-to-ptr)

void Put(sqlite3_context* result, const Arg& arg) {
  if (arg.type == Arg::kString) return Put(result, arg.text);
  if (arg.type == Arg::kDouble) return sqlite3_result_double(result, arg.real());
  // SQLite has no such integer, and a real would make distinct ids equal.
  if (arg.type == Arg::kUint && arg.bits > INT64_MAX) return Put(result, absl::StrCat(arg.bits));
  Put(result, arg.bits);
}

const storage::Device& DeviceOf(const SqlRow& row) {
  return row.head.devices[row.event.device->device];
}
const storage::Launch& LaunchOf(const SqlRow& row) { return row.event.device->launch; }

std::string LaunchStack(const SqlRow& row) {
  std::string text;
  for (const uint32_t name : StackOf(row.head, row.head.paths[LaunchOf(row).path - 1].parent))
    absl::StrAppend(&text, text.empty() ? "" : " > ", row.head.names[name].name);
  return text;
}

// NULL unless `condition`.
#define COLUMN_IF(declaration, role, condition, value)                             \
  SqlColumn {                                                                      \
    declaration, SqlColumn::role, [](const SqlRow& row, sqlite3_context* result) { \
      if (condition) Put(result, value);                                           \
    }                                                                              \
  }
#define COLUMN(declaration, role, value) COLUMN_IF(declaration, role, true, value)

std::vector<SqlColumn> Columns(bool with_duration, std::initializer_list<SqlColumn> more) {
  std::vector<SqlColumn> columns = {
      COLUMN("id INTEGER", kId, row.id),
      COLUMN_IF("name TEXT", kName, !row.event.has(Event::kBeginMissing),
                row.head.names[row.event.name].name),
      COLUMN("category TEXT", kNone, row.head.names[row.event.name].category),
      COLUMN("host TEXT", kNone, row.head.process.host),
      COLUMN("pid INTEGER", kPid, row.head.process.pid),
      COLUMN("tid INTEGER", kNone, row.event.tid),
      COLUMN_IF("rank INTEGER", kRank, row.head.process.rank >= 0, row.head.process.rank),
      COLUMN("ts_ns INTEGER", kTime, row.event.ts_ns),
  };
  if (with_duration) {
    columns.push_back(
        COLUMN_IF("dur_ns INTEGER", kNone, row.event.has_duration(), row.event.dur_ns));
    columns.push_back(
        COLUMN_IF("end_ns INTEGER", kTime, row.event.has_duration(), row.event.end_ns()));
  }
  columns.insert(columns.end(), more);
  return columns;
}

}  // namespace

const std::vector<SqlTable>& EventTables() {
  static const auto& tables = *new std::vector<SqlTable>{
      {"spans", v1::Event::SPAN,
       Columns(true, {COLUMN("unfinished INTEGER", kNone, row.event.has(Event::kUnfinished))})},
      {"instants", v1::Event::INSTANT,
       Columns(false, {COLUMN("is_trigger INTEGER", kNone, row.event.has(Event::kTrigger))})},
      {"counters", v1::Event::COUNTER,
       Columns(false, {{"value", SqlColumn::kNone,
                        [](const SqlRow& row, sqlite3_context* result) {
                          ForEachArg(row.event, [result](const Arg& arg) { Put(result, arg); });
                        }}})},
      {"device_events", v1::Event::DEVICE,
       Columns(
           true,
           {
               COLUMN("device TEXT", kNone, row.head.names[DeviceOf(row).name].name),
               COLUMN("device_index INTEGER", kNone, DeviceOf(row).index),
               COLUMN("queue INTEGER", kNone, row.event.device->queue),
               COLUMN("work TEXT", kNone,
                      absl::AsciiStrToLower(v1::Event::Work_Name(WorkOf(*row.event.device)))),
               COLUMN("status INTEGER", kNone, row.event.device->status),
               COLUMN_IF("launch_name TEXT", kNone, LaunchOf(row).path != 0,
                         row.head.names[row.head.paths[LaunchOf(row).path - 1].name].name),
               COLUMN_IF("launch_ts_ns INTEGER", kNone, LaunchOf(row).path != 0, LaunchOf(row).ns),
               COLUMN_IF("launch_stack TEXT", kNone, LaunchOf(row).path != 0, LaunchStack(row)),
           })},
      {"arguments",
       v1::Event::KIND_UNSPECIFIED,
       {COLUMN("event_id INTEGER", kId, row.id), COLUMN("key TEXT", kNone, row.arg.key),
        COLUMN("value", kNone, row.arg)}},
  };
  return tables;
}

}  // namespace tracer::query
