#pragma once

#include "experiments/common/defects.hpp"
#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

enum class Op { sum, prod, min, max, band, bor, bxor, land, lor, lxor, maxloc, minloc };

/// The key `op`.
Parameter op_parameter();
/// Throws InputError if MPI does not define the operator on the type.
Op read_op(const Value& name, const Element& element);
MPI_Op handle_of(Op op);
std::optional<Defect> defect_of_reduction(Op op, const Element& element);

/// Takes the element types that MPI can add.
Parameter::Check summable();

/// The same, and MPI's pairs of a value and an int.
Parameter::Check reducible();
/// The element of a name that reducible() has taken. A pair's size leaves its padding out.
const Element& reduced_element(const Value& name);
inline int64_t extent_of(const Element& element) {
  return round_up(element.size, element.alignment);
}

/// The ranks from `first` up to, but not including, `end`.
struct Ranks {
  int first, end;
};

/// What each rank gives to a reduction, and what must come of it. The result is exact in any order,
/// and takes constant time to compute. The values have both signs, or the top bit both set and
/// clear, and wide unsigned sums and products wrap around.
class Operands {
 public:
  Operands(const Element& element, Op op, int ranks);

  /// Writes the reduction over these ranks, from element `first` on: for one rank, its operands.
  void fill(Array array, Ranks over, Pass pass, int64_t first = 0) const;
  /// Writes values that differ from that result, so that a missing result is noticed.
  void spoil(Array array, Ranks over, Pass pass, int64_t first = 0) const;
  Fault check(Array array, Ranks over, Pass pass, int64_t first = 0) const;

 private:
  /// Calls `use(value, expected, index)` for each scalar.
  template <class Use>
  void for_each(Array array, Ranks over, Pass pass, int64_t first, Use use) const;
  template <class T>
  T sum(uint64_t bits, int64_t index, Ranks over) const;
  template <class T>
  T folded(uint64_t bits, int64_t index, Ranks over) const;

  template <class T>
  std::pair<T, int> located(uint64_t bits, Ranks over) const;

  const Element* element_;
  Op op_;
  int ranks_;
  // A narrow type would overflow if every rank added a term, so only `contributors_` ranks do.
  int contributors_, weights_, biases_;
};

/// The payload of a reduction.
class Reduction : public Payload {
 public:
  /// `result` is this rank's part of the reduction over `over`, from element `first` on. It may be
  /// the start of `terms`.
  Reduction(const Workload& workload, const Operands& operands, Array terms, Array result,
            Ranks over, int64_t first = 0)
      : operands_(operands),
        terms_(terms),
        result_(result),
        own_{workload.rank, workload.rank + 1},
        over_(over),
        first_(first) {}

  void write(Pass pass) override { operands_.fill(terms_, own_, pass); }
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  bool in_place() const { return terms_.data() == result_.data(); }

  Operands operands_;
  Array terms_, result_;
  Ranks own_, over_;
  int64_t first_;
};

}  // namespace mpibench::experiments
