// Top(): the other answers, over a session's last moments.
#include "query/responses.h"

namespace tracer::query {
namespace {

constexpr int kMostRows = 100;

template <typename Row>
void KeepLargest(google::protobuf::RepeatedPtrField<Row>& rows, auto size) {
  std::ranges::stable_sort(rows.pointer_begin(), rows.pointer_end(), std::greater(), size);
  while (rows.size() > kMostRows) rows.RemoveLast();
}

}  // namespace

absl::Status Top(const storage::Source& source, const v1::TopRequest& request,
                 const Sink<v1::TopResponse>& sink) {
  if (request.last_ns() <= 0)
    return absl::InvalidArgumentError("the interval must be more than 0.");
  Responses responses(sink);
  v1::Scope scope = request.scope();
  const int64_t now_ns = source.info().window.Clip(source.info().end_ns);
  scope.mutable_from()->set_after_start_ns(now_ns - request.last_ns());
  scope.mutable_to()->set_after_start_ns(now_ns);
  ASSIGN_OR_RETURN(const v1::Info info, Info(source, scope, responses.AsProgress()));
  v1::StatsRequest for_stats;
  v1::IdleRequest for_idle;
  *for_stats.mutable_scope() = *for_idle.mutable_scope() = scope;
  v1::StatsResponse stats;
  v1::IdleResponse idle;
  RETURN_IF_ERROR(Stats(source, for_stats, Into(stats, responses.AsProgress())));
  RETURN_IF_ERROR(Idle(source, for_idle, Into(idle, responses.AsProgress())));

  v1::TopResponse& top = responses.next();
  const double seconds =
      static_cast<double>(std::max<int64_t>(now_ns - info.coverage().from_ns(), 1)) / 1e9;
  for (const v1::Process& process : info.processes()) {
    v1::TopResponse::Rate& rate = *top.add_processes();
    *rate.mutable_process() = process;
    rate.set_records_per_second(static_cast<double>(process.records()) / seconds);
    for (const v1::Loss& loss : info.coverage().losses()) {
      if (loss.pid() == process.pid() && loss.cause() != v1::Loss::EVICTED)
        rate.set_dropped(rate.dropped() + loss.records());
    }
  }
  top.mutable_busiest()->Swap(stats.mutable_rows());
  top.mutable_devices()->Swap(idle.mutable_devices());
  for (v1::IdleResponse::Device& device : *top.mutable_devices()) {
    device.clear_longest();
    while (device.causes_size() > 1) device.mutable_causes()->RemoveLast();
  }
  KeepLargest(*top.mutable_processes(), &v1::TopResponse::Rate::records_per_second);
  KeepLargest(*top.mutable_busiest(), &v1::StatsRow::self_ns);
  KeepLargest(*top.mutable_devices(), &v1::IdleResponse::Device::busy_ns);
  return responses.Finish(info.coverage());
}

}  // namespace tracer::query
