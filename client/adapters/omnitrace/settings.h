// omnitrace's variables and configuration file, read once.
#ifndef CLIENT_ADAPTERS_OMNITRACE_SETTINGS_H_
#define CLIENT_ADAPTERS_OMNITRACE_SETTINGS_H_

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <map>
#include <string>

namespace tracer::omnitrace {

// Which interface the program used first. They name variables and files differently.
enum class Era { kFirst, kLater, kRocprofsys };

class Settings {
 public:
  explicit Settings(Era era);

  // `key` has no prefix.
  bool Flag(const std::string& key, bool otherwise) const;
  uint64_t Number(const std::string& key, uint64_t otherwise) const;

  bool WritesTimeline() const;
  std::filesystem::path TimelinePath(bool uses_mpi) const;

 private:
  std::string Text(const std::string& key, const std::string& otherwise = "") const;
  std::string Expand(const std::string& pattern, const std::string& id) const;

  Era era_;
  std::string prefix_;
  std::map<std::string, std::string> values_;
  time_t started_ = time(nullptr);
  std::filesystem::path directory_;  // the working one, at the start
};

}  // namespace tracer::omnitrace

#endif  // CLIENT_ADAPTERS_OMNITRACE_SETTINGS_H_
