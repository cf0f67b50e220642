#include "layout/datatype.hpp"

#include <algorithm>
#include <array>

#include "mpibench/mpi.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::layout {
namespace {

using mpi::to_count;

/// A predefined type, or a derived one and its owner.
struct Built {
  MPI_Datatype type;
  mpi::Datatype owner;
};

Built build(const Layout& layout);

std::vector<int> to_counts(const std::vector<int64_t>& values) {
  std::vector<int> counts(values.size());
  std::ranges::transform(values, counts.begin(), to_count);
  return counts;
}

void create(const Contiguous& node, MPI_Datatype* type) {
  MPI_Type_contiguous(to_count(node.count), build(node.of).type, type);
}

void create(const Vector& node, MPI_Datatype* type) {
  const int count = to_count(node.count);
  const int block = to_count(node.block);
  if (node.unit == Unit::bytes) {
    MPI_Type_create_hvector(count, block, node.stride, build(node.of).type, type);
  } else {
    MPI_Type_vector(count, block, to_count(node.stride), build(node.of).type, type);
  }
}

void create(const Indexed& node, MPI_Datatype* type) {
  const int count = to_count(std::ssize(node.offsets));
  const std::vector<int> blocks = to_counts(node.blocks);
  const Built of = build(node.of);
  if (count == 0) {
    MPI_Type_contiguous(0, of.type, type);  // libraries differ on an empty list's null pointer
  } else if (node.unit == Unit::bytes) {
    const std::vector<MPI_Aint> offsets(node.offsets.begin(), node.offsets.end());
    if (node.is_uniform()) {
      MPI_Type_create_hindexed_block(count, blocks[0], offsets.data(), of.type, type);
    } else {
      MPI_Type_create_hindexed(count, blocks.data(), offsets.data(), of.type, type);
    }
  } else if (node.is_uniform()) {
    MPI_Type_create_indexed_block(count, blocks[0], to_counts(node.offsets).data(), of.type, type);
  } else {
    MPI_Type_indexed(count, blocks.data(), to_counts(node.offsets).data(), of.type, type);
  }
}

void create(const Subarray& node, MPI_Datatype* type) {
  std::vector<int> shape;
  std::vector<int> subshape;
  std::vector<int> start;
  for (const Subarray::Axis& axis : node.axes) {
    shape.push_back(to_count(axis.length));
    subshape.push_back(to_count(axis.taken));
    start.push_back(to_count(axis.start));
  }
  const int order = node.order == Subarray::Order::c ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  MPI_Type_create_subarray(to_count(std::ssize(shape)), shape.data(), subshape.data(), start.data(),
                           order, build(node.of).type, type);
}

void create(const Darray& node, MPI_Datatype* type) {
  constexpr std::array kinds{MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
  std::vector<int> shape, distributions, blocks, grid;
  int processes = 1;
  for (const Darray::Axis& axis : node.axes) {
    shape.push_back(to_count(axis.length));
    distributions.push_back(kinds[static_cast<size_t>(axis.distribution)]);
    blocks.push_back(axis.block == 0 ? MPI_DISTRIBUTE_DFLT_DARG : to_count(axis.block));
    grid.push_back(to_count(axis.processes));
    processes = to_count(processes * axis.processes);
  }
  const int order = node.order == Subarray::Order::c ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  MPI_Type_create_darray(processes, to_count(node.rank), to_count(std::ssize(shape)), shape.data(),
                         distributions.data(), blocks.data(), grid.data(), order,
                         build(node.of).type, type);
}

void create(const Struct& node, MPI_Datatype* type) {
  std::vector<Built> members;
  std::vector<int> blocks;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  for (const Struct::Member& member : node.members) {
    blocks.push_back(to_count(member.block));
    offsets.push_back(member.offset);
    types.push_back(members.emplace_back(build(member.of)).type);
  }
  MPI_Type_create_struct(to_count(std::ssize(types)), blocks.data(), offsets.data(), types.data(),
                         type);
}

void create(const Resized& node, MPI_Datatype* type) {
  MPI_Type_create_resized(build(node.of).type, node.lower, node.extent, type);
}

/// Libraries pad extents differently, and a layout has to mean the same bytes on all of them.
mpi::Datatype with_bounds(mpi::Datatype type, Bounds bounds) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(type, &lower, &extent);
  if (lower == bounds.lower && extent == bounds.span()) return type;
  mpi::Datatype resized;
  MPI_Type_create_resized(type, bounds.lower, bounds.span(), resized.out());
  return resized;
}

Built build(const Layout& layout) {
  return match(
      layout,
      [](const Element* element) {
        return Built{element->type, {}};
      },
      [&](const auto& node) {
        mpi::Datatype type;
        create(node, type.out());
        type = with_bounds(std::move(type), layout.bounds());
        return Built{type, std::move(type)};
      });
}

}  // namespace

mpi::Datatype make_datatype(const Layout& layout) {
  Built built = build(layout);
  if (built.owner.is_null()) MPI_Type_contiguous(1, built.type, built.owner.out());
  MPI_Type_commit(built.owner.out());
  return std::move(built.owner);
}

mpi::Datatype make_datatype_to_pack(const Layout& layout) {
  if (mpi::library_is("MPICH", "0", "4.1") &&
      any_part(layout, [](const Layout& part) { return part.size() == 0; })) {
    throw Skip("MPI_Unpack of an empty type crashes MPICH before 4.1");
  }
  return make_datatype(layout);
}

}  // namespace mpibench::layout
