// The tables that SQL sees. docs/sql.md describes them.
#ifndef QUERY_SQL_TABLES_H_
#define QUERY_SQL_TABLES_H_

#include <sqlite3.h>

#include "query/events.h"
#include "query/late_launches.h"

namespace tracer::query {

// What the tables of one connection share. It must outlive the connection.
struct SqlContext {
  Reading& reading;
  LateLaunches late_launches;
  absl::Status failure;  // why a statement was stopped
};

struct SqlRow {
  int64_t id;
  const storage::Block::Head& head;
  const Event& event;
  const storage::Arg& arg;  // in the table of arguments
};

struct SqlColumn {
  // How a condition on it narrows the scan.
  enum Role { kNone, kId, kTime, kName, kPid, kRank };

  const char* declaration;
  Role role;
  void (*get)(const SqlRow& row, sqlite3_context* result);
};

struct SqlTable {
  const char* name;
  v1::Event::Kind kind;  // unspecified for the table of arguments
  std::vector<SqlColumn> columns;
};

// Those that are read from blocks, as they are asked for.
const std::vector<SqlTable>& EventTables();

// Returns SQLite's result code.
int CreateEventTables(sqlite3* database, SqlContext& context);

}  // namespace tracer::query

#endif  // QUERY_SQL_TABLES_H_
