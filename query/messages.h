// Between the API's messages and the stored types.
#ifndef QUERY_MESSAGES_H_
#define QUERY_MESSAGES_H_

#include "storage/args.h"
#include "storage/selection.h"
#include "tracer/v1/tracer.pb.h"

namespace tracer::query {

storage::Selection FromMessage(const v1::Selection& message);
v1::Selection ToMessage(const storage::Selection& selection);
v1::Process ToMessage(const storage::Process& process);
void ToMessage(const storage::Arg& arg, v1::Argument& message);

// As people read it, with strings as they are.
std::string TextOf(const storage::Arg& arg);
std::string TextOf(const v1::Argument& argument);

std::string_view KindName(v1::Event::Kind kind);

}  // namespace tracer::query

#endif  // QUERY_MESSAGES_H_
