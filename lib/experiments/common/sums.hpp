#pragma once

#include "experiments/common/kit.hpp"
#include "mpibench/mpi.hpp"
#include "mpibench/parameter.hpp"

namespace mpibench::experiments {

/// Takes the element types that MPI can add.
Parameter::Check summable();

/// The payload of a sum over all ranks. The terms are small whole numbers, so that the sum is exact
/// in any order, and each rank can compute it without knowing the others' terms.
class Sums : public Payload {
 public:
  Sums() = default;
  /// `result` is the part of the sum that this rank gets, from element `first` on.
  Sums(const Workload& workload, const Element& element, Array terms, Array result,
       int64_t first = 0);

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  int64_t term(int64_t index, Pass pass) const;
  int64_t total(int64_t index, Pass pass) const;

  const Element* element_ = nullptr;
  Array terms_, result_;
  int64_t first_ = 0;  // in scalars: a complex number is two
  int rank_ = 0, ranks_ = 1;
  // Narrow types can't hold a term from every rank. The others then add 0, in turn.
  int contributors_ = 1;
  int weights_ = 1, biases_ = 1;
  int64_t weight_sum_ = 0;
};

}  // namespace mpibench::experiments
