// Finds the instances of a name, and matches them across ranks.
#ifndef QUERY_RANK_MATCHES_H_
#define QUERY_RANK_MATCHES_H_

#include "absl/container/flat_hash_map.h"
#include "query/reading.h"

namespace tracer::query {

class RankMatches {
 public:
  static constexpr int64_t kNoEnd = INT64_MAX;

  struct Instance {
    int64_t ts_ns;
    int64_t end_ns;
    uint32_t label;
    uint32_t occurrence;  // among its rank's of that label
    uint32_t member;
    int32_t tid;
  };
  struct Member {
    uint64_t stream;
    storage::Process process;
  };
  // Instances of different ranks.
  using Match = std::span<const Instance>;

  absl::Status Load(const Reading& reading, const v1::RanksRequest& request);

  // Those that touch the window.
  const std::vector<Match>& matches() const { return matches_; }
  const Member& MemberOf(const Instance& instance) const { return members_[instance.member]; }
  int64_t RankOf(const Instance& instance) const { return MemberOf(instance).process.rank; }
  const std::map<int64_t, storage::Process>& ranks() const { return ranks_; }

  // Sets the name and the key.
  void Describe(Match match, v1::RanksResponse::Match& message) const;

 private:
  using Label = std::pair<std::string, std::string>;  // the name, and the keys' values

  void AddBlock(Reading& reading, Cursor& cursor, const v1::RanksRequest& request);
  absl::Status CheckMembers(const v1::RanksRequest& request);
  absl::Status CheckNumbering(Reading& whole) const;
  void Group(storage::Window window);

  std::mutex mutex_;
  std::vector<Instance> instances_;
  std::vector<Member> members_;
  absl::flat_hash_map<Label, uint32_t> labels_;
  uint64_t without_key_ = 0;
  std::map<int64_t, storage::Process> ranks_;
  std::vector<Match> matches_;
};

}  // namespace tracer::query

#endif  // QUERY_RANK_MATCHES_H_
