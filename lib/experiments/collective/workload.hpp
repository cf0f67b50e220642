#pragma once

#include "experiments/collective/blocks.hpp"
#include "experiments/collective/overlap.hpp"
#include "experiments/common/defects.hpp"
#include "experiments/common/reduction.hpp"

namespace mpibench::experiments {

using Operation = Collective::Operation;
using Shape = Collective::Shape;

/// In the order of Operation.
const std::vector<std::string>& operation_names();

struct CollectiveData : Collective, KnownDefects {
  explicit CollectiveData(const Context& context);

  void prepare() override;
  Payload& payload() override;
  std::optional<Defect> defect(std::string_view method) const override;

  void work() const override { arithmetic.run(); }

  bool reduces() const { return reduction_.has_value(); }
  /// Whether a part of the result needs only the same part of what the ranks give.
  bool is_elementwise() const;
  /// The call's arguments for the same data when it is packed, without gaps.
  Shape dense_shape() const;
  /// Throws Skip if the arrays are on a device, and the library would not take them in this call.
  void require_device_calls(bool nonblocking) const;
  /// The payload for MPI_IN_PLACE: blocks start in `in`, and a reduction's input in `own_terms`.
  std::unique_ptr<Payload> payload_in_place(Array own_terms) const;

  Work arithmetic;

  /// Without a reduction: what goes from one rank to one other.
  std::optional<layout::Layout> block;
  Blocks::Route route{};
  bool has_layout = false;

 private:
  /// For blocks of `count` items, with `extent` bytes from each block to the next.
  Shape shape_of(int count, MPI_Datatype type, int64_t extent) const;
  void declare_reduction(const Context& context);
  void declare_blocks(const Context& context);

  const double max_time_;
  std::optional<Defect> reduction_defect_;
  std::optional<Operands> operands_;
  Ranks reduced_{};
  int64_t first_ = 0;
  std::optional<Reduction> reduction_;
  std::optional<Blocks> blocks_;
  mpi::Datatype datatype_;
};

layout::Layout raw_bytes(int64_t count);
TeamRequest collective_team(const Value& parameters);
bool has_form_in_place(const Value& parameters);
/// As nccl-tests defines it, but for our sizes, which are often one rank's block.
double bus_factor(const Value& parameters, int ranks);
/// The key `layout`, if it is complete and so fixes the size; else null.
const Value* sized_by_layout(const Value& parameters);
/// The nonblocking call, then MPI_Wait.
void start_and_wait(CollectiveData& data);

}  // namespace mpibench::experiments
