#include <cmath>

#include "experiments/common/window.hpp"
#include "experiments/transpose/kernels.hpp"
#include "experiments/transpose/workload.hpp"

namespace mpibench::experiments {
namespace {

/// Room for the packed blocks of all members. Blocks that need no unpacking arrive in `after`.
struct PackedBlocks {
  explicit PackedBlocks(TransposeData& d)
      : out(d.memory.add_scratch(d.before.size())),
        in(d.needs_no_unpacking() ? d.after : d.memory.add_scratch(d.after.size())) {}

  Array out, in;
};

struct Alltoallv {
  using Buffers = PackedBlocks;

  TransposeData& d;
  PackedBlocks packed = buffers<PackedBlocks>(d);
  std::vector<int> sent, sent_starts, received, received_starts;

  explicit Alltoallv(TransposeData& data) : d(data) {
    for (int peer = 0; peer < d.members; ++peer) {
      sent.push_back(peer == d.member ? 0 : d.sent_to(peer));  // the own block needs no packing
      received.push_back(peer == d.member ? 0 : d.received_from(peer));
      sent_starts.push_back(d.sent_start(peer));
      received_starts.push_back(d.received_start(peer));
    }
  }
  void run() const {
    for (int peer = 0; peer < d.members; ++peer) {
      if (peer != d.member) d.pack(peer, d.at(packed.out, sent_starts[peer]));
    }
    MPI_Alltoallv(packed.out.data(), sent.data(), sent_starts.data(), d.element.type,
                  packed.in.data(), received.data(), received_starts.data(), d.element.type,
                  d.group);
    for (int peer = 0; peer < d.members && !d.needs_no_unpacking(); ++peer) {
      if (peer != d.member) d.unpack(peer, d.at(packed.in, received_starts[peer]));
    }
    d.take(d.member, d.before.data());
  }
};

struct Alltoallw {
  TransposeData& d;
  std::vector<mpi::Datatype> owners;
  std::vector<MPI_Datatype> sent, received;
  std::vector<int> sent_counts, received_counts, zeros = std::vector<int>(d.members);

  /// With a `share` below 1 it moves only the first rows of each block.
  explicit Alltoallw(TransposeData& data, double share = 1) : d(data) {
    const auto part = [](int64_t count, double of) {
      return static_cast<int64_t>(std::ceil(std::min(of, 1.0) * static_cast<double>(count)));
    };
    const int64_t planes = part(d.planes, share), width = d.columns[d.member].count;
    const auto rows_of = [&](int member) {
      return part(d.rows[member].count, share * static_cast<double>(d.planes));
    };
    for (int peer = 0; peer < d.members; ++peer) {
      const int64_t first = d.rows[peer].first, count = rows_of(peer);
      sent.push_back(nest(d.columns[peer].first, {{d.columns[peer].count, 1},
                                                  {planes * rows_of(d.member), d.all_columns}}));
      received.push_back(
          d.reorder ? nest(first, {{width, d.all_rows}, {count, 1}, {planes, d.all_rows * width}})
                    : nest(first * width, {{count * width, 1}, {planes, d.all_rows * width}}));
      sent_counts.push_back(d.sent_to(peer) > 0 ? 1 : 0);
      received_counts.push_back(d.received_from(peer) > 0 ? 1 : 0);
    }
  }
  /// Loops of a count and a stride, the innermost first, from the element `start` on. The type
  /// holds that offset, since the call's displacements in bytes would overflow first.
  MPI_Datatype nest(int64_t start, std::initializer_list<std::pair<int64_t, int64_t>> loops) {
    MPI_Datatype type = d.element.type;
    for (const auto& [count, stride] : loops) {
      if (count == 0) return d.element.type;
      MPI_Datatype* outer = owners.emplace_back().out();
      if (type == d.element.type && stride == 1) {
        MPI_Type_contiguous(static_cast<int>(count), type, outer);
      } else {
        MPI_Type_create_hvector(static_cast<int>(count), 1, stride * d.element.size, type, outer);
      }
      type = *outer;
    }
    const MPI_Aint offset = start * d.element.size;
    MPI_Type_create_hindexed_block(1, 1, &offset, type, owners.emplace_back().out());
    MPI_Type_commit(owners.back().out());
    return owners.back();
  }
  void run() const {
    MPI_Alltoallw(d.before.data(), sent_counts.data(), zeros.data(), sent.data(), d.after.data(),
                  received_counts.data(), zeros.data(), received.data(), d.group);
  }
};

/// One block at a time, through the same two buffers, which stay in the cache.
struct Pairwise {
  using Buffers = PackedBlocks;

  TransposeData& d;
  PackedBlocks packed = buffers<PackedBlocks>(d);

  void run() const {
    for (int step = 1; step < d.members; ++step) {
      const int to = (d.member + step) % d.members,
                from = (d.member + d.members - step) % d.members;
      std::byte* in = d.at(packed.in, d.needs_no_unpacking() ? d.received_start(from) : 0);
      d.pack(to, packed.out.data());
      MPI_Sendrecv(packed.out.data(), d.sent_to(to), d.element.type, to, tag, in,
                   d.received_from(from), d.element.type, from, tag, d.group, MPI_STATUS_IGNORE);
      if (!d.needs_no_unpacking()) d.unpack(from, in);
    }
    d.take(d.member, d.before.data());
  }
};

/// Each block leaves as soon as it is packed, and is unpacked as soon as it has come.
struct Pipelined {
  using Buffers = PackedBlocks;

  explicit Pipelined(TransposeData& data) : d(data) {
    for (int step = 1; step < d.members; ++step) peers.push_back((d.member + step) % d.members);
  }
  void start(const std::byte* own_rows) {
    for (size_t i = 0; i < peers.size(); ++i) {
      MPI_Irecv(d.at(packed.in, d.received_start(peers[i])), d.received_from(peers[i]),
                d.element.type, peers[i], tag, d.group, &receives[i]);
    }
    for (size_t i = 0; i < peers.size(); ++i) {
      std::byte* out = d.at(packed.out, d.sent_start(peers[i]));
      d.pack(peers[i], out, own_rows);
      MPI_Isend(out, d.sent_to(peers[i]), d.element.type, peers[i], tag, d.group, &sends[i]);
    }
  }
  void finish() {
    const auto count = static_cast<int>(peers.size());
    for (int left = count, i = 0; left > 0; --left) {
      MPI_Waitany(count, receives.data(), &i, MPI_STATUS_IGNORE);
      if (!d.needs_no_unpacking()) d.unpack(peers[i], d.at(packed.in, d.received_start(peers[i])));
    }
    MPI_Waitall(count, sends.data(), MPI_STATUSES_IGNORE);
  }
  void run() {
    start(d.before.data());
    d.take(d.member, d.before.data());
    finish();
  }

  TransposeData& d;
  PackedBlocks packed = buffers<PackedBlocks>(d);
  std::vector<int> peers;
  std::vector<MPI_Request> sends = std::vector<MPI_Request>(d.members), receives = sends;
};

/// The array lies in shared memory, from which the ranks on a node take their columns in one pass.
/// Blocks for other nodes are pipelined.
struct SharedWindow : Pipelined {
  struct Buffers {
    explicit Buffers(TransposeData& d) {
      buffers<PackedBlocks>(d);
      d.memory.expect(d.before.size());  // the window
    }
  };

  explicit SharedWindow(TransposeData& data) : Pipelined(data) {
    d.require_fixed_buffers();
    MPI_Comm_split_type(d.group, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out());
    window = allocate_window(node, d.before.size() + 1, &own, true);
    for (int peer = 0; peer < d.members; ++peer)
      shared.push_back(shared_memory_of(window, d.group, peer));
    std::erase_if(peers, [&](int peer) { return shared[peer] != nullptr; });
  }
  void begin() const { MPI_Win_lock_all(MPI_MODE_NOCHECK, window); }
  void end() const { MPI_Win_unlock_all(window); }
  void run() {
    start(own);
    MPI_Win_sync(window);
    MPI_Barrier(node);
    MPI_Win_sync(window);
    for (int step = 0; step < d.members; ++step) {
      const int peer = (d.member + step) % d.members;
      if (shared[peer] != nullptr) d.take(peer, shared[peer]);
    }
    finish();
    MPI_Barrier(node);  // nobody may change its rows while another reads them
  }
  Payload& payload() { return rows; }

  mpi::Comm node;
  mpi::Window window;
  std::byte* own = nullptr;
  TransposePayload rows = d.payload_from({&own, 0, d.before.size()});
  std::vector<const std::byte*> shared;
};

constexpr auto packing = "packing", by_kernel = "a kernel";

const auto declared_transpose =
    Declare<TransposeData>(
        {.name = "transpose",
         .question = "How should an array that is spread over the ranks be transposed?",
         .parameters = {{"shape", "[512,512]",
                         "the whole array, in 2 or 3 dimensions, the last fastest; sizes scale it",
                         list_of(integer(1)), true},
                        {"type", "f64", "the elements' type", element()},
                        {"process_grid", "",
                         "[P] ranks with slabs, or [P, Q] with pencils; by default slabs",
                         list_of(integer(1, max_ranks)), true},
                        job_parameter({"reorder", "true",
                                       "whether the receiver's fastest index changes, as in an FFT",
                                       true_or_false()}),
                        ranks_parameter(),
                        ranks_per_node_parameter(),
                        spread_parameter(),
                        nodes_parameter(),
                        memory_parameter(false)},
         .sizes = "",
         .team = transpose_team,
         .timed = [](const Value&) { return "a whole transpose"; },
         .ways = {{"packing and MPI_Alltoallv", {"alltoallv"}},
                  {"MPI_Alltoallw with datatypes", {"alltoallw"}},
                  {"point-to-point messages", {"pairwise", "pipelined"}},
                  {"packing with a kernel", {"kernel", "kernel_pinned", "kernel_staged"}}}})
        .method<Alltoallv>("alltoallv", "pack, MPI_Alltoallv, and unpack with tiled loops",
                           {.idiom = packing, .setup = true})
        .method<Alltoallw>("alltoallw", "MPI_Alltoallw, with a datatype for each block",
                           {.idiom = "datatypes", .setup = true, .needs = any_space()})
        .method<Pairwise>("pairwise",
                          "pack, MPI_Sendrecv and unpack, with one rank after the other",
                          {.idiom = packing})
        .method<Pipelined>("pipelined",
                           "send each block once it is packed, and unpack it once it has come",
                           {.idiom = packing})
        .method<SharedWindow>("shared_window",
                              "ranks on a node read each other's rows from shared memory",
                              {.role = Role::new_layout,
                               .setup = true,
                               .begin = &SharedWindow::begin,
                               .end = &SharedWindow::end,
                               .payload = &SharedWindow::payload})
        .method<KernelBlocks<BlocksOnDevice, BlocksOnDevice>>(
            "kernel", "kernels pack and turn the blocks; MPI_Alltoallv on the device",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(false)})
        .method<KernelBlocks<PinnedBlocks, PinnedBlocks>>(
            "kernel_pinned", "the same, but the kernels write and read pinned memory",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(true)})
        .method<KernelBlocks<BlocksOnDevice, PinnedBlocks>>(
            "kernel_staged", "the same on the device, with copies to pinned memory and back",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(true)});

}  // namespace

measure::Trial TransposeData::part_of(std::string_view /*method*/, double share) {
  return [part = std::make_shared<Alltoallw>(*this, share)] { part->run(); };
}

}  // namespace mpibench::experiments
