#include "daemon/service/metrics.h"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include "daemon/service/messages.h"
#include "daemon/session/log.h"

namespace tracer::daemon {
namespace {

using prometheus::MetricFamily;

struct SessionMetric {
  const char* name;
  const char* help;
  uint64_t (*value)(const v1::Session&);
};

constexpr SessionMetric kSessionMetrics[] = {
    {"records_total", "Records stored, those since evicted among them. A span is two.",
     [](const v1::Session& session) { return session.records() + session.evicted(); }},
    {"dropped_records_total", "Records that a full ring or a failed write lost.",
     [](const v1::Session& session) { return session.dropped(); }},
    {"evicted_records_total", "Records removed under the session's limits.",
     [](const v1::Session& session) { return session.evicted(); }},
    {"bytes", "Size on disk.", [](const v1::Session& session) { return session.bytes(); }},
    {"gaps", "Losses of unknown size.",
     [](const v1::Session& session) -> uint64_t { return session.gaps(); }},
    {"running", "1 while the session records.",
     [](const v1::Session& session) -> uint64_t { return session.running(); }},
    {"failing", "1 if its last write or snapshot failed.",
     [](const v1::Session& session) -> uint64_t { return !session.problem().empty(); }},
    {"processes", "Processes that record into it.",
     [](const v1::Session& session) -> uint64_t { return session.processes(); }},
};

MetricFamily Family(const std::string& name, const char* help) {
  return {
      "tracerd_" + name, help,
      name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge};
}

prometheus::ClientMetric& Add(MetricFamily& family, double value) {
  return family.metric.emplace_back(prometheus::ClientMetric{.counter = {value}, .gauge = {value}});
}

std::vector<MetricFamily> Count(const Served& served) {
  std::vector<v1::Session> sessions;
  for (const auto& [name, session] : served.sessions.all())
    sessions.push_back(Describe(*session, served.producers, served.snapshots));
  std::vector<MetricFamily> families;
  for (const SessionMetric& metric : kSessionMetrics) {
    families.push_back(Family(absl::StrCat("session_", metric.name), metric.help));
    for (const v1::Session& session : sessions)
      Add(families.back(), metric.value(session)).label = {{"session", session.name()}};
  }
  const std::vector<ClientStatus> clients = served.producers.Statuses();
  Add(families.emplace_back(Family("processes", "Processes that are connected.")),
      std::ranges::count_if(clients, &ClientStatus::connected));
  Add(families.emplace_back(
          Family("drain_lag_seconds", "How far back the least recently emptied ring was read to.")),
      served.producers.LagNs() / 1e9);
  return families;
}

class Counts final : public prometheus::Collectable {
 public:
  explicit Counts(const Served& served) : served_(served) {}

  std::vector<MetricFamily> Collect() const override {
    return served_.loop.Call([this] { return Count(served_); });
  }

 private:
  const Served& served_;
};

}  // namespace

Metrics::Metrics(const std::string& address, const Served& served)
    : loop_(served.loop),
      counts_(std::make_shared<Counts>(served)),
      exposer_(std::make_unique<prometheus::Exposer>(std::vector<std::string>{
          "listening_ports", address, "num_threads", "2", "request_timeout_ms", "2000"})) {
  exposer_->RegisterCollectable(counts_);
  Log(LOG_INFO, absl::StrCat("metrics are at http://", address.substr(0, address.rfind(':')), ":",
                             exposer_->GetListeningPorts().at(0), "/metrics"));
}

absl::StatusOr<std::unique_ptr<Metrics>> Metrics::Start(const std::string& address,
                                                        const Served& served) {
  try {
    return std::unique_ptr<Metrics>(new Metrics(address, served));
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics at ", address,
                                               ": it is in use, or is not this machine's."));
  }
}

Metrics::~Metrics() {
  loop_.RunDuring([this] { exposer_.reset(); });
}

}  // namespace tracer::daemon
