#pragma once

#include <mpi.h>

#include <array>
#include <unordered_map>

#include "profile/recording.hpp"
#include "record/calls.hpp"

namespace mpibench::record {

using profile::Key;
using profile::Kind;
using profile::Tally;

/// A call that has returned.
struct Event {
  Call call;
  std::uint64_t address = 0;
  double start = 0, seconds = 0;

  Key key(Kind kind) const {
    return {.address = address, .call = static_cast<std::uint16_t>(call), .kind = kind};
  }
  Event share(double part) const { return {call, address, start, seconds * part}; }
};

struct Type {
  std::int64_t size = 0;
  std::uint64_t shape = 0;
  bool derived = false;
  /// Whether it has not been sent before.
  bool fresh = false;
};

/// One rank's counts. It grows with the program's text, and not with its run time.
class Ledger {
 public:
  /// Counts an operation. The tally stays where it is.
  Tally& book(Key key, std::int64_t bytes, double seconds);
  Tally& not_understood(const Event& event) {
    return book({.call = static_cast<std::uint16_t>(event.call)}, 0, event.seconds);
  }
  void count(const Event& event) {
    totals_[static_cast<size_t>(event.call)].add(event.seconds);
    last_return_ = event.start + event.seconds;
  }
  double last_return() const { return last_return_; }

  Type type(MPI_Datatype handle, bool is_sent = false);
  /// A freed handle may come back as another type.
  void forget(MPI_Datatype handle) { types_.erase(handle); }

  /// With addresses that mean the same on every rank.
  profile::Recording recording() const;

 private:
  struct Hash {
    size_t operator()(const Key& key) const noexcept;
  };

  Type describe(MPI_Datatype handle);

  std::unordered_map<Key, Tally, Hash> tallies_;
  std::array<profile::Timing, static_cast<size_t>(Call::count)> totals_{};
  std::unordered_map<MPI_Datatype, Type> types_;
  std::map<std::uint64_t, profile::Shape> shapes_;
  size_t shape_bytes_ = 0;
  double last_return_ = 0;
};

}  // namespace mpibench::record
