#include "experiments/halo/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "layout/datatype.hpp"
#include "layout/prefix.hpp"

mpibench::Halo::Halo(const Context& context)
    : Workload(context),
      element(parse_element(context.parameters.at("type"))),
      variables(static_cast<int>(context.parameters.at("variables").integer())),
      works(context.parameters.at("work").is_word("stencil")) {}

namespace mpibench::experiments {

namespace {

/// Makes test bytes into numbers whose sums are exact, and never denormal.
template <class T>
void make_whole_numbers(std::span<std::byte> bytes) {
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    const T number = 1 + static_cast<int>(bytes[at]) + 256 * (static_cast<int>(bytes[at + 1]) & 63);
    std::memcpy(&bytes[at], &number, sizeof(T));
  }
}

/// Shrinks `core` by the ghost width on every side, and returns the slabs that were cut off.
std::vector<Box> peel(Box& core, const Triple& ghost) {
  std::vector<Box> rim;
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool is_first : {true, false}) {
      Box slab = core;
      slab.count[axis] = std::min(ghost[axis], core.count[axis]);
      core.count[axis] -= slab.count[axis];
      (is_first ? core : slab).start[axis] += (is_first ? slab : core).count[axis];
      if (cells_in(slab) > 0) rim.push_back(slab);
    }
  }
  return rim;
}

}  // namespace

Grid::Grid(const Context& context)
    : Halo(context),
      geometry(context.parameters, context.size),
      parameters_(context.parameters),
      in_phases_(context.methods.size() == 1 && context.methods[0] == "phases") {
  for (int axis = 0; axis < 3; ++axis)
    shape[axis] = geometry.cells[axis] + 2 * geometry.ghost[axis];
  core = interior = geometry.ghosts({});
  rim = peel(core, geometry.ghost);
  profile.bytes = geometry.bytes();
  if (context.size) remark = "grid " + geometry.grid_text();
  if (works && element.name != "f32" && element.name != "f64")
    parameters_.at("work").fail("a stencil needs the type f32 or f64");
  if (works) stencil_.emplace(geometry, element, variables);

  const int64_t grid_bytes = checked_multiply(cells_in({{}, shape}), geometry.cell_bytes);
  grids_ = {memory.add(grid_bytes), memory.add(works ? grid_bytes : 0)};
  packed_out = memory.add_scratch(profile.bytes);
  packed_in = memory.add_scratch(profile.bytes);
  mpi::to_count(profile.bytes / element.size);
}

void Grid::prepare() {
  processes = ProcessGrid(parameters_, rank, ranks);
  profile.mean_bytes = 0;
  int64_t offset = 0;
  for (int face_tag = 0; const Triple& direction : geometry.directions) {
    const Box border = geometry.border(direction);
    const auto count = static_cast<int>(cells_in(border) * variables);
    if (const auto to = processes.neighbour(direction))
      sends.push_back({*to, face_tag, border, count, offset});
    if (const auto from = processes.neighbour(opposite(direction)))
      receives.push_back({*from, face_tag, geometry.ghosts(opposite(direction)), count, offset});
    offset += int64_t{count} * element.size;
    *profile.mean_bytes += processes.share_with_neighbour(direction) * count * element.size;
    ++face_tag;
  }
  if (!stencil_ || !device::is_on_device(memory.space())) return;
  std::vector<int64_t> offsets = stencil_->offsets();
  for (int64_t& cells : offsets) cells *= element.size;
  kernel_.emplace(offsets, element.size);
  sweeps_.emplace(memory.space());
}

void Grid::sweep(const Box& box) const {
  if (sweeps_) {
    sweep_in(*sweeps_, {&box, 1});
    is_sweeping_ = true;
  } else if (stencil_) {
    (*stencil_)(grid(), grids_[current_ ^ 1].data(), box);
  }
}

void Grid::sweep_in(const device::Stream& stream, std::span<const Box> boxes) const {
  if (!kernel_) return;
  std::array<device::Nest, 6> nests;
  for (size_t i = 0; i < boxes.size(); ++i) nests.at(i) = nest_of(boxes[i], 0);
  kernel_->sweep(stream, nests, grid(), grids_[current_ ^ 1].data());
}

void Grid::finish_step() {
  if (std::exchange(is_sweeping_, false)) sweeps_->synchronize();
  current_ ^= 1;
}

measure::Trial Grid::part_of(std::string_view /*method*/, double share) {
  // Only the sends are cut, since a receive takes a shorter message.
  const auto types = std::make_shared<std::vector<mpi::Datatype>>();
  for (const Face& f : receives) types->push_back(layout::make_datatype(layout_of(f.box)));
  for (const Face& f : sends)
    types->push_back(layout::make_datatype(prefix_of(layout_of(f.box), share)));
  return [this, types] {
    std::vector<MPI_Request> requests(types->size());
    size_t i = 0;
    for (const Face& f : receives) {
      MPI_Irecv(grid(), 1, (*types)[i], f.rank, f.tag, comm, &requests[i]);
      ++i;
    }
    for (const Face& f : sends) {
      MPI_Isend(grid(), 1, (*types)[i], f.rank, f.tag, comm, &requests[i]);
      ++i;
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  };
}

device::Nest Grid::nest_of(const Box& box, int64_t packed_offset) const {
  const int64_t row = int64_t{shape[2]} * element.size, plane = row * shape[1];
  const int64_t packed_row = int64_t{box.count[2]} * element.size;
  const int64_t packed_plane = packed_row * box.count[1];
  return {.array_offset =
              box.start[0] * plane + box.start[1] * row + int64_t{box.start[2]} * element.size,
          .packed_offset = packed_offset,
          .row_bytes = packed_row,
          .loops = {{{box.count[1], row, packed_row},
                     {box.count[0], plane, packed_plane},
                     {variables, plane * shape[0], packed_plane * box.count[0]}}}};
}

layout::Layout Grid::layout_of(const Box& box) const {
  layout::Subarray part{{}, layout::Subarray::Order::c, layout::Layout(element)};
  if (variables > 1) part.axes.push_back({variables, variables, 0});
  for (int axis = 3 - geometry.dimensions; axis < 3; ++axis)
    part.axes.push_back({shape[axis], box.count[axis], box.start[axis]});
  return layout::Layout(part);
}

std::vector<Described::Part> Grid::parts() const {
  std::vector<Part> all;
  for (const Triple& direction : geometry.directions) {
    const auto sides = 3 - std::ranges::count(direction, 0);
    if (in_phases_ && sides > 1) continue;
    const auto layout_for = [&](Box box) {
      for (int axis = 0; in_phases_ && geometry.has_corners && direction[axis] == 0; ++axis) {
        box.start[axis] = 0;
        box.count[axis] = shape[axis];
      }
      return layout_of(box);
    };
    std::string side;
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] != 0)
        side += fmt::format("_{}{}", "zyx"[axis], direction[axis] < 0 ? "low" : "high");
    }
    all.push_back({"border" + side, layout_for(geometry.border(direction))});
    all.push_back({"ghost" + side, layout_for(geometry.ghosts(direction))});
  }
  return all;
}

bool Grid::is_filled(const Triple& direction) const {
  return direction == Triple{} ||
         (std::ranges::count(geometry.directions, direction) > 0 && processes.neighbour(direction));
}

template <class Visit>
void Grid::for_each_row(const Triple& direction, bool filled, Pass pass, Visit visit) const {
  const Box box = geometry.ghosts(direction);
  if (cells_in(box) == 0) return;
  std::vector<std::byte> right(size_t{1} * box.count[2] * element.size);
  const auto in_whole_grid = [&](const Triple& cell) {
    uint64_t index = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t length = int64_t{geometry.cells[axis]} * processes.ranks[axis];
      const int64_t first = int64_t{geometry.cells[axis]} * processes.place[axis];
      index = index * length + (first + cell[axis] - geometry.ghost[axis] + length) % length;
    }
    return static_cast<int64_t>(index * element.size % layout::Layout::max_bytes);
  };
  for (int variable = 0; variable < variables; ++variable) {
    for (int z = box.start[0]; z < box.start[0] + box.count[0]; ++z) {
      for (int y = box.start[1]; y < box.start[1] + box.count[1]; ++y) {
        const Triple cell{z, y, box.start[2]};
        fill_stream(right.data(), std::ssize(right),
                    {filled ? 0 : 1 + rank, variable, in_whole_grid(cell)}, pass);
        if (works)
          (element.size == sizeof(float) ? make_whole_numbers<float>
                                         : make_whole_numbers<double>)(right);
        const int64_t first =
            ((int64_t{variable} * shape[0] + z) * shape[1] + y) * shape[2] + cell[2];
        visit(grids_[written_].data() + first * element.size, right, variable, cell);
      }
    }
  }
}

void Grid::fill(const Triple& direction, bool filled, Pass pass) const {
  for_each_row(direction, filled, pass, [](std::byte* row, const auto& right, int, const Triple&) {
    std::ranges::copy(right, row);
  });
}

void Grid::write(Pass pass) {
  written_ = current_;
  fill({}, true, pass);
}

void Grid::clear(Pass pass) {
  for (const Triple& direction : all_directions(geometry.dimensions)) {
    if (direction != Triple{}) fill(direction, false, pass);
  }
}

Fault Grid::check(Pass pass) {
  Fault fault;
  for (const Triple& direction : all_directions(geometry.dimensions)) {
    const bool filled = is_filled(direction);
    for_each_row(direction, filled, pass,
                 [&](const std::byte* row, const auto& right, int variable, Triple cell) {
                   if (fault || std::memcmp(right.data(), row, right.size()) == 0) return;
                   cell[2] +=
                       static_cast<int>(std::mismatch(right.begin(), right.end(), row).first -
                                        right.begin()) /
                       element.size;
                   for (int axis = 0; axis < 3; ++axis) cell[axis] -= geometry.ghost[axis];
                   fault = fmt::format(
                       "cell ({}) of variable {} {}",
                       fmt::join(std::span(cell).last(geometry.dimensions), ", "), variable,
                       filled && direction != Triple{} ? "is not the neighbour's" : "was written");
                 });
  }
  if (!fault && stencil_ &&
      !stencil_->holds(grids_[written_].data(), grids_[written_ ^ 1].data(), interior)) {
    return "a cell was not swept, or before its ghost cells had come";
  }
  return fault;
}

}  // namespace mpibench::experiments
