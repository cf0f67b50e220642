#pragma once

#include <vector>

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

/// The workload of `migrate`. Who sends what to whom follows from the seed, so that a receiver can
/// check it.
struct Particles : Migrate, Payload {
  explicit Particles(const Context& context);

  void prepare() override;
  Payload& payload() override { return *this; }
  void write(Pass pass) override { parcels.write(pass); }
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  /// How many particles `sender` sends to its i-th target in that step.
  int count_of(int sender, int i, int at_step) const;
  std::vector<int> indices_of(int sender, int i, int at_step) const;
  Fault check_arrival(const Arrival& arrival, int i, Pass pass) const;

  uint64_t seed_;
  std::vector<int> counts_;
  /// How many particles a rank holds for each target. Only some of them leave in a step.
  int pool_ = 0;
};

}  // namespace mpibench::experiments
