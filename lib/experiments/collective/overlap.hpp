#pragma once

#include <functional>

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

/// Arithmetic that touches no memory, and that would take about as long as the communication.
class Work {
 public:
  /// Collective. Times `communicate`, and sizes the work to take as long. `max_time` is the
  /// point's.
  void calibrate(MPI_Comm comm, double max_time, const std::function<void()>& communicate);
  void run() const;

  /// Collective. Times the operation alone, around this work, and around a wait for a deadline as
  /// in OSU's tests, and gives the share of its time that each hides.
  Figures study(MPI_Comm comm, const std::function<void()>& start,
                const std::function<void()>& finish) const;

 private:
  int64_t steps_ = 0;
  /// How often an operation is timed, on all ranks alike.
  int trials_ = 0;
};

}  // namespace mpibench::experiments
