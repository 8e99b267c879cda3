// Follows commands from their lists to their completion. Not thread-safe.
#ifndef CLIENT_ADAPTERS_LEVEL_ZERO_WORK_H_
#define CLIENT_ADAPTERS_LEVEL_ZERO_WORK_H_

#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/adapters/common/calls.h"
#include "client/adapters/level_zero/devices.h"
#include "client/adapters/level_zero/events.h"

namespace tracer::level_zero {

struct Command {
  std::string name;
  tracer_work kind;
  adapters::Sizes sizes;
  ze_event_handle_t event;  // null if it cannot be timed
  bool event_is_ours;
  uint64_t stale_start;  // what the event held before this run, if it was still signalled
};

struct List {
  ze_context_handle_t context;
  ze_device_handle_t device;
  uint32_t queue;                                  // of an immediate list; else 0
  std::vector<std::shared_ptr<Command>> commands;  // of a regular one
};

// A command whose time cannot be read is counted as dropped.
class Work {
 public:
  Events& events() { return events_; }

  // Numbers the queues, among which immediate lists count.
  uint32_t QueueNumber(const void* queue, bool is_new = false);

  void ListCreated(ze_command_list_handle_t handle, List list) { lists_[handle] = std::move(list); }
  // Null for a list that was made behind the adapter's back.
  List* FindList(ze_command_list_handle_t handle);
  void ListEmptied(ze_command_list_handle_t handle, bool destroyed);

  // Before the append. Gives the command the program's `signal`, or puts one of ours there.
  void ChooseEvent(const List& list, Command& command, ze_event_handle_t& signal);
  void Appended(List& list, Command command, bool succeeded, uint64_t launch_id);

  // Around the execution of a regular list. The second returns whether any command is followed.
  void BeforeExecuting(const List& list);
  bool Executed(const List& list, uint32_t queue, uint64_t launch_id);

  // Records what has finished. Without `all`, stops at the first of a queue that has not.
  void Collect(bool all);
  // Call before the event loses its stamps.
  void Settle(ze_event_handle_t event);
  void ContextEnds(ze_context_handle_t context);

 private:
  struct Running {
    std::shared_ptr<Command> command;
    const List* list;
    uint32_t queue;
    uint64_t launch_id;
  };

  bool Follow(Running running);
  bool Record(const Running& running);
  // Returns the next.
  std::list<Running>::iterator Finish(std::list<Running>::iterator running, bool recorded);

  Devices devices_;
  Events events_;
  std::unordered_map<const void*, uint32_t> queues_;
  uint32_t queues_ever_ = 0;
  std::unordered_map<ze_command_list_handle_t, List> lists_;
  std::map<uint32_t, std::list<Running>> running_;  // by queue
  std::unordered_map<ze_event_handle_t, std::list<Running>::iterator> by_event_;
};

}  // namespace tracer::level_zero

#endif  // CLIENT_ADAPTERS_LEVEL_ZERO_WORK_H_
