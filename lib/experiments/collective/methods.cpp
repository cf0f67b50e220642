#include "experiments/collective/call.hpp"
#include "experiments/common/slices.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/parse.hpp"
#include "support/text.hpp"

namespace mpibench::experiments {
namespace {

struct Blocking {
  CollectiveData& d;

  explicit Blocking(CollectiveData& data) : d(data) { d.require_device_calls(false); }

  void run() const { Call(d).blocking(); }
};

struct Nonblocking {
  CollectiveData& d;
  MPI_Request request = MPI_REQUEST_NULL;

  explicit Nonblocking(CollectiveData& data) : d(data) { d.require_device_calls(true); }

  void start() { Call(d).nonblocking(&request); }
  void finish() { MPI_Wait(&request, MPI_STATUS_IGNORE); }
};

struct Persistent {
  CollectiveData& d;
  mpi::PersistentRequest request;

  explicit Persistent(CollectiveData& data) : d(data) {
    d.require_fixed_buffers();
    d.require_device_calls(true);
    Call(d).persistent(request.out());
  }

  void start() { MPI_Start(request.out()); }
  void finish() { MPI_Wait(request.out(), MPI_STATUS_IGNORE); }
};

struct InPlace {
  /// A buffer for a reduction's input, which the result overwrites in place.
  struct Buffers {
    explicit Buffers(CollectiveData& d) : terms(d.memory.add(d.reduces() ? d.out.size() : 0)) {}
    Array terms;
  };

  CollectiveData& d;
  Array terms = buffers<Buffers>(d).terms;
  std::unique_ptr<Payload> own = d.payload_in_place(terms);

  explicit InPlace(CollectiveData& data) : d(data) { d.require_device_calls(false); }

  void run() const {
    using enum Collective::Operation;
    Call call(d);
    if (d.reduces()) call.out = call.in = terms.data();
    if (d.operation == scatter || d.operation == scatterv) {
      if (d.rank == d.root) call.in = MPI_IN_PLACE;
    } else if (d.operation == gather || d.operation == gatherv || d.operation == reduce) {
      (d.rank == d.root ? call.out : call.in) = d.rank == d.root ? MPI_IN_PLACE : nullptr;
    } else {
      call.out = MPI_IN_PLACE;
    }
    call.blocking();
  }
  Payload& payload() const { return *own; }
};

/// Room on the host for what this rank sends and receives, without gaps.
struct DenseCopies {
  explicit DenseCopies(CollectiveData& d)
      : out(d.memory.add_scratch(d.block ? d.profile.bytes * d.route.blocks_out : d.out.size())),
        in(d.memory.add_scratch(d.block ? d.profile.bytes * d.route.blocks_in : d.in.size())) {}

  Array out, in;
};

struct Packed {
  using Buffers = DenseCopies;

  CollectiveData& d;
  DenseCopies copies = buffers<DenseCopies>(d);
  layout::TunedPacker sent = packer(d.route.blocks_out), received = packer(d.route.blocks_in);
  Shape dense = d.dense_shape();

  explicit Packed(CollectiveData& data) : d(data) {
    sent.tune(d.out.data(), copies.out.data(), copies.out.size());
    received.tune(d.in.data(), copies.in.data(), copies.in.size());
  }

  layout::TunedPacker packer(int blocks) const {
    if (!d.has_layout) throw Skip("needs a `layout`");
    return layout::TunedPacker(layout::Layout(layout::Contiguous{blocks, *d.block}));
  }

  void run() const {
    sent.pack(d.out.data(), copies.out.data());
    Call(d, dense, copies.out.data(), copies.in.data()).blocking();
    received.unpack(copies.in.data(), d.in.data());
  }
};

/// Copies through the host. An elementwise operation goes in slices, so calls overlap with copies.
struct Staged {
  using Buffers = DenseCopies;

  CollectiveData& d;
  DenseCopies copies = buffers<DenseCopies>(d);
  device::Stream down{d.memory.space()}, up{d.memory.space()};
  std::vector<Slice> out = slices(d.out, copies.out, d.route.blocks_out),
                     in = slices(d.in, copies.in, d.route.blocks_in);
  std::vector<device::Event> fetched;
  Shape whole = d.dense_shape();

  explicit Staged(CollectiveData& data) : d(data) {
    for (size_t i = 0; i < out.size(); ++i) fetched.emplace_back(down);
  }

  std::vector<Slice> slices(Array array, Array packed, int blocks) const {
    const int most =
        d.is_elementwise() ? slice_bytes(d.profile.bytes) : mpi::to_count(packed.size());
    const layout::Layout all =
        d.block ? layout::Layout(layout::Contiguous{blocks, *d.block}) : raw_bytes(packed.size());
    return slices_of(array, all, most);
  }

  void run() {
    const int step = slice_bytes(d.profile.bytes);
    for (size_t i = 0; i < out.size(); ++i) {
      out[i].gather(down, copies.out.data() + i * step);
      fetched[i].record();
    }
    for (size_t i = 0; i < std::max(out.size(), in.size()); ++i) {
      if (i < out.size()) fetched[i].synchronize();
      Call call(d, whole, copies.out.data() + i * step, copies.in.data() + i * step);
      if (d.is_elementwise() && step < d.profile.bytes)
        call.n = static_cast<int>(std::min<int64_t>(step, d.profile.bytes - i * step) /
                                  (d.profile.bytes / whole.count));
      call.blocking();
      if (i < in.size()) in[i].scatter(up, copies.in.data() + i * step);
    }
    up.synchronize();
  }
};

template <class Method>
Figures overlap_of(Method& method) {
  if (!method.d.overlaps) return {};
  return method.d.arithmetic.study(
      method.d.comm, [&] { method.start(); }, [&] { method.finish(); });
}

const char* timed(const Value& parameters) {
  return is_set(parameters, "overlap") ? "the slowest rank's operation and work"
                                       : slowest_rank(parameters);
}

/// `steps` together do the job of `operation`, or more.
Guideline no_slower(const char* operation, const std::vector<std::string>& steps,
                    const char* expectation) {
  return {.name = operation + ("_vs_" + join(steps, "_")),
          .expectation = expectation,
          .method = "blocking",
          .against = Guideline::Against::other_values,
          .key = "operation",
          .value = operation,
          .steps = steps,
          .key_of_first_step = "type"};
}

const auto declared_collective =
    Declare<CollectiveData>(
        {.name = "collective",
         .question = "How long does a collective operation take?",
         .parameters =
             {job_parameter(choice("operation", operation_names(), "the operation")),
              {"type", "i32", "the type of a reduction", reducible()},
              op_parameter(),
              {"root", "0", "the root, where there is one", integer(0, max_ranks)},
              {"layout", "", "the layout of what one rank sends to another; not for reductions",
               layout::canonical},
              job_parameter(switch_parameter(
                  "overlap", "compute as long as the operation takes, and report the overlap")),
              groups_parameter(),
              ranks_parameter(),
              ranks_per_node_parameter(),
              spread_parameter(),
              nodes_parameter(),
              memory_parameter(false)},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .team = collective_team,
         .sized_by = sized_by_layout,
         .sizes_repeat = true,
         .collective = true,
         .timed = timed,
         .standard = true,
         .guidelines =
             {smaller_vs_larger("blocking"),
              no_slower("allreduce", {"reduce", "bcast"},
                        "MPI_Allreduce is no slower than MPI_Reduce and MPI_Bcast"),
              no_slower("reduce", {"allreduce"}, "MPI_Reduce is no slower than MPI_Allreduce"),
              no_slower("gather", {"allgather"}, "MPI_Gather is no slower than MPI_Allgather"),
              no_slower("allgather", {"alltoall"}, "MPI_Allgather is no slower than MPI_Alltoall"),
              no_slower("alltoall", {"alltoallv"}, "MPI_Alltoall is no slower than MPI_Alltoallv")},
         .streams = [](const Value&, int) { return 1; },
         .bus_factor = bus_factor})
        .method<Blocking>("blocking", "the blocking call", {.needs = any_space()})
        .method<Nonblocking>("nonblocking", "the nonblocking call, then MPI_Wait",
                             {.needs = any_space(), .figures = overlap_of<Nonblocking>})
        .method<Persistent>(
            "persistent", "MPI-4's persistent call once, then MPI_Start and MPI_Wait",
            {.setup = true, .needs = any_space(), .figures = overlap_of<Persistent>})
        .method<InPlace>(
            "in_place", "the blocking call with MPI_IN_PLACE",
            {.needs = any_space(), .payload = &InPlace::payload, .applies = has_form_in_place})
        .method<Packed>("packed", "pack the blocks, make the blocking call on bytes, and unpack",
                        {.idiom = "packing", .with_key = "layout", .setup = true})
        .method<Staged>(
            "staged", "copy to pinned memory, make the blocking call, and copy back",
            {.idiom = "staging", .with_key = "memory", .setup = true, .needs = staging()});

}  // namespace

void start_and_wait(CollectiveData& data) {
  Nonblocking method{data};
  method.start();
  method.finish();
}

}  // namespace mpibench::experiments
