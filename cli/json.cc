#include "cli/json.h"

#include <google/protobuf/reflection.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cmath>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/times.h"

namespace tracer::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class Line : public rapidjson::Writer<rapidjson::StringBuffer> {
 public:
  // The buffers are kept from line to line.
  static Line& Start() {
    static rapidjson::StringBuffer buffer;
    static Line line(buffer);
    buffer.Clear();
    line.Reset(buffer);
    line.StartObject();
    return line;
  }

  void Finish() {
    EndObject();
    os_->Put('\n');
    Print({os_->GetString(), os_->GetSize()});
  }

  void Value(std::string_view text) { String(text.data(), text.size()); }
  void Value(std::same_as<bool> auto flag) { Bool(flag); }
  void Value(std::signed_integral auto number) { Int64(number); }
  void Value(uint32_t number) { Uint(number); }
  void Value(uint64_t number) { Uint64(number); }
  void Value(double number) {
    std::isfinite(number) ? Double(number)
                          : String(std::isnan(number) ? "NaN"
                                   : number > 0       ? "Infinity"
                                                      : "-Infinity");
  }
  void Value(const v1::Argument& argument) {
    if (argument.has_int_value()) return Value(argument.int_value());
    if (argument.has_uint_value()) return Value(argument.uint_value());
    if (argument.has_double_value()) return Value(argument.double_value());
    if (argument.has_bool_value()) return Value(argument.bool_value());
    if (argument.has_hex_value()) return Value(absl::StrFormat("0x%x", argument.hex_value()));
    if (argument.has_string_value()) return Value(argument.string_value());
    Null();
  }

  void Field(std::string_view key, const auto& value) {
    Value(key);
    Value(value);
  }

 private:
  using Writer::Writer;
};

void AddFields(Line& line, const Message& message);

// `index` is -1 for a field that is not repeated.
void AddValue(Line& line, const Message& message, const FieldDescriptor* field, int index) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
#define FIELD_AS(Type) \
  (index < 0 ? fields.Get##Type(message, field) : fields.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return line.Value(FIELD_AS(Int32));
    case FieldDescriptor::CPPTYPE_INT64:
      return line.Value(FIELD_AS(Int64));
    case FieldDescriptor::CPPTYPE_UINT32:
      return line.Value(FIELD_AS(UInt32));
    case FieldDescriptor::CPPTYPE_UINT64:
      return line.Value(FIELD_AS(UInt64));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return line.Value(FIELD_AS(Double));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return line.Value(double{FIELD_AS(Float)});
    case FieldDescriptor::CPPTYPE_BOOL:
      return line.Value(FIELD_AS(Bool));
    case FieldDescriptor::CPPTYPE_ENUM:
      return line.Value(absl::AsciiStrToLower(FIELD_AS(Enum)->name()));
    case FieldDescriptor::CPPTYPE_STRING:
      return line.Value(FIELD_AS(String));
    case FieldDescriptor::CPPTYPE_MESSAGE:
      line.StartObject();
      AddFields(line, FIELD_AS(Message));
      line.EndObject();
  }
#undef FIELD_AS
}

void AddFields(Line& line, const Message& message) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->has_presence() && !fields.HasField(message, field)) continue;
    if (field->name() == "progress") continue;
    if (field->name() == "coverage") {
      AddFields(line, fields.GetMessage(message, field));
      continue;
    }
    if (field->name() == "start_unix_ns")
      line.Field("start_time", FormatWallTime(fields.GetInt64(message, field)));
    line.Value(field->name());
    if (field->message_type() == v1::Argument::descriptor()) {
      line.StartObject();
      for (const v1::Argument& argument : fields.GetRepeatedFieldRef<v1::Argument>(message, field))
        line.Field(argument.key(), argument);
      line.EndObject();
      continue;
    }
    if (!field->is_repeated()) {
      AddValue(line, message, field, -1);
      continue;
    }
    line.StartArray();
    for (int index = 0; index < fields.FieldSize(message, field); ++index)
      AddValue(line, message, field, index);
    line.EndArray();
  }
}

void AddDeviceFields(Line& line, const v1::Event& event) {
  line.Field("device", event.device());
  line.Field("device_index", event.device_index());
  line.Field("queue", event.queue());
  line.Field("work", absl::AsciiStrToLower(v1::Event::Work_Name(event.work())));
  if (event.status() != 0) line.Field("status", event.status());
  if (event.impossible()) line.Field("impossible", true);
  if (event.has_queued_ns()) line.Field("queued_ns", event.queued_ns());
  if (event.has_submitted_ns()) line.Field("submitted_ns", event.submitted_ns());
  if (!event.has_launch()) return;
  const v1::Event::Launch& launch = event.launch();
  line.Key("launch");
  line.StartObject();
  line.Field("name", launch.name());
  line.Field("pid", launch.pid());
  line.Field("tid", launch.tid());
  line.Field("ts_ns", launch.ts_ns());
  line.Key("stack");
  line.StartArray();
  for (const std::string& name : launch.stack()) line.Value(name);
  line.EndArray();
  line.Field("id", launch.id());
  if (!launch.waits_for().empty()) {
    line.Key("waits_for");
    line.StartArray();
    for (const uint64_t id : launch.waits_for()) line.Value(id);
    line.EndArray();
  }
  line.EndObject();
}

}  // namespace

void PrintJson(const Message& message) {
  Line& line = Line::Start();
  AddFields(line, message);
  line.Finish();
}

void PrintJson(const std::vector<std::pair<std::string, std::string>>& fields) {
  Line& line = Line::Start();
  for (const auto& [key, text] : fields) line.Field(key, ValidUtf8(text));
  line.Finish();
}

void PrintJson(const std::vector<std::string>& columns, const v1::SqlResponse::Row& row) {
  Line& line = Line::Start();
  for (int i = 0; i < row.cells_size(); ++i) line.Field(columns.at(i), row.cells(i));
  line.Finish();
}

void PrintJson(const v1::Event& event) {
  Line& line = Line::Start();
  line.Field("kind", KindName(event.kind()));
  line.Field("name", event.name());
  line.Field("category", event.category());
  line.Field("pid", event.pid());
  line.Field("tid", event.tid());
  line.Field("ts_ns", event.ts_ns());
  if (event.has_dur_ns()) line.Field("dur_ns", event.dur_ns());
  if (event.has_value()) line.Field("value", event.value());
  if (!event.args().empty()) {
    line.Key("args");
    line.StartObject();
    for (const v1::Argument& argument : event.args()) line.Field(argument.key(), argument);
    line.EndObject();
  }
  if (event.unfinished()) line.Field("unfinished", true);
  if (event.begin_missing()) line.Field("begin_missing", true);
  if (event.trigger()) line.Field("trigger", true);
  if (!event.thread_name().empty()) line.Field("thread_name", event.thread_name());
  if (!event.host().empty()) line.Field("host", event.host());
  if (event.kind() == v1::Event::DEVICE) AddDeviceFields(line, event);
  line.Finish();
}

}  // namespace tracer::cli
