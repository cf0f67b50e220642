#pragma once

#include <functional>
#include <memory>

#include "mpibench/mpi.hpp"
#include "mpibench/workload.hpp"

namespace mpibench {

/// The leader is the origin and its peer the target, unless the accesses go both ways.
///
/// A method takes a window from make_window(), and returns it from its payload(). Its run() opens
/// an epoch, calls access() on each origin, and closes the epoch. If `alternates` is set, it does
/// so twice: with the leader as the origin, and then with its peer.
struct Rma : Paired {
  static constexpr auto experiment = "rma";

  enum class Access { put, get, get_accumulate, accumulate, fetch_and_op, compare_and_swap };

  /// An MPI window that knows what must be in it.
  struct Window : Payload {
    virtual operator MPI_Win() const = 0;
  };
  /// For a method that keeps an epoch open from its begin() to its end(). The window's data is
  /// written anew between `close` and `open`.
  struct Epochs {
    std::function<void()> open = [] {}, close = [] {};
    /// Whether it synchronises with locks, so that the target takes no part.
    bool passive = false;
    /// Whether such a method holds its lock from `open` to `close`, or else only within run().
    bool keeps_lock = true;
  };

  /// Creates a window. Collective.
  virtual std::unique_ptr<Window> make_window(Epochs epochs) = 0;

  template <class Code>
  void admit() const {
    static_assert(
        requires(Code & method) { method.payload(); },
        "a method of this experiment needs a payload() that returns its window");
  }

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
  /// The number of accesses between two synchronisations.
  const int accesses;
  const int lock;
  /// Whether the two ranks are the origin one after the other.
  const bool alternates;
  const bool is_origin, is_target;
  /// The bytes of one access.
  int64_t bytes = 0;
  mpi::Bytes message;
  Array out, in, compared;

 protected:
  explicit Rma(const Context& context);
};

}  // namespace mpibench
