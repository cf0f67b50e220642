#include "experiments/collective/workload.hpp"

#include "experiments/common/defects.hpp"
#include "layout/datatype.hpp"
#include "layout/overlap.hpp"
#include "layout/parse.hpp"
#include "system/mpi/device_pointers.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/newer_calls.hpp"

namespace mpibench::experiments {
namespace {

using enum Collective::Operation;

bool is_any(Operation operation, std::initializer_list<Operation> some) {
  return std::ranges::count(some, operation) > 0;
}

bool is_reduction(Operation operation) {
  return is_any(operation, {allreduce, reduce, reduce_scatter, reduce_scatter_block, scan});
}
bool gathers(Operation operation) { return is_any(operation, {gather, gatherv}); }
bool scatters(Operation operation) { return is_any(operation, {scatter, scatterv}); }
bool transposes(Operation operation) { return is_any(operation, {alltoall, alltoallv, alltoallw}); }
bool has_starts(Operation operation) {
  return is_any(operation, {gatherv, scatterv, allgatherv, alltoallv, alltoallw});
}

Operation operation_of(const Value& parameters) {
  const auto name = std::ranges::find(operation_names(), parameters.at("operation").text());
  return static_cast<Operation>(name - operation_names().begin());
}

layout::Layout repeated(const layout::Layout& item, int64_t count) {
  return layout::Layout(layout::Contiguous{count, item});
}

/// A layout without a count is fitted to the size. A complete one is repeated as often as it fits.
layout::Layout read_block(const Value& written, std::optional<int64_t> size, int ranks) {
  layout::Layout block = layout::parse(written, size);
  if (size && !layout::is_open(written)) {
    if (block.size() == 0) written.fail("holds no data");
    block = written.blame([&] { return repeated(block, *size / block.size()); });
  }
  if (written.blame([&] { return layout::overlaps(repeated(block, ranks)); }))
    written.fail("its blocks overlap, which MPI forbids in a receive; check its extent");
  return block;
}

}  // namespace

const std::vector<std::string>& operation_names() {
  static const std::vector<std::string> names{
      "allreduce", "barrier",    "bcast",     "reduce",         "gather",
      "scatter",   "allgather",  "alltoall",  "reduce_scatter", "gatherv",
      "scatterv",  "allgatherv", "alltoallv", "alltoallw",      "reduce_scatter_block",
      "scan"};
  return names;
}

layout::Layout raw_bytes(int64_t count) {
  return repeated(layout::Layout(parse_element(Value(std::string("u8")))), count);
}

TeamRequest collective_team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  const int64_t with_roots = (parameters.at("root").integer() + 1) * request.groups;
  request.min_ranks =
      static_cast<int>(std::clamp<int64_t>(with_roots, request.min_ranks, max_ranks + 1));
  return request;
}

bool has_form_in_place(const Value& parameters) {
  return !is_any(operation_of(parameters), {barrier, bcast});
}

double bus_factor(const Value& parameters, int ranks) {
  const Operation operation = operation_of(parameters);
  if (is_any(operation, {barrier, scan}) || is_set(parameters, "overlap")) return 0;
  if (is_any(operation, {bcast, reduce})) return 1;
  const int64_t groups = parameters.at("groups").integer();
  const int64_t others = (ranks - 1) / groups;  // in the largest group
  if (!is_reduction(operation)) return static_cast<double>(others);
  return (operation == allreduce ? 2.0 : 1.0) * others / (others + 1);
}

const Value* sized_by_layout(const Value& parameters) {
  const Value* written = parameters.find("layout");
  return written != nullptr && !layout::is_open(*written) ? written : nullptr;
}

CollectiveData::CollectiveData(const Context& context)
    : Collective(context), max_time_(context.parameters.at("max_time").seconds()) {
  profile.root = root;
  const Value* written = context.parameters.find("layout");
  if (written != nullptr && (is_reduction(operation) || operation == barrier))
    written->fail("'" + context.parameters.at("operation").text() +
                  "' takes none; choose an `operation` that moves blocks, such as alltoall");
  if (is_reduction(operation)) {
    declare_reduction(context);
  } else if (operation != barrier) {
    declare_blocks(context);
  }
}

/// The size is the whole vector.
void CollectiveData::declare_reduction(const Context& context) {
  const Element& element = reduced_element(context.parameters.at("type"));
  const Op chosen = read_op(context.parameters.at("op"), element);
  const int count = mpi::to_count(*context.size / element.size);
  op = handle_of(chosen);
  reduction_defect_ = defect_of_reduction(chosen, element);
  shape = {count, element.type};
  profile.bytes = int64_t{count} * element.size;

  int64_t mine = operation == reduce && rank != root ? 0 : count;
  if (operation == reduce_scatter || operation == reduce_scatter_block) {
    const int larger = operation == reduce_scatter ? count % ranks : 0;
    shape.count = count / ranks;
    shape.counts.assign(ranks, shape.count);
    std::fill_n(shape.counts.begin(), larger, shape.count + 1);
    first_ = int64_t{shape.count} * rank + std::min(rank, larger);
    mine = shape.counts[rank];
    if (larger != count % ranks)
      remark =
          "each rank gets " + std::to_string(shape.count) + " elements, and the rest is left out";
  }
  out = memory.add(count * extent_of(element));
  in = memory.add(mine * extent_of(element));
  reduced_ = {0, operation == scan ? rank + 1 : ranks};
  reduction_.emplace(*this, operands_.emplace(element, chosen, ranks), out, in, reduced_, first_);
}

/// The size is what one rank sends to one other.
void CollectiveData::declare_blocks(const Context& context) {
  const Value* written = context.parameters.find("layout");
  has_layout = written != nullptr;
  block = has_layout ? read_block(*written, context.size, ranks) : raw_bytes(*context.size);
  profile.bytes = block->size();
  if (!has_layout) {
    const mpi::Bytes bytes(profile.bytes);
    shape = {bytes.count, bytes.type};
  }
  if (has_starts(operation)) {  // if a displacement overflows, all ranks must skip
    mpi::to_count(
        checked_multiply(ranks - 1, operation == alltoallw ? block->extent() : shape.count));
  }

  const bool from_root = operation == bcast || scatters(operation);
  const bool differs_by_receiver = scatters(operation) || transposes(operation);
  const bool receives = rank == root ? operation != bcast : !gathers(operation);
  route = {.rank = rank,
           .blocks_out = from_root && rank != root ? 0
                         : differs_by_receiver     ? ranks
                                                   : 1,
           .blocks_in = !receives   ? 0
                        : from_root ? 1
                                    : ranks,
           .first_source = from_root ? root : 0,
           .taken = differs_by_receiver ? rank : 0};
  const auto place = [&](int blocks) {
    checked_multiply(profile.bytes, blocks);
    return Placed(memory, repeated(*block, blocks).true_bounds());
  };
  const Placed from = place(route.blocks_out), to = place(route.blocks_in);
  out = from.origin();
  in = to.origin();
  blocks_.emplace(*block, route, from, to);
}

Shape CollectiveData::shape_of(int count, MPI_Datatype type, int64_t extent) const {
  Shape made{count, type};
  if (!has_starts(operation)) return made;
  made.counts.assign(ranks, count);
  for (int64_t i = 0; i < ranks; ++i)
    made.starts.push_back(mpi::to_count(i * (operation == alltoallw ? extent : count)));
  if (operation == alltoallw) made.types.assign(ranks, type);
  return made;
}

bool CollectiveData::is_elementwise() const {
  const bool is_padded = reduces() && out.size() != profile.bytes;
  return is_any(operation, {allreduce, reduce, scan, bcast}) && !is_padded;
}

Shape CollectiveData::dense_shape() const {
  if (!has_layout) return shape;
  const mpi::Bytes bytes(profile.bytes);
  return shape_of(bytes.count, bytes.type, profile.bytes);
}

void CollectiveData::require_device_calls(bool nonblocking) const {
  if (!device::is_on_device(memory.space()) || operation == barrier) return;
  if (nonblocking)
    mpi::require_cuda_aware_in("nonblocking and persistent collectives", memory.space());
  if (operation == reduce_scatter) mpi::require_cuda_aware_in("MPI_Reduce_scatter", memory.space());
}

void CollectiveData::prepare() {
  if (has_layout) shape = {1, datatype_ = layout::make_datatype(*block)};
  if (block) shape = shape_of(shape.count, shape.type, block->extent());
  if (overlaps) arithmetic.calibrate(comm, max_time_, [&] { start_and_wait(*this); });
}

std::optional<Defect> CollectiveData::defect(std::string_view method) const {
  using enum Defect::Effect;
  if (method == "in_place" && operation == reduce && root != 0 &&
      mpi::library_is("MPICH", "0", "4.2"))
    return Defect{crash, "MPI_Reduce in place crashes MPICH before 4.2, unless the root is 0"};
  if (method == "in_place" && operation == reduce_scatter_block && ranks > 1 &&
      device::is_on_device(memory.space()) && mpi::library_is("Open MPI", "0", "5.0.11")) {
    return Defect{crash,
                  "MPI_Reduce_scatter_block in place on a device crashes Open MPI before 5.0.11"};
  }
  const bool is_mpich_4_0 = mpi::library_is("MPICH", "4.0", "4.1");
  if (const std::string library = mpi::library_with_persistent_defects();
      method == "persistent" && !library.empty()) {
    if (has_layout && (operation == allgather || is_mpich_4_0))
      return Defect{crash, "a derived type in this persistent collective crashes " + library};
    if (operation == scatter && ranks > 2)
      return Defect{crash, "a persistent scatter on more than two ranks crashes " + library};
    if (is_any(operation, {gather, scatter, allgather}))
      return Defect{wrong_data,
                    library + " delivers old data in a persistent gather, scatter or allgather"};
  }
  const bool has_datatype = has_layout && method != "packed" && method != "staged";
  if (has_datatype && operation == gather && (method == "blocking" || method == "in_place") &&
      mpi::library_is(mpi::intel_mpi, "2021.14", "2021.20")) {
    // Its own buffer takes the data to start at the address.
    const layout::Bounds data = block->true_bounds();
    if (data.lower < 0 || data.upper > std::max(block->extent(), data.span()))
      return Defect{crash,
                    "MPI_Gather of a type with data outside its extent crashes Intel MPI 2021"};
  }
  if (!is_mpich_4_0) return has_datatype ? defect_of_datatype(*block) : std::nullopt;

  if (reduction_defect_) return reduction_defect_;
  const auto is_struct = [](const layout::Layout& part) {
    return std::holds_alternative<layout::Struct>(part.node());
  };
  if (!has_datatype || block->extent() == block->size() || !any_part(*block, is_struct))
    return std::nullopt;
  // MPICH 4.0 crashes on a long message with padded structs at one end and packed data at the
  // other.
  const bool by_tree =
      is_any(operation, {gather, scatter}) && (ranks > 3 || (operation == scatter && root != 0));
  const bool by_swap = method == "in_place" && is_any(operation, {alltoall, alltoallv, alltoallw});
  if ((by_tree || by_swap) && profile.bytes * (by_tree ? ranks / 2 : 1) > 8192)
    return Defect{crash, "this call crashes MPICH 4.0 with over 8 KiB of padded structs"};
  return std::nullopt;
}

Payload& CollectiveData::payload() {
  if (reduction_) return *reduction_;
  return blocks_ ? static_cast<Payload&>(*blocks_) : parcels;
}

std::unique_ptr<Payload> CollectiveData::payload_in_place(Array own_terms) const {
  if (operation == barrier || operation == bcast)
    throw Skip("this operation has no form with MPI_IN_PLACE");
  if (reduction_) {
    const Array result = operation == reduce && rank != root ? in : own_terms.slice(0, in.size());
    return std::make_unique<Reduction>(*this, *operands_, own_terms, result, reduced_, first_);
  }
  Blocks::Held held{rank, 1};
  if (transposes(operation)) held = {0, ranks};
  if (scatters(operation) || (gathers(operation) && rank != root)) held = {};
  const bool keeps_own = scatters(operation) && rank == root;
  return std::make_unique<Blocks>(blocks_->in_place(held, keeps_own ? 0 : route.blocks_in));
}

}  // namespace mpibench::experiments

mpibench::Collective::Collective(const Context& context)
    : Workload(context),
      operation(experiments::operation_of(context.parameters)),
      root(static_cast<int>(context.parameters.at("root").integer())),
      overlaps(context.parameters.at("overlap").boolean()) {}
