#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "report/page.hpp"
#include "results/dataset.hpp"

namespace mpibench::report {

/// Everything that mpibench-plot draws a report from.
struct PlotData {
  /// What one command has to say: its JSON, and its page.
  struct View {
    View(std::string its_name, std::string json, const Page& page,
         const std::function<bool(const std::string&)>& is_wanted)
        : name(std::move(its_name)),
          findings(std::move(json)),
          blocks(page.json_by_part(is_wanted)) {}

    std::string name, findings, blocks;
  };

  /// Warnings about the files, and about findings that could not be made.
  std::vector<std::string> notes;
  std::vector<std::string> benchmarks;
  /// Finished JSON, by the name of its member.
  std::map<std::string, std::string> documents;
  /// By their kind, such as "history".
  std::map<std::string, std::vector<View>> views;
};

/// With the dataset's rows.
std::string as_json(const PlotData& data, const results::Dataset& dataset);

}  // namespace mpibench::report
