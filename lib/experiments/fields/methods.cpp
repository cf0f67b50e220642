#include <memory>

#include "experiments/common/kit.hpp"
#include "experiments/common/pack_buffer.hpp"
#include "experiments/fields/workload.hpp"
#include "mpibench/mpi.hpp"

namespace mpibench::experiments {
namespace {

struct MultiSend {
  FieldArrays& d;

  void send() const {
    for (const Field& f : d.fields) MPI_Send(f.out.data(), f.count, f.type(), d.peer, tag, d.comm);
  }
  void receive() const {
    for (const Field& f : d.fields) {
      MPI_Recv(f.in.data(), f.count, f.type(), d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    }
  }
  void exchange() const {
    for (const Field& f : d.fields) {
      MPI_Sendrecv(f.out.data(), f.count, f.type(), d.peer, tag, f.in.data(), f.count, f.type(),
                   d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    }
  }
};

struct MultiIsend {
  FieldArrays& d;
  int arrays = static_cast<int>(d.fields.size());
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * d.fields.size());

  void start_sends(MPI_Request* request) const {
    for (const Field& f : d.fields)
      MPI_Isend(f.out.data(), f.count, f.type(), d.peer, tag, d.comm, request++);
  }
  void start_receives(MPI_Request* request) const {
    for (const Field& f : d.fields)
      MPI_Irecv(f.in.data(), f.count, f.type(), d.peer, tag, d.comm, request++);
  }

  void send() {
    start_sends(requests.data());
    MPI_Waitall(arrays, requests.data(), MPI_STATUSES_IGNORE);
  }
  void receive() {
    start_receives(requests.data());
    MPI_Waitall(arrays, requests.data(), MPI_STATUSES_IGNORE);
  }
  void exchange() {
    start_receives(requests.data());
    start_sends(&requests[arrays]);
    MPI_Waitall(2 * arrays, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct Persistent {
  int arrays;
  std::vector<mpi::PersistentRequest> owners;
  std::vector<MPI_Request> requests;  // the receives, then the sends

  explicit Persistent(FieldArrays& d) : arrays(static_cast<int>(d.fields.size())) {
    d.require_fixed_buffers();
    // MPI_Startall starts them in any order, so each array has a tag of its own.
    for (int own_tag = 0; const Field& f : d.fields) {
      MPI_Recv_init(f.in.data(), f.count, f.type(), d.peer, own_tag++, d.comm,
                    owners.emplace_back().out());
    }
    for (int own_tag = 0; const Field& f : d.fields) {
      MPI_Send_init(f.out.data(), f.count, f.type(), d.peer, own_tag++, d.comm,
                    owners.emplace_back().out());
    }
    requests.assign(owners.begin(), owners.end());
  }

  void run(int first, int count) {
    MPI_Startall(count, &requests[first]);
    MPI_Waitall(count, &requests[first], MPI_STATUSES_IGNORE);
  }
  void send() { run(arrays, arrays); }
  void receive() { run(0, arrays); }
  void exchange() { run(0, 2 * arrays); }
};

struct Packed {
  using Buffers = PackedBuffers;

  FieldArrays& d;
  Buffers packed = buffers<Buffers>(d);
  mpi::Bytes all{d.profile.bytes};

  void send() const {
    d.pack(packed.out.data());
    MPI_Send(packed.out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(packed.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    d.unpack(packed.in.data());
  }
  void exchange() const {
    d.pack(packed.out.data());
    MPI_Sendrecv(packed.out.data(), all.count, all.type, d.peer, tag, packed.in.data(), all.count,
                 all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    d.unpack(packed.in.data());
  }
};

struct PackedAlloc {
  struct Buffers {
    explicit Buffers(Fields& d) { d.memory.expect((d.both_ways ? 2 : 1) * d.profile.bytes); }
  };

  FieldArrays& d;
  mpi::Bytes all{d.profile.bytes};

  void send() const {
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(d.profile.bytes);
    d.pack(buffer.get());
    MPI_Send(buffer.get(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(d.profile.bytes);
    MPI_Recv(buffer.get(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    d.unpack(buffer.get());
  }
  void exchange() const {
    const auto out = std::make_unique_for_overwrite<std::byte[]>(d.profile.bytes);
    const auto in = std::make_unique_for_overwrite<std::byte[]>(d.profile.bytes);
    d.pack(out.get());
    MPI_Sendrecv(out.get(), all.count, all.type, d.peer, tag, in.get(), all.count, all.type, d.peer,
                 tag, d.comm, MPI_STATUS_IGNORE);
    d.unpack(in.get());
  }
};

struct MpiPack {
  using Buffers = PackedBuffers;

  FieldArrays& d;
  Buffers packed = buffers<Buffers>(d);
  int capacity = room();
  PackBuffer out{packed.out, capacity}, in{packed.in, capacity};

  int room() const {
    int64_t total = 0;
    int bytes = mpi::to_count(d.profile.bytes);  // throws Skip if it overflows an int
    for (const Field& f : d.fields) {
      MPI_Pack_size(f.count, f.type(), d.comm, &bytes);
      total += bytes;
    }
    return mpi::to_count(total);
  }
  int pack() {
    int position = 0;
    for (const Field& f : d.fields)
      MPI_Pack(f.out.data(), f.count, f.type(), out.data(), capacity, &position, d.comm);
    return position;
  }
  void unpack() {
    int position = 0;
    for (const Field& f : d.fields)
      MPI_Unpack(in.data(), capacity, &position, f.in.data(), f.count, f.type(), d.comm);
  }

  void send() { MPI_Send(out.data(), pack(), MPI_PACKED, d.peer, tag, d.comm); }
  void receive() {
    MPI_Recv(in.data(), capacity, MPI_PACKED, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() {
    MPI_Sendrecv(out.data(), pack(), MPI_PACKED, d.peer, tag, in.data(), capacity, MPI_PACKED,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

/// Makes struct datatypes over the arrays, with offsets from the first array. Both ends need the
/// same counts: a receive posted for more would put the second array's data into the first.
class StructTypes {
 public:
  explicit StructTypes(const std::vector<Field>& fields)
      : fields_(fields), counts_(fields.size()), offsets_(fields.size()), types_(fields.size()) {}

  mpi::Datatype over(Array Field::*side) {
    MPI_Aint first = 0, address = 0;
    MPI_Get_address((fields_[0].*side).data(), &first);
    for (size_t i = 0; i < fields_.size(); ++i) {
      MPI_Get_address((fields_[i].*side).data(), &address);
      counts_[i] = fields_[i].count;
      offsets_[i] = MPI_Aint_diff(address, first);
      types_[i] = fields_[i].type();
    }
    mpi::Datatype all;
    MPI_Type_create_struct(static_cast<int>(fields_.size()), counts_.data(), offsets_.data(),
                           types_.data(), all.out());
    MPI_Type_commit(all.out());
    return all;
  }

 private:
  const std::vector<Field>& fields_;
  std::vector<int> counts_;
  std::vector<MPI_Aint> offsets_;
  std::vector<MPI_Datatype> types_;
};

struct StructType {
  FieldArrays& d;
  StructTypes types{d.fields};
  mpi::Datatype sent = types.over(&Field::out), received = types.over(&Field::in);

  void send() const { MPI_Send(d.fields[0].out.data(), 1, sent, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.fields[0].in.data(), 1, received, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  void exchange() const {
    MPI_Sendrecv(d.fields[0].out.data(), 1, sent, d.peer, tag, d.fields[0].in.data(), 1, received,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct StructFresh {
  FieldArrays& d;
  StructTypes types{d.fields};

  void send() { MPI_Send(d.fields[0].out.data(), 1, types.over(&Field::out), d.peer, tag, d.comm); }
  void receive() {
    MPI_Recv(d.fields[0].in.data(), 1, types.over(&Field::in), d.peer, tag, d.comm,
             MPI_STATUS_IGNORE);
  }
  void exchange() {
    const mpi::Datatype sent = types.over(&Field::out), received = types.over(&Field::in);
    MPI_Sendrecv(d.fields[0].out.data(), 1, sent, d.peer, tag, d.fields[0].in.data(), 1, received,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct InArena {
  using Buffers = Arena;

  FieldArrays& d;
  Arena& arena = buffers<Arena>(d);
  mpi::Bytes all{d.profile.bytes};

  void send() const { MPI_Send(arena.out.data(), all.count, all.type, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(arena.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  void exchange() const {
    MPI_Sendrecv(arena.out.data(), all.count, all.type, d.peer, tag, arena.in.data(), all.count,
                 all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  Payload& payload() const { return arena.views; }
};

constexpr auto separate = "separate messages", packing = "packing", datatype = "a struct datatype";

const auto declared_fields =
    Declare<FieldArrays>(
        {.name = "fields",
         .question = "Should several arrays go as several messages, or as one?",
         .parameters = {{"types", "[i8,f64]", "the arrays' element types", list_of(element()),
                         true},
                        {"fields", "",
                         "how many arrays, cycling through the types; by default one of each",
                         integer(1, 10'000)},
                        {"counts", "", "each array's length, in place of sizes",
                         list_of(integer(0, Value::no_limit)), true},
                        exchange_parameter(),
                        placement_parameter()},
         .sizes = "{from=64, to=4MiB, factor=4}",
         .sized_by = sized_by_counts,
         .timed = round_trip_or_exchange,
         .ways = {{"several messages", {"multi_isend", "multi_send"}},
                  {"one packed message", {"packed", "mpi_pack"}}},
         .guidelines = {datatype_vs_pack("struct_type"),
                        one_message_vs_many("arena", {"multi_send", "multi_isend"}),
                        smaller_vs_larger("arena")}})
        .method<MultiSend>("multi_send", "one MPI_Send for each array", {.idiom = separate})
        .method<MultiIsend>("multi_isend", "one MPI_Isend for each array, then MPI_Waitall",
                            {.idiom = separate, .setup = true})
        .method<Packed>("packed", "memcpy into a buffer that is kept; one message",
                        {.idiom = packing})
        .method<PackedAlloc>("packed_alloc", "the same, with a new buffer each time",
                             {.idiom = packing})
        .method<MpiPack>("mpi_pack", "MPI_Pack into a buffer that is kept; one message",
                         {.idiom = packing})
        .method<StructType>("struct_type", "one message, with a struct datatype over the arrays",
                            {.idiom = datatype, .setup = true})
        .method<InArena>("arena", "the arrays live in one allocation: one message and no copy",
                         {.role = Role::new_layout, .payload = &InArena::payload})
        .method<StructFresh>("struct_fresh", "a struct datatype that is made and freed each time",
                             {.idiom = datatype})
        .method<Persistent>("persistent", "a persistent request for each array, and MPI_Startall",
                            {.idiom = separate, .setup = true});

}  // namespace
}  // namespace mpibench::experiments
