// A process as the first columns of a table.
#ifndef CLI_PROCESSES_H_
#define CLI_PROCESSES_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::cli {

inline std::vector<std::string> ProcessHeadings(const std::vector<std::string>& more = {}) {
  std::vector<std::string> headings = {"pid", "<process", "uid", "rank", "<job"};
  headings.insert(headings.end(), more.begin(), more.end());
  return headings;
}

inline std::vector<std::string> ProcessCells(const v1::Process& process,
                                             const std::vector<std::string>& more = {}) {
  std::vector<std::string> cells = {absl::StrCat(process.pid()), process.name(),
                                    absl::StrCat(process.uid()),
                                    process.has_rank() ? absl::StrCat(process.rank()) : "-",
                                    process.job().empty() ? "-" : process.job()};
  if (process.namespace_pid() != 0 && process.namespace_pid() != process.pid()) {
    absl::StrAppend(cells.data(), " (", process.namespace_pid(), " inside)");
  }
  cells.insert(cells.end(), more.begin(), more.end());
  return cells;
}

}  // namespace tracer::cli

#endif  // CLI_PROCESSES_H_
