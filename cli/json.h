// The --json form of the API's messages: their field names, with numbers as numbers and enums in
// lower case. JSON has no NaN or infinity, so those are strings.
#ifndef CLI_JSON_H_
#define CLI_JSON_H_

#include "tracer/v1/answers.pb.h"

namespace tracer::cli {

// One line with every field, but for absent optional ones. The fields of a `coverage` stand
// beside the message's own.
void PrintJson(const google::protobuf::Message& message);

void PrintJson(const std::vector<std::pair<std::string, std::string>>& fields);

void PrintJson(const std::vector<std::string>& columns, const v1::SqlResponse::Row& row);

// One line with the fields that apply. `args` is an object.
void PrintJson(const v1::Event& event);

}  // namespace tracer::cli

#endif  // CLI_JSON_H_
