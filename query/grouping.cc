#include "query/grouping.h"

#include "absl/strings/ascii.h"
#include "query/messages.h"

namespace tracer::query {

absl::StatusOr<Grouping> Grouping::Parse(const v1::StatsRequest& request, std::string home) {
  static constexpr std::string_view kWords[] = {"process", "rank", "thread", "queue", "arg:"};
  if (request.group_by_size() > 8)
    return absl::InvalidArgumentError("rows can be grouped by at most 8 things.");
  Grouping grouping;
  grouping.home_ = std::move(home);
  for (const std::string& given : request.group_by()) {
    const std::string text(absl::StripAsciiWhitespace(given));
    const size_t colon = text.find(':');
    const std::string word =
        absl::AsciiStrToLower(colon == std::string::npos ? text : text.substr(0, colon + 1));
    const auto kind = static_cast<Kind>(std::ranges::find(kWords, word) - kWords);
    if (kind == std::size(kWords) || (kind == kArg && word.size() == text.size())) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot group by \"", text.substr(0, 100),
                       "\". Use process, thread, rank, queue or arg:KEY."));
    }
    grouping.parts_.emplace_back(kind, text.substr(word.size()));
    grouping.kinds_ |= 1U << kind;
  }
  return grouping;
}

std::vector<std::string> Grouping::Of(const storage::Block::Head& head, const Event& event) const {
  std::vector<std::string> labels;
  labels.reserve(parts_.size());
  for (const auto& [kind, key] : parts_) labels.push_back(Label(kind, key, head, event));
  return labels;
}

std::string Grouping::Label(Kind kind, const std::string& key, const storage::Block::Head& head,
                            const Event& event) const {
  const storage::Process& process = head.process;
  if (kind == kRank) return process.rank < 0 ? "" : absl::StrCat(process.rank);
  if (kind == kArg) {
    const std::optional<storage::Arg> arg = FindArg(event, key);
    return arg ? TextOf(*arg) : "";
  }
  const std::string pid =
      absl::StrCat(process.host == home_ ? "" : process.host + ":", process.pid);
  if (kind == kProcess) return absl::StrCat(pid, " ", process.name);
  if (kind == kThread) return absl::StrCat(pid, "/", event.tid);
  if (event.device == nullptr) return "";
  const storage::Device& device = head.devices[event.device->device];
  return absl::StrCat(pid, " ", head.names[device.name].name, " #", device.index, " queue ",
                      event.device->queue);
}

}  // namespace tracer::query
