#include "analysis/score/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;

/// How far a figure may be off, as a share: a spreadsheet rounds, and other tools print two
/// decimals.
double rounding_of(double figure) {
  const bool has_two_decimals = std::abs(100 * figure - std::round(100 * figure)) < 1e-6;
  return 0.005 + (has_two_decimals ? 0.0051 / std::max(figure, 0.005) : 0);
}

bool exceeds(Row::Number a, Row::Number b) {
  return a && b && *a > *b + std::max(*b, 0.005) * rounding_of(*b);
}

/// Among the mean over the ranks and what other tools print beside it.
std::optional<std::string> contradiction_over_ranks(const Row& row) {
  const double time = *row.median_us;
  if (exceeds(row.rank_mean_us, time)) return "rank_mean_us is above the slowest rank's time";
  if (exceeds(time / static_cast<double>(row.ranks), row.rank_mean_us))
    return "rank_mean_us is below the slowest rank's share";
  if (row.tool.empty()) return std::nullopt;

  const auto figure = [&](const char* name) { return results::figure_of(row, name); };
  if (exceeds(figure("rank_min_us"), row.rank_mean_us.value_or(time)) ||
      exceeds(time, figure("rank_max_us")))
    return "the mean is outside rank_min_us to rank_max_us";
  if (row.tool != "osu") return std::nullopt;
  if (row.rank_mean_us && exceeds(time, row.rank_mean_us)) return "rank_mean_us is not OSU's time";
  const auto overlap = figure("overlap"), pure = figure("pure_us"), work = figure("compute_us");
  if (overlap && pure && work) {
    const double exposed = std::min(time - *work, *pure), claimed = *pure * (1 - *overlap / 100);
    if (std::abs(exposed - claimed) > 3 * time * rounding_of(time))
      return "overlap does not follow from the times";
  }
  return std::nullopt;
}

/// The columns that can't both be true. `streams` are the experiment's, if it declares them.
std::optional<std::string> contradiction_in(const Row& row, std::optional<double> streams) {
  const double time = *row.median_us;
  if (exceeds(row.ci_low_us, time) || exceeds(time, row.ci_high_us))
    return "median_us is outside its interval";
  if (exceeds(row.ratio_low, row.ratio) || exceeds(row.ratio, row.ratio_high))
    return "ratio is outside its interval";
  if (exceeds(row.min_us, time) || exceeds(row.min_us, row.mean_us))
    return "min_us is not the least time";
  if (row.p99_us && exceeds(row.min_us, 2 * *row.p99_us)) return "p99_us is below min_us";
  if (auto cause = contradiction_over_ranks(row)) return cause;

  const auto differ = [](double a, double b, double slack) {
    return std::abs(a - b) > slack * std::max(a, b);
  };

  if (const auto rate = row.messages_per_s) {
    const double implied = *rate * time / 1e6,
                 whole = streams.value_or(std::max(1.0, std::round(implied)));
    if (differ(implied, whole, rounding_of(time) + 0.51 / std::max(*rate, 1.0)))
      return "messages_per_s does not follow from median_us";
  }
  if (const auto rate = row.mb_per_s; rate && streams && row.bytes > 0) {
    if (differ(*rate * time, *streams * static_cast<double>(row.bytes),
               rounding_of(time) + rounding_of(*rate)))
      return "mb_per_s does not follow from median_us";
  } else if (rate && row.messages_per_s && row.sent_bytes) {
    // The payload varies in some experiments, but is never more than what is sent.
    const double payload = *rate * 1e6 / *row.messages_per_s,
                 most = std::max(*row.sent_bytes, static_cast<double>(row.bytes));
    if (payload > most * (1.01 + rounding_of(*rate)))
      return "mb_per_s does not follow from messages_per_s";
  }
  return std::nullopt;
}

/// Nothing if its experiment declares none, or can't read its keys.
std::optional<double> streams_of(const results::Series& series) {
  const results::Declared& declared = *series.declared;
  if (declared.streams == nullptr) return std::nullopt;
  try {
    return declared.streams(declared.values(series.key.params), static_cast<int>(series.key.ranks));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void add_contradictions(const Site& site, std::vector<Flag>& flags) {
  Flag flag{.kind = Flag::Kind::contradicts, .blocking = true};
  for (const results::Series& series : site.series) {
    const std::optional<double> streams = streams_of(series);
    for (const Result* result : series.results()) {
      ++flag.of_rows;
      const auto cause = result->row->ok() && !result->refined
                             ? contradiction_in(*result->row, streams)
                             : std::nullopt;
      if (cause && flag.rows++ == 0) std::tie(flag.name, flag.row) = std::pair(*cause, result->row);
    }
  }
  if (flag.rows > 0) flags.push_back(std::move(flag));
}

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

/// Each copy, with the launch that it repeats: in most of its rows, and in too many digits for
/// chance.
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
  for (const auto& [pair, likeness] : alike) {
    const double least_share = pair.first.second.empty() ? 0.5 : 0.9;
    if (likeness.digits >= least_digits && likeness.rows >= least_share * rows[pair.first])
      copies.insert(pair);
  }
  return copies;
}

}  // namespace

std::vector<std::vector<Flag>> remove_copies(const Dataset& dataset, std::vector<Site>& sites) {
  const std::map<Unit, std::uint32_t> copies = find_copies(dataset);
  std::vector<std::vector<Flag>> flags(sites.size());
  for (size_t i = 0; i < sites.size() && !copies.empty(); ++i) {
    Site& site = sites[i];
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
    if (!flag.values.empty()) flags[i].push_back(std::move(flag));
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
  add_contradictions(site, flags);
  add_withheld(dataset, site, flags);
  add_folders(dataset, site, flags);
  return flags;
}

}  // namespace mpibench::analysis
