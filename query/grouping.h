// Which group of Stats() an event is in.
#ifndef QUERY_GROUPING_H_
#define QUERY_GROUPING_H_

#include "query/events.h"

namespace tracer::query {

class Grouping {
 public:
  enum Kind { kProcess, kRank, kThread, kQueue, kArg };

  // Processes of hosts other than `home` are labelled with theirs.
  static absl::StatusOr<Grouping> Parse(const v1::StatsRequest& request, std::string home);

  bool has(Kind kind) const { return (kinds_ >> kind & 1) != 0; }
  std::vector<std::string> Of(const storage::Block::Head& head, const Event& event) const;

 private:
  std::string Label(Kind kind, const std::string& key, const storage::Block::Head& head,
                    const Event& event) const;

  std::vector<std::pair<Kind, std::string>> parts_;
  unsigned kinds_ = 0;
  std::string home_;
};

}  // namespace tracer::query

#endif  // QUERY_GROUPING_H_
