#pragma once

#include <array>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/launch_records.hpp"
#include "results/reader.hpp"
#include "support/hash_index.hpp"

namespace mpibench::analysis {

constexpr std::array probe_names{"probe_line_ns", "probe_cpu_ns", "probe_copy_us"};
/// In the order of `probe_names`; 0 where a probe did not run.
using Probes = std::array<double, probe_names.size()>;

struct Launch {
  std::string run_id;
  std::string timestamp;
  std::string tags;
  /// What it ran on and with, by column name.
  std::map<std::string, std::string> settings;
  /// More of the same, if its record was found.
  std::map<std::string, std::string> recorded;
};

/// One launch's median at one point.
struct Timing {
  size_t launch = 0;
  double median_us = 0;
  Probes probes{};
};

struct PointTimings {
  results::RowKey key;
  std::vector<Timing> timings;
  /// The gravest status of its rows, with that row's note.
  results::Status status = results::Status::ok;
  std::string note;
  /// Whether every row of it was added to find a crossover, so that other launches may lack it.
  bool refined = true;
};

/// Results boiled down to one median per launch and point. Rows stream in, and are not kept.
class Timings {
 public:
  void add(const results::Row& row);
  void add(LaunchRecord record);
  /// Forgets these launches' times.
  void remove(const std::set<std::string>& run_ids);
  /// Puts the launches, and each point's timings, in the order of time.
  void sort_by_time();

  const std::vector<Launch>& launches() const { return launches_; }
  /// In the order of their first rows.
  const std::vector<PointTimings>& points() const { return points_; }
  const PointTimings* find(const results::RowKey& key) const;
  bool has_launch(const std::string& run_id) const { return launch_index_.contains(run_id); }

 private:
  size_t launch_of(const results::Row& row);
  PointTimings& point_of(const results::Row& row);
  /// The point's index; or the number of points, with the hash under which to add it.
  template <class Keyed>
  std::pair<size_t, std::uint64_t> look_up(const Keyed& keyed) const;
  /// Keeps the launches at these indices, in this order.
  void keep(const std::vector<size_t>& order);

  std::vector<Launch> launches_;
  std::vector<PointTimings> points_;
  std::unordered_map<std::string, size_t> launch_index_;
  HashIndex<size_t> point_index_;
  /// Launches have their points in the same order, so the point after the last one is tried first.
  mutable size_t next_ = 0;
};

/// Throws InputError if the files have no rows.
Timings read_timings(const std::vector<std::string>& paths, const results::WarningHandler& warn);

double median_time(std::span<const Timing> timings);

/// A setting that is not the same in two groups of launches, with its values in each.
struct Difference {
  std::string setting;
  std::vector<std::string> before;
  std::vector<std::string> after;
};

std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after);

}  // namespace mpibench::analysis
