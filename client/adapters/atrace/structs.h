// The structs that programs describe, field by field. Thread-safe.
#ifndef CLIENT_ADAPTERS_ATRACE_STRUCTS_H_
#define CLIENT_ADAPTERS_ATRACE_STRUCTS_H_

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "atrace_api.h"
#include "tracer/tracer.h"

namespace tracer::atrace {

inline bool IsName(const char* name) {
  return name != nullptr && strnlen(name, TRACE_NAME_LENGTH) < TRACE_NAME_LENGTH;
}

// As it is in a .bin file.
struct Field {
  char name[TRACE_NAME_LENGTH];
  uint8_t type;
  uint8_t mode;
  uint16_t bytes;
  uint32_t reserved;
};

struct Struct {
  std::string name;
  uint8_t buffer_type;
  std::vector<Field> fields;
};

// Takes the entries' lists away. Nothing, with none taken, if one has no list.
std::optional<std::vector<Struct>> TakeStructs(const TraceAttr& attr);

// The same fields, as tracer shows them.
tracer_schema SchemaOf(tracer_category category, const std::vector<Field>& fields);

}  // namespace tracer::atrace

#endif  // CLIENT_ADAPTERS_ATRACE_STRUCTS_H_
