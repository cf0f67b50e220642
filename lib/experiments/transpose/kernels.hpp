#pragma once

#include "device/launches.hpp"
#include "experiments/common/route.hpp"
#include "experiments/transpose/workload.hpp"

namespace mpibench::experiments {

/// Room on the device for the blocks of all members. Those that need no unpacking arrive in
/// `after`.
struct BlocksOnDevice {
  explicit BlocksOnDevice(TransposeData& d)
      : out(d.memory.add(d.before.size())),
        in(d.needs_no_unpacking() ? d.after : d.memory.add(d.after.size())) {}

  Array out, in;
};

struct PinnedBlocks {
  explicit PinnedBlocks(TransposeData& d)
      : out(d.memory.add_scratch(d.before.size())), in(d.memory.add_scratch(d.after.size())) {}

  Array out, in;
};

/// One launch that packs the columns of all other members.
inline device::CopyKernel packing_kernel(const TransposeData& d) {
  const int64_t size = d.element.size;
  std::vector<device::Nest> nests;
  for (int peer = 0; peer < d.members; ++peer) {
    if (peer == d.member) continue;
    const int64_t row = d.columns[peer].count * size;
    nests.push_back({.array_offset = d.columns[peer].first * size,
                     .packed_offset = d.sent_start(peer) * size,
                     .row_bytes = row,
                     .loops = {{{d.planes * d.rows[d.member].count, d.all_columns * size, row}}}});
  }
  return device::CopyKernel(nests);
}

/// One launch that stores blocks in `after`: this rank's `own`, straight from `before`, or else the
/// packed ones of all other members.
struct StoringKernel {
  StoringKernel(const TransposeData& d, bool own) : after(d.after) {
    const int64_t size = d.element.size, width = d.columns[d.member].count;
    const int64_t pitch = (own ? d.all_columns : width) * size, matrix = d.all_rows * width * size;
    std::vector<device::TurnKernel::Matrices> turned;
    std::vector<device::Nest> straight;
    for (int peer = 0; peer < d.members; ++peer) {
      if ((peer == d.member) != own) continue;
      const auto [first, count] = d.rows[peer];
      const int64_t from = (own ? d.columns[peer].first : d.received_start(peer)) * size;
      turned.push_back({{from, pitch, count * pitch},
                        {first * size, d.all_rows * size, matrix},
                        count,
                        width,
                        d.planes});
      straight.push_back(
          {.array_offset = first * width * size,
           .packed_offset = from,
           .row_bytes = width * size,
           .loops = {{{count, width * size, pitch}, {d.planes, matrix, count * pitch}}}});
    }
    if (d.reorder) {
      turning.emplace(turned, d.element.size);
    } else {
      copying.emplace(straight);
    }
  }

  void launch(const device::Stream& stream, const std::byte* from) const {
    turning ? turning->turn(stream, from, after.data())
            : copying->unpack(stream, from, after.data());
  }

  Array after;
  std::optional<device::TurnKernel> turning;
  std::optional<device::CopyKernel> copying;
};

/// The own block is stored in a stream of its own, while the others travel.
template <class ForKernels, class ForMpi>
struct KernelBlocks {
  using Buffers = Route<ForKernels, ForMpi>;

  explicit KernelBlocks(TransposeData& data) : d(data) {
    for (int peer = 0; peer < d.members; ++peer) {
      sent.push_back(peer == d.member ? 0 : d.sent_to(peer));
      received.push_back(peer == d.member ? 0 : d.received_from(peer));
      sent_starts.push_back(d.sent_start(peer));
      received_starts.push_back(d.received_start(peer));
    }
  }
  /// The bytes of an array of blocks before this rank's own, and those after it.
  std::array<Block, 2> around(int64_t start, Array all) const {
    const int64_t end = (start + d.sent_to(d.member)) * d.element.size;
    return {{{0, start * d.element.size}, {end, all.size() - end}}};
  }
  void run() const {
    packer.pack(stream, d.before.data(), route.for_kernels.out.data());
    for (const Block part : around(sent_starts[d.member], d.before)) route.copy_out(stream, part);
    own.launch(beside, d.before.data());
    stream.synchronize();
    MPI_Alltoallv(route.for_mpi.out.data(), sent.data(), sent_starts.data(), d.element.type,
                  route.for_mpi.in.data(), received.data(), received_starts.data(), d.element.type,
                  d.group);
    for (const Block part : around(received_starts[d.member], d.after)) route.copy_in(stream, part);
    if (route.for_kernels.in.data() != d.after.data())
      others.launch(stream, route.for_kernels.in.data());
    stream.synchronize();
    beside.synchronize();
  }

  TransposeData& d;
  Buffers route = buffers<Buffers>(d);
  device::Stream stream{d.memory.space(), device::Stream::Priority::urgent};
  device::Stream beside{d.memory.space()};
  device::CopyKernel packer = packing_kernel(d);
  StoringKernel own{d, true}, others{d, false};
  std::vector<int> sent, sent_starts, received, received_starts;
};

}  // namespace mpibench::experiments
