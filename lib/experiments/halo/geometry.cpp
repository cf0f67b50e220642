#include "experiments/halo/geometry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "support/checked.hpp"
#include "support/text.hpp"
#include "system/team_request.hpp"

namespace mpibench::experiments {

namespace {

Triple ghost_widths(const Value& parameters) {
  const auto dimensions = std::ssize(parameters.at("grid").items());
  if (dimensions > 3) parameters.at("grid").fail("needs 1 to 3 dimensions");
  Triple widths{};
  const Value* each = parameters.find("ghost_widths");
  if (each == nullptr) {
    std::fill(widths.end() - dimensions, widths.end(), parameters.at("ghost").integer());
    return widths;
  }
  if (std::ssize(each->items()) != dimensions)
    each->fail(fmt::format("needs {}, as `grid` has", plural(dimensions, "dimension")));
  std::ranges::copy(each->integers(), widths.end() - dimensions);
  if (widths == Triple{}) each->fail("has no width above 0, so nothing would be exchanged");
  return widths;
}

}  // namespace

int64_t cells_in(const Box& box) {
  return checked_multiply(int64_t{box.count[0]} * box.count[1], box.count[2]);
}

std::vector<Triple> all_directions(int dimensions) {
  std::vector<Triple> all;
  for (int i = 0; i < 27; ++i) {
    const Triple direction{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1};
    if (std::count(direction.begin(), direction.end() - dimensions, 0) == 3 - dimensions)
      all.push_back(direction);
  }
  return all;
}

Triple opposite(Triple direction) {
  for (int& side : direction) side = -side;
  return direction;
}

Geometry::Geometry(const Value& parameters, std::optional<int64_t> size)
    : dimensions(static_cast<int>(parameters.at("grid").items().size())),
      has_corners(parameters.at("stencil").is_word("box")),
      cell_bytes(parse_element(parameters.at("type")).size * parameters.at("variables").integer()) {
  const Value& grid = parameters.at("grid");
  ghost = ghost_widths(parameters);
  for (int axis = 3 - dimensions; const int64_t length : grid.integers()) {
    if (length < ghost[axis])
      grid.fail(fmt::format("{} cells can't fill a `ghost` of {}", length, ghost[axis]));
    cells[axis++] = static_cast<int>(length);
  }
  directions = all_directions(dimensions);
  std::erase_if(directions, [&](const Triple& direction) {
    const auto sides = 3 - std::ranges::count(direction, 0);
    return sides == 0 || (sides > 1 && !has_corners) || cells_in(ghosts(direction)) == 0;
  });
  if (!size) return;
  if (dimensions == 1)
    grid.fail("has one dimension, so `sizes` can't scale its halo; sweep `ghost` or `variables`");

  const Triple given = cells;
  const auto scale_to = [&, longest = std::ranges::max(given)](int length) {
    for (int axis = 3 - dimensions; axis < 3; ++axis) {
      cells[axis] =
          std::max({1, ghost[axis],
                    static_cast<int>((int64_t{given[axis]} * length + longest / 2) / longest)});
    }
  };
  int fitting = 0;
  for (int step = 1 << 21; step > 0; step /= 2) {
    scale_to(fitting + step);
    if (bytes() <= *size) fitting += step;
  }
  scale_to(fitting);
}

Box Geometry::ghosts(const Triple& direction) const {
  Box box{ghost, cells};
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] == 0) continue;
    box.start[axis] = direction[axis] < 0 ? 0 : ghost[axis] + cells[axis];
    box.count[axis] = ghost[axis];
  }
  return box;
}

Box Geometry::border(const Triple& direction) const {
  Box box = ghosts(direction);
  for (int axis = 0; axis < 3; ++axis) box.start[axis] -= direction[axis] * ghost[axis];
  return box;
}

int64_t Geometry::bytes() const {
  int64_t count = 0;
  for (const Triple& direction : directions)
    count = checked_add(count, cells_in(ghosts(direction)));
  return checked_multiply(count, cell_bytes);
}

std::string Geometry::grid_text() const {
  return fmt::format("{}", fmt::join(std::span(cells).last(dimensions), "×"));
}

ProcessGrid::ProcessGrid(const Value& parameters, int rank, int all_ranks)
    : periodic_(parameters.at("periodic").boolean()) {
  const auto dimensions = static_cast<int>(parameters.at("grid").items().size());
  const auto own = ranks.end() - dimensions;
  if (const Value* given = parameters.find("process_grid")) {
    std::ranges::copy(given->integers(), own);
  } else {
    // A dimension without ghost cells is not split.
    std::ranges::transform(ghost_widths(parameters), ranks.begin(),
                           [](int width) { return width > 0 ? 0 : 1; });
    PMPI_Dims_create(all_ranks, dimensions, own);
  }
  place = {rank / ranks[2] / ranks[1], rank / ranks[2] % ranks[1], rank % ranks[2]};
}

std::optional<int> ProcessGrid::neighbour(const Triple& direction) const {
  int rank = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int there = place[axis] + direction[axis];
    if (!periodic_ && (there < 0 || there >= ranks[axis])) return std::nullopt;
    rank = rank * ranks[axis] + (there + ranks[axis]) % ranks[axis];
  }
  return rank;
}

double ProcessGrid::share_with_neighbour(const Triple& direction) const {
  double share = 1;
  for (int axis = 0; axis < 3 && !periodic_; ++axis)
    share *= 1 - std::abs(direction[axis]) / static_cast<double>(ranks[axis]);
  return share;
}

TeamRequest halo_team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  if (!parameters.at("periodic").boolean()) request.min_ranks = 2;  // or nothing is exchanged
  const Value* given = parameters.find("process_grid");
  if (given == nullptr) return request;
  if (const auto dimensions = std::ssize(parameters.at("grid").items());
      std::ssize(given->items()) != dimensions) {
    given->fail(fmt::format("needs {}, as `grid` has", plural(dimensions, "dimension")));
  }
  int64_t ranks = 1;
  for (const int64_t length : given->integers()) ranks = std::min(ranks * length, max_ranks + 1);
  if (ranks > max_ranks) given->fail(fmt::format("has more than {} ranks", max_ranks));
  if (request.count.value_or(ranks) != ranks)
    given->fail(fmt::format("has {}, and `ranks` is {}", plural(ranks, "rank"), *request.count));
  if (ranks < request.min_ranks)
    given->fail("has one rank, which has no neighbour unless the grid is periodic");
  const Triple widths = ghost_widths(parameters);
  bool has_neighbour = parameters.at("periodic").boolean();
  for (size_t axis = 3 - given->items().size(); const int64_t length : given->integers())
    has_neighbour |= widths[axis++] > 0 && length > 1;
  if (!has_neighbour)
    given->fail("splits no dimension that has ghost cells, and the grid is not periodic");
  request.count = static_cast<int>(ranks);
  return request;
}

}  // namespace mpibench::experiments
