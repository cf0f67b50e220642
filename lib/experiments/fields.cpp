#include <algorithm>
#include <memory>
#include <numeric>

#include "experiments/common/kit.hpp"
#include "experiments/common/pack_buffer.hpp"
#include "mpibench/mpi.hpp"

namespace mpibench::experiments {
namespace {

std::vector<Field> describe_fields(const Context& context) {
  std::vector<const Element*> types;
  for (const Value& name : context.parameters.at("types").items())
    types.push_back(&parse_element(name));
  const Value* counts = context.parameters.find("counts");
  const Value* number = context.parameters.find("fields");
  if (counts != nullptr && number != nullptr) number->fail("'counts' gives the arrays already");

  std::vector<int64_t> lengths(number != nullptr ? number->integer() : types.size());
  if (counts != nullptr) lengths = counts->integers();
  if (lengths.size() < types.size())
    (counts != nullptr ? counts : number)->fail("gives fewer arrays than there are types");
  std::vector<Field> fields(lengths.size());
  int64_t bytes_per_index = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].element = types[i % types.size()];
    bytes_per_index += fields[i].element->size;
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].count = mpi::to_count(context.size ? *context.size / bytes_per_index : lengths[i]);
  }
  return fields;
}

/// The same arrays as views of one allocation. The widest come first, so that each view is aligned
/// whatever the lengths, with no padding to send.
struct Arena {
  Arena() = default;
  Arena(Paired& workload, const std::vector<Field>& fields)
      : out(workload.memory.add(workload.profile.bytes)),
        in(workload.memory.add(workload.profile.bytes)) {
    std::vector<int> order(fields.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](int i) { return fields[i].element->alignment; });
    int64_t offset = 0;
    for (const int i : order) {
      views.sends(out.slice(offset, fields[i].bytes()), {workload.rank, i});
      views.receives(in.slice(offset, fields[i].bytes()), {workload.peer, i});
      offset += fields[i].bytes();
    }
  }

  Array out, in;
  Parcels views;
};

/// The fields, with the buffers that the methods here stage them in.
struct Staged : Fields {
  explicit Staged(const Context& context) : Fields(context) {
    fields = describe_fields(context);
    for (int i = 0; Field & field : fields) {
      field.out = memory.add(field.bytes());
      field.in = memory.add(field.bytes());
      parcels.sends(field.out, {rank, i});
      parcels.receives(field.in, {peer, i++});
      profile.bytes += field.bytes();
    }
    if (context.runs_any({"arena"})) arena = Arena(*this, fields);
    const int64_t staging = context.runs_any({"packed", "mpi_pack"}) ? profile.bytes : 0;
    packed_out = memory.add_scratch(staging);
    packed_in = memory.add_scratch(staging);
    if (context.runs_any({"packed_alloc"})) memory.expect(profile.bytes);
  }

  void pack(std::byte* buffer) const {
    for (const Field& field : fields) {
      std::memcpy(buffer, field.out.data(), field.bytes());
      buffer += field.bytes();
    }
  }
  void unpack(const std::byte* buffer) const {
    for (const Field& field : fields) {
      std::memcpy(field.in.data(), buffer, field.bytes());
      buffer += field.bytes();
    }
  }

  Arena arena;
  Array packed_out, packed_in;
};

struct MultiSend {
  Staged& d;

  void send() const {
    for (const Field& f : d.fields) MPI_Send(f.out.data(), f.count, f.type(), d.peer, tag, d.comm);
  }
  void receive() const {
    for (const Field& f : d.fields) {
      MPI_Recv(f.in.data(), f.count, f.type(), d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    }
  }
};

struct MultiIsend {
  Staged& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.fields.size());

  void send() {
    for (auto* request = requests.data(); const Field& f : d.fields) {
      MPI_Isend(f.out.data(), f.count, f.type(), d.peer, tag, d.comm, request++);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
  void receive() {
    for (auto* request = requests.data(); const Field& f : d.fields) {
      MPI_Irecv(f.in.data(), f.count, f.type(), d.peer, tag, d.comm, request++);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct Packed {
  Staged& d;
  mpi::Bytes all{d.profile.bytes};

  void send() const {
    d.pack(d.packed_out.data());
    MPI_Send(d.packed_out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(d.packed_in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    d.unpack(d.packed_in.data());
  }
};

struct PackedAlloc {
  Staged& d;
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
};

struct MpiPack {
  Staged& d;
  int capacity = room();
  PackBuffer out{d.packed_out, capacity}, in{d.packed_in, capacity};

  int room() const {
    int64_t total = 0;
    int bytes = mpi::to_count(d.profile.bytes);  // skips what an int can't hold
    for (const Field& f : d.fields) {
      MPI_Pack_size(f.count, f.type(), d.comm, &bytes);
      total += bytes;
    }
    return mpi::to_count(total);
  }
  void send() {
    int position = 0;
    for (const Field& f : d.fields) {
      MPI_Pack(f.out.data(), f.count, f.type(), out.data(), capacity, &position, d.comm);
    }
    MPI_Send(out.data(), position, MPI_PACKED, d.peer, tag, d.comm);
  }
  void receive() {
    MPI_Recv(in.data(), capacity, MPI_PACKED, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    int position = 0;
    for (const Field& f : d.fields) {
      MPI_Unpack(in.data(), capacity, &position, f.in.data(), f.count, f.type(), d.comm);
    }
  }
};

struct StructType {
  Staged& d;
  mpi::Datatype sent = describe(&Field::out);
  mpi::Datatype received = describe(&Field::in);

  mpi::Datatype describe(Array Field::*side) const {
    std::vector<int> counts;
    std::vector<MPI_Aint> offsets;  // from the first array
    std::vector<MPI_Datatype> types;
    MPI_Aint first = 0, address = 0;
    MPI_Get_address((d.fields[0].*side).data(), &first);
    for (const Field& f : d.fields) {
      MPI_Get_address((f.*side).data(), &address);
      counts.push_back(f.count);
      offsets.push_back(MPI_Aint_diff(address, first));
      types.push_back(f.type());
    }
    mpi::Datatype all;
    MPI_Type_create_struct(static_cast<int>(counts.size()), counts.data(), offsets.data(),
                           types.data(), all.out());
    MPI_Type_commit(all.out());
    return all;
  }
  void send() const { MPI_Send(d.fields[0].out.data(), 1, sent, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.fields[0].in.data(), 1, received, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct InArena {
  Staged& d;
  mpi::Bytes all{d.profile.bytes};

  void send() const { MPI_Send(d.arena.out.data(), all.count, all.type, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.arena.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  Payload& payload() const { return d.arena.views; }
};

const auto declared =
    Declare<Staged>(
        {.name = "fields",
         .question = "Should several arrays go as several messages, or as one?",
         .parameters = {{"types", "[i8,f64]", "the arrays' element types", list_of(element()),
                         true},
                        {"fields", "",
                         "how many arrays, cycling through the types; by default one of each",
                         integer(1, 10'000)},
                        {"counts", "", "each array's length, in place of sizes",
                         list_of(integer(0, Value::no_limit)), true},
                        placement_parameter()},
         .sizes = "{from=64, to=4MiB, factor=4}",
         .sized_by = sized_by_counts})
        .method<MultiSend>("multi_send", "one MPI_Send for each array")
        .method<MultiIsend>("multi_isend", "one MPI_Isend for each array, then MPI_Waitall",
                            {.setup = true})
        .method<Packed>("packed", "memcpy into a buffer that is kept; one message")
        .method<PackedAlloc>("packed_alloc", "the same, with a new buffer each time")
        .method<MpiPack>("mpi_pack", "MPI_Pack into a buffer that is kept; one message")
        .method<StructType>("struct_type", "one message, with a struct datatype over the arrays",
                            {.setup = true})
        .method<InArena>("arena", "the arrays live in one allocation: one message and no copy",
                         {.role = Role::new_layout, .payload = &InArena::payload});

}  // namespace
}  // namespace mpibench::experiments
