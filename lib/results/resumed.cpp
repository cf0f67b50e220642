#include "results/resumed.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "results/timestamp.hpp"

namespace mpibench::results {
namespace {

/// Indices of tracks, in ascending order.
using Rows = std::vector<std::uint32_t>;

/// Launches with the same rows are listed together, so that a run is held against them all at once.
struct Repeats {
  std::map<Rows, std::set<size_t>> by_rows;
  size_t latest = 0;
};

bool share_a_scenario(const Launch& a, const Launch& b) {
  if (!a.settings.at("tool").empty() || !b.settings.at("tool").empty())
    return false;  // never resumed
  return std::ranges::find_first_of(a.scenario_hashes, b.scenario_hashes) !=
         a.scenario_hashes.end();
}

RowKey of_all_links(RowKey key) {
  key.params = without_pair(key.params);
  return key;
}

bool overlap(const Rows& a, const Rows& b) {
  return std::ranges::any_of(a,
                             [&](std::uint32_t row) { return std::ranges::binary_search(b, row); });
}

std::vector<std::uint32_t> by_time(const std::vector<Launch>& runs) {
  std::vector<std::uint32_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    if (runs[a].timestamp != runs[b].timestamp)
      return is_earlier(runs[a].timestamp, runs[b].timestamp);
    const std::string &first = runs[a].run_id, &second = runs[b].run_id;
    return first.size() != second.size() ? first.size() < second.size() : first < second;
  });
  return order;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> runs_by_launch(const std::vector<Launch>& runs,
                                                       const std::vector<Track>& tracks) {
  std::vector<Rows> rows(runs.size());
  // A point's links are written together, so two runs that have it repeat it, on whichever nodes.
  std::map<RowKey, std::uint32_t> links;
  for (std::uint32_t i = 0; i < tracks.size(); ++i) {
    const RowKey& key = tracks[i].key;
    const std::uint32_t row =
        key.experiment == "links" ? links.try_emplace(of_all_links(key), i).first->second : i;
    for (const Result& result : tracks[i].timings) rows[result.launch].push_back(row);
    for (const Result& result : tracks[i].misses) rows[result.launch].push_back(row);
  }
  for (Rows& own : rows) {
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
  }
  std::vector<std::vector<std::uint32_t>> launches;
  // --resume refuses to go on with other values of these.
  std::map<std::vector<std::string>, Repeats> alike;
  for (const std::uint32_t run : by_time(runs)) {
    const Pairs& settings = runs[run].settings;
    Repeats& earlier = alike[{settings.at("system"), settings.at("mpi_library"),
                              settings.at("world_ranks"), settings.at("thread_level")}];
    // The best match has the run's file, leaves the smallest gap, and is the latest.
    std::optional<std::tuple<bool, size_t, size_t, const Rows*>> best;
    for (const auto& [their_rows, numbers] : earlier.by_rows) {
      if (numbers.empty() || overlap(rows[run], their_rows)) continue;
      // Launches with the same rows ran the same scenario.
      const auto has_scenario = [&](size_t number) {
        return share_a_scenario(runs[launches[number].back()], runs[run]);
      };
      if (!has_scenario(*numbers.rbegin())) continue;
      for (const size_t number : numbers) {
        const Launch& first = runs[launches[number].front()];
        const bool same_file = first.file == runs[run].file;
        const int signs =
            int{number == earlier.latest} + int{same_file} + int{first.tags == runs[run].tags};
        if (signs < 2) continue;
        if (!has_scenario(number)) continue;
        best = std::max(best, decltype(best)({same_file, their_rows.size(), number, &their_rows}));
      }
    }
    const auto [same_file, count, number, their_rows] =
        best.value_or(std::tuple(false, 0, launches.size(), nullptr));
    if (best) {
      earlier.by_rows.at(*their_rows).erase(number);
      rows[run].insert(rows[run].end(), their_rows->begin(), their_rows->end());
      std::ranges::sort(rows[run]);
    } else {
      launches.emplace_back();
    }
    launches[number].push_back(run);
    earlier.by_rows[std::move(rows[run])].insert(earlier.latest = number);
  }
  return launches;
}

}  // namespace mpibench::results
