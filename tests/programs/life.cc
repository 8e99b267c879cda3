// Usage: life SCENARIO [PLUGIN]. Does something that breaks other tracers, and prints how many
// records it emitted. Exits with 1 if it saw the client do harm.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <filesystem>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <tracer/tracer.hpp>
#include <vector>

namespace {

// Shared with children.
std::atomic<int64_t>& Emitted() {
  static void* memory = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return *static_cast<std::atomic<int64_t>*>(memory);
}

void Require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "failed: " << what << "\n";
  _exit(1);
}

void Spans(int64_t count) {
  for (int64_t i = 0; i < count; ++i) TRACER_SCOPE("life", "span");
  Emitted() += 2 * count;
}

void Reap(pid_t child) {
  int status = 1;
  waitpid(child, &status, 0);
  Require(status == 0, "a child ends well");
}

// Starts 20 children while 8 threads emit.
void AmidThreads(const std::function<pid_t()>& start_child) {
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::yield()) Spans(5);
    });
  }
  for (int i = 0; i < 20; ++i) {
    TRACER_SCOPE("life", "parent");
    Reap(start_child());
    Emitted() += 2;
  }
}

pid_t Child(pid_t pid) {
  if (pid != 0) return pid;
  TRACER_END("life");  // its parent's span
  Spans(100);
  ++Emitted();
  _exit(0);
}

pid_t ExecChild(bool borrow_memory) {
  Emitted() += 3;
  // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork)
  const pid_t pid = borrow_memory ? vfork() : fork();
  if (pid != 0) return pid;
  TRACER_INSTANT("life", "before exec");
  execl("/proc/self/exe", "life", "quiet", nullptr);
  _exit(1);
}

pid_t SpawnChild() {
  Emitted() += 2;
  const char* words[] = {"life", "quiet", nullptr};
  pid_t pid = 0;
  posix_spawn(&pid, "/proc/self/exe", nullptr, nullptr, const_cast<char**>(words), environ);
  return pid;
}

void SetTimer(void (*handler)(int), int microseconds) {
  signal(SIGALRM, handler);
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

std::atomic<int> signals;

void EmitInHandler(int /*number*/) {
  ++signals;
  TRACER_SCOPE_DYNAMIC("life", "handler", TRACER_INT("n", signals));
  Emitted() += 2;
}

void Signals() {
  SetTimer(EmitInHandler, 100);
  while (signals == 0) pause();  // the process's first event is a handler's
  while (signals < 1000) Spans(100);
  SetTimer(SIG_IGN, 0);
  signal(SIGUSR1, EmitInHandler);
  std::jthread([] { raise(SIGUSR1); });
}

void Longjmp() {
  static sigjmp_buf back;
  if (sigsetjmp(back, 1) == 0) SetTimer([](int) { siglongjmp(back, ++signals); }, 100);
  while (signals < 500) TRACER_SCOPE("life", "cut");
  SetTimer(SIG_IGN, 0);
  for (int i = 0; i < 100; ++i) TRACER_SCOPE("life", "at once");
  usleep(1'100'000);
  for (int i = 0; i < 100; ++i) TRACER_SCOPE("life", "afterwards");
}

void Plugin(const char* path, bool host_emits) {
  for (int i = 0; i < 50; ++i) {
    if (host_emits) TRACER_BEGIN("life", "host");
    void* library = dlopen(path, RTLD_NOW);
    Require(library != nullptr, "the plugin loads");
    reinterpret_cast<void (*)()>(dlsym(library, "Work"))();
    dlclose(library);
    if (host_emits) TRACER_END("life");
    Emitted() += host_emits ? 6 : 4;
  }
  Require(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr, "the plugin was unloaded");
  Reap(Child(fork()));  // no fork handler of an unloaded copy may run
}

void ReusedDescriptors() {
  Spans(1);
  closefrom(3);
  std::vector<int> files(16);
  for (int& fd : files) fd = memfd_create("mine", 0);
  Spans(500'000);
  Reap(Child(fork()));
  for (const int fd : files) {
    struct stat status {};
    Require(fstat(fd, &status) == 0 && status.st_size == 0 && lseek(fd, 0, SEEK_CUR) == 0,
            "the program's files are left alone");
  }
}

void LeavesNoMark() {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto state = [&] {
    std::vector<intptr_t> seen = {threads()};
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (int number = 1; number < 32; ++number) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      seen.push_back(reinterpret_cast<intptr_t>(action.sa_handler) + sigismember(&blocked, number));
    }
    return seen;
  };
  const std::vector<intptr_t> before = state();
  errno = EDOM;
  Spans(300'000);
  tracer_set_thread_name("named");
  tracer_set_rank(1);
  Require(errno == EDOM, "errno is kept");
  Require(state() == before, "threads, handlers and the signal mask are as they were");
}

void Cancelled() {
  pthread_t thread{};
  pthread_create(
      &thread, nullptr,
      [](void*) -> void* {
        pthread_cancel(pthread_self());
        Spans(100'000);
        return &signals;
      },
      nullptr);
  void* result = nullptr;
  pthread_join(thread, &result);
  Require(result == &signals, "no trace point is a cancellation point");
}

struct Static {
  static bool Wanted() { return getenv("LIFE_STATIC") != nullptr; }
  Static() {
    if (Wanted()) TRACER_INSTANT("life", "constructor");
  }
  ~Static() {
    if (Wanted()) TRACER_INSTANT("life", "destructor");
  }
};
[[gnu::init_priority(101)]] const Static kEarliest;

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string scenario = argv[1];
  Emitted() = 0;
  const std::map<std::string, std::function<void()>> scenarios = {
      {"quiet",
       [] {
         Spans(1);
         exit(0);
       }},
      {"fork", [] { AmidThreads([] { return Child(fork()); }); }},
      {"raw-fork",
       [] {
         AmidThreads(
             [] { return Child(static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0))); });
       }},
      {"fork-exec", [] { AmidThreads([] { return ExecChild(false); }); }},
      {"vfork", [] { AmidThreads([] { return ExecChild(true); }); }},
      {"vfork-first",
       [] {
         Reap(ExecChild(true));
         --Emitted();  // it had no ring to go into
         Spans(1000);
       }},
      {"vfork-seldom",
       [] {
         for (int i = 0; i < 3; ++i) {
           Spans(63);
           usleep(600'000);
           std::jthread([] {
             Reap(ExecChild(true));
             Spans(100);
           });
         }
       }},
      {"spawn", [] { AmidThreads(SpawnChild); }},
      {"signals", Signals},
      {"longjmp", Longjmp},
      {"plugin", [argv] { Plugin(argv[2], true); }},
      {"plugin-alone", [argv] { Plugin(argv[2], false); }},
      {"descriptors", ReusedDescriptors},
      {"no-mark", LeavesNoMark},
      {"cancelled", Cancelled},
      {"statics", [] { std::jthread([] { thread_local const Static kPerThread; }); }},
  };
  scenarios.at(scenario)();
  std::cout << Emitted() << "\n";
  return 0;
}
