#include "experiments/collective/call.hpp"
#include "experiments/common/slices.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/parse.hpp"

namespace mpibench::experiments {
namespace {

struct Blocking {
  Collective& d;

  explicit Blocking(Collective& data) : d(data) { d.require_device_calls(false); }

  void run() const { Call(d).blocking(); }
};

struct Nonblocking {
  Collective& d;
  MPI_Request request = MPI_REQUEST_NULL;

  explicit Nonblocking(Collective& data) : d(data) { d.require_device_calls(true); }

  void start() { Call(d).nonblocking(&request); }
  void finish() { MPI_Wait(&request, MPI_STATUS_IGNORE); }
};

struct Persistent {
  Collective& d;
  mpi::PersistentRequest request;

  explicit Persistent(Collective& data) : d(data) {
    d.require_fixed_buffers();
    d.require_device_calls(true);
    Call(d).persistent(request.out());
  }

  void start() { MPI_Start(request.out()); }
  void finish() { MPI_Wait(request.out(), MPI_STATUS_IGNORE); }
};

struct InPlace {
  Collective& d;
  std::unique_ptr<Payload> own = d.payload_in_place();

  explicit InPlace(Collective& data) : d(data) { d.require_device_calls(false); }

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
  Shape dense = d.dense_shape();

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

/// Where the operation goes element by element, it goes in slices, beside the copies of the others.
struct Staged {
  Collective& d;
  device::Stream down{d.memory.space()}, up{d.memory.space()};
  std::vector<Slice> out = slices(d.out, d.packed_out, d.route.blocks_out),
                     in = slices(d.in, d.packed_in, d.route.blocks_in);
  std::vector<device::Event> fetched;
  Shape whole = d.dense_shape();

  explicit Staged(Collective& data) : d(data) {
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
      out[i].gather(down, d.packed_out.data() + i * step);
      fetched[i].record();
    }
    for (size_t i = 0; i < std::max(out.size(), in.size()); ++i) {
      if (i < out.size()) fetched[i].synchronize();
      Call call(d, whole, d.packed_out.data() + i * step, d.packed_in.data() + i * step);
      if (d.is_elementwise() && step < d.profile.bytes)
        call.n = static_cast<int>(std::min<int64_t>(step, d.profile.bytes - i * step) /
                                  (d.profile.bytes / whole.count));
      call.blocking();
      if (i < in.size()) in[i].scatter(up, d.packed_in.data() + i * step);
    }
    up.synchronize();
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
         .parameters = {choice("operation", operation_names(), "the operation"),
                        {"type", "i32", "the type of a reduction", summable()},
                        op_parameter(),
                        {"root", "0", "the root, where there is one", integer(0, max_ranks)},
                        {"layout", "", "what one rank sends to one other, unless it is reduced",
                         layout::canonical},
                        switch_parameter(
                            "overlap",
                            "add work that takes as long, and report how much is hidden"),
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
         .standard = true})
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
            "staged", "the blocking call on pinned memory, between copies",
            {.idiom = "staging", .with_key = "memory", .setup = true, .needs = staging()});

}  // namespace

void start_and_wait(Collective& data) {
  Nonblocking method{data};
  method.start();
  method.finish();
}

}  // namespace mpibench::experiments
