#include <regex>
#include <utility>

#include "results/import/listing.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

std::vector<std::string> imb_labels(const std::string& header) {
  std::vector<std::string> labels = words_of(lower(header));
  for (std::string& label : labels) {
    if (label.starts_with('#')) label.erase(0, 1);
    if (label == "bytes") label = "size";
  }
  return labels;
}

}  // namespace

std::vector<Listing> imb_listings(const std::vector<Line>& lines) {
  static const std::regex title(R"(# *Intel ?\(R\) MPI Benchmarks?(?: Suite)? +(.*?), *(.*))",
                                std::regex::icase),
      named(
          R"(# *(Date|MPI Thread Environment|MPI_Datatype|MPI_Datatype for reductions) *: *(.*))"),
      test(R"(# *Benchmarking +(\S+))"), processes(R"(# *#processes *= *(\d{1,8}).*)"),
      waiting(R"(# *\( *(\d{1,8}) additional process.*)");
  std::vector<Listing> listings;
  Listing run{"imb"};
  std::optional<TableReader> table;
  bool is_open = false, command_is_next = false;
  for (const Line& line : lines) {
    const std::string& text = line.text;
    const std::string_view heading = tool_heading(line);
    std::smatch parts;
    if (std::exchange(command_is_next, text.starts_with("# Calling sequence"))) {
      run.facts["command"] = text;
    } else if ((!heading.empty() && heading != "imb") ||
               text.starts_with("# All processes entering")) {
      is_open = false;
    } else if (text.find("Intel") != std::string::npos && std::regex_search(text, parts, title)) {
      run = {"imb", parts[1], "", 0, line.number, {{"part", lower(parts.str(2))}}};
      is_open = false;
    } else if (std::regex_match(text, parts, named)) {
      run.facts[lower(parts.str(1))] = parts[2];
    } else if (std::regex_match(text, parts, test)) {
      listings.push_back({run.tool, run.version, parts[1], line.number,
                          run.run > 0 ? run.run : line.number, run.facts});
      table.reset();
      is_open = true;
    } else if (text.find("#repetitions") != std::string::npos) {
      is_open = is_open && !table;
      if (!is_open) listings.push_back({"imb", "", "", line.number, line.number});
      table.emplace(imb_labels(text), TableReader::Sizes::rising);
    } else if (!is_open) {
      continue;
    } else if (table) {
      table->read(line, listings.back());
    } else if (std::regex_match(text, parts, processes)) {
      listings.back().facts["processes"] = parts[1];
    } else if (std::regex_match(text, parts, waiting)) {
      listings.back().facts["waiting"] = parts[1];
    }
  }
  return listings;
}

}  // namespace mpibench::results::import
