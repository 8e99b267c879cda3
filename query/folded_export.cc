// Writes "process;span;span nanoseconds" lines, for flame graphs. Those add up lines that repeat.
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/events.h"
#include "query/exports.h"
#include "query/late_launches.h"
#include "query/stretches.h"
#include "query/wording.h"

namespace tracer::query {
namespace {

constexpr size_t kMostNodes = 1 << 18;

std::string Frame(std::string_view name) {
  return absl::StrReplaceAll(Printable(name), {{";", "\\x3b"}});
}

// Node 0 is the root.
class Tree {
 public:
  uint32_t Label(std::string_view name) {
    const auto [entry, is_new] = labels_.try_emplace(ToAbsl(name), frames_.size());
    if (is_new) frames_.push_back(Frame(name));
    return entry->second;
  }

  uint32_t Child(uint32_t parent, uint32_t label) {
    const auto [entry, is_new] = children_.try_emplace({parent, label}, nodes_.size());
    if (is_new) nodes_.push_back({parent, label});
    return entry->second;
  }

  void Add(uint32_t node, int64_t ns) { nodes_[node].ns += ns; }
  bool is_full() const { return nodes_.size() + frames_.size() > kMostNodes; }

  absl::Status Write(const ByteSink& out) const {
    std::string bytes;
    std::vector<uint32_t> path;
    for (uint32_t leaf = 1; leaf < nodes_.size(); ++leaf) {
      if (nodes_[leaf].ns == 0) continue;
      for (uint32_t node = leaf; node != 0; node = nodes_[node].parent)
        path.push_back(nodes_[node].label);
      for (; !path.empty(); path.pop_back())
        (bytes += frames_[path.back()]) += path.size() == 1 ? ' ' : ';';
      absl::StrAppend(&bytes, nodes_[leaf].ns, "\n");
      RETURN_IF_ERROR(PassOn(bytes, out));
    }
    return out(bytes);
  }

 private:
  struct Node {
    uint32_t parent;
    uint32_t label;
    uint64_t ns;
  };

  absl::flat_hash_map<std::string, uint32_t> labels_;
  std::vector<std::string> frames_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> children_;
  std::vector<Node> nodes_{1};
};

void AddBlock(Reading& reading, Cursor& cursor, Tree& tree) {
  const storage::Block::Head& head = cursor.block.head;
  std::vector<uint32_t> labels;
  labels.reserve(head.names.size());
  for (const storage::Name& name : head.names) labels.push_back(tree.Label(name.name));
  const auto below = [&](uint32_t node, uint32_t name) {
    return cursor.selected[name] == 0 ? node : tree.Child(node, labels[name]);
  };
  const uint32_t process = tree.Child(0, tree.Label(head.process.name));
  // A span's scratch remembers its parent's node and its own.
  ForEachStretch(
      reading, cursor, /*to_the_end=*/false, [](const storage::Thread&) {},
      [&](Stack stack, int64_t from_ns, int64_t to_ns) {
        uint32_t node = process;
        for (storage::StackedSpan& span : stack) {
          if (span.scratch >> 32 != node)
            span.scratch = int64_t{node} << 32 | below(node, span.name);
          node = static_cast<uint32_t>(span.scratch);
        }
        if (node != process) tree.Add(node, to_ns - from_ns);
      });
  // These run beside the threads, so they have roots of their own.
  ForEachRowEvent(reading, cursor, [&](const Event& event) {
    if (!event.has_duration() ||
        (event.device != nullptr && WorkOf(*event.device) == v1::Event::OTHER))
      return;
    uint32_t node =
        tree.Child(0, tree.Label(head.process.name +
                                 (event.device == nullptr ? " (off the stack)" : " (device)")));
    for (const uint32_t name :
         StackOf(head, event.device == nullptr ? 0 : event.device->launch.path))
      node = below(node, name);
    tree.Add(below(node, event.name),
             reading.window().Clip(event.end_ns()) - reading.window().Clip(event.ts_ns));
  });
}

}  // namespace

absl::Status WriteFolded(Reading& reading, const ByteSink& out) {
  LateLaunches late_launches;
  RETURN_IF_ERROR(late_launches.Load(reading));
  Tree tree;
  Cursor cursor(reading.source());
  const std::vector<storage::BlockRef>& blocks = reading.source().blocks();
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (!reading.Reaches(blocks[i])) continue;
    RETURN_IF_ERROR(reading.ReportProgress(i, blocks.size()));
    ASSIGN_OR_RETURN(const bool loaded, reading.Load(blocks[i], cursor));
    if (!loaded) continue;
    late_launches.Patch(cursor);
    AddBlock(reading, cursor, tree);
    if (tree.is_full()) RETURN_IF_ERROR(std::exchange(tree, {}).Write(out));
  }
  RETURN_IF_ERROR(tree.Write(out));
  ASSIGN_OR_RETURN(const v1::Coverage coverage, Coverage(reading));
  for (const std::string& loss : DescribeLosses(coverage))
    RETURN_IF_ERROR(out(Frame("lost: " + loss) + " 0\n"));
  return absl::OkStatus();
}

}  // namespace tracer::query
