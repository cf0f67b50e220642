#pragma once

#include "analysis/contest.hpp"
#include "program/profile/profile.hpp"

namespace mpibench::analysis {

/// What the best other method would save one pattern of a program.
struct Saving {
  const profile::Pattern* pattern = nullptr;
  /// Empty if none is clearly faster.
  std::string method;
  /// The idioms of the better method and of the program's own, if they differ.
  std::string idiom, idiom_now;
  /// The time that the busiest rank would save; and the same at the worst end of every interval.
  double seconds = 0, least_seconds = 0;
  /// The part of the pattern's time for which the results have the program's method and another.
  double measured_seconds = 0;
  /// Whether it was measured on other ranks or with other keys than were recorded.
  bool is_unlike = false;
  /// The methods that delivered wrong data or failed, and the warnings.
  std::set<std::string> broken, warnings;
};

struct Savings {
  SiteKey site;
  /// The largest first, and then by the patterns' time.
  std::vector<Saving> all;
  /// How many of them are worth a change.
  size_t worthwhile = 0;
  double measured_seconds = 0;
};

/// The share of the run time that a change has to save.
constexpr double worthwhile_share = 0.01;

/// For each site that has any of the profile's benchmarks. They point into the profile.
std::vector<Savings> savings_for(const profile::ProgramProfile& profile, const Dataset& dataset);

}  // namespace mpibench::analysis
