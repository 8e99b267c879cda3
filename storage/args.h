// An event's typed arguments, packed into a string. Two such strings joined are a third.
#ifndef STORAGE_ARGS_H_
#define STORAGE_ARGS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/bytes.h"

namespace tracer::storage {

struct Arg {
  enum Type : uint8_t {
    kInt = 1,
    kUint,
    kDouble,
    kBool,
    kHex,
    kString,
    kLaunchId,  // not the program's: marks a span as the host call of this launch
  };

  Type type;
  std::string_view key;
  uint64_t bits;          // for all but strings
  std::string_view text;  // for strings

  double real() const { return std::bit_cast<double>(bits); }

  void Fields(auto& io) {
    io(type, key);
    if (type == kString) {
      io(text);
    } else if (type == kInt) {
      io(reinterpret_cast<int64_t&>(bits));
    } else {
      io(bits);
    }
  }
};

inline void AppendArg(std::string& args, const Arg& arg) { ByteWriter{args}(arg); }

// Calls `visit(const Arg&)` for each argument, up to any damage.
void ForEachArg(std::string_view args, auto visit) {
  for (ByteReader reader(args); !reader.done();) {
    Arg arg{};
    reader(arg);
    if (reader.ok() && arg.type >= Arg::kInt && arg.type <= Arg::kLaunchId) visit(arg);
  }
}

}  // namespace tracer::storage

#endif  // STORAGE_ARGS_H_
