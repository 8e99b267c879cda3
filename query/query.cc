// Query() and Follower: filtered events in time order.
#include <algorithm>

#include "base/text.h"
#include "query/coverage.h"
#include "query/follower.h"
#include "query/messages.h"
#include "query/ordered_scan.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

constexpr size_t kLargestStackBytes = 256 << 10;
constexpr size_t kBytesPerEvent = 64;

// Each of these returns about how many bytes it added.

size_t AddLaunch(const storage::Block::Head& head, const storage::Launch& launch,
                 v1::Event::Launch& message) {
  const std::vector<uint32_t> stack = StackOf(head, launch.path);
  message.set_name(ValidUtf8(head.names[stack.back()].name));
  message.set_pid(head.process.pid);
  message.set_tid(launch.tid);
  message.set_ts_ns(launch.ns);
  message.set_id(launch.id);
  message.mutable_waits_for()->Assign(launch.waits_for.begin(), launch.waits_for.end());
  size_t bytes = 10 * launch.waits_for.size();
  for (auto name = stack.rbegin() + 1; name != stack.rend() && bytes < kLargestStackBytes; ++name)
    bytes += (*message.add_stack() = ValidUtf8(head.names[*name].name)).size() + 2;
  std::reverse(message.mutable_stack()->pointer_begin(), message.mutable_stack()->pointer_end());
  return bytes + message.name().size();
}

size_t AddDeviceFields(const storage::Block::Head& head, const Event& event, v1::Event& message) {
  const storage::DeviceEvent& work = *event.device;
  const storage::Device& device = head.devices[work.device];
  message.set_device(ValidUtf8(head.names[device.name].name));
  message.set_device_index(device.index);
  message.set_queue(work.queue);
  message.set_work(WorkOf(work));
  message.set_status(work.status);
  message.set_impossible(event.has(Event::kImpossible));
  if (!message.impossible() && work.queued_tick != work.start_tick) {
    message.set_queued_ns(device.ToNs(work.queued_tick));
  }
  if (!message.impossible() && work.submitted_tick != work.start_tick) {
    message.set_submitted_ns(device.ToNs(work.submitted_tick));
  }
  return message.device().size() +
         (work.launch.path == 0 ? 0 : AddLaunch(head, work.launch, *message.mutable_launch()));
}

size_t AddEvent(const storage::Block::Head& head, const Event& event, v1::Event& message) {
  const storage::Name& name = head.names[event.name];
  message.set_kind(event.kind);
  if (!event.has(Event::kBeginMissing)) message.set_name(ValidUtf8(name.name));
  message.set_category(ValidUtf8(name.category));
  message.set_pid(head.process.pid);
  message.set_tid(event.tid);
  message.set_ts_ns(event.ts_ns);
  if (event.has_duration()) message.set_dur_ns(event.dur_ns);
  message.set_unfinished(event.has(Event::kUnfinished));
  message.set_begin_missing(event.has(Event::kBeginMissing));
  message.set_trigger(event.has(Event::kTrigger));
  if (event.thread_name != nullptr) message.set_thread_name(ValidUtf8(*event.thread_name));
  ForEachArg(event, [&](const storage::Arg& arg) {
    ToMessage(arg,
              event.kind == v1::Event::COUNTER ? *message.mutable_value() : *message.add_args());
  });
  return kBytesPerEvent + message.name().size() + message.category().size() +
         4 * (event.args.size() + event.end_args.size()) +
         (event.device == nullptr ? 0 : AddDeviceFields(head, event, message));
}

FilterMaker FilterFor(const v1::QueryRequest& request) {
  const std::vector<std::string> globs(request.names().begin(), request.names().end());
  const std::vector<std::string> threads(request.thread_names().begin(),
                                         request.thread_names().end());
  return [&request, globs, threads](const storage::Block::Head& head) -> EventFilter {
    std::vector<int32_t> tids(request.tids().begin(), request.tids().end());
    for (const storage::Run& run : head.runs) {
      if (!threads.empty() && storage::Selection::MatchesAny(threads, run.start.name))
        tids.push_back(run.start.tid);
    }
    std::vector<bool> named;
    for (const storage::Name& name : head.names) {
      named.push_back(storage::Selection::MatchesAny(globs, name.name));
    }
    if (std::ranges::count(named, true) == 0) return nullptr;
    return
        [&request, &threads, tids = std::move(tids), named = std::move(named)](const Event& event) {
          const auto has = [](const auto& list, int value) {
            return std::find(list.begin(), list.end(), value) != list.end();
          };
          const bool thread_matches =
              (request.tids().empty() && threads.empty()) || has(tids, event.tid) ||
              (event.has(Event::kStillOpen) && event.thread_name != nullptr && !threads.empty() &&
               storage::Selection::MatchesAny(threads, *event.thread_name));
          return named[event.name] && event.dur_ns >= request.min_duration_ns() && thread_matches &&
                 (request.kinds().empty() || has(request.kinds(), event.kind)) &&
                 (request.names().empty() || !event.has(Event::kBeginMissing));
        };
  };
}

absl::Status SendEvents(Reading& reading, const v1::QueryRequest& request, unsigned parts,
                        uint64_t& count, Responses<v1::QueryResponse>& responses) {
  const auto send = [&](const Origin& origin, const Event& event) {
    v1::Event& message = *responses.next().add_events();
    const std::string& host = origin.block.head.process.host;
    if (host != reading.source().info().host) message.set_host(ValidUtf8(host));
    RETURN_IF_ERROR(responses.Added(AddEvent(origin.block.head, event, message)));
    return ++count == request.limit() ? absl::OutOfRangeError("") : absl::OkStatus();
  };
  RETURN_IF_ERROR(ScanInOrder(reading, FilterFor(request), send, parts));
  return responses.Finish(Coverage(reading));
}

}  // namespace

absl::Status Query(const storage::Source& source, const v1::QueryRequest& request,
                   const Sink<v1::QueryResponse>& sink) {
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  uint64_t count = 0;
  return SendEvents(reading, request, ~0U, count, responses);
}

absl::Status Follower::SendNews(const storage::Source& source,
                                const Sink<v1::QueryResponse>& sink) {
  const auto is_new = [this](const storage::BlockRef& ref) {
    const auto seen = seen_.find(ref.summary.stream);
    return started_ && (seen == seen_.end() || ref.summary.sequence > seen->second);
  };
  // The session's own losses are in every source, and grow.
  const Sink<v1::QueryResponse> without_old_losses = [&](v1::QueryResponse response) {
    auto& losses = *response.mutable_coverage()->mutable_losses();
    const auto is_old = [&](const v1::Loss& loss) {
      return loss.cause() != v1::Loss::DROPPED && (!started_ || loss.to_ns() <= until_ns_);
    };
    losses.erase(std::remove_if(losses.begin(), losses.end(), is_old), losses.end());
    return sink(response);
  };
  Responses responses(without_old_losses);
  Reading whole(source, responses.AsProgress());
  v1::Scope scope;
  *scope.mutable_selection() = request_.scope().selection();
  RETURN_IF_ERROR(whole.SetScope(scope));
  Reading news = whole.Part({}, is_new);
  RETURN_IF_ERROR(
      SendEvents(news, request_, ~unsigned{storage::BlockDecoder::kOpen}, count_, responses));
  for (const storage::BlockRef& ref : source.blocks())
    seen_[ref.summary.stream] = ref.summary.sequence;
  started_ = true;
  until_ns_ = source.info().end_ns;
  return absl::OkStatus();
}

}  // namespace tracer::query
