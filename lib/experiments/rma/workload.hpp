#pragma once

#include "experiments/common/reduction.hpp"

namespace mpibench::experiments {

// In the order of access_names().
enum class Access { put, get, get_accumulate, accumulate, fetch_and_op, compare_and_swap };
const std::vector<std::string>& access_names();

/// The leader is the origin and its peer the target, unless the accesses go both ways.
struct Rma : Paired {
  explicit Rma(const Context& context);

  void begin_sample() override { in_sample = true; }
  void end_sample() override { in_sample = false; }

  /// All the accesses of one epoch, each to its own part of the window.
  void access(MPI_Win win) const { access(win, out.data(), in.data(), compared.data()); }
  void access(MPI_Win win, const std::byte* from, std::byte* to, const std::byte* expected) const {
    const auto [n, t] = message;
    for (int64_t i = 0, at = 0; i < accesses; ++i, at += bytes) {
      switch (operation) {  // clang-format off
        case Access::put:              MPI_Put(from + at, n, t, peer, at, n, t, win); break;
        case Access::get:              MPI_Get(to + at, n, t, peer, at, n, t, win); break;
        case Access::accumulate:       MPI_Accumulate(from + at, n, t, peer, at, n, t, MPI_SUM, win); break;
        case Access::get_accumulate:   MPI_Get_accumulate(from + at, n, t, to + at, n, t, peer, at, n, t, MPI_SUM, win); break;
        case Access::fetch_and_op:     MPI_Fetch_and_op(from + at, to + at, t, peer, at, MPI_SUM, win); break;
        case Access::compare_and_swap: MPI_Compare_and_swap(from + at, expected + at, to + at, t, peer, at, win); break;
      }  // clang-format on
    }
  }

  bool computes() const { return operation != Access::put && operation != Access::get; }
  bool adds() const { return computes() && operation != Access::compare_and_swap; }

  const Access operation;
  const Element& element;
  /// For each synchronisation.
  const int accesses;
  const int lock;
  /// Whether the two ranks are the origin one after the other.
  const bool alternates;
  const bool is_origin, is_target;
  /// Of one access.
  int64_t bytes = 0;
  mpi::Bytes message;
  Array out, in, compared;
  /// Unless `memory` is the host's, in which the library allocates the windows: their memory.
  std::optional<Array> exposed;
  /// For `staged`: room on the host for these four.
  Array host_out, host_in, host_compared, host_exposed;
  /// Whether either end has its arrays on a device that the host can't touch.
  bool has_device = false;
  bool in_sample = false;
};

/// A window, and what must be in it afterwards. Its owner reads and writes it
/// only while no access epoch is open.
class Exposed : public Payload {
 public:
  /// What a method keeps open throughout a sample.
  struct Epochs {
    std::function<void()> open, close;
    bool passive;
  };

  /// With `staged`, the window lies on the host's copy of the target's array.
  Exposed(Rma& data, Epochs epochs, bool staged = false);

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

  operator MPI_Win() const { return window_; }

 private:
  template <class Use>
  void locally(Use use);
  void write_window(Pass pass);
  mpi::Window make_window(bool staged);

  Rma& d;
  Epochs epochs_;
  std::byte* base_ = nullptr;
  Array exposed_;
  mpi::Window window_;
  /// For the accesses that move bytes. The others add an origin's operands to a target's.
  Parcels origin_, target_;
  Operands operands_;
};

}  // namespace mpibench::experiments
