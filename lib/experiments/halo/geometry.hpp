#pragma once

#include <mpibench/halo.hpp>
#include <mpibench/value.hpp>
#include <optional>
#include <vector>

namespace mpibench::experiments {

using Triple = Halo::Triple;
using Box = Halo::Box;

int64_t cells_in(const Box& box);

/// One rank's part of the grid. A direction is -1, 0 or 1 in each dimension.
struct Geometry {
  /// With a size, the grid is scaled to the largest whose ghost cells fit it.
  Geometry(const Value& parameters, std::optional<int64_t> size);

  /// The ghost cells in that direction. The direction (0, 0, 0) gives the interior.
  Box ghosts(const Triple& direction) const;
  /// The cells that the neighbour on that side wants.
  Box border(const Triple& direction) const;
  /// The bytes of all ghost cells, on a rank that has all its neighbours.
  int64_t bytes() const;
  std::string grid_text() const;

  int dimensions;
  Triple cells{1, 1, 1}, ghost{};
  bool has_corners;
  /// The directions of the neighbours that the stencil needs. Entries i and n - 1 - i are opposite.
  std::vector<Triple> directions;
  /// The bytes of one cell, summed over all variables.
  int64_t cell_bytes;
};

/// Where a rank stands among the others.
class ProcessGrid {
 public:
  ProcessGrid() = default;
  ProcessGrid(const Value& parameters, int rank, int ranks);

  std::optional<int> neighbour(const Triple& direction) const;
  /// The fraction of all ranks that have a neighbour in that direction.
  double share_with_neighbour(const Triple& direction) const;

  Triple ranks{1, 1, 1}, place{};

 private:
  bool periodic_ = true;
};

/// All directions in a grid of that many dimensions, including (0, 0, 0).
std::vector<Triple> all_directions(int dimensions);
Triple opposite(Triple direction);

/// The product of `process_grid`, if it is given.
TeamRequest halo_team(const Value& parameters);

}  // namespace mpibench::experiments
