#include "analysis/timings.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "results/key_hash.hpp"
#include "results/timestamp.hpp"
#include "stats/median.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using results::RowKey;
using results::Status;

/// In the order in which differences are shown.
constexpr std::array setting_names{"mpi_library",   "world_ranks", "nodes",  "thread_level",
                                   "scenario_hash", "warnings",    "system", "version"};

int gravity(Status status) {
  constexpr std::array order{Status::ok, Status::skipped, Status::failed, Status::invalid};
  return static_cast<int>(std::ranges::find(order, status) - order.begin());
}

Launch launch_from(const Row& row) {
  return {row.run_id,
          row.timestamp,
          row.tags,
          {{"mpi_library", row.mpi_library},
           {"world_ranks", std::to_string(row.world_ranks)},
           {"nodes", std::to_string(row.nodes)},
           {"thread_level", row.thread_level},
           {"scenario_hash", row.scenario_hash},
           {"warnings", row.warnings},
           {"system", row.system},
           {"version", row.version}}};
}

/// A launch has the nodes of its widest row, and the warnings that all of its rows share.
void merge_settings(std::map<std::string, std::string>& settings, const Row& row) {
  std::string& nodes = settings.at("nodes");
  if (row.nodes > 1 && row.nodes > std::stoll(nodes)) nodes = std::to_string(row.nodes);

  std::string& warnings = settings.at("warnings");
  if (warnings.empty() || warnings == row.warnings || !row.ok()) return;
  const std::vector<std::string> here = split(row.warnings, ';');
  std::vector<std::string> shared = split(warnings, ';');
  std::erase_if(shared, [&](const std::string& code) { return !std::ranges::count(here, code); });
  warnings = join(shared, ";");
}

using Settings = std::map<std::string, std::string> Launch::*;

/// Empty if no launch has settings of this kind.
std::vector<std::string> values_of(const std::string& setting, Settings kind,
                                   std::span<const Launch> launches) {
  std::set<std::string> values;
  for (const Launch& launch : launches) {
    const auto& known = launch.*kind;
    if (!known.empty()) values.insert(known.contains(setting) ? known.at(setting) : "");
  }
  return {values.begin(), values.end()};
}

}  // namespace

void Timings::add(const Row& row) {
  const size_t launch = launch_of(row);
  PointTimings& point = point_of(row);
  point.refined = point.refined && row.refined;
  if (row.ok()) {
    const Probes probes{row.probe_line_ns.value_or(0), row.probe_cpu_ns.value_or(0),
                        row.probe_copy_us.value_or(0)};
    point.timings.push_back({launch, row.median_us.value_or(0), probes});
  } else if (gravity(row.status) > gravity(point.status)) {
    point.status = row.status;
    point.note = row.note;
  }
}

void Timings::add(LaunchRecord record) {
  if (!has_launch(record.run_id)) return;
  launches_[launch_index_.at(record.run_id)].recorded = std::move(record.settings);
}

size_t Timings::launch_of(const Row& row) {
  const auto [entry, added] = launch_index_.try_emplace(row.run_id, launches_.size());
  if (added) launches_.push_back(launch_from(row));
  merge_settings(launches_[entry->second].settings, row);
  return entry->second;
}

template <class Keyed>
std::pair<size_t, std::uint64_t> Timings::look_up(const Keyed& keyed) const {
  if (next_ < points_.size() && results::same_key(points_[next_].key, keyed)) return {next_++, 0};
  std::uint64_t hash = results::key_hash(keyed);
  for (const size_t* at = nullptr; (at = point_index_.find(hash)) != nullptr; ++hash) {
    if (!results::same_key(points_[*at].key, keyed)) continue;
    next_ = *at + 1;
    return {*at, hash};
  }
  return {points_.size(), hash};
}

PointTimings& Timings::point_of(const Row& row) {
  const auto [at, hash] = look_up(row);
  if (at == points_.size()) {
    point_index_.add(hash, at);
    points_.push_back({row.key()});
  }
  return points_[at];
}

const PointTimings* Timings::find(const RowKey& key) const {
  const size_t at = look_up(key).first;
  return at < points_.size() ? &points_[at] : nullptr;
}

void Timings::remove(const std::set<std::string>& run_ids) {
  std::vector<size_t> kept;
  for (size_t i = 0; i < launches_.size(); ++i) {
    if (!run_ids.contains(launches_[i].run_id)) kept.push_back(i);
  }
  keep(kept);
}

void Timings::sort_by_time() {
  std::vector<size_t> order(launches_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, results::is_earlier,
                           [&](size_t i) -> std::string_view { return launches_[i].timestamp; });
  keep(order);
}

void Timings::keep(const std::vector<size_t>& order) {
  const size_t removed = launches_.size();
  std::vector<size_t> new_index(launches_.size(), removed);
  std::vector<Launch> launches;
  launch_index_.clear();
  for (const size_t i : order) {
    new_index[i] = launch_index_[launches_[i].run_id] = launches.size();
    launches.push_back(std::move(launches_[i]));
  }
  launches_ = std::move(launches);
  for (PointTimings& point : points_) {
    for (Timing& timing : point.timings) timing.launch = new_index[timing.launch];
    std::erase_if(point.timings, [&](const Timing& timing) { return timing.launch == removed; });
    std::ranges::sort(point.timings, {}, &Timing::launch);
  }
}

Timings read_timings(const std::vector<std::string>& paths, const results::WarningHandler& warn) {
  Timings timings;
  results::for_each_row(
      paths, [&](const Row& row) { timings.add(row); }, warn);
  if (timings.launches().empty()) throw InputError(join(paths, ", ") + ": has no result rows");
  for (const std::string& path : paths) {
    const bool folder = std::filesystem::is_directory(path);
    for (const std::string& file : folder ? results::csv_files_in(path) : std::vector{path}) {
      if (auto record = record_beside(file)) timings.add(std::move(*record));
    }
  }
  timings.sort_by_time();
  return timings;
}

double median_time(std::span<const Timing> timings) {
  std::vector<double> times(timings.size());
  std::ranges::transform(timings, times.begin(), &Timing::median_us);
  return stats::median(std::move(times));
}

std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after) {
  std::vector<Difference> differences;
  const auto check = [&](const std::string& setting, Settings kind) {
    Difference found{setting, values_of(setting, kind, before), values_of(setting, kind, after)};
    if (found.before == found.after || found.before.empty() || found.after.empty()) return;
    differences.push_back(std::move(found));
  };
  for (const char* setting : setting_names) check(setting, &Launch::settings);
  std::set<std::string> recorded;
  for (const std::span<const Launch> launches : {before, after}) {
    for (const Launch& launch : launches) {
      for (const auto& setting : launch.recorded) recorded.insert(setting.first);
    }
  }
  for (const std::string& setting : recorded) check(setting, &Launch::recorded);
  return differences;
}

}  // namespace mpibench::analysis
