#include "client/adapters/omnitrace/settings.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "client/adapters/common/settings.h"
#include "tracer/tracer.h"

namespace tracer::omnitrace {

using adapters::Setting;
using adapters::Trimmed;

Settings::Settings(Era era)
    : era_(era), prefix_(era == Era::kRocprofsys ? "ROCPROFSYS_" : "OMNITRACE_") {
  const auto add = [this](const std::string& line) {
    const size_t equals = line.find('=');
    const std::string value = Trimmed(line.substr(equals + 1));
    if (equals != std::string::npos && line.starts_with(prefix_) && !value.empty())
      values_[Trimmed(line.substr(0, equals))] = value;
  };
  const std::string home = Setting("HOME");
  const std::string usual = home + (era == Era::kFirst   ? "/omnitrace.cfg"
                                    : era == Era::kLater ? "/.omnitrace.cfg"
                                                         : "/.rocprof-sys.cfg");
  std::ifstream file(Setting(prefix_ + "CONFIG_FILE", usual));
  for (std::string line; std::getline(file, line);) add(Trimmed(line.substr(0, line.find('#'))));
  for (char** variable = environ; *variable != nullptr; ++variable) add(*variable);
  std::error_code ignored;
  directory_ = std::filesystem::current_path(ignored);
}

std::string Settings::Text(const std::string& key, const std::string& otherwise) const {
  const auto found = values_.find(prefix_ + key);
  return found == values_.end() ? otherwise : found->second;
}

bool Settings::Flag(const std::string& key, bool otherwise) const {
  const std::string text = Text(key);
  if (text.empty()) return otherwise;
  return std::ranges::none_of(
      std::initializer_list<const char*>{"0", "off", "false", "no", "n", "f"},
      [&](const char* no) { return strcasecmp(text.c_str(), no) == 0; });
}

uint64_t Settings::Number(const std::string& key, uint64_t otherwise) const {
  const uint64_t number = strtoull(Text(key).c_str(), nullptr, 10);
  return number == 0 ? otherwise : number;
}

bool Settings::WritesTimeline() const { return Flag("TRACE", Flag("USE_PERFETTO", true)); }

std::string Settings::Expand(const std::string& pattern, const std::string& id) const {
  const std::map<std::string, std::string> keys = {
      {"tag", program_invocation_short_name},
      {"pid", std::to_string(getpid())},
      {"rank", Setting("SLURM_PROCID", std::to_string(std::max<int64_t>(tracer_get_rank(), 0)))},
      {"nid", id},
      {"job", Setting("SLURM_JOB_ID", "0")}};
  std::string text;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const size_t end = pattern[at] == '%' ? pattern.find('%', at + 1) : std::string::npos;
    const std::string key = end == std::string::npos ? "" : pattern.substr(at + 1, end - at - 1);
    const bool is_variable = key.starts_with("env{") && key.ends_with('}');
    if (!is_variable && !keys.contains(key)) {
      text += pattern[at];
      continue;
    }
    text += is_variable ? Setting(key.substr(4, key.size() - 5)) : keys.at(key);
    at = end;
  }
  return text;
}

std::filesystem::path Settings::TimelinePath(bool uses_mpi) const {
  const bool is_first = era_ == Era::kFirst;
  const bool by_rank = tracer_get_rank() >= 0 && (uses_mpi || !is_first);
  const std::string id = std::to_string(by_rank ? tracer_get_rank() : getpid());
  std::filesystem::path file =
      Expand(Text("PERFETTO_FILE", Text("OUTPUT_FILE", "perfetto-trace.proto")), id);
  if (uses_mpi || Flag("USE_PID", true))
    file.replace_filename(file.stem().string() + (is_first ? "." : "-") + id +
                          file.extension().string());
  if (file.is_absolute()) return file;

  std::filesystem::path directory =
      directory_ / Expand(Text("OUTPUT_PATH", era_ == Era::kRocprofsys ? "rocprofsys-%tag%-output"
                                                                       : "omnitrace-%tag%-output"),
                          id);
  if (Flag("TIME_OUTPUT", true)) {
    tm local{};
    char time[256] = {};
    strftime(time, sizeof(time) - 1,
             Text("TIME_FORMAT", is_first ? "%F_%I.%M_%p" : "%F_%H.%M").c_str(),
             localtime_r(&started_, &local));
    directory /= time;
  }
  return directory / (Expand(Text("OUTPUT_PREFIX"), id) + file.string());
}

}  // namespace tracer::omnitrace
