#include "daemon/options.h"

#include <grp.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <regex>

#include "base/version.h"
#include "client/abi/socket.h"
#include "daemon/config_file.h"
#include "daemon/session/log.h"
#include "flags/man_page.h"
#include "flags/values.h"

namespace tracer::daemon {
namespace {

constexpr char kSystemConfig[] = "/etc/tracerd.conf";

void ChooseRuntimeDir(Options& options) {
  const auto candidates = std::make_unique<abi::RuntimeDirs>();
  candidates->ReadEnvironment();
  for (const abi::RuntimeDirs::Dir& dir : std::span(candidates->dirs, candidates->count)) {
    options.runtime_dir = dir.path.text;
    if (!dir.personal) return;
    const std::string parent = std::filesystem::path(options.runtime_dir).parent_path();
    if (geteuid() != 0 && access(parent.c_str(), W_OK) == 0) {
      options.runtime_dir_mode = 0700;
      return;
    }
  }
}

std::string DefaultDataDir() {
  const char* xdg = getenv("XDG_DATA_HOME");
  const char* home = getenv("HOME");
  if (xdg != nullptr && xdg[0] == '/') return absl::StrCat(xdg, "/tracerd");
  if (geteuid() == 0) return "/var/lib/tracerd";
  if (home == nullptr || home[0] != '/') throw CLI::RequiredError("HOME is not set, so --data-dir");
  return absl::StrCat(home, "/.local/share/tracerd");
}

gid_t GroupId(const std::string& name) {
  gid_t gid = 0;
  if (const group* found = getgrnam(name.c_str())) return found->gr_gid;
  if (absl::SimpleAtoi(name, &gid)) return gid;
  throw CLI::ValidationError("--group", "there is no group " + name);
}

// A bare port stays on this machine.
std::string MetricsAddress(const std::string& text) {
  static const std::regex kAddress(R"((?:([\w.-]{1,253}|\[[\da-fA-F:.]{2,45}\]):)?(\d{1,5}))");
  std::smatch parts;
  if (!std::regex_match(text, parts, kAddress) || std::stoi(parts.str(2)) > UINT16_MAX)
    throw CLI::ValidationError("--metrics", "\"" + text + "\" is not PORT or HOST:PORT");
  return absl::StrCat(parts[1].matched ? parts.str(1) : "127.0.0.1", ":", parts.str(2));
}

// Those that a config file may set too.
void AddSettings(CLI::App& app, Options& options) {
  app.add_option("--runtime-dir", options.runtime_dir,
                 "For the sockets. Default: $TRACER_RUNTIME_DIR, else $XDG_RUNTIME_DIR/tracerd or "
                 "/tmp/tracerd-UID, "
                 "or /run/tracerd for root")
      ->type_name("DIR");
  app.add_option("--data-dir", options.data_dir,
                 "For the sessions. Default: ~/.local/share/tracerd, or /var/lib/tracerd for root")
      ->type_name("DIR");
  app.add_option_function<std::string>(
         "--group", [&](const std::string& name) { options.group = GroupId(name); },
         "Lets this group's members control sessions and read everyone's data")
      ->type_name("GROUP");
  app.add_option_function<std::string>(
         "--clock",
         [&](const std::string& clock) {
           options.clock = clock == "auto"      ? abi::Clock::kUnset
                           : clock == "counter" ? abi::Clock::kCounter
                                                : abi::Clock::kMonotonic;
         },
         "What programs stamp records with")
      ->transform(CLI::IsMember({"auto", "counter", "monotonic"}, CLI::ignore_case));
  app.add_option("--max-processes-per-user", options.user_limits.processes, "Default: 4096")
      ->check(CLI::Range(1, 1 << 20));
  AddSizeOption(app, "--max-ring-bytes-per-user",
                "Counts whole rings, used or not. Default: 128GiB",
                [&](uint64_t bytes) { options.user_limits.ring_bytes = bytes; });
  AddSizeOption(app, "--max-capture-bytes-per-user",
                "For programs that capture themselves; 0 forbids it. Default: 16GiB",
                [&](uint64_t bytes) { options.user_limits.capture_bytes = bytes; });
  AddDurationOption(app, "--stall-timeout",
                    "How long a stalled read may keep evicted data. Default: 30s",
                    [&](int64_t ns) { options.stall_ns = ns; });
  app.add_option_function<std::string>(
         "--metrics",
         [&](const std::string& text) { options.metrics_address = MetricsAddress(text); },
         "Serve Prometheus metrics there. A bare port is on 127.0.0.1. Default: none")
      ->type_name("[HOST:]PORT");
}

std::vector<StartOptions> ReadConfigOrExit(const std::string& path, Options& options) {
  CLI::App settings;
  AddSettings(settings, options);
  absl::StatusOr<std::vector<StartOptions>> sessions = ReadConfigFile(path, settings);
  if (sessions.ok()) return *std::move(sessions);
  Log(LOG_ERR, std::string(sessions.status().message()));
  std::exit(2);
}

}  // namespace

Options ParseOptions(int argc, char** argv) {
  Options options;
  CLI::App app("Collects trace records from programs, and serves them to tracectl.", "tracerd");
  app.set_version_flag("--version", std::string("tracerd ") + kVersion);
  AddManPage(app, 8, "tracectl(1), the comments in tracerd.conf");
  app.footer(
      "SIGTERM stores what the rings hold and seals the segments. Running sessions go on at the "
      "next start.");
  std::string config;
  app.add_option("--config", config, "Settings, and sessions that are always on. Flags override it")
      ->type_name("FILE");
  const CLI::Option* check =
      app.add_option("--check")
          ->description(
              absl::StrCat("Only validate FILE. Default: that of --config, else ", kSystemConfig))
          ->expected(0, 1)
          ->type_name("[FILE]");
  AddSettings(app, options);
  app.add_option("--lifeline-fd", options.lifeline_fd)->group("");
  try {
    app.parse(argc, argv);
    if (!check->empty()) {
      if (!check->as<std::string>().empty()) config = check->as<std::string>();
      if (config.empty()) config = kSystemConfig;
      const size_t sessions = ReadConfigOrExit(config, options).size();
      std::cout << Printable(config) << " is valid, with "
                << FormatCount(sessions, "session", "sessions") << " always on.\n";
      throw CLI::Success();
    }
    if (!config.empty()) {
      options.sessions = ReadConfigOrExit(config, options);
      app.parse(argc, argv);
    }
    if (options.runtime_dir.empty()) ChooseRuntimeDir(options);
    if (options.data_dir.empty()) options.data_dir = DefaultDataDir();
  } catch (const CLI::ParseError& error) {
    std::exit(ReportParseError(app, error));
  }
  options.runtime_dir = std::filesystem::absolute(options.runtime_dir);
  options.data_dir = std::filesystem::absolute(options.data_dir);
  if (options.clock == abi::Clock::kUnset) options.clock = HostClock::Best();
  return options;
}

}  // namespace tracer::daemon
