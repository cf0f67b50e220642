#include "analysis/score/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using ByLaunch = std::map<std::int64_t, RowRefs>;

/// A resumed run follows its first part in the file, with the same scenario and other points.
void number_launches(Submission& submission) {
  std::map<std::string, std::set<results::RowKey>> keys_of_run;
  for (const Row* row : submission.rows) keys_of_run[row->run_id].insert(row->key());
  std::set<results::RowKey> so_far;
  for (const Row* row : submission.rows) {
    std::set<std::int64_t>& alike = submission.scenarios[row->scenario_hash];
    if (!submission.launch_of.contains(row->run_id)) {
      std::set<results::RowKey>& keys = keys_of_run.at(row->run_id);
      const bool resumes =
          alike.contains(submission.launches - 1) &&
          std::ranges::none_of(keys, [&](const auto& key) { return so_far.contains(key); });
      if (!resumes) {
        so_far.clear();
        ++submission.launches;
      }
      so_far.merge(keys);
      submission.launch_of[row->run_id] = submission.launches - 1;
    }
    alike.insert(submission.launch_of.at(row->run_id));
  }
}

Part part_of(const Row& row, bool with_ranks) {
  results::Pairs params = results::parse_pairs(row.params);
  params.erase("pair");
  return {results::format_pairs(params), row.bytes, row.method, with_ranks ? row.ranks : 0};
}

bool sweeps_ranks(const SpecPoint& point, const Submission& submission) {
  std::map<std::pair<std::string, Part>, std::int64_t> ranks;
  return std::ranges::any_of(submission.rows, [&](const Row* row) {
    if (!point.selects(*row)) return false;
    return ranks.try_emplace({row->run_id, part_of(*row, false)}, row->ranks).first->second !=
           row->ranks;
  });
}

std::string bad_row(const ByLaunch& launches, const Metric& metric) {
  for (const auto& [launch, rows] : launches) {
    for (const Row* row : rows) {
      if (!row->ok()) {
        return fmt::format("{}{}{}", name_of(row->status), row->note.empty() ? "" : ": ",
                           row->note);
      }
      if (!(row->*metric.member > 0.0)) return fmt::format("has no {}", metric.column);
    }
  }
  return {};
}

/// Every launch of a scenario that has the part has to have all of it.
std::string missing_rows(const ByLaunch& launches, const Submission& submission) {
  std::set<std::int64_t> owing;
  size_t most = 0;
  for (const auto& [launch, rows] : launches) {
    const std::set<std::int64_t>& alike = submission.scenarios.at(rows.front()->scenario_hash);
    owing.insert(alike.begin(), alike.end());
    most = std::max(most, rows.size());
  }
  const auto due = std::ssize(owing);
  const auto whole = std::ranges::count_if(
      launches, [&](const auto& launch) { return launch.second.size() == most; });
  if (whole == due) return {};
  return fmt::format("missing in {} of {}", due - whole, plural(due, "launch"));
}

/// Names what was run in its place, if that differs only in its parameters.
std::string absence(const Part& part, const std::map<Part, ByLaunch>& found,
                    const std::set<Part>& parts) {
  for (const auto& [other, launches] : found) {
    if (!parts.contains(other) && other.bytes == part.bytes && other.method == part.method &&
        other.params != part.params) {
      return "run with other settings: " + (other.params.empty() ? "the defaults" : other.params);
    }
  }
  return "missing";
}

}  // namespace

std::string Part::label() const {
  std::vector<std::string> words{method, params, format_bytes(bytes),
                                 ranks > 0 ? plural(ranks, "rank") : ""};
  std::erase(words, "");
  return join(words, " ");
}

std::vector<Submission> submissions_of(std::span<const Row> rows) {
  std::map<Site, Submission> by_site;
  for (const Row& row : rows) by_site[site_of(row)].rows.push_back(&row);
  std::map<std::string, int> libraries;
  for (const auto& [site, submission] : by_site) ++libraries[site.system];
  std::vector<Submission> submissions;
  for (auto& [site, submission] : by_site) {
    submission.site = site;
    number_launches(submission);
    submission.name = libraries[site.system] > 1 ? site.label() : site.system;
    submissions.push_back(std::move(submission));
  }
  return submissions;
}

std::set<Part> parts_of(const SpecPoint& point, std::span<const Submission> submissions) {
  const bool with_ranks = std::ranges::any_of(
      submissions, [&](const Submission& submission) { return sweeps_ranks(point, submission); });
  std::set<Part> parts;
  for (const Submission& submission : submissions) {
    for (const Row* row : submission.rows) {
      if (point.selects(*row)) parts.insert(part_of(*row, with_ranks));
    }
  }
  return parts;
}

Showing showing_of(const Submission& submission, const SpecPoint& point,
                   const std::set<Part>& parts, const Metric& metric) {
  if (parts.empty()) return {{}, "missing"};
  std::map<Part, ByLaunch> found;
  for (const Row* row : submission.rows) {
    if (!point.selects(*row)) continue;
    found[part_of(*row, parts.begin()->ranks > 0)][submission.launch_of.at(row->run_id)].push_back(
        row);
  }
  const auto cost = [&](const Row* row) { return metric.cost((row->*metric.member).value_or(1)); };
  Showing showing;
  for (const Part& part : parts) {
    const auto own = found.find(part);
    std::string gap =
        own == found.end() ? absence(part, found, parts) : bad_row(own->second, metric);
    if (gap.empty()) gap = missing_rows(own->second, submission);
    if (!gap.empty())
      return {{}, parts.size() > 1 ? fmt::format("{} ({})", gap, part.label()) : gap};
    for (const auto& [launch, rows] : own->second) {
      showing.parts[part].push_back(std::ranges::max(rows, {}, cost));
    }
  }
  return showing;
}

}  // namespace mpibench::analysis
