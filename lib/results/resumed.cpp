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

void append(Rows& rows, const Rows& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  std::ranges::sort(rows);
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

/// For each run, the tracks that it has a row of. The links of a point are written together, so
/// they count as one: two runs that have the point repeat it, on whichever hosts.
std::vector<Rows> rows_of_runs(size_t runs, const std::vector<Track>& tracks) {
  const auto point_of = [](RowKey key) {
    key.params = key.params.without_hosts();
    return key;
  };
  std::map<RowKey, std::uint32_t> links;
  for (std::uint32_t i = 0; i < tracks.size(); ++i) {
    const RowKey& key = tracks[i].key;
    if (key.params.without_hosts() != key.params) links.try_emplace(point_of(key), i);
  }
  std::vector<Rows> rows(runs);
  for (std::uint32_t i = 0; i < tracks.size(); ++i) {
    const auto link = links.empty() ? links.end() : links.find(point_of(tracks[i].key));
    const std::uint32_t row = link == links.end() ? i : link->second;
    for (const Result& result : tracks[i].timings) rows[result.launch].push_back(row);
    for (const Result& result : tracks[i].misses) rows[result.launch].push_back(row);
  }
  for (Rows& own : rows) {
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
  }
  return rows;
}

/// Release 0.1.0 wrote no `resumes`. One of its runs completes a launch that has its settings and
/// scenario but none of its rows: the launch just before it, or one with its file and tags.
class UnmarkedLaunches {
 public:
  /// The number of the launch that the run completes, or else `next`.
  size_t add(const Launch& run, Rows rows, size_t next) {
    // The best match has the run's file, leaves the smallest gap, and is the latest.
    std::optional<std::tuple<bool, size_t, size_t, const Rows*>> best;
    for (const auto& [their_rows, numbers] : by_rows_) {
      if (numbers.empty() || overlap(rows, their_rows)) continue;
      // Launches with the same rows ran the same scenario.
      if (!share_a_scenario(*runs_[*numbers.rbegin()].back(), run)) continue;
      for (const size_t number : numbers) {
        const Launch& first = *runs_[number].front();
        const bool same_file = first.file == run.file;
        const int signs = int{number == latest_} + int{same_file} + int{first.tags == run.tags};
        if (signs < 2 || !share_a_scenario(*runs_[number].back(), run)) continue;
        best = std::max(best, decltype(best)({same_file, their_rows.size(), number, &their_rows}));
      }
    }
    latest_ = best ? std::get<2>(*best) : next;
    if (best) {
      const Rows& their_rows = *std::get<3>(*best);
      by_rows_.at(their_rows).erase(latest_);
      append(rows, their_rows);
    }
    runs_[latest_].push_back(&run);
    by_rows_[std::move(rows)].insert(latest_);
    return latest_;
  }

 private:
  static bool share_a_scenario(const Launch& a, const Launch& b) {
    return std::ranges::find_first_of(a.scenario_hashes, b.scenario_hashes) !=
           a.scenario_hashes.end();
  }

  /// Launches with the same rows are listed together, so that a run meets them all at once.
  std::map<Rows, std::set<size_t>> by_rows_;
  std::map<size_t, std::vector<const Launch*>> runs_;
  size_t latest_ = 0;
};

bool is_of_release_0_1(const Launch& run) {
  const std::string& version = run.settings.at("version");
  return run.settings.at("tool").empty() && (version.empty() || version == "0.1.0");
}

}  // namespace

std::vector<std::vector<std::uint32_t>> runs_by_launch(const std::vector<Launch>& runs,
                                                       const std::vector<Track>& tracks) {
  std::vector<Rows> rows = rows_of_runs(runs.size(), tracks);
  std::vector<std::vector<std::uint32_t>> launches;
  // With the system, since a copy under another name has the same ids.
  std::map<std::pair<std::string, std::string>, size_t> by_run_id;
  // Grouped by the settings that --resume refuses to change.
  std::map<std::vector<std::string>, UnmarkedLaunches> unmarked;
  // A resumed run may have met a clock that is behind, so it is joined after all first runs.
  std::vector<std::uint32_t> order = by_time(runs), place_in_time(runs.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) place_in_time[order[i]] = i;
  std::stable_partition(order.begin(), order.end(),
                        [&](std::uint32_t i) { return runs[i].resumes.empty(); });
  for (const std::uint32_t index : order) {
    const Launch& run = runs[index];
    const std::string& system = run.settings.at("system");
    size_t number = launches.size();
    if (is_of_release_0_1(run)) {
      const Pairs& own = run.settings;
      number =
          unmarked[{system, own.at("mpi_library"), own.at("world_ranks"), own.at("thread_level")}]
              .add(run, rows[index], number);
    } else if (const auto first = by_run_id.find({run.resumes, system}); first != by_run_id.end()) {
      if (!overlap(rows[index], rows[launches[first->second].front()])) number = first->second;
    }
    if (number == launches.size())
      launches.emplace_back();
    else
      append(rows[launches[number].front()], rows[index]);
    launches[number].push_back(index);
    by_run_id[{run.run_id, system}] = number;
  }
  std::ranges::sort(launches, {}, [&](const auto& own) { return place_in_time[own.front()]; });
  return launches;
}

}  // namespace mpibench::results
