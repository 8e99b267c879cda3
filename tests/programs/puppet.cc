// A traced program that does what each line of its input says, and answers when it has.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tracer/capture.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <tracer/tracer.hpp>
#include <vector>

namespace {

using Line = std::istringstream;

template <typename T = int64_t>
T Next(Line& line) {
  T value{};
  line >> value;
  return value;
}

tracer_category Category(Line& line) {
  return tracer_category_register(Next<std::string>(line).c_str());
}

// Words may hold any byte, as %XX.
std::string Text(Line& line) {
  std::string text = Next<std::string>(line);
  for (size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at) {
    text.replace(at, 3, 1, static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16)));
  }
  return text;
}

void Spans(int64_t count) {
  for (; count > 0; --count) TRACER_SCOPE("load", "span");
}

// Counts the numbered records, in a file that outlives a kill.
std::atomic<int64_t>* tally = nullptr;

void OpenTally(const std::string& path) {
  unlink(path.c_str());
  const int fd = open(path.c_str(), O_RDWR | O_CREAT, 0600);
  if (ftruncate(fd, sizeof(*tally)) != 0) abort();
  tally =
      static_cast<decltype(tally)>(mmap(nullptr, sizeof(*tally), PROT_WRITE, MAP_SHARED, fd, 0));
}

// Each span's begin and end carry its number, so a false pairing shows.
void Numbered(int64_t first, int64_t count) {
  for (int64_t n = first; n < first + count; ++n) {
    TRACER_BEGIN("load", "numbered", TRACER_INT("n", n));
    if (tally != nullptr) ++*tally;
    TRACER_END("load", TRACER_INT("end", n));
    if (tally != nullptr) ++*tally;
  }
}

// `size` spans each millisecond.
void Bursts(int64_t size, int64_t total) {
  for (int64_t n = 0; n < total; n += size) {
    Numbered(n, size);
    usleep(1000);
  }
}

// Children that emit once and live as long as we do.
void Crowd(int64_t count) {
  int done[2];
  int alive[2];
  if (pipe(done) != 0 || pipe(alive) != 0) abort();
  for (char byte = 0; count > 0; --count) {
    if (fork() == 0) {
      close(alive[1]);
      TRACER_INSTANT("load", "here");
      _exit(write(done[1], &byte, 1) == 1 && read(alive[0], &byte, 1) == 0 ? 0 : 1);
    }
    if (read(done[0], &byte, 1) != 1) abort();
  }
}

void Spin(int64_t microseconds) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
  while (std::chrono::steady_clock::now() < until) {
  }
}

void LiveThreads(int64_t count, int64_t spans) {
  std::barrier all_live(count);
  std::vector<std::jthread> threads;
  while (std::ssize(threads) < count) {
    threads.emplace_back([&] {
      Spans(1);
      all_live.arrive_and_wait();
      Spans(spans - 1);
    });
  }
}

void EveryType() {
  enum class Colour { kGreen = 2 };
  TRACER_BEGIN("types", "span", TRACER_INT("int", INT64_MIN), TRACER_UINT("uint", UINT64_MAX),
               TRACER_DOUBLE("double", 0.1), TRACER_BOOL("bool", 1),
               TRACER_STRING("string", "é\"\n"), TRACER_POINTER("pointer", nullptr),
               tracer::Arg("enum", Colour::kGreen));
  TRACER_END("types", tracer::Arg("late", std::string("text")));
  TRACER_COUNTER("types", "integer", -7);
  TRACER_COUNTER("types", "real", 2.5F);
  TRACER_COUNTER("types", "nan", std::nan(""));
  TRACER_TRIGGER("types", "trigger");

  const tracer_category category = tracer_category_register("types");
  struct {
    int16_t pair[2];
    float ratio;
    char tag[8];
  } blob = {{-1, 2}, 0.5, "abc"};
  const tracer_field fields[] = {{"pair", TRACER_TYPE_INT, 0, 2, 2},
                                 {"ratio", TRACER_TYPE_DOUBLE, 4, 4, 1},
                                 {"tag", TRACER_TYPE_STRING, 8, 1, 8}};
  tracer_blob(tracer_schema_register(category, fields, 3), "blob", &blob, sizeof(blob));
  const tracer_timed_span timed{"timed", tracer_now(), tracer_now(), 77};
  tracer_span_at(category, &timed);
}

// The device's clock is the monotonic one.
void Complete(const std::string& name, uint64_t id, int64_t microseconds, int64_t shift_ns) {
  const auto now = [shift_ns] {
    return std::chrono::steady_clock::now().time_since_epoch().count() + shift_ns;
  };
  const tracer_device_info info{"toy"};
  const tracer_device device = tracer_device_register(tracer_category_register("toy"), &info);
  const uint64_t before = tracer_now();
  const uint64_t tick = now() - shift_ns;
  tracer_clock_sample(device, before, tick, tracer_now());
  tracer_completion done{name.c_str(), id, 1};
  done.start = now();
  Spin(microseconds);
  done.end = now();
  tracer_complete(device, &done);
}

tracer_capture captures[2];

// Answers with the result's number, and its message if it has one.
void Capture(Line& line) {
  tracer_capture& capture = captures[Next(line)];
  const std::string verb = Text(line);
  const int timeout_ms = Next<int>(line);
  tracer_result result = TRACER_OK;
  if (verb == "start") result = tracer_capture_start(&capture, nullptr, Next(line), timeout_ms);
  if (verb == "stop") result = tracer_capture_stop(&capture, timeout_ms);
  if (verb == "wait") result = tracer_capture_wait(&capture, timeout_ms);
  if (verb == "close") tracer_capture_close(&capture);
  if (verb == "write")
    result = tracer_capture_write(&capture, open(Text(line).c_str(), O_WRONLY | O_CREAT, 0644),
                                  TRACER_FORMAT_TRACE, nullptr, timeout_ms);
  std::cout << result << (result == TRACER_OK ? "" : capture.message);
}

void Obey(Line& line);

const std::map<std::string, std::function<void(Line&)>> kCommands = {
    {"begin",
     [](Line& l) {
       const auto c = Category(l);
       tracer_begin(c, Text(l).c_str(), nullptr, 0);
     }},
    {"end", [](Line& l) { tracer_end(Category(l), nullptr, 0); }},
    {"instant",
     [](Line& l) {
       const auto c = Category(l);
       tracer_instant(c, Text(l).c_str(), nullptr, 0);
     }},
    {"trigger",
     [](Line& l) { tracer_trigger(tracer_category_register("app"), Text(l).c_str(), nullptr, 0); }},
    {"capture", Capture},
    {"async-begin", [](Line& l) { TRACER_ASYNC_BEGIN("async", "request", Next(l)); }},
    {"async-end", [](Line& l) { TRACER_ASYNC_END("async", Next(l)); }},
    {"enabled", [](Line& l) { std::cout << tracer_enabled(Category(l)); }},
    {"evaluations",
     [](Line&) {
       int count = 0;
       TRACER_INSTANT("lazy", "lazy", TRACER_INT("n", ++count));
       std::cout << count;
     }},
    {"types", [](Line&) { EveryType(); }},
    {"spans", [](Line& l) { Spans(Next(l)); }},
    {"numbered",
     [](Line& l) {
       const int64_t first = Next(l);
       Numbered(first, Next(l));
     }},
    {"tally", [](Line& l) { OpenTally(Text(l)); }},
    {"bursts", [](Line& l) { Bursts(Next(l), INT64_MAX); }},
    {"bursts-until",
     [](Line& l) {
       const int64_t size = Next(l);
       Bursts(size, Next(l));
     }},
    {"crowd", [](Line& l) { Crowd(Next(l)); }},
    {"names",
     [](Line& l) {
       for (int64_t n = Next(l), end = n + Next(l); n < end; ++n)
         TRACER_INSTANT_DYNAMIC("load",
                                ("a name that is used only once: " + std::to_string(n)).c_str());
     }},
    {"threads",
     [](Line& l) {
       const int64_t count = Next(l);
       LiveThreads(count, Next(l));
     }},
    {"thread", [](Line& l) { std::jthread([&l] { Obey(l); }); }},
    {"repeat",
     [](Line& l) {
       const int64_t count = Next(l);
       const auto place = l.tellg();
       for (int64_t i = 0; i < count; ++i) {
         l.clear();
         Obey(static_cast<Line&>(l.seekg(place)));
       }
     }},
    {"fork",
     [](Line& l) {
       const pid_t child = fork();
       if (child == 0) {
         Obey(l);
         _exit(0);
       }
       waitpid(child, nullptr, 0);
       l.seekg(0, std::ios::end);
     }},
    {"thread-name", [](Line& l) { tracer_set_thread_name(Text(l).c_str()); }},
    {"process-name", [](Line& l) { tracer_set_process_name(Text(l).c_str()); }},
    {"rank", [](Line& l) { tracer_set_rank(Next(l)); }},
    {"spin", [](Line& l) { Spin(Next(l)); }},
    {"launch",
     [](Line& l) {
       const auto toy = tracer_category_register("toy");
       tracer_launch_begin(toy, "toyLaunch", Next(l), nullptr, 0);
       tracer_end(toy, nullptr, 0);
     }},
    {"depend",
     [](Line& l) {
       const int64_t id = Next(l);
       tracer_launch_depends(tracer_category_register("toy"), id, Next(l));
     }},
    {"complete",
     [](Line& l) {
       const std::string name = Text(l);
       const int64_t id = Next(l);
       const int64_t length = Next(l);
       Complete(name, id, length, Next(l));
     }},
    {"close-all", [](Line&) { closefrom(3); }},
    {"raise", [](Line& l) { raise(Next<int>(l)); }},
    {"_exit", [](Line&) { _exit(0); }},
    {"exec",
     [](Line&) {
       std::cout << std::endl;
       execl("/proc/self/exe", "again", nullptr);
     }},
};

// A line may hold several commands, one after another.
void Obey(Line& line) {
  for (std::string command; line >> command;) kCommands.at(command)(line);
}

}  // namespace

int main() {
  for (std::string text; std::getline(std::cin, text); std::cout << "." << std::endl) {
    Line line(text);
    Obey(line);
  }
  return 0;
}
