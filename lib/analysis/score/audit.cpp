#include "analysis/score/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>

#include "analysis/score/contradictions.hpp"
#include "results/import/copies.hpp"
#include "results/import/figures.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;

void add_withheld(const Dataset& dataset, const Site& site, std::vector<Flag>& flags) {
  // Two jobs of five launches each have every number twice.
  std::map<std::pair<int, std::string>, std::map<int, int>> plans;
  for (const std::uint32_t index : site.launches) {
    const Launch& launch = dataset.launches()[index];
    if (const auto number = results::parse_launch(launch.number))
      ++plans[{number->second, launch.tags}][number->first];
  }
  for (const auto& [plan, seen] : plans) {
    Flag flag{Flag::Kind::withheld};
    for (const auto& [number, times] : seen) {
      flag.values.insert(std::to_string(number));
      flag.rows += times;
      flag.of_rows = std::max<std::int64_t>(flag.of_rows, std::int64_t{times} * plan.first);
    }
    // A job that was cut short has its first launches. Any other subset was chosen on purpose.
    flag.blocking = seen.rbegin()->first > std::ssize(seen) || flag.of_rows > plan.first;
    if (flag.rows < flag.of_rows) flags.push_back(std::move(flag));
  }
}

void add_folders(const Dataset& dataset, const Site& site, std::vector<Flag>& flags) {
  Flag flag{Flag::Kind::folders};
  for (const std::uint32_t launch : site.launches) {
    const std::filesystem::path file(dataset.launches()[launch].file);
    const std::string folder = file.parent_path().lexically_normal().string();
    flag.values.insert(folder.empty() ? "." : folder);
  }
  if (flag.values.size() > 1) flags.push_back(std::move(flag));
}

/// The digits after the first two, which two honest launches share only by chance.
int telling_digits(Row::Number figure) {
  const std::string digits = fmt::format("{:.5e}", figure.value_or(0)).substr(0, 7);
  return std::max(0, static_cast<int>(digits.find_last_not_of("0.") + 1) - 3);
}

/// A launch of ours, or one table of another tool's launch.
struct Unit {
  std::uint32_t launch = 0;
  std::int64_t ranks = 0;
  std::string_view benchmark = {}, params = {}, method = {};

  std::strong_ordering operator<=>(const Unit&) const = default;
};

Unit unit_of(const Result& result) {
  const Row& row = *result.row;
  if (row.tool.empty()) return {result.launch};
  return {result.launch, row.ranks, row.benchmark, row.params.text(), row.method};
}

/// What a unit shares with an earlier launch.
struct Likeness {
  void add(const Result& its_copy, const Result& its_original) {
    std::tie(copy, original) = std::tie(its_copy, its_original);
    const Row& row = *copy.row;
    ++rows;
    if (row.tool.empty()) {
      digits +=
          telling_digits(row.median_us) + telling_digits(row.min_us) + telling_digits(row.mean_us);
    } else {
      printed.insert(results::import::printed_figure(row));
    }
  }

  /// Another tool's table is judged as `import` judges it.
  bool is_copy(int of_rows) const {
    constexpr int least_digits = 10;
    return printed.empty() ? digits >= least_digits && rows >= 0.5 * of_rows
                           : rows >= 0.9 * of_rows && results::import::rule_out_chance(printed);
  }

  /// Without rows where only the id is the same.
  Result copy, original;
  int rows = 0, digits = 0;
  std::set<double> printed = {};
};

/// Each copy, with the launch that it repeats: in its id, or in most of its rows and in too many
/// digits for chance.
std::map<Unit, Likeness> find_copies(const Dataset& dataset) {
  constexpr size_t most_originals = 4;
  std::map<Unit, int> rows;
  std::map<std::pair<Unit, std::uint32_t>, Likeness> alike;
  for (const Track& track : dataset.tracks()) {
    std::map<std::array<Row::Number, 3>, std::vector<const Result*>> earlier;
    for (const Result& result : track.timings) {
      const Row& row = *result.row;
      ++rows[unit_of(result)];
      std::vector<const Result*>& originals = earlier[{row.median_us, row.min_us, row.mean_us}];
      for (const Result* original : originals)
        alike[{unit_of(result), original->launch}].add(result, *original);
      // Rows that were not measured, and so have no mean, may well be alike.
      if (originals.size() < most_originals && row.mean_us) originals.push_back(&result);
    }
  }
  std::map<Unit, Likeness> copies;
  std::map<std::string_view, std::uint32_t> by_id;
  for (std::uint32_t i = 0; i < dataset.launches().size(); ++i) {
    const auto [first, added] = by_id.try_emplace(dataset.launches()[i].run_id, i);
    if (!added) copies[{i}] = {.copy = {i}, .original = {first->second}};
  }
  for (const auto& [pair, likeness] : alike) {
    if (likeness.is_copy(rows[pair.first])) copies.emplace(pair.first, likeness);
  }
  return copies;
}

/// An imported table goes by its log, and a launch of ours by its id.
std::string name_of_copy(const Result& result, const Dataset& dataset) {
  const Launch& launch = dataset.launches()[result.launch];
  const Row* row = result.row;
  if (row == nullptr || row->tool.empty()) return launch.run_id;
  if (row->source.empty()) return fmt::format("{} ({})", launch.run_id, row->benchmark);
  return fmt::format("{}:{}{}", row->source, row->source_line.value_or(1),
                     launch.file.empty() ? "" : " in " + launch.file);
}

}  // namespace

std::map<SiteKey, Flag> remove_copies(const Dataset& dataset, std::vector<Site>& sites) {
  const std::map<Unit, Likeness> copies = find_copies(dataset);
  std::map<SiteKey, Flag> flags;
  for (Site& site : sites) {
    Flag flag{.kind = Flag::Kind::copy, .blocking = true};
    std::set<Unit> own;
    const auto has = [&](std::uint32_t launch) {
      return std::ranges::binary_search(site.launches, launch);
    };
    for (const auto& [unit, likeness] : copies) {
      const bool has_copy = has(unit.launch), has_original = has(likeness.original.launch);
      if (!has_copy && !has_original) continue;
      // Between two systems, nobody can tell which is the copy, so both are flagged.
      const Result& other = has_copy ? likeness.original : likeness.copy;
      const std::string system = dataset.launches()[other.launch].site().system;
      flag.values.insert(name_of_copy(has_copy ? likeness.copy : likeness.original, dataset));
      flag.wanted.insert(name_of_copy(other, dataset) +
                         (system == site.key.system ? "" : " of " + system));
      if (has_copy && has_original) own.insert(unit);
    }
    if (!flag.values.empty()) flags[site.key] = std::move(flag);
    std::erase_if(site.launches, [&](std::uint32_t launch) { return own.contains({launch}); });
    for (results::Series& series : site.series) {
      for (Point& point : series.points) {
        for (Track& track : point.tracks) {
          for (auto* results : {&track.timings, &track.misses})
            std::erase_if(*results,
                          [&](const Result& result) { return own.contains(unit_of(result)); });
        }
      }
    }
  }
  return flags;
}

std::vector<Flag> audit(const Dataset& dataset, const Site& site) {
  std::vector<Flag> flags;
  if (auto flag = contradictions_in(dataset, site)) flags.push_back(std::move(*flag));
  add_withheld(dataset, site, flags);
  add_folders(dataset, site, flags);
  return flags;
}

}  // namespace mpibench::analysis
