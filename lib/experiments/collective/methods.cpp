#include "experiments/collective/call.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/parse.hpp"

namespace mpibench::experiments {
namespace {

struct Blocking {
  Collective& d;

  void run() const { Call(d).blocking(); }
};

struct Nonblocking {
  Collective& d;
  MPI_Request request = MPI_REQUEST_NULL;

  void start() { Call(d).nonblocking(&request); }
  void finish() { MPI_Wait(&request, MPI_STATUS_IGNORE); }
};

struct Persistent {
  Collective& d;
  mpi::PersistentRequest request;

  explicit Persistent(Collective& data) : d(data) {
    d.require_fixed_buffers();
    Call(d).persistent(request.out());
  }

  void start() { MPI_Start(request.out()); }
  void finish() { MPI_Wait(request.out(), MPI_STATUS_IGNORE); }
};

struct InPlace {
  Collective& d;
  std::unique_ptr<Payload> own = d.payload_in_place();

  void run() const {
    using enum Operation;
    Call call(d);
    if (d.reduces()) call.out = call.in = d.own_terms.data();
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

struct Packed {
  Collective& d;
  layout::TunedPacker sent = packer(d.route.blocks_out), received = packer(d.route.blocks_in);
  mpi::Bytes block{d.profile.bytes};
  Shape dense = d.shape_of(block.count, block.type, d.profile.bytes);

  explicit Packed(Collective& data) : d(data) {
    sent.tune(d.out.data(), d.packed_out.data(), d.packed_out.size());
    received.tune(d.in.data(), d.packed_in.data(), d.packed_in.size());
  }

  layout::TunedPacker packer(int blocks) const {
    if (!d.has_layout) throw Skip("needs a `layout`");
    return layout::TunedPacker(layout::Layout(layout::Contiguous{blocks, *d.block}));
  }

  void run() const {
    sent.pack(d.out.data(), d.packed_out.data());
    Call(d, dense, d.packed_out.data(), d.packed_in.data()).blocking();
    received.unpack(d.packed_in.data(), d.in.data());
  }
};

template <class Method>
Figures overlap_of(Method& method) {
  if (!method.d.overlaps) return {};
  return method.d.work.study(
      method.d.comm, [&] { method.start(); }, [&] { method.finish(); });
}

const char* timed(const Value& parameters) {
  return is_set(parameters, "overlap") ? "the slowest rank's operation and work"
                                       : slowest_rank(parameters);
}

const auto declared =
    Declare<Collective>(
        {.name = "collective",
         .question = "How long does a collective operation take?",
         .parameters =
             {choice("operation", operation_names(), "the operation"),
              {"type", "i32", "the type of a reduction", summable()},
              op_parameter(),
              gained({"root", "0", "the root, where there is one", integer(0, max_ranks)}),
              gained({"layout", "", "what one rank sends to one other, unless it is reduced",
                      layout::canonical}),
              gained(switch_parameter(
                  "overlap", "add work that takes as long, and report how much is hidden")),
              ranks_parameter(),
              ranks_per_node_parameter(),
              spread_parameter(),
              nodes_parameter()},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .team = collective_team,
         .sized_by = sized_by_layout,
         .sizes_repeat = true,
         .collective = true,
         .timed = timed})
        .method<Blocking>("blocking", "the blocking call")
        .method<Nonblocking>("nonblocking", "the nonblocking call, then MPI_Wait",
                             {.figures = overlap_of<Nonblocking>})
        .method<Persistent>("persistent",
                            "MPI-4's persistent call once, then MPI_Start and MPI_Wait",
                            {.by_name = true, .setup = true, .figures = overlap_of<Persistent>})
        .method<InPlace>("in_place", "the blocking call with MPI_IN_PLACE",
                         {.by_name = true, .payload = &InPlace::payload})
        .method<Packed>("packed", "pack the blocks, make the blocking call on bytes, and unpack",
                        {.idiom = "packing", .with_key = "layout", .setup = true});

}  // namespace

void start_and_wait(Collective& data) {
  Nonblocking method{data};
  method.start();
  method.finish();
}

}  // namespace mpibench::experiments
