#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/launches.hpp"
#include "experiments/common/described.hpp"
#include "experiments/common/kit.hpp"
#include "experiments/halo/geometry.hpp"
#include "experiments/halo/stencil.hpp"
#include "measure/patience.hpp"

namespace mpibench::experiments {

using Face = Halo::Face;

/// The workload of `halo`. A cell's value follows from its place in the whole grid, so a rank knows
/// its ghost cells without asking whose they are.
struct Grid : Halo, Payload, Described, measure::Divisible {
  explicit Grid(const Context& context);

  void prepare() override;
  void sweep(const Box& box) const override;
  /// Launches one kernel for all these cells. Does nothing if the benchmark has no work.
  void sweep_in(const device::Stream& stream, std::span<const Box> boxes) const;
  std::vector<Part> parts() const override;
  bool divides(std::string_view method) const override { return method == "subarray"; }
  measure::Trial part_of(std::string_view method, double share) override;

  Payload& payload() override { return *this; }
  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

  /// The layout of the box's cells in all variables, as a subarray of the grid.
  layout::Layout layout_of(const Box& box) const;
  /// The same for a kernel, which packs them from that offset on.
  device::Nest nest_of(const Box& box, int64_t packed_offset) const;
  Array cells() const { return grids_[current_]; }
  int64_t bytes_of(const Face& face) const { return int64_t{face.count} * element.size; }
  void require_work() const {
    if (!works) throw Skip("needs work = \"stencil\"");
  }

  const Geometry geometry;
  ProcessGrid processes;

 private:
  void finish_step() override;
  /// Whether the cells on that side must hold the whole grid's values after an exchange.
  bool is_filled(const Triple& direction) const;
  /// Calls `visit(row, expected bytes, variable, first cell)` for each row in that direction. If
  /// `filled` is false, the expected bytes are a pattern that no neighbour sends.
  template <class Visit>
  void for_each_row(const Triple& direction, bool filled, Pass pass, Visit visit) const;
  void fill(const Triple& direction, bool filled, Pass pass) const;

  const Value& parameters_;
  /// Whether `phases` is the only method. parts() then gives its faces, which include the corners.
  bool in_phases_;
  std::optional<Stencil> stencil_;
  /// On a device: the stencil, the stream of sweep(), and whether that has a kernel to wait for.
  std::optional<device::SweepKernel> kernel_;
  std::optional<device::Stream> sweeps_;
  mutable bool is_sweeping_ = false;
  int written_ = 0;
};

}  // namespace mpibench::experiments
