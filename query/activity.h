// What threads were doing at given times.
#ifndef QUERY_ACTIVITY_H_
#define QUERY_ACTIVITY_H_

#include "query/reading.h"

namespace tracer::query {

// Time, by kind, category and name.
using Activities = std::map<std::tuple<v1::Activity::Kind, std::string, std::string>, __int128>;

struct Probe {
  uint64_t stream;
  int32_t tid;
  int64_t from_ns;
  int64_t to_ns;
  Activities* into;
};

// Shares each probe's time out among the spans that were the newest selected one on its thread.
absl::Status AddActivities(const Reading& reading, std::vector<Probe> probes);

google::protobuf::RepeatedPtrField<v1::Activity> Largest(const Activities& activities, size_t most);

}  // namespace tracer::query

#endif  // QUERY_ACTIVITY_H_
