#include <sys/mman.h>

#include "experiments/common/kit.hpp"
#include "experiments/common/pipeline.hpp"

namespace {

int count_pairs(const mpibench::Value& /*parameters*/, int ranks) { return ranks / 2; }

}  // namespace

mpibench::Latency::Latency(const Context& context)
    : RoundTrip(context),
      out(memory.add(*context.size)),
      in(memory.add(*context.size)),
      message(*context.size) {
  profile.bytes = *context.size;
  profile.streams = count_pairs(context.parameters, ranks);
  experiments::read_pair_timing(context.parameters, profile);
  parcels.sends(out, {rank});
  parcels.receives(in, {peer});
}

namespace mpibench::experiments {
namespace {

struct Send {
  Latency& d;

  void send() const {
    MPI_Send(d.out.data(), d.message.count, d.message.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(d.in.data(), d.message.count, d.message.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct Ssend : Send {
  void send() const {
    MPI_Ssend(d.out.data(), d.message.count, d.message.type, d.peer, tag, d.comm);
  }
};

struct Isend {
  Latency& d;

  void send() const {
    MPI_Request request;
    MPI_Isend(d.out.data(), d.message.count, d.message.type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const {
    MPI_Request request;
    MPI_Irecv(d.in.data(), d.message.count, d.message.type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
};

struct Persistent {
  mpi::PersistentRequest sending, receiving;

  explicit Persistent(Latency& d) {
    d.require_fixed_buffers();
    const auto [count, type] = d.message;
    MPI_Send_init(d.out.data(), count, type, d.peer, tag, d.comm, sending.out());
    MPI_Recv_init(d.in.data(), count, type, d.peer, tag, d.comm, receiving.out());
  }
  void send() {
    MPI_Start(sending.out());
    MPI_Wait(sending.out(), MPI_STATUS_IGNORE);
  }
  void receive() {
    MPI_Start(receiving.out());
    MPI_Wait(receiving.out(), MPI_STATUS_IGNORE);
  }
};

/// What mpi4py's lower-case calls do with one array: each end copies it into new memory.
struct Pickled {
  struct Buffers {
    explicit Buffers(Latency& d) { d.memory.expect(3 * d.profile.bytes); }
  };
  using Bytes = std::unique_ptr<std::byte[]>;

  Latency& d;
  Bytes object = std::make_unique<std::byte[]>(d.in.size());
  std::byte* received = object.get();
  Parcels parcels;

  explicit Pickled(Latency& data) : d(data) {
    parcels.sends(d.out, {d.rank});
    parcels.receives({&received, 0, d.in.size()}, {d.peer});
  }
  void send() const {
    // Python's large pickles lie in new pages each time, whose faults take longer than the copy.
    const size_t bytes = d.out.size();
    const bool is_mapped = bytes >= 1 << 20;
    const Bytes small(new std::byte[is_mapped ? 0 : bytes]);
    void* const pickle = is_mapped ? ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                   : small.get();
    if (pickle == MAP_FAILED) throw std::bad_alloc();
    std::memcpy(pickle, d.out.data(), bytes);
    MPI_Send(pickle, d.message.count, d.message.type, d.peer, tag, d.comm);
    if (is_mapped) ::munmap(pickle, bytes);
  }
  void receive() {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Mprobe(d.peer, tag, d.comm, &message, MPI_STATUS_IGNORE);
    const Bytes pickle(new std::byte[d.in.size()]);
    MPI_Mrecv(pickle.get(), d.message.count, d.message.type, &message, MPI_STATUS_IGNORE);
    object = Bytes(new std::byte[d.in.size()]);
    received = static_cast<std::byte*>(std::memcpy(object.get(), pickle.get(), d.in.size()));
  }
  Payload& payload() { return parcels; }
};

struct Staged {
  using Buffers = Slots;

  Latency& d;
  Pipeline pipeline{d, buffers<Slots>(d)};
  std::vector<Slice> out = slices_of({d.out}), in = slices_of({d.in});

  void send() { pipeline.move(out, {}); }
  void receive() { pipeline.move({}, in); }
};

const auto declared_latency =
    Declare<Latency>(
        {.name = "latency",
         .question = "How long does one message take?",
         .parameters = {{"pairs", "1", "how many pairs run side by side, or all",
                         integer_or_all(1)},
                        over_pairs_parameter(),
                        barrier_parameter(),
                        switch_parameter("objects",
                                         "also send the array as a Python object: `pickled`"),
                        placement_parameter(),
                        pairs_per_node_parameter(),
                        nodes_parameter(),
                        memory_parameter(true)},
         .sizes = "{from=1, to=4MiB, factor=2}",
         .timed = round_trip_or_exchange,
         .standard = true,
         .guidelines = {one_message_vs_many("send"), smaller_vs_larger("send")},
         .streams = count_pairs})
        .method<Send>("send", "MPI_Send and MPI_Recv, as osu_latency", {.needs = any_space()})
        .method<Isend>("isend", "MPI_Isend and MPI_Irecv, each with its MPI_Wait",
                       {.needs = any_space()})
        .method<Ssend>("ssend", "MPI_Ssend, which waits until the receive has begun",
                       {.needs = any_space()})
        .method<Persistent>("persistent", "MPI_Send_init and MPI_Recv_init once, then MPI_Start",
                            {.setup = true, .needs = any_space()})
        .method<Pickled>("pickled",
                         "as mpi4py's lower-case calls: a copy into new memory at each end",
                         {.idiom = "pickling", .with_key = "objects", .payload = &Pickled::payload})
        .method<Staged>(
            "staged", "copy through pinned host memory, while other slices are sent",
            {.idiom = "staging", .with_key = "memory", .setup = true, .needs = staging()});

}  // namespace
}  // namespace mpibench::experiments
