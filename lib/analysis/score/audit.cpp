#include "analysis/score/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "analysis/score/contradictions.hpp"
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

int telling_digits(const Row& row) {
  // Of another tool's figures, the printed one has the fewest digits.
  if (!row.tool.empty())
    return std::min(telling_digits(row.median_us),
                    row.bytes > 0 ? telling_digits(row.mb_per_s) : 9);
  return telling_digits(row.median_us) + telling_digits(row.min_us) + telling_digits(row.mean_us);
}

/// A launch of ours, or one test of another tool's launch.
using Unit = std::pair<std::uint32_t, std::string>;

Unit unit_of(const Result& result) {
  return {result.launch, result.row->tool.empty() ? "" : result.row->benchmark};
}

/// Each copy, with the launch that it repeats: in its id, or in most of its rows and in too many
/// digits for chance.
std::map<Unit, std::uint32_t> find_copies(const Dataset& dataset) {
  constexpr size_t most_originals = 4;
  constexpr int least_digits = 10;
  struct Likeness {
    int rows = 0, digits = 0;
  };
  std::map<Unit, int> rows;
  std::map<std::pair<Unit, std::uint32_t>, Likeness> alike;
  for (const Track& track : dataset.tracks()) {
    std::map<std::array<Row::Number, 3>, std::vector<std::uint32_t>> earlier;
    for (const Result& result : track.timings) {
      const Row& row = *result.row;
      ++rows[unit_of(result)];
      std::vector<std::uint32_t>& originals = earlier[{row.median_us, row.min_us, row.mean_us}];
      for (const std::uint32_t original : originals) {
        Likeness& likeness = alike[{unit_of(result), original}];
        ++likeness.rows;
        likeness.digits += telling_digits(row);
      }
      // Rows that were not measured, and so have no mean, may well be alike.
      if (originals.size() < most_originals && row.mean_us) originals.push_back(result.launch);
    }
  }
  std::map<Unit, std::uint32_t> copies;
  std::map<std::string_view, std::uint32_t> by_id;
  for (std::uint32_t i = 0; i < dataset.launches().size(); ++i) {
    const auto [first, added] = by_id.try_emplace(dataset.launches()[i].run_id, i);
    if (!added) copies[{i, ""}] = first->second;
  }
  for (const auto& [pair, likeness] : alike) {
    const double least_share = pair.first.second.empty() ? 0.5 : 0.9;
    if (likeness.digits >= least_digits && likeness.rows >= least_share * rows[pair.first])
      copies.insert(pair);
  }
  return copies;
}

}  // namespace

std::map<SiteKey, Flag> remove_copies(const Dataset& dataset, std::vector<Site>& sites) {
  const std::map<Unit, std::uint32_t> copies = find_copies(dataset);
  std::map<SiteKey, Flag> flags;
  for (Site& site : sites) {
    Flag flag{.kind = Flag::Kind::copy, .blocking = true};
    std::set<Unit> own;
    const auto has = [&](std::uint32_t launch) {
      return std::ranges::binary_search(site.launches, launch);
    };
    for (const auto& [unit, original] : copies) {
      if (!has(unit.first) && !has(original)) continue;
      // Between two systems, nobody can tell which is the copy, so both are flagged.
      const Launch& here = dataset.launches()[has(unit.first) ? unit.first : original];
      const Launch& other = dataset.launches()[has(unit.first) ? original : unit.first];
      flag.values.insert(here.run_id + (unit.second.empty() ? "" : " (" + unit.second + ')'));
      flag.wanted.insert(other.run_id + (other.site().system == site.key.system
                                             ? ""
                                             : " of " + other.site().system));
      if (has(unit.first) && has(original)) own.insert(unit);
    }
    if (!flag.values.empty()) flags[site.key] = std::move(flag);
    std::erase_if(site.launches, [&](std::uint32_t launch) { return own.contains({launch, ""}); });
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
