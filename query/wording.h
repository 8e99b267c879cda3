// Times, windows and losses in words, for the terminal and the report alike.
#ifndef QUERY_WORDING_H_
#define QUERY_WORDING_H_

#include <string>
#include <vector>

#include "tracer/v1/tracer.pb.h"

namespace tracer::query {

std::string Duration(int64_t ns);
// "+1.500000s", as --from and --to take it.
std::string Moment(int64_t ns);
std::string DescribeWindow(const v1::Coverage& coverage);
std::vector<std::string> DescribeLosses(const v1::Coverage& coverage);
// How far times can be trusted, where that is in doubt.
std::vector<std::string> DescribeClocks(const v1::Coverage& coverage);

// Empty unless a timeline file of that size is too large for a browser.
std::string AdviceOnSize(uint64_t bytes, const v1::Coverage& coverage);

}  // namespace tracer::query

#endif  // QUERY_WORDING_H_
