#include "program/record/handles.hpp"

#include <cmath>
#include <numeric>

#include "layout/decode.hpp"
#include "layout/pattern.hpp"
#include "layout/write.hpp"
#include "support/random.hpp"

namespace mpibench::record {
namespace {

/// Decoding a datatype is costly, so only one is decoded of all that look alike. Beyond this many
/// shapes, types count as alike if they have about the same size and density.
constexpr size_t exact_shapes = 256;
constexpr std::int64_t most_arguments = 400'000, most_layout_bytes = 3 << 20;

profile::Shape shape_of(MPI_Datatype handle, bool derived) {
  try {
    const layout::Layout decoded = layout::decode_as_written(handle);
    const std::string text = layout::as_toml(decoded);
    return {text.size() <= most_layout_bytes ? text : "", derived,
            !derived || (decoded.extent() == decoded.size() &&
                         layout::normalise(decoded).kind == layout::Pattern::Kind::run)};
  } catch (const InputError&) {
    return {"", derived, !derived};
  }
}

void add_neighbours(MPI_Comm comm, Members& members) {
  int topology = MPI_UNDEFINED, in = 0, out = 0, is_weighted = 0;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &in);
    for (int axis = 0, lower = 0, upper = 0; axis < in; ++axis) {
      PMPI_Cart_shift(comm, axis, 1, &lower, &upper);
      members.sources.insert(members.sources.end(), {lower, upper});
    }
    members.destinations = members.sources;
  } else if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, members.rank, &in);
    members.sources.resize(in);
    if (in > 0) PMPI_Graph_neighbors(comm, members.rank, in, members.sources.data());
    members.destinations = members.sources;
  } else if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, &in, &out, &is_weighted);
    std::vector<int> weights(std::max(in, out) + 1), from(in + 1), to(out + 1);
    PMPI_Dist_graph_neighbors(comm, in, from.data(), weights.data(), out, to.data(),
                              weights.data());
    members.sources.assign(from.begin(), from.begin() + in);
    members.destinations.assign(to.begin(), to.begin() + out);
  }
}

Members members_of(MPI_Comm comm) {
  Members members;
  if (comm == MPI_COMM_NULL || comm == MPI_Comm{}) return members;  // the call will fail
  int is_inter = 0, peers = 0, likeness = MPI_UNEQUAL;
  PMPI_Comm_test_inter(comm, &is_inter);
  if (is_inter == 0) {
    PMPI_Comm_rank(comm, &members.rank);
    PMPI_Comm_size(comm, &members.size);
    add_neighbours(comm, members);
  }
  MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  (is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_compare(group, world, &likeness);
  if (likeness != MPI_IDENT) {
    PMPI_Group_size(group, &peers);
    std::vector<int> all(peers);
    std::iota(all.begin(), all.end(), 0);
    members.in_world.resize(peers);
    PMPI_Group_translate_ranks(group, peers, all.data(), world, members.in_world.data());
  }
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return members;
}

}  // namespace

void Types::look_up(MPI_Datatype handle) {
  auto found = types_.find(handle);
  if (found == types_.end()) found = types_.emplace(handle, describe(handle)).first;
  last_ = &*found;
}

Type Types::describe(MPI_Datatype handle) {
  // Some libraries allow these beside a count of 0.
  if (handle == MPI_DATATYPE_NULL || handle == MPI_Datatype{}) return {};
  const layout::Outline outline = layout::outline(handle);
  MPI_Count size = 0, lower = 0, span = 0;
  PMPI_Type_size_x(handle, &size);
  if (!outline.derived) {
    const profile::Shape element = shape_of(handle, false);
    return {size, shapes_.try_emplace(stable_hash(element.layout), element).first->first};
  }
  std::uint64_t id = outline.hash;
  if (shapes_.size() >= exact_shapes && !shapes_.contains(id)) {
    PMPI_Type_get_true_extent_x(handle, &lower, &span);
    id = mix(64 * std::lround(8 * std::log2(size + 1)) +
             profile::size_class(span / std::max<MPI_Count>(size, 1)));
  }
  if (shapes_.size() < profile::most_shapes && !shapes_.contains(id)) {
    const bool fits = outline.arguments <= most_arguments &&
                      shape_bytes_ + most_layout_bytes <= profile::most_shape_bytes;
    shapes_[id] = fits ? shape_of(handle, true) : profile::Shape{"", true, false};
    shape_bytes_ += shapes_[id].layout.size();
  }
  const auto known = shapes_.find(id);
  return {size, id, true, known != shapes_.end() && known->second.is_contiguous, true};
}

void Communicators::look_up(MPI_Comm handle) {
  auto found = known_.find(handle);
  if (found == known_.end())
    found = known_.emplace(handle, std::make_shared<const Members>(members_of(handle))).first;
  last_ = &*found;
}

}  // namespace mpibench::record
