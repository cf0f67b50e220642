#pragma once

#include <algorithm>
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
  /// The quickest of those operations.
  double quickest_seconds = 0;
  /// How often that rank would have to set a method up anew, as its layouts or buffers change.
  double set_ups = 1;
  /// That rank's computation between an operation's first send and its end.
  double delay_seconds = 0;
  /// Whether the benchmark only resembles what the program does.
  bool is_stand_in = false;
};

/// One way of communicating, at one call site.
struct Pattern {
  std::string name, call, experiment, method;
  std::vector<SizeClass> points;
  /// The innermost frame, which patterns with other callers may share.
  std::string place;
  /// What to tell someone who is advised to change it.
  std::string remark;
  bool is_start_up = false;

  Time time() const;
  std::int64_t calls() const;
};

struct Calls : Time {
  std::string call;
  std::int64_t count = 0;
  /// Why they were not understood, if there is more to say.
  std::string cause;
};

/// The calls at one place, or those of the exchange that starts there.
struct CallSite : Time {
  /// The one of them that took longest.
  std::string call;
  /// The innermost first.
  std::vector<std::string> frames;
  std::int64_t calls = 0;
  bool pickles = false, is_start_up = false, is_exchange = false;
};

struct RankShare {
  double computing_seconds = 0, mpi_seconds = 0;
};

/// Ranks that the others wait for.
struct Lateness {
  std::vector<int> ranks;
  double seconds = 0;
  /// Where they wait longest. Empty if these ranks compute more than the others in all.
  std::string site;
};

struct Traffic {
  std::int64_t ranks_per_cell = 1;
  /// By the sender's cell, and then the receiver's.
  std::vector<std::vector<double>> bytes;
};

struct ProgramProfile {
  std::int64_t schema = 1;
  std::string program, system, mpi_library, thread_level;
  /// The first word of the command that was recorded.
  std::string started_as;
  std::int64_t ranks = 0, threads = 1;
  double seconds = 0;
  /// All time in MPI, and the part of it that the scenario's benchmarks cover.
  Time mpi, covered;
  /// Each list is sorted by time, the longest first.
  std::vector<Pattern> patterns;
  std::vector<Calls> calls, not_understood;
  std::vector<CallSite> sites;
  std::vector<Lateness> late;
  std::vector<RankShare> by_rank;
  Traffic traffic;
  /// The wait for the last rank to reach MPI_Finalize. It is no part of `mpi`.
  double closing_seconds = 0;

  /// False where threads are in MPI side by side: one may wait there while another computes.
  bool can_be_split() const { return thread_level != "multiple" || threads <= 1; }
  double computing_seconds() const {
    return std::max(seconds - mpi.seconds - closing_seconds, 0.0);
  }
  double waiting_seconds() const { return mpi.seconds - mpi.busy_seconds + closing_seconds; }
};

std::string as_json(const ProgramProfile& profile);
/// Throws InputError.
ProgramProfile read_profile(const std::string& path);

}  // namespace mpibench::profile
