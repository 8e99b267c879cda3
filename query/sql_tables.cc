// SQLite's virtual tables over blocks. An event's id is its block's place and its own place in
// that.
#include "query/sql_tables.h"

#include <cstring>

namespace tracer::query {
namespace {

using storage::BlockDecoder;

// A device's clock line may move this far after its block was indexed.
constexpr double kSlackNs = 1e6;

struct Table : sqlite3_vtab {
  SqlContext& context;
  const SqlTable& layout;
};

// What a statement's conditions rule out. SQLite still checks each row.
struct Conditions {
  void Add(SqlColumn::Role role, int op, sqlite3_value* value) {
    const bool is_integer = sqlite3_value_type(value) == SQLITE_INTEGER;
    if (role == SqlColumn::kName && sqlite3_value_type(value) == SQLITE_TEXT) {
      names.emplace_back(op, std::string(reinterpret_cast<const char*>(sqlite3_value_text(value)),
                                         sqlite3_value_bytes(value)));
    } else if (role == SqlColumn::kTime &&
               (is_integer || sqlite3_value_type(value) == SQLITE_FLOAT)) {
      if (op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE)
        from_ns = std::max(from_ns, sqlite3_value_double(value) - kSlackNs);
      if (op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE)
        to_ns = std::min(to_ns, sqlite3_value_double(value) + kSlackNs);
    } else if (is_integer && role != SqlColumn::kName) {
      (role == SqlColumn::kId    ? id
       : role == SqlColumn::kPid ? pid
                                 : rank) = sqlite3_value_int64(value);
    }
  }

  bool Allow(const storage::BlockSummary& block) const {
    return static_cast<double>(block.last_ns) >= from_ns &&
           static_cast<double>(block.reach_ns) <= to_ns;
  }
  bool Allow(const storage::Process& process) const {
    return pid.value_or(process.pid) == process.pid && rank.value_or(process.rank) == process.rank;
  }
  bool Allow(const storage::Name& name) const {
    return std::ranges::all_of(names, [&](const auto& condition) {
      const auto& [op, text] = condition;
      return op == SQLITE_INDEX_CONSTRAINT_EQ
                 ? name.name == text
                 : (op == SQLITE_INDEX_CONSTRAINT_GLOB
                        ? sqlite3_strglob(text.c_str(), name.name.c_str())
                        : sqlite3_strlike(text.c_str(), name.name.c_str(), 0)) == 0;
    });
  }

  double from_ns = -HUGE_VAL;
  double to_ns = HUGE_VAL;
  std::optional<int64_t> id;
  std::optional<int64_t> pid;
  std::optional<int64_t> rank;
  std::vector<std::pair<int, std::string>> names;
};

class Scan : public sqlite3_vtab_cursor {
 public:
  explicit Scan(const Table& table)
      : sqlite3_vtab_cursor{},
        context_(table.context),
        layout_(table.layout),
        cursor_(context_.reading.source()) {}

  int Start(Conditions conditions) {
    conditions_ = std::move(conditions);
    const size_t count = context_.reading.source().blocks().size();
    next_block_ =
        conditions_.id ? std::min<size_t>(static_cast<uint64_t>(*conditions_.id) >> 32, count) : 0;
    end_block_ = conditions_.id ? std::min(next_block_ + 1, count) : count;
    rows_.clear();
    return Next();
  }

  int Next() {
    if (!rows_.empty()) rows_.pop_back();
    while (rows_.empty() && next_block_ < end_block_ && context_.failure.ok())
      context_.failure = Enter(next_block_++);
    return context_.failure.ok() ? SQLITE_OK : SQLITE_INTERRUPT;
  }

  bool done() const { return rows_.empty(); }
  int64_t id() const { return static_cast<int64_t>(loaded_ << 32 | rows_.back().first); }
  int64_t row_id() const {
    return layout_.kind == v1::Event::KIND_UNSPECIFIED
               ? static_cast<int64_t>(absl::HashOf(id(), rows_.back().second.key.data()))
               : id();
  }
  void Get(int column, sqlite3_context* result) const {
    layout_.columns[column].get(
        {id(), cursor_.block.head, events_[rows_.back().first], rows_.back().second}, result);
  }

 private:
  absl::StatusOr<bool> Load(size_t index) {
    Reading& reading = context_.reading;
    const storage::BlockRef& ref = reading.source().blocks()[index];
    if (loaded_ == index) return true;
    if (!reading.LeavesOpen(ref) && !(reading.Reaches(ref) && conditions_.Allow(ref.summary)))
      return false;
    if (const auto known = pids_.find(ref.summary.stream);
        known != pids_.end() && conditions_.pid.value_or(known->second) != known->second)
      return false;
    RETURN_IF_ERROR(reading.ReportProgress(index, end_block_));
    loaded_ = SIZE_MAX;
    const storage::Block::Head& head = cursor_.block.head;
    if (!conditions_.id && (conditions_.pid || conditions_.rank || !conditions_.names.empty() ||
                            layout_.kind == v1::Event::DEVICE)) {
      ASSIGN_OR_RETURN(const bool selected, reading.Load(ref, BlockDecoder::kHead, cursor_));
      if (selected) pids_[ref.summary.stream] = head.process.pid;
      if (!selected || !conditions_.Allow(head.process) ||
          (layout_.kind == v1::Event::DEVICE && head.devices.empty()) ||
          std::ranges::none_of(
              head.names, [this](const storage::Name& name) { return conditions_.Allow(name); })) {
        return false;
      }
    }
    ASSIGN_OR_RETURN(const bool loaded, reading.Load(ref, cursor_));
    if (!loaded) return false;
    context_.late_launches.Patch(cursor_);
    events_.clear();
    ForEachEvent(reading, cursor_, [this](const Event& event) { events_.push_back(event); });
    loaded_ = index;
    return true;
  }

  absl::Status Enter(size_t index) {
    ASSIGN_OR_RETURN(const bool loaded, Load(index));
    if (!loaded) return absl::OkStatus();
    const size_t first = conditions_.id ? *conditions_.id & UINT32_MAX : 0;
    std::vector<bool> named;
    for (size_t i = 0; !conditions_.id && i < cursor_.block.head.names.size(); ++i)
      named.push_back(conditions_.Allow(cursor_.block.head.names[i]));
    for (size_t i = conditions_.id ? std::min(first + 1, events_.size()) : events_.size();
         i-- > first;) {
      const Event& event = events_[i];
      if (event.kind == layout_.kind && (conditions_.id || named[event.name]))
        rows_.emplace_back(i, storage::Arg{});
      if (layout_.kind != v1::Event::KIND_UNSPECIFIED || event.kind == v1::Event::COUNTER) continue;
      const auto others = std::ssize(rows_);
      ForEachArg(event,
                 [&](const storage::Arg& arg) { rows_.emplace(rows_.begin() + others, i, arg); });
    }
    return absl::OkStatus();
  }

  SqlContext& context_;
  const SqlTable& layout_;
  Conditions conditions_;
  Cursor cursor_;
  absl::flat_hash_map<uint64_t, int32_t> pids_;  // by stream
  size_t next_block_ = 0;
  size_t end_block_ = 0;
  size_t loaded_ = SIZE_MAX;  // kept between starts, so that a join on ids loads a block once
  std::vector<Event> events_;
  std::vector<std::pair<size_t, storage::Arg>> rows_;  // the current one last
};

int Connect(sqlite3* database, void* context, int /*count*/, const char* const* words,
            sqlite3_vtab** table, char** /*error*/) {
  const SqlTable& layout =
      *std::ranges::find(EventTables(), std::string_view(words[2]), &SqlTable::name);
  std::string columns;
  for (const SqlColumn& column : layout.columns)
    absl::StrAppend(&columns, columns.empty() ? "" : ", ", column.declaration);
  const int result = sqlite3_declare_vtab(database, ("CREATE TABLE x(" + columns + ")").c_str());
  if (result == SQLITE_OK) *table = new Table{{}, *static_cast<SqlContext*>(context), layout};
  return result;
}

// The plan is a role and an operator for each value that Filter() gets.
int BestIndex(sqlite3_vtab* table, sqlite3_index_info* info) {
  std::string plan;
  info->estimatedCost = 1e12;
  for (int i = 0; i < info->nConstraint; ++i) {
    const auto& [column, op, usable, unused] = info->aConstraint[i];
    const SqlColumn::Role role = column < 0 || usable == 0
                                     ? SqlColumn::kNone
                                     : static_cast<Table*>(table)->layout.columns[column].role;
    const bool equals =
        op == SQLITE_INDEX_CONSTRAINT_EQ && strcmp(sqlite3_vtab_collation(info, i), "BINARY") == 0;
    const bool orders = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ||
                        op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
    const bool matches = op == SQLITE_INDEX_CONSTRAINT_GLOB || op == SQLITE_INDEX_CONSTRAINT_LIKE;
    if (role == SqlColumn::kNone ||
        !(equals || (role == SqlColumn::kTime && orders) || (role == SqlColumn::kName && matches)))
      continue;
    plan += {static_cast<char>(role), static_cast<char>(op)};
    info->aConstraintUsage[i].argvIndex = static_cast<int>(plan.size() / 2);
    info->estimatedCost *= role == SqlColumn::kId ? 1e-12 : role == SqlColumn::kTime ? 0.1 : 0.9;
  }
  info->estimatedRows = static_cast<int64_t>(info->estimatedCost / 1e4) + 1;
  info->idxStr = sqlite3_mprintf("%s", plan.c_str());
  info->needToFreeIdxStr = 1;
  return info->idxStr == nullptr ? SQLITE_NOMEM : SQLITE_OK;
}

int Filter(sqlite3_vtab_cursor* scan, int /*number*/, const char* plan, int count,
           sqlite3_value** values) {
  Conditions conditions;
  for (int i = 0; i < count; ++i)
    conditions.Add(static_cast<SqlColumn::Role>(plan[2 * i]), plan[2 * i + 1], values[i]);
  return static_cast<Scan*>(scan)->Start(std::move(conditions));
}

template <typename Derived>
int Delete(auto* object) {
  delete static_cast<Derived*>(object);
  return SQLITE_OK;
}

const sqlite3_module kModule = {
    .xCreate = Connect,
    .xConnect = Connect,
    .xBestIndex = BestIndex,
    .xDisconnect = Delete<Table>,
    .xDestroy = Delete<Table>,
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** scan) {
          *scan = new Scan(*static_cast<Table*>(table));
          return SQLITE_OK;
        },
    .xClose = Delete<Scan>,
    .xFilter = Filter,
    .xNext = [](sqlite3_vtab_cursor* scan) { return static_cast<Scan*>(scan)->Next(); },
    .xEof = [](sqlite3_vtab_cursor* scan) { return static_cast<Scan*>(scan)->done() ? 1 : 0; },
    .xColumn =
        [](sqlite3_vtab_cursor* scan, sqlite3_context* result, int column) {
          static_cast<Scan*>(scan)->Get(column, result);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* scan, sqlite3_int64* id) {
          *id = static_cast<Scan*>(scan)->row_id();
          return SQLITE_OK;
        },
};

}  // namespace

int CreateEventTables(sqlite3* database, SqlContext& context) {
  int result = SQLITE_OK;
  // A module whose xCreate is its xConnect is a table of its own name.
  for (const SqlTable& table : EventTables())
    result |= sqlite3_create_module(database, table.name, &kModule, &context);
  return result;
}

}  // namespace tracer::query
