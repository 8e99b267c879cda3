// Answers as tables of text, for the terminal and the report alike. Nothing in them is escaped.
#ifndef QUERY_TABLES_H_
#define QUERY_TABLES_H_

#include <string>
#include <vector>

#include "tracer/v1/answers.pb.h"

namespace tracer::query {

struct TextTable {
  std::string title;
  std::vector<std::string> headings;  // one that starts with '<' makes its column flush left
  std::vector<std::vector<std::string>> rows;
  std::string note;
};
using TextTables = std::vector<TextTable>;

// `most_rows` is for each table, and 0 means all.
TextTables TablesOf(const v1::StatsResponse& stats, const v1::StatsRequest& request,
                    size_t most_rows);
TextTables TablesOf(const v1::IdleResponse& idle, size_t most_rows);
TextTables TablesOf(const v1::PendingResponse& pending, size_t most_rows);
TextTables TablesOf(const v1::RanksResponse& ranks, size_t most_rows);
TextTables TablesOf(const v1::DiffResponse& diff, size_t most_rows);
TextTables TablesOf(const v1::TopResponse& top, size_t most_rows);

}  // namespace tracer::query

#endif  // QUERY_TABLES_H_
