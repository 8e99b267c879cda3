// Pending(): the spans and launches that were open at one moment.
#include "base/text.h"
#include "query/coverage.h"
#include "query/events.h"
#include "query/late_launches.h"
#include "query/messages.h"
#include "query/responses.h"

namespace tracer::query {
namespace {

using storage::BlockDecoder;
using Item = v1::PendingResponse::Item;

constexpr size_t kMostItems = 50'000;
constexpr size_t kMostOfStack = 32;

// Thread-safe.
class Items {
 public:
  explicit Items(int64_t at_ns) : at_ns_(at_ns) {}

  // What its stream never closed.
  void AddOpen(const Reading& reading, const Cursor& cursor) {
    const int64_t until_ns = reading.OpenUntil(*cursor.ref);
    const bool has_ended =
        until_ns <= at_ns_ &&
        (!reading.source().info().running || cursor.ref->has(storage::BlockSummary::kEndsStream));
    const auto add = [&](Item item) {
      if (has_ended) item.set_process_ended_ns(until_ns);
      Add(cursor, std::move(item));
    };
    ForEachRowEvent(reading, cursor, [&](const Event& event) { add(SpanItem(cursor, event)); });
    for (const storage::Launch& launch : cursor.block.open.launches) {
      if (launch.ns <= at_ns_ &&
          cursor.selected[cursor.block.head.paths[launch.path - 1].name] != 0)
        add(LaunchItem(cursor, launch, Item::NOT_COMPLETED));
    }
  }

  void AddSpansThatEndLater(Reading& reading, Cursor& cursor) {
    ForEachEvent(reading, cursor, [&](const Event& event) {
      if (event.kind == v1::Event::SPAN && event.end_ns() > at_ns_)
        Add(cursor, SpanItem(cursor, event));
    });
  }

  void AddWorkThatEndsLater(const Reading& reading, const Cursor& cursor) {
    ForEachRowEvent(reading, cursor, [&](const Event& event) {
      if (event.device == nullptr || event.end_ns() <= at_ns_) return;
      storage::Launch launch = event.device->launch;
      if (launch.path == 0) launch.ns = event.ts_ns;
      if (launch.ns > at_ns_) return;
      Item item = LaunchItem(cursor, launch, event.ts_ns > at_ns_ ? Item::QUEUED : Item::RUNNING);
      item.set_work(ValidUtf8(cursor.block.head.names[event.name].name));
      item.set_end_ns(event.end_ns());
      Add(cursor, std::move(item));
    });
  }

  absl::Status Send(Responses<v1::PendingResponse>& responses) {
    KeepOldest();
    std::ranges::stable_sort(items_, {}, [](const Item& item) {
      return std::tuple(std::string_view(item.process().host()), item.process().pid(),
                        item.state() != Item::OPEN, item.tid(), item.ts_ns());
    });
    for (Item& item : items_)
      RETURN_IF_ERROR(responses.Added(*responses.next().add_items() = std::move(item)));
    responses.next().set_at_ns(at_ns_);
    responses.next().set_left_out(left_out_);
    return absl::OkStatus();
  }

 private:
  static void SetName(const storage::Name& name, Item& item) {
    item.set_category(ValidUtf8(name.category));
    item.set_name(ValidUtf8(name.name));
  }

  static Item SpanItem(const Cursor& cursor, const Event& event) {
    Item item;
    SetName(cursor.block.head.names[event.name], item);
    item.set_state(Item::OPEN);
    item.set_tid(event.tid);
    item.set_ts_ns(event.ts_ns);
    if (event.thread_name != nullptr) item.set_thread_name(ValidUtf8(*event.thread_name));
    if (event.has_duration()) item.set_end_ns(event.end_ns());
    ForEachArg(event, [&](const storage::Arg& arg) { ToMessage(arg, *item.add_args()); });
    return item;
  }

  static Item LaunchItem(const Cursor& cursor, const storage::Launch& launch, Item::State state) {
    const storage::Block::Head& head = cursor.block.head;
    Item item;
    item.set_state(state);
    item.set_tid(launch.tid);
    item.set_ts_ns(launch.ns);
    const std::vector<uint32_t> stack = StackOf(head, launch.path);
    if (stack.empty()) return item;
    SetName(head.names[stack.back()], item);
    for (size_t i = stack.size() - std::min(stack.size(), kMostOfStack + 1); i + 1 < stack.size();
         ++i)
      item.add_stack(ValidUtf8(head.names[stack[i]].name));
    return item;
  }

  void Add(const Cursor& cursor, Item item) {
    *item.mutable_process() = ToMessage(cursor.block.head.process);
    item.set_age_ns((item.has_process_ended_ns() ? item.process_ended_ns() : at_ns_) -
                    item.ts_ns());
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    if (items_.size() == 2 * kMostItems) KeepOldest();
  }

  void KeepOldest() {
    if (items_.size() <= kMostItems) return;
    std::ranges::nth_element(items_, items_.begin() + kMostItems, {}, [](const Item& item) {
      return std::pair(item.state() != Item::OPEN, item.ts_ns());
    });
    left_out_ += items_.size() - kMostItems;
    items_.resize(kMostItems);
  }

  int64_t at_ns_;
  std::mutex mutex_;
  std::vector<Item> items_;
  uint64_t left_out_ = 0;
};

}  // namespace

absl::Status Pending(const storage::Source& source, const v1::PendingRequest& request,
                     const Sink<v1::PendingResponse>& sink) {
  Responses responses(sink);
  Reading reading(source, responses.AsProgress());
  RETURN_IF_ERROR(reading.SetScope(request.scope()));
  const int64_t at_ns = std::min(reading.window().to_ns, source.info().end_ns);
  Items items(at_ns);
  RETURN_IF_ERROR(reading.ForEachBlock(
      [&](size_t /*worker*/, Cursor& cursor) { items.AddOpen(reading, cursor); },
      BlockDecoder::kOpen));

  Reading moment = reading.Part({at_ns, at_ns});
  RETURN_IF_ERROR(moment.ForEachBlock(
      [&](size_t /*worker*/, Cursor& cursor) { items.AddSpansThatEndLater(moment, cursor); },
      BlockDecoder::kColumns | BlockDecoder::kRows));

  // Work is stored when it has run, which may be long after its launch.
  Reading later = reading.Part({.from_ns = at_ns});
  LateLaunches late_launches;
  RETURN_IF_ERROR(late_launches.Load(later));
  RETURN_IF_ERROR(later.ForEachBlock(
      [&](size_t /*worker*/, Cursor& cursor) {
        late_launches.Patch(cursor);
        items.AddWorkThatEndsLater(later, cursor);
      },
      BlockDecoder::kRows));
  RETURN_IF_ERROR(items.Send(responses));
  return responses.Finish(Coverage(reading));
}

}  // namespace tracer::query
