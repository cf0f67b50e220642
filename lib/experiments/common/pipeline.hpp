#pragma once

#include <span>

#include "experiments/common/slices.hpp"

namespace mpibench::experiments {

/// Pinned staging memory: `count` slots of `bytes` for sending, and as many for receiving.
struct Slots {
  explicit Slots(Workload& d) : Slots(d.memory, d.profile.bytes, 1) {}
  explicit Slots(Bandwidth& d) : Slots(d.memory, d.profile.bytes, d.window) {}
  Slots(Memory& memory, int64_t message, int64_t messages)
      : bytes(slice_bytes(message)),
        count(static_cast<int>(
            std::min(messages * (message / std::max(bytes, 1) + 1),
                     std::clamp<int64_t>((32 << 20) / std::max(bytes, 1), 8, 64)))),
        out(memory.add_scratch(int64_t{bytes} * count)),
        in(memory.add_scratch(out.size())) {}

  int bytes = 0, count = 0;
  Array out, in;
};

/// Slices go from the device to pinned memory, through MPI, and to the peer's device. While one is
/// in flight, later ones are copied from the device, and earlier ones to it.
struct Pipeline {
  Pipeline(Paired& data, const Slots& room) : d(data), slots(room) {
    for (int i = 0; i < slots.count; ++i) {
      fetched.emplace_back(down);
      landed.emplace_back(up);
    }
  }

  void move(std::span<const Slice> out, std::span<const Slice> in) {
    pass_on(out, in);
    if (!in.empty()) up.synchronize();
  }
  /// The same, but the last copies to the device may still be queued in `up`.
  void pass_on(std::span<const Slice> out, std::span<const Slice> in) {
    const size_t n = slots.count, lag = n / 2;
    for (size_t i = 0; i < std::min(n, in.size()); ++i) post(in[i], i);
    for (size_t i = 0; i < std::min(n, out.size()); ++i) fetch(out[i], i);
    for (size_t i = 0; i < std::max(out.size(), in.size()); ++i) {
      const size_t reused = (i + n - lag) % n, next = i + n - lag;
      if (i < out.size()) {
        fetched[i % n].synchronize();
        MPI_Isend(place(out[i], slots.out, i % n), out[i].bytes, MPI_BYTE, d.peer, tag, d.comm,
                  &sends[i % n]);
      }
      if (i >= lag && next < out.size()) {
        MPI_Wait(&sends[reused], MPI_STATUS_IGNORE);
        fetch(out[next], reused);
      }
      if (i < in.size()) {
        MPI_Wait(&receives[i % n], MPI_STATUS_IGNORE);
        if (!is_ready(in[i])) in[i].scatter(up, place(in[i], slots.in, i % n));
        if (i + n < in.size()) landed[i % n].record();
      }
      if (i >= lag && next < in.size()) {
        landed[reused].synchronize();
        post(in[next], reused);
      }
    }
    MPI_Waitall(static_cast<int>(std::min(n, out.size())), sends.data(), MPI_STATUSES_IGNORE);
  }

  void fetch(const Slice& slice, size_t slot) const {
    if (!is_ready(slice)) slice.gather(down, place(slice, slots.out, slot));
    fetched[slot].record();
  }
  void post(const Slice& slice, size_t slot) {
    MPI_Irecv(place(slice, slots.in, slot), slice.bytes, MPI_BYTE, d.peer, tag, d.comm,
              &receives[slot]);
  }

  /// Whether MPI can use the slice where it lies: it is on the host, and contiguous.
  bool is_ready(const Slice& slice) const {
    return on_host && slice.copies.size() == 1 && slice.copies[0].rows == 1;
  }
  std::byte* place(const Slice& slice, Array room, size_t slot) const {
    return is_ready(slice) ? slice.array.data() + slice.copies[0].offset
                           : room.data() + slot * slots.bytes;
  }

  Paired& d;
  const Slots& slots;
  bool on_host = !device::is_on_device(d.memory.space());
  device::Stream down{d.memory.space()}, up{d.memory.space()};
  std::vector<device::Event> fetched, landed;
  std::vector<MPI_Request> sends = std::vector<MPI_Request>(slots.count), receives = sends;
};

}  // namespace mpibench::experiments
