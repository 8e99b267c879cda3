// Standard output is for data. Messages, losses and progress go to standard error.
#ifndef CLI_OUTPUT_H_
#define CLI_OUTPUT_H_

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "query/messages.h"
#include "query/tables.h"
#include "query/wording.h"

namespace tracer::cli {

void Print(std::string_view text);
// Fails if anything that was printed could not be written.
absl::Status FlushOutput();

// One line, made safe for a terminal.
void Say(std::string_view message);
void Say(const absl::Status& status);

// Shows on a terminal only, and only for work that takes a while. Anything said or printed to the
// terminal wipes it.
void ShowProgress(double fraction);

using query::DescribeLosses;
using query::DescribeWindow;
using query::Duration;
using query::KindName;

// Empty if it takes everything.
std::string DescribeSelection(const v1::Selection& selection);
std::vector<std::string> DescribeNotices(const v1::Info& info);
void SayLosses(const v1::Coverage& coverage);
// The losses, and how far the clocks can be trusted.
void SayDoubts(const v1::Coverage& coverage);

void Print(const query::TextTables& tables);

// Columns as wide as their contents. A heading that starts with '<' makes its column flush left.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

  void Add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  size_t size() const { return rows_.size() - 1; }
  void Print() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace tracer::cli

#endif  // CLI_OUTPUT_H_
