// NVTX's ranges and marks as spans and instants. A domain is a category.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <codecvt>
#include <locale>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "client/adapters/common/immortal.h"
#include "client/adapters/nvtx/abi.h"
#include "tracer/tracer.h"

namespace tracer::nvtx {
namespace {

// A domain's handle is its category. Null is the default domain.
using Domain = uintptr_t;
tracer_category default_category;
tracer_category CategoryOf(Domain domain) { return domain == 0 ? default_category : domain; }

struct Strings {
  std::mutex mutex;
  std::set<std::string> registered;
  std::map<std::pair<Domain, uint32_t>, const char*> category_names;
};

std::string Utf8(const char* text) { return text == nullptr ? "" : text; }
std::string Utf8(const wchar_t* text) {
  return std::wstring_convert<std::codecvt_utf8<wchar_t>>("(not Unicode)")
      .to_bytes(text == nullptr ? L"" : text);
}

// A string's handle is its text, which lasts for good.
template <typename Char>
const char* RegisterString(Domain /*domain*/, const Char* text) {
  Strings& strings = adapters::The<Strings>();
  const std::lock_guard lock(strings.mutex);
  return strings.registered.insert(Utf8(text)).first->c_str();
}

template <typename Char>
void NameCategory(Domain domain, uint32_t category, const Char* name) {
  const char* kept = RegisterString(domain, name);
  Strings& strings = adapters::The<Strings>();
  const std::lock_guard lock(strings.mutex);
  strings.category_names[{domain, category}] = kept;
}

tracer_arg CategoryArg(Domain domain, uint32_t category) {
  Strings& strings = adapters::The<Strings>();
  const std::lock_guard lock(strings.mutex);
  const auto found = strings.category_names.find({domain, category});
  return found == strings.category_names.end() ? TRACER_UINT("category", category)
                                               : TRACER_STRING("category", found->second);
}

tracer_arg PayloadArg(const Attributes& attributes) {
  const uint64_t bits = attributes.payload;
  const auto low = static_cast<uint32_t>(bits);
  switch (attributes.payload_type) {
    case Attributes::kUint64:
      return TRACER_UINT("payload", bits);
    case Attributes::kInt64:
      return TRACER_INT("payload", static_cast<int64_t>(bits));
    case Attributes::kDouble:
      return TRACER_DOUBLE("payload", std::bit_cast<double>(bits));
    case Attributes::kUint32:
      return TRACER_UINT("payload", low);
    case Attributes::kInt32:
      return TRACER_INT("payload", static_cast<int32_t>(low));
    case Attributes::kFloat:
      return TRACER_DOUBLE("payload", std::bit_cast<float>(low));
  }
  return {};
}

// Each calls `emit(category, name, args, count)`.
void Describe(Domain domain, const char* text, auto emit) {
  emit(CategoryOf(domain), text, nullptr, 0);
}

void Describe(Domain domain, const wchar_t* text, auto emit) {
  if (tracer_enabled(CategoryOf(domain)) != 0) Describe(domain, Utf8(text).c_str(), emit);
}

void Describe(Domain domain, const Attributes* attributes, auto emit) {
  if (attributes == nullptr || attributes->size < sizeof(Attributes))
    return Describe(domain, "", emit);
  const bool is_narrow = attributes->message_type == Attributes::kAscii ||
                         attributes->message_type == Attributes::kRegistered;
  const char* name = is_narrow ? static_cast<const char*>(attributes->message) : "";
  if (is_narrow && attributes->category == 0 && attributes->payload_type == 0)
    return Describe(domain, name, emit);
  if (tracer_enabled(CategoryOf(domain)) == 0) return;
  std::string wide;
  if (attributes->message_type == Attributes::kWide)
    name = (wide = Utf8(static_cast<const wchar_t*>(attributes->message))).c_str();
  const tracer_arg args[] = {
      PayloadArg(*attributes),
      attributes->category == 0 ? tracer_arg{} : CategoryArg(domain, attributes->category)};
  emit(CategoryOf(domain), name, args, std::size(args));
}

template <typename What>
void Mark(Domain domain, const What* what) {
  Describe(domain, what, tracer_instant);
}

template <typename What>
int Push(Domain domain, const What* what) {
  Describe(domain, what, tracer_begin);
  return kDepthNotTracked;
}

int Pop(Domain domain) {
  tracer_end(CategoryOf(domain), nullptr, 0);
  return kDepthNotTracked;
}

std::atomic<uint64_t> last_range_id = 0;

template <typename What>
uint64_t Start(Domain domain, const What* what) {
  const uint64_t id = ++last_range_id;
  Describe(domain, what,
           [id](tracer_category category, const char* name, const tracer_arg* args, size_t count) {
             tracer_async_begin(category, name, id, args, count);
           });
  return id;
}

void End(Domain domain, uint64_t id) { tracer_async_end(CategoryOf(domain), id, nullptr, 0); }

template <typename Char>
Domain CreateDomain(const Char* name) {
  return tracer_category_register(("nvtx." + Utf8(name)).c_str());
}

// A thread can only name itself. Programs give either kind of id.
template <typename Char>
void NameThread(uint32_t id, const Char* name) {
  if (id == static_cast<uint32_t>(gettid()) || id == static_cast<uint32_t>(pthread_self()))
    tracer_set_thread_name(Utf8(name).c_str());
}

template <auto kFunction, typename Signature = decltype(kFunction)>
constexpr auto kInDefaultDomain = nullptr;
template <auto kFunction, typename Result, typename... Rest>
constexpr auto kInDefaultDomain<kFunction, Result (*)(Domain, Rest...)> = +[](Rest... rest) {
  return kFunction(0, rest...);
};

void Install(const CallbacksTable& table, Module module, auto... functions) {
  void*** slots = nullptr;
  unsigned count = 0;
  if (table.get_module(module, &slots, &count) == 0) return;
  unsigned id = 0;
  for (void* function : {reinterpret_cast<void*>(functions)...}) {
    if (++id <= count && function != nullptr && slots[id] != nullptr) *slots[id] = function;
  }
}

}  // namespace

// Called once by each copy of NVTX in the process.
extern "C" int InitializeInjectionNvtx2(const void* (*get_table)(uint32_t id)) {
  const auto* table = static_cast<const CallbacksTable*>(get_table(kCallbacksTable));
  if (table == nullptr) return 0;
  static std::once_flag once;
  std::call_once(once, [] { default_category = tracer_category_register("nvtx"); });
  void* const none = nullptr;
  Install(*table, kCore, kInDefaultDomain<Mark<Attributes>>, kInDefaultDomain<Mark<char>>,
          kInDefaultDomain<Mark<wchar_t>>, kInDefaultDomain<Start<Attributes>>,
          kInDefaultDomain<Start<char>>, kInDefaultDomain<Start<wchar_t>>, kInDefaultDomain<End>,
          kInDefaultDomain<Push<Attributes>>, kInDefaultDomain<Push<char>>,
          kInDefaultDomain<Push<wchar_t>>, kInDefaultDomain<Pop>,
          kInDefaultDomain<NameCategory<char>>, kInDefaultDomain<NameCategory<wchar_t>>,
          NameThread<char>, NameThread<wchar_t>);
  Install(*table, kDomains, Mark<Attributes>, Start<Attributes>, End, Push<Attributes>, Pop, none,
          none, NameCategory<char>, NameCategory<wchar_t>, RegisterString<char>,
          RegisterString<wchar_t>, CreateDomain<char>, CreateDomain<wchar_t>);
  return 1;
}

}  // namespace tracer::nvtx
