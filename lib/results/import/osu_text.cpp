#include <algorithm>
#include <regex>
#include <span>
#include <utility>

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

/// Only `-T all` prints several tables under one title. Any others have lost their own.
void check_shared_title(std::span<Listing> tables) {
  std::vector<std::string> types;
  for (const Listing& table : tables) types.push_back(table.fact("datatype"));
  const bool all_types = types == std::vector<std::string>{"mpi_char", "mpi_int", "mpi_float"};
  for (Listing& table : tables) {
    if (all_types) table.facts["all types"] = "yes";
    if (!all_types && &table != tables.data()) table.test.clear();
  }
}

/// osu_mbw_mr -V has a column for each window.
std::vector<Listing> one_for_each_window(Listing listing) {
  std::map<std::string, Listing> by_window;
  const std::vector<Reading> readings = std::exchange(listing.readings, {});
  for (const Reading& reading : readings) {
    for (const auto& [window, rate] : reading.figures) {
      if (window == "size" || !reading.figures.contains("size")) continue;
      Listing& own = by_window.try_emplace(natural_key(window), listing).first->second;
      listing.strays.clear();
      own.facts["window"] = window;
      own.readings.push_back(
          {reading.line, {{"size", reading.figures.at("size")}, {"mb/s", rate}}});
    }
  }
  if (by_window.empty()) return {listing};
  std::vector<Listing> listings;
  listings.reserve(by_window.size());
  for (auto& entry : by_window) listings.push_back(std::move(entry.second));
  return listings;
}

std::vector<Listing> osu_tables(const std::vector<Line>& lines) {
  // A remark, or another rank's output, may follow the version.
  static const std::regex title(R"(# *(?:OSU|OMB) +(.*?) +Test(?: +v?(\d[\w.-]*|[\w.-]+$)|$))",
                                std::regex::icase),
      accelerator("-(cuda|rocm|openacc|managed|sycl)", std::regex::icase),
      header(R"(# *(size +.*(\(us\)|mb/s)|avg latency\(us\)|overall\(us\)).*)"),
      windows(R"(# *(\d+ +)+\d+)");
  std::vector<Listing> listings;
  std::optional<TableReader> table;
  bool is_open = false;
  for (const Line& line : lines) {
    const std::string plain = lower(line.text);
    const std::string_view heading = tool_heading(line);
    if (std::smatch parts;
        plain.find('#') != plain.npos && std::regex_search(line.text, parts, title)) {
      const std::string test = parts[1];
      listings.push_back(
          {"osu", parts[2], std::regex_replace(test, accelerator, ""), line.number, line.number});
      if (std::regex_search(test, parts, accelerator))
        listings.back().facts["accelerator"] = lower(parts.str(1));
      table.reset();
      is_open = true;
    } else if (heading == "osu" && std::regex_match(plain, header)) {
      is_open = is_open && !table;
      if (!is_open) listings.push_back({"osu", "", "", line.number, line.number});
      table.emplace(osu_labels(plain), TableReader::Sizes::doubling);
    } else if (!is_open || (!heading.empty() && heading != "osu") || plain.starts_with("# osu") ||
               plain.starts_with("# message rate profile")) {
      is_open = false;
    } else if (!table && std::regex_match(plain, windows)) {
      table.emplace(osu_labels("size " + plain), TableReader::Sizes::doubling);
    } else {
      if (const Listing& last = listings.back();
          plain.starts_with("# datatype") && !last.readings.empty()) {
        listings.push_back({"osu", last.version, last.test, line.number, last.run, last.facts});
        table.reset();
      }
      if (table) table->read(line, listings.back());
      if (listings.back().readings.empty()) read_osu_fact(plain, listings.back().facts);
    }
  }
  return listings;
}

}  // namespace

std::vector<Listing> osu_listings(const std::vector<Line>& lines) {
  std::vector<Listing> tables = osu_tables(lines), listings;
  for (auto first = tables.begin(), end = first; first != tables.end(); first = end) {
    end =
        std::find_if(first, tables.end(), [&](const Listing& it) { return it.run != first->run; });
    check_shared_title({first, end});
  }
  for (Listing& table : tables) {
    if (table.fact("window") == "varied") {
      std::ranges::move(one_for_each_window(std::move(table)), std::back_inserter(listings));
    } else {
      listings.push_back(std::move(table));
    }
  }
  return listings;
}

}  // namespace mpibench::results::import
