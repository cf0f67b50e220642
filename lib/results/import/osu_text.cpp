#include <regex>

#include "results/import/listing.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

/// Labels hold blanks, and may be one blank apart.
std::vector<std::string> osu_labels(const std::string& header) {
  static const std::regex label(
      R"(transmit size|size|iterations|validation|mb/s|messages/s|\d+(?= |$)|[a-z][^()]*\([^()]*\))");
  std::vector<std::string> labels;
  for (std::sregex_iterator found(header.begin(), header.end(), label), end; found != end; ++found)
    labels.push_back(join(words_of(found->str()), ""));
  return labels;
}

void read_osu_fact(const std::string& line, Pairs& facts) {
  static const std::regex named(R"(# *(datatype|window creation|synchronization): *(.*?)\.?)"),
      pairs(R"(# *\[ *pairs: *(\d{1,7}) *\] *\[ *window size: *(\w{1,7}) *\])"),
      places(R"(#.* on \w+ \((\w+)\) and .* on \w+ \((\w+)\))");
  std::smatch parts;
  if (std::regex_match(line, parts, named)) facts[parts[1]] = parts[2];
  if (std::regex_match(line, parts, pairs))
    std::tie(facts["pairs"], facts["window"]) = std::pair(parts.str(1), parts.str(2));
  if (std::regex_match(line, parts, places)) facts["buffers"] = parts.str(1) + ' ' + parts.str(2);
  // osu_neighbor_alltoallw has the title of osu_alltoallw.
  if (line.starts_with("dimensions size")) facts["neighbors"] = "";
}

}  // namespace

std::vector<Listing> osu_listings(const std::vector<Line>& lines, const std::string& source,
                                  const WarningHandler& warn) {
  // A remark, or another rank's output, may follow the version.
  static const std::regex title(R"(# *OSU +(.*?) +Test(?: +v?(\d[\w.-]*|[\w.-]+$)|$))",
                                std::regex::icase),
      accelerator("-(cuda|rocm|openacc|managed|sycl)", std::regex::icase),
      header(R"(# *(size +.*|avg latency\(us\).*|overall\(us\).*|(\d+ +)+\d+))");
  std::vector<Listing> listings;
  std::optional<TableReader> table;
  bool is_open = false;
  const auto begin_table = [&] {
    if (listings.back().readings.empty()) return;
    const Listing& last = listings.back();
    listings.push_back({last.tool, last.version, last.test, last.line, last.facts});
    table.reset();
  };
  for (const Line& line : lines) {
    const std::string text(line.text), plain = lower(text);
    if (std::smatch parts;
        plain.find("osu") != std::string::npos && std::regex_search(text, parts, title)) {
      const std::string test = parts[1];
      listings.push_back({"osu", parts[2], std::regex_replace(test, accelerator, ""), line.number});
      if (std::regex_search(test, parts, accelerator))
        listings.back().facts["accelerator"] = lower(parts.str(1));
      table.reset();
      is_open = true;
    } else if (!is_open || plain.starts_with("# benchmarking") || plain.starts_with("# osu") ||
               plain.starts_with("# message rate profile")) {
      is_open = false;
    } else if (std::regex_match(plain, header)) {
      begin_table();
      std::vector<std::string> labels = osu_labels(plain);
      // With -V, the columns are windows.
      if (std::isdigit(static_cast<unsigned char>(labels.front()[0])) != 0)
        labels.insert(labels.begin(), "size");
      table.emplace(std::move(labels), TableReader::Sizes::doubling, source, warn);
    } else if (auto reading = table ? table->read(line) : std::nullopt) {
      listings.back().readings.push_back(std::move(*reading));
    } else {
      if (plain.starts_with("# datatype")) begin_table();
      read_osu_fact(plain, listings.back().facts);
    }
  }
  return listings;
}

}  // namespace mpibench::results::import
