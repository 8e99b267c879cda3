#include "query/charts.h"

#include <cmath>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "query/wording.h"

namespace tracer::query {
namespace {

constexpr int kMostDevices = 32;
constexpr size_t kMostThreads = 24;
constexpr int kMostHistograms = 12;
// The last is for all other names.
constexpr const char* kColours[] = {"#2f6fde", "#e8890c", "#1f9d6b", "#d6455d",
                                    "#8a5cd6", "#17a2b8", "#b8a000", "#d663b4",
                                    "#8c5a3c", "#7cb342", "#b4bac4"};

std::string Svg(size_t width, size_t height, size_t pixels_high, const std::string& contents) {
  return absl::StrFormat(
      R"(<svg viewBox="0 0 %d %d" height="%d" preserveAspectRatio="none">%s</svg>)", width, height,
      pixels_high, contents);
}

std::string Lane(std::string_view label, const std::string& picture) {
  return absl::StrCat(R"(<div class="lane"><span title=")", Html(label), "\">", Html(label),
                      "</span>", picture, "</div>\n");
}

std::string LabelOf(const v1::IdleResponse::Device& device) {
  const v1::Process& process = device.process();
  return absl::StrCat(process.has_rank() ? "rank " : "pid ",
                      process.has_rank() ? process.rank() : process.pid(), " #", device.index(),
                      " ", device.name());
}

std::string TimeAxis(storage::Window window) {
  std::string ticks;
  for (int64_t i = 0; i <= 4; ++i)
    absl::StrAppend(&ticks, "<span>",
                    Moment(window.from_ns + (window.to_ns - window.from_ns) / 4 * i), "</span>");
  return Lane("", absl::StrCat(R"(<div class="axis">)", ticks, "</div>"));
}

// Each is a fraction of the height.
std::string Bars(const std::vector<double>& heights, const char* colour, size_t pixels_high) {
  std::string path = "M0 100";
  for (const double height : heights)
    absl::StrAppend(&path, "V", 100 - static_cast<int>(std::ceil(100 * std::min(height, 1.0))),
                    "h1");
  return Svg(heights.size(), 100, pixels_high,
             absl::StrCat("<path fill=\"", colour, "\" d=\"", path, "V100z\"/>"));
}

// By name, its place among the colours: the names that are seen most have their own.
std::vector<size_t> Colours(const Overview& overview, std::span<const Overview::Thread> threads,
                            std::string& legend) {
  std::vector<size_t> counts(overview.names.size());
  for (const Overview::Thread& thread : threads) {
    for (const auto& level : thread.names) {
      for (const uint32_t name : level) counts[name] += name == 0 ? 0 : 1;
    }
  }
  std::vector<size_t> colours(counts.size(), std::size(kColours) - 1);
  for (size_t colour = 0; colour < std::size(kColours); ++colour) {
    const auto most = std::ranges::max_element(counts);
    if (std::exchange(*most, 0) == 0) break;
    colours[most - counts.begin()] = colour;
    absl::StrAppend(&legend, "<span><i style=\"background:", kColours[colour], "\"></i>",
                    colour + 1 == std::size(kColours)
                        ? "others"
                        : Html(overview.names[most - counts.begin()], 60),
                    "</span> ");
  }
  return colours;
}

}  // namespace

std::string Html(std::string_view text, size_t most_bytes) {
  while (most_bytes != 0 && most_bytes < text.size() && (text[most_bytes] & 0xc0) == 0x80)
    --most_bytes;
  return absl::StrReplaceAll(Printable(text.substr(0, most_bytes)),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) +
         (text.size() > most_bytes ? "…" : "");
}

std::string DeviceUseChart(const v1::IdleResponse& idle, storage::Window window) {
  std::string html;
  for (int i = 0; i < std::min(idle.devices_size(), kMostDevices); ++i) {
    const auto& bins = idle.devices(i).busy_by_bin_ns();
    std::vector<double> heights;
    for (const int64_t ns : bins)
      heights.push_back(static_cast<double>(ns) * bins.size() /
                        static_cast<double>(window.to_ns - window.from_ns + 1));
    html += Lane(LabelOf(idle.devices(i)), Bars(heights, kColours[2], 56));
  }
  if (idle.devices_size() > kMostDevices)
    html += Lane(absl::StrCat("and ", idle.devices_size() - kMostDevices, " more"), "");
  return html.empty() ? "" : html + TimeAxis(window);
}

std::string TimelineChart(const Overview& overview, storage::Window window) {
  const auto threads =
      std::span(overview.threads).first(std::min(overview.threads.size(), kMostThreads));
  std::string legend;
  const std::vector<size_t> colours = Colours(overview, threads, legend);
  std::string html;
  for (const Overview::Thread& thread : threads) {
    std::array<std::string, std::size(kColours)> paths;
    for (size_t level = 0; level < Overview::kLevels; ++level) {
      const auto& names = thread.names[level];
      for (size_t from = 0, to = 0; from < names.size(); from = to) {
        while (to < names.size() && names[to] == names[from]) ++to;
        if (names[from] != 0)
          absl::StrAppend(&paths[colours[names[from]]], "M", from, " ", 12 * level + 6, "H", to);
      }
    }
    std::string shapes;
    for (size_t colour = 0; colour < paths.size(); ++colour) {
      if (!paths[colour].empty())
        absl::StrAppend(&shapes, "<path stroke-width=\"11\" stroke=\"", kColours[colour], "\" d=\"",
                        paths[colour], "\"/>");
    }
    html += Lane(thread.label,
                 Svg(Overview::kMoments, 12 * Overview::kLevels, 12 * Overview::kLevels, shapes));
  }
  if (overview.threads.size() > threads.size())
    html += Lane(absl::StrCat("and ", overview.threads.size() - threads.size(), " more"), "");
  return html.empty()
             ? ""
             : absl::StrCat(html, TimeAxis(window), "<p class=\"legend\">", legend, "</p>");
}

std::string HistogramCharts(const v1::StatsResponse& stats) {
  std::string html;
  int shown = 0;
  for (const v1::StatsRow& row : stats.rows()) {
    if (row.count() < 3 || ++shown > kMostHistograms) continue;
    std::vector<double> heights;
    for (const v1::StatsRow::Bucket& bucket : row.histogram())
      heights.push_back(static_cast<double>(bucket.count()));
    const double tallest = std::ranges::max(heights);
    for (double& height : heights) height /= tallest;
    absl::StrAppend(&html, "<figure><figcaption>", Html(row.name()), "</figcaption>",
                    Bars(heights, kColours[row.kind() == v1::Event::DEVICE ? 2 : 0], 64),
                    "<div class=\"axis\"><span>", Duration(row.histogram(0).from_ns()),
                    "</span><span>n = ", FormatCount(row.count()), "</span><span>",
                    Duration(row.max_ns()), "</span></div></figure>\n");
  }
  return html.empty() ? "" : absl::StrCat("<div class=\"grid\">", html, "</div>");
}

}  // namespace tracer::query
