#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpibench::profile {

// The file NAME.profile.json; docs/reference/json.md defines each member. Seconds are means over
// the ranks, and calls are sums.

struct Time {
  double seconds = 0;
  /// An estimate of the part that was not spent waiting for other ranks.
  double busy_seconds = 0;

  void add(const Time& more, double share = 1) {
    seconds += share * more.seconds;
    busy_seconds += share * more.busy_seconds;
  }
};

struct SizeClass : Time {
  /// Empty if the scenario leaves it out.
  std::string benchmark;
  std::string params;
  std::int64_t ranks = 0, bytes = 0, calls = 0;
  /// How many of the benchmark's operations the busiest rank takes part in, and its time in them.
  double operations = 0, longest_seconds = 0;
};

/// One way of communicating, at one call site.
struct Pattern {
  std::string name, call, experiment, method;
  std::vector<SizeClass> points;

  Time time() const;
  std::int64_t calls() const;
};

struct Calls : Time {
  std::string call;
  std::int64_t count = 0;
  /// Why they were not understood, if there is more to say.
  std::string cause;
};

struct ProgramProfile {
  std::int64_t schema = 1;
  std::string program, system, mpi_library, thread_level;
  std::int64_t ranks = 0, threads = 1;
  double seconds = 0;
  /// All time in MPI, and the part of it that the scenario's benchmarks cover.
  Time mpi, covered;
  /// Each list is sorted by time, the longest first.
  std::vector<Pattern> patterns;
  std::vector<Calls> calls, not_understood;
};

std::string as_json(const ProgramProfile& profile);
/// Throws InputError.
ProgramProfile read_profile(const std::string& path);

}  // namespace mpibench::profile
