#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "stats/median.hpp"

namespace mpibench::analysis {

using Methods = std::vector<std::string>;

/// A row's time. Without an interval it is given a wide one, so that only large gaps count.
stats::Estimate time_of(const results::Row& row);

/// Those of the methods that the point has.
Methods measured_at(const Point& point, const Methods& methods);
// These need methods that the point has.
double time_at(const Point& point, const std::string& method);
/// The time of `method` over that of `other`, compared within each launch. Over several launches
/// the interval is what holds across them.
stats::Estimate ratio_at(const Point& point, const std::string& method, const std::string& other);
bool clearly_slower(const Point& point, const std::string& method, const std::string& other);
std::string fastest_at(const Point& point, const Methods& methods);

/// The ratio a / b. The errors are taken to be independent, so they add in squares.
stats::Estimate quotient(const stats::Estimate& a, const stats::Estimate& b);
/// Combines one ratio from each launch into an estimate for all. Needs at least one.
stats::Estimate across_launches(const std::vector<stats::Estimate>& ratios);

/// One series at one site, prepared for advice: the methods to choose from, and their times.
struct Contest {
  Contest(SiteKey where, results::Series whole);

  /// The method's idiom, or its own name if it declares none.
  const std::string& idiom_of(const std::string& method) const;

  SiteKey site;
  SeriesKey series;
  std::int64_t nodes = 0;
  std::string timed;
  /// Its experiment.
  const results::Declared* declared;
  /// Baseline first. Leaves out references, repeats such as `packed#2`, and invalid methods.
  Methods choices;
  /// The choices that need no new data layout, or all of them if there is no such choice.
  Methods drop_in;
  std::set<std::string> invalid;
  /// A method that crashed, hung or got an error. It is no choice at those sizes.
  struct Failure {
    std::set<std::uint32_t> launches;
    std::set<std::int64_t> sizes;
  };
  std::map<std::string, Failure> failed;
  /// For each method that was cut short: by size, the least of its lower bounds, in µs.
  std::map<std::string, std::map<std::int64_t, double>> cut_short;
  results::Variations varies;
  /// How many launches tried the series, and how many of them got a time.
  size_t attempts = 0;
  size_t launches = 0;
  /// Whether times were left out, because another process was using the cores.
  bool disturbed = false;
  /// The timed rows of each run. Times at two sizes can be compared only within one.
  std::vector<RowRefs> runs;
  /// The points that have a time, without the sizes that refinement added in only a few launches.
  std::vector<Point> points;
};

std::vector<Contest> contests_of(const Dataset& dataset);

}  // namespace mpibench::analysis
