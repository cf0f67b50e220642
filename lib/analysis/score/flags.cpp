#include "analysis/score/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using Values = std::set<std::string>;
using Settings = std::map<std::string, Values>;

/// By column. A launch has the nodes of its widest row.
Settings settings_of(const Submission& submission) {
  Settings settings;
  std::map<std::string, std::int64_t> nodes;
  for (const Row* row : submission.rows) {
    settings["scenario_hash"].insert(row->scenario_hash);
    settings["world_ranks"].insert(std::to_string(row->world_ranks));
    settings["thread_level"].insert(row->thread_level);
    settings["version"].insert(row->version);
    nodes[row->run_id] = std::max(nodes[row->run_id], row->nodes);
  }
  for (const auto& [run_id, count] : nodes) settings["nodes"].insert(std::to_string(count));
  return settings;
}

void add_differences(const Submission& submission, const Submission& standard, const Spec& spec,
                     std::vector<Flag>& flags) {
  const Settings usual = settings_of(standard);
  for (const auto& [column, values] : settings_of(submission)) {
    const bool blocking = column != "version" && !spec.may_differ.contains(column);
    const auto expected = spec.expected.find(column);
    const bool in_spec = expected != spec.expected.end();
    const Values wanted = in_spec ? Values{expected->second} : usual.at(column);
    if (values != wanted) {
      flags.push_back({fmt::format("{} is {}, but {} in {}", column, fmt::join(values, " or "),
                                   fmt::join(wanted, " or "), in_spec ? "the spec" : standard.name),
                       blocking});
    } else if (values.size() > 1 && column == "thread_level") {
      flags.push_back(
          {fmt::format("its launches differ in {}: {}", column, fmt::join(values, ", ")),
           blocking});
    }
  }
}

/// Launches of one scenario are pooled, so they have to be of one size.
void add_mixed_launches(const Submission& submission, std::vector<Flag>& flags) {
  std::map<std::pair<std::string, std::string>, std::set<std::int64_t>> sizes;
  for (const Row* row : submission.rows) {
    sizes[{row->scenario, row->scenario_hash}].insert(row->world_ranks);
  }
  for (const auto& [scenario, ranks] : sizes) {
    if (ranks.size() == 1) continue;
    flags.push_back({fmt::format("its launches of {} differ in world_ranks: {}", scenario.first,
                                 fmt::join(ranks, ", ")),
                     true});
  }
}

void add_warnings(const Submission& submission, const Spec& spec, std::vector<Flag>& flags) {
  std::map<std::string, std::int64_t> counts;
  std::int64_t selected = 0;
  for (const Row* row : submission.rows) {
    const auto selects = [&](const SpecPoint& point) { return point.selects(*row); };
    if (std::ranges::none_of(spec.points, selects)) continue;
    ++selected;
    for (const std::string& code : split(row->warnings, ';')) ++counts[code];
  }
  for (const auto& [code, count] : counts) {
    flags.push_back({fmt::format("warning {} on {} of {}", code, count, plural(selected, "row"))});
  }
}

}  // namespace

std::vector<Flag> flags_of(const Submission& submission, const Submission& standard,
                           const Spec& spec) {
  std::vector<Flag> flags;
  add_differences(submission, standard, spec, flags);
  add_mixed_launches(submission, flags);
  add_warnings(submission, spec, flags);
  return flags;
}

}  // namespace mpibench::analysis
