// The report's pictures, as HTML with inline SVG. Each has a bounded size, whatever the trace.
#ifndef QUERY_CHARTS_H_
#define QUERY_CHARTS_H_

#include "query/overview.h"

namespace tracer::query {

// Inert in an element or an attribute, and cut to about `most_bytes` before it is escaped.
std::string Html(std::string_view text, size_t most_bytes = 160);

std::string DeviceUseChart(const v1::IdleResponse& idle, storage::Window window);
std::string TimelineChart(const Overview& overview, storage::Window window);
std::string HistogramCharts(const v1::StatsResponse& stats);

}  // namespace tracer::query

#endif  // QUERY_CHARTS_H_
