#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tune/change.hpp"

namespace mpibench::tune {

/// Thrown when a launch crashes, hangs or gives wrong results.
struct Rejection {
  std::string cause;
  /// Which of the candidates is to blame. None, if it is the one that they were compared with.
  std::optional<size_t> candidate = {};
};
struct OutOfTime {};
struct Interrupted {};

/// For each row of a workload, the log of a candidate's time over another's. NaN if not measured.
using Logs = std::vector<double>;

/// What should get faster: benchmarks, or a program.
class Workload {
 public:
  virtual ~Workload() = default;

  /// "benchmarks" or "program".
  virtual std::string kind() const = 0;
  virtual Rows all_rows() const = 0;

  /// Why the candidate must not be measured, as when it does not take effect.
  virtual std::optional<std::string> obstacle(const Candidate& candidate) = 0;
  /// What goes wrong when the candidate is launched by itself.
  virtual std::optional<std::string> fault(const Candidate& candidate) = 0;
  /// One set of fresh launches, of the reference and of each other candidate.
  virtual std::vector<Logs> compare(const Candidate& reference,
                                    const std::vector<Candidate>& others, const Rows& rows) = 0;
  /// About how long such a set takes.
  virtual double seconds_of_set(size_t others, const Rows& rows) const = 0;
  /// One log for these rows together.
  virtual double combine(const Logs& logs, const Rows& rows) const = 0;
};

}  // namespace mpibench::tune
