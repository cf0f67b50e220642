#pragma once

#include "experiments/collective/blocks.hpp"
#include "experiments/collective/overlap.hpp"
#include "experiments/common/reduction.hpp"

namespace mpibench::experiments {

// In the order of operation_names().
enum class Operation {
  allreduce,
  barrier,
  bcast,
  reduce,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce_scatter,
  gatherv,
  scatterv,
  allgatherv,
  alltoallv,
  alltoallw,
  reduce_scatter_block,
  scan
};
const std::vector<std::string>& operation_names();

/// The arguments that describe the data. The lists have an item for each rank, where a call takes
/// them.
struct Shape {
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
  std::vector<int> counts, starts;
  std::vector<MPI_Datatype> types;
};

struct Collective : Workload {
  explicit Collective(const Context& context);

  void prepare() override;
  Payload& payload() override;
  std::optional<Defect> defect(std::string_view method) const override;

  /// With `overlap`, the work comes between start() and finish(), or else after the operation.
  template <class Code>
  void iterate(Code& method) {
    if constexpr (requires { method.run(); }) {
      method.run();
      if (overlaps) work.run();
    } else {
      method.start();
      if (overlaps) work.run();
      method.finish();
    }
  }

  bool reduces() const { return reduction_.has_value(); }
  /// Whether a part of the result needs only the same part of what the ranks give.
  bool is_elementwise() const;
  /// For the data without its gaps.
  Shape dense_shape() const;
  /// Throws Skip if the arrays are on a device, and the library would not take them in this call.
  void require_device_calls(bool nonblocking) const;
  /// What arrives if the blocks or terms lie in `in` or `own_terms` to begin with.
  std::unique_ptr<Payload> payload_in_place() const;

  const Operation operation;
  const int root;
  const bool overlaps;
  MPI_Op op = MPI_SUM;
  Shape shape;
  Array out, in;
  /// For `in_place`: terms that the result may replace.
  Array own_terms;
  Work work;

  /// Without a reduction: what goes from one rank to one other.
  std::optional<layout::Layout> block;
  Blocks::Route route{};
  /// For `packed` and `staged`.
  Array packed_out, packed_in;
  bool has_layout = false;

 private:
  /// For blocks of `count` items, with `extent` bytes from each block to the next.
  Shape shape_of(int count, MPI_Datatype type, int64_t extent) const;
  void declare_reduction(const Context& context);
  void declare_blocks(const Context& context);

  const double max_time_;
  bool orders_unsigned_ = false;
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
/// A complete `layout`.
const Value* sized_by_layout(const Value& parameters);
/// The nonblocking call, then MPI_Wait.
void start_and_wait(Collective& data);

}  // namespace mpibench::experiments
