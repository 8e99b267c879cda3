// tracectl sql.
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/source.h"

namespace tracer::cli {
namespace {

// So that memory stays bounded, a long answer is several tables.
constexpr size_t kRowsInTable = 10'000;

class RowPrinter {
 public:
  void Add(const v1::SqlResponse& response, bool json) {
    for (std::string name : response.columns()) {
      while (std::ranges::count(columns_, name) != 0) name += "_";  // JSON's keys must differ
      columns_.push_back(name);
    }
    for (const v1::SqlResponse::Row& row : response.rows()) {
      ++count_;
      json ? PrintJson(columns_, row) : AddToTable(row);
    }
  }

  void Flush() {
    if (table_) table_->Print();
    table_.reset();
  }

  uint64_t count() const { return count_; }

 private:
  void AddToTable(const v1::SqlResponse::Row& row) {
    std::vector<std::string> cells;
    if (!table_) {
      for (int i = 0; i < row.cells_size(); ++i)
        cells.push_back((row.cells(i).has_string_value() ? "<" : "") + columns_.at(i));
      table_.emplace(std::exchange(cells, {}));
    }
    for (const v1::Argument& cell : row.cells()) cells.push_back(query::TextOf(cell));
    table_->Add(std::move(cells));
    if (table_->size() == kRowsInTable) Flush();
  }

  std::vector<std::string> columns_;
  std::optional<Table> table_;
  uint64_t count_ = 0;
};

}  // namespace

absl::Status Sql(const Invocation& invocation) {
  Invocation without_statement = invocation;
  v1::SqlRequest request;
  request.set_statement(ValidUtf8(invocation.sources.back()));
  without_statement.sources.pop_back();
  ASSIGN_OR_RETURN(const Source source, Source::Open(without_statement));
  RowPrinter printer;
  v1::Coverage coverage;
  RETURN_IF_ERROR(source.Ask(request, [&](const v1::SqlResponse& response) {
    printer.Add(response, invocation.json);
    coverage = response.coverage();
    return FlushOutput();
  }));
  printer.Flush();
  Say(absl::StrCat(FormatCount(printer.count(), "row", "rows"), " from ",
                   DescribeWindow(coverage)));
  SayDoubts(coverage);
  return absl::OkStatus();
}

}  // namespace tracer::cli
