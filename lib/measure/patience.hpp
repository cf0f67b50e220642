#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string_view>

#include "measure/settings.hpp"
#include "mpibench/detail/method.hpp"
#include "system/mpi/harness.hpp"

namespace mpibench::measure {

using Trial = std::function<void()>;

/// A workload in which some methods hand MPI a datatype. On a device a library may copy each of its
/// pieces by itself, for minutes, and a call can't be interrupted. So parts are tried first.
struct Divisible {
  virtual ~Divisible() = default;

  virtual bool divides(std::string_view method) const = 0;
  /// About that share of one iteration of the method, and never more than all of it. Collective.
  virtual Trial part_of(std::string_view method, double share) = 0;
};

/// Finds the methods at a point on a device that are too slow to sample. Its bounds are the seconds
/// that an iteration takes at least. All members but divides() and bound_for() are collective.
class Patience {
 public:
  Patience(Workload& workload, const Settings& settings, const mpi::Harness& team);

  /// Whether the method should wait until the others have shown how fast the job can be done.
  bool divides(std::string_view method) const;
  /// A bound, if even a part of the method's work takes too long.
  std::optional<double> try_parts(std::string_view method) const;
  /// The seconds of one iteration of a method that has run before. 0 on the host.
  double try_whole(detail::Method& method, Role role);
  /// A bound, if those seconds are too many beside the fastest method's.
  std::optional<double> bound_for(double seconds) const;

 private:
  double limit() const;
  double quickest_of(const std::function<double()>& timed_run) const;
  double time(const std::function<void()>& run) const;

  Workload& workload_;
  const mpi::Harness& team_;
  bool is_on_device_;
  Divisible* divisible_;
  /// The limit for a method that has no rival, and the lowest limit for one that has.
  double limit_alone_, least_limit_;
  double fastest_ = HUGE_VAL;
};

}  // namespace mpibench::measure
