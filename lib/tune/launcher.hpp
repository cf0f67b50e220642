#pragma once

#include <map>
#include <variant>

#include "race/set.hpp"
#include "tune/environment.hpp"
#include "tune/workload.hpp"

namespace mpibench::tune {

namespace fs = std::filesystem;

/// Starts mpibench under the user's launcher, in a candidate's environment. It sets that as the
/// user would, by sourcing a file. Whatever launches may throw Interrupted or OutOfTime.
class Launcher {
 public:
  /// From here on, SIGINT, SIGTERM and SIGHUP end the search and not the process.
  Launcher(std::string command, fs::path folder, double budget);

  double elapsed() const;
  const fs::path& folder() const { return folder_; }

  /// Makes the first launch, which also asks about these variables. Throws RunError if it fails.
  void probe_baseline(const std::vector<std::string>& names);
  const Facts& baseline() const { return baseline_; }
  /// How long a launch takes that measures nothing.
  double start_up_seconds() const { return start_up_seconds_; }
  /// Launches `mpibench settings`. Throws Rejection.
  Facts probe(const Candidate& candidate, const std::string& arguments);
  /// Why the candidate is not in effect on every rank, if it is not.
  std::optional<std::string> obstacle(const Candidate& candidate);

  /// From now on, rules files go beside that file.
  void keep_rules_beside(fs::path file) { rules_stem_ = file.replace_extension(); }
  Environment environment_of(const Candidate& candidate) const;

  /// A side that is named after the candidate, with its subfolder in `results`.
  race::Side side(const Candidate& candidate, const std::string& arguments,
                  const fs::path& results);
  /// A launch of that side that has a number of its own.
  race::Attempt attempt(const race::Side& side, const fs::path& results);
  /// Runs a shell command. Returns what went wrong, such as "hung; see LOG".
  std::optional<std::string> run(const std::string& script, const fs::path& log, double patience);
  /// Returns the sides' launches, or else the failure of one.
  std::variant<std::vector<race::Attempt>, race::Failure> run_set(
      const std::vector<race::Side>& sides, const fs::path& results, double patience);

 private:
  std::string name_of(const Candidate& candidate);

  std::string command_;
  fs::path folder_, rules_stem_ = folder_ / "settings" / "try";
  race::Clock::time_point start_ = race::Clock::now(), deadline_;
  Facts baseline_;
  double start_up_seconds_ = 0;
  size_t launches_ = 0;
  /// By the text of their exports, and by those names.
  std::map<std::string, std::string> names_;
  std::map<std::string, std::optional<std::string>> obstacles_;
};

/// "exited with 1: <the line of the log that says why>; see LOG".
std::string with_cause_from(const fs::path& log, const std::string& what_happened);

}  // namespace mpibench::tune
