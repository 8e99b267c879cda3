// Sql(): one statement, on a database that can only read the source.
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/responses.h"
#include "query/sql_tables.h"

namespace tracer::query {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

constexpr int64_t kMostHeapBytes = int64_t{1} << 30;  // for all statements together
constexpr int kLargestRowBytes = 512 << 10;
constexpr int kStepsBetweenChecks = 20'000;

constexpr char kSchema[] = R"(
  PRAGMA temp_store = MEMORY;
  CREATE TABLE processes(host TEXT, pid INTEGER, name TEXT, uid INTEGER, job TEXT, rank INTEGER, PRIMARY KEY(pid, host));
  CREATE TABLE threads(host TEXT, pid INTEGER, tid INTEGER, name TEXT, PRIMARY KEY(tid, pid, host));)";

class Database {
 public:
  explicit Database(Reading& reading) : context_{reading} {}
  Database(const Database&) = delete;
  ~Database() { sqlite3_close(database_); }

  absl::StatusOr<Statement> Prepare(const std::string& text) {
    sqlite3_hard_heap_limit64(kMostHeapBytes);
    if (sqlite3_open(":memory:", &database_) != SQLITE_OK ||
        sqlite3_exec(database_, kSchema, nullptr, nullptr, nullptr) != SQLITE_OK ||
        CreateEventTables(database_, context_) != SQLITE_OK) {
      return Failure();
    }
    sqlite3_db_config(database_, SQLITE_DBCONFIG_DQS_DML, 0,
                      nullptr);  // a misspelt column is no string
    sqlite3_limit(database_, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database_, SQLITE_LIMIT_LENGTH, kLargestRowBytes);
    sqlite3_set_authorizer(database_, Authorize, nullptr);
    const char* rest = text.c_str();
    ASSIGN_OR_RETURN(Statement statement, PrepareNext(rest));
    ASSIGN_OR_RETURN(const Statement second, PrepareNext(rest));
    if (statement == nullptr || second != nullptr || sqlite3_stmt_readonly(statement.get()) == 0 ||
        sqlite3_column_count(statement.get()) == 0)
      return NotASelect();
    RETURN_IF_ERROR(context_.late_launches.Load(context_.reading));
    const std::string lower = absl::AsciiStrToLower(text);
    if (absl::StrContains(lower, "threads") || absl::StrContains(lower, "processes"))
      RETURN_IF_ERROR(FillProcessesAndThreads());
    sqlite3_progress_handler(
        database_, kStepsBetweenChecks,
        [](void* self) {
          SqlContext& context = static_cast<Database*>(self)->context_;
          if (context.failure.ok()) context.failure = context.reading.Part({}).ReportProgress(0, 1);
          return context.failure.ok() ? 0 : 1;
        },
        this);
    return statement;
  }

  absl::Status Failure() const {
    RETURN_IF_ERROR(context_.failure);
    const int code = sqlite3_errcode(database_);
    if (code == SQLITE_AUTH) return NotASelect();
    if (code == SQLITE_NOMEM)
      return absl::ResourceExhaustedError(
          "the statement needs over 1 GiB of memory. Narrow it, or add a LIMIT.");
    const std::string message = ValidUtf8(sqlite3_errmsg(database_));
    return absl::InvalidArgumentError(absl::StrCat(
        "SQL: ", message.substr(0, 1000),
        message.starts_with("no such table") ? ". There are spans, instants, counters, "
                                               "device_events, arguments, threads and processes."
                                             : ""));
  }

 private:
  static absl::Status NotASelect() {
    return absl::InvalidArgumentError("give one SELECT statement. SQL here only reads the trace.");
  }

  static int Authorize(void* /*unused*/, int action, const char* /*first*/, const char* second,
                       const char* /*database*/, const char* /*view*/) {
    const bool loads_code =
        action == SQLITE_FUNCTION &&
        (strcasecmp(second, "load_extension") == 0 || strcasecmp(second, "fts3_tokenizer") == 0);
    return action == SQLITE_ATTACH || action == SQLITE_PRAGMA || loads_code ? SQLITE_DENY
                                                                            : SQLITE_OK;
  }

  // Null if only blanks and comments are left.
  absl::StatusOr<Statement> PrepareNext(const char*& text) const {
    sqlite3_stmt* statement = nullptr;
    while (statement == nullptr && *text != '\0') {
      if (sqlite3_prepare_v2(database_, text, -1, &statement, &text) != SQLITE_OK) return Failure();
    }
    return Statement(statement, sqlite3_finalize);
  }

  absl::Status Run(const char* format, auto... values) const {
    const std::unique_ptr<char, void (*)(void*)> text(sqlite3_mprintf(format, values...),
                                                      sqlite3_free);
    return text != nullptr &&
                   sqlite3_exec(database_, text.get(), nullptr, nullptr, nullptr) == SQLITE_OK
               ? absl::OkStatus()
               : Failure();
  }

  // These two are small, and joins need them indexed. Each has its latest name.
  absl::Status FillProcessesAndThreads() const {
    Reading& reading = context_.reading;
    std::map<std::pair<std::string, int32_t>,
             std::pair<storage::Process, std::map<int32_t, std::string>>>
        processes;
    Cursor cursor(reading.source());
    for (const storage::BlockRef& ref : reading.source().blocks()) {
      if (reading.PartsOf(ref) == storage::BlockDecoder::kHead) continue;
      RETURN_IF_ERROR(reading.ReportProgress(0, 1));
      ASSIGN_OR_RETURN(
          const bool loaded,
          reading.Load(ref, reading.PartsOf(ref) & storage::BlockDecoder::kOpen, cursor));
      if (!loaded) continue;
      const storage::Block& block = cursor.block;
      auto& [process, threads] = processes[{block.head.process.host, block.head.process.pid}];
      process = block.head.process;
      for (const storage::Run& run : block.head.runs) threads[run.start.tid] = run.start.name;
      for (const storage::Thread& thread : block.open.threads) threads[thread.tid] = thread.name;
    }
    for (const auto& [key, entry] : processes) {
      const auto& [process, threads] = entry;
      const char* host = process.host.c_str();
      RETURN_IF_ERROR(Run("INSERT INTO processes VALUES(%Q, %d, %Q, %u, %Q, nullif(%lld, -1))",
                          host, process.pid, process.name.c_str(), process.uid, process.job.c_str(),
                          static_cast<sqlite3_int64>(process.rank)));
      for (const auto& [tid, name] : threads)
        RETURN_IF_ERROR(Run("INSERT INTO threads VALUES(%Q, %d, %d, %Q)", host, process.pid, tid,
                            name.c_str()));
    }
    return absl::OkStatus();
  }

  SqlContext context_;
  sqlite3* database_ = nullptr;
};

// Returns about how many bytes that took.
size_t AddRow(sqlite3_stmt* statement, v1::SqlResponse::Row& row) {
  size_t bytes = 0;
  for (int i = 0; i < sqlite3_column_count(statement); ++i) {
    v1::Argument& cell = *row.add_cells();
    const int type = sqlite3_column_type(statement, i);
    if (type == SQLITE_INTEGER) cell.set_int_value(sqlite3_column_int64(statement, i));
    if (type == SQLITE_FLOAT) cell.set_double_value(sqlite3_column_double(statement, i));
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
      const char* data = static_cast<const char*>(sqlite3_column_blob(statement, i));
      cell.set_string_value(
          ValidUtf8({data, static_cast<size_t>(sqlite3_column_bytes(statement, i))}));
    }
    bytes += 16 + cell.string_value().size();
  }
  return bytes;
}

}  // namespace

absl::Status Sql(const storage::Source& source, const v1::SqlRequest& request,
                 const Sink<v1::SqlResponse>& sink) {
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  Database database(reading);
  ASSIGN_OR_RETURN(const Statement statement, database.Prepare(request.statement()));
  for (int i = 0; i < sqlite3_column_count(statement.get()); ++i)
    responses.next().add_columns(ValidUtf8(sqlite3_column_name(statement.get(), i)));
  for (int result = 0; (result = sqlite3_step(statement.get())) != SQLITE_DONE;) {
    if (result != SQLITE_ROW) return database.Failure();
    const size_t bytes = AddRow(statement.get(), *responses.next().add_rows());
    if (bytes > size_t{4} * kLargestRowBytes)
      return absl::ResourceExhaustedError("a row is larger than 2 MiB.");
    RETURN_IF_ERROR(responses.Added(bytes));
  }
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
