#include "query/messages.h"

#include <charconv>

#include "base/status.h"
#include "base/text.h"

namespace tracer::query {
namespace {

// Calls `copy(stored list, message's list)` for each pair.
void ForEachList(storage::Selection& selection, v1::Selection& message, auto copy) {
  copy(selection.categories, *message.mutable_categories());
  copy(selection.excluded_categories, *message.mutable_excluded_categories());
  copy(selection.pids, *message.mutable_pids());
  copy(selection.process_globs, *message.mutable_processes());
  copy(selection.uids, *message.mutable_uids());
  copy(selection.jobs, *message.mutable_jobs());
  copy(selection.ranks, *message.mutable_ranks());
}

}  // namespace

storage::Selection FromMessage(const v1::Selection& message) {
  storage::Selection selection;
  v1::Selection from = message;
  ForEachList(selection, from, [](auto& to, auto& list) { to.assign(list.begin(), list.end()); });
  return selection;
}

v1::Selection ToMessage(const storage::Selection& selection) {
  storage::Selection from = selection;
  v1::Selection message;
  ForEachList(from, message, [](auto& list, auto& to) { to.Assign(list.begin(), list.end()); });
  return message;
}

v1::Process ToMessage(const storage::Process& process) {
  v1::Process message;
  message.set_pid(process.pid);
  message.set_namespace_pid(process.namespace_pid);
  message.set_uid(process.uid);
  message.set_name(ValidUtf8(process.name));
  message.set_job(ValidUtf8(process.job));
  message.set_notice(ValidUtf8(process.notice));
  message.set_host(ValidUtf8(process.host));
  if (process.rank >= 0) message.set_rank(process.rank);
  return message;
}

void ToMessage(const storage::Arg& arg, v1::Argument& message) {
  message.set_key(ValidUtf8(arg.key));
  switch (arg.type) {
    case storage::Arg::kInt:
      return message.set_int_value(static_cast<int64_t>(arg.bits));
    case storage::Arg::kDouble:
      return message.set_double_value(arg.real());
    case storage::Arg::kBool:
      return message.set_bool_value(arg.bits != 0);
    case storage::Arg::kHex:
      return message.set_hex_value(arg.bits);
    case storage::Arg::kString:
      return message.set_string_value(ValidUtf8(arg.text));
    case storage::Arg::kUint:
    case storage::Arg::kLaunchId:
      return message.set_uint_value(arg.bits);
  }
}

std::string TextOf(const storage::Arg& arg) {
  v1::Argument message;
  ToMessage(arg, message);
  return TextOf(message);
}

std::string TextOf(const v1::Argument& argument) {
  if (argument.has_int_value()) return absl::StrCat(argument.int_value());
  if (argument.has_uint_value()) return absl::StrCat(argument.uint_value());
  if (argument.has_bool_value()) return argument.bool_value() ? "true" : "false";
  if (argument.has_hex_value()) return absl::StrFormat("0x%x", argument.hex_value());
  if (!argument.has_double_value()) return argument.string_value();
  char text[32];
  return {text, std::to_chars(text, std::end(text), argument.double_value()).ptr};
}

std::string_view KindName(v1::Event::Kind kind) {
  constexpr std::string_view kNames[] = {"unknown", "span", "instant", "counter", "device"};
  return kNames[static_cast<size_t>(kind) < std::size(kNames) ? kind : 0];
}

}  // namespace tracer::query
