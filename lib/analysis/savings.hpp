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
  bool is_worthwhile = false;

  /// The other methods that were compared with the program's.
  std::set<std::string> tried;
  /// A method that may save a notable time, though the results can't tell; and the most it may.
  std::string doubtful;
  double doubtful_seconds = 0;
  /// A method whose calls are clearly quicker, but whose gain is lost: to the `delay` of messages
  /// that have computation between them, or else to setting it up again and again.
  std::string outweighed;
  bool by_delay = false;

  /// The part of the pattern's time for which the results have the program's method and another,
  /// in a benchmark that is like the program.
  profile::Time measured;
  /// Whether its benchmark is far quicker than the program's quickest call, or only a stand-in.
  bool is_too_quick = false, is_stand_in = false;
  /// Whether it was measured on other ranks or with other keys than were recorded.
  bool is_unlike = false;
  /// The methods that delivered wrong data or failed, and the warnings.
  std::set<std::string> broken, warnings;
};

struct Savings {
  SiteKey site;
  /// Those that are worth a change first, the largest first; and then by the patterns' time.
  std::vector<Saving> all;
  size_t worthwhile = 0;
  profile::Time measured;
  /// The most launches that any benchmark has.
  size_t launches = 0;
  /// What the program's calls would take here as they are written, at the points that all sites
  /// have.
  stats::Estimate calls_seconds{};
};

/// The share of the run time that a change has to save.
constexpr double worthwhile_share = 0.01;

/// For each site that has any of the profile's benchmarks. They point into the profile.
std::vector<Savings> savings_for(const profile::ProgramProfile& profile, const Dataset& dataset);

}  // namespace mpibench::analysis
