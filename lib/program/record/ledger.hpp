#pragma once

#include <mpi.h>

#include <array>
#include <unordered_map>

#include "program/profile/recording.hpp"
#include "program/record/calls.hpp"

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

/// One rank's counts. Its memory grows with the number of call sites, not with the run time.
class Ledger {
 public:
  /// Counts an operation. The reference that it returns stays valid.
  [[gnu::always_inline]] Tally& book(Key key, std::int64_t bytes, double seconds) {
    key.size_class = profile::size_class(bytes);
    const Words words = words_of(key);
    auto& [known, tally] = recent_[Hash()(words) >> 56];
    if (tally == nullptr || known.address != words.address || known.shape != words.shape ||
        known.rest != words.rest) {
      known = words;
      tally = &find(key);
    }
    tally->starting.add(seconds);
    tally->bytes += static_cast<double>(bytes);
    return *tally;
  }
  Tally& not_understood(const Event& event) {
    return book({.call = static_cast<std::uint16_t>(event.call)}, 0, event.seconds);
  }
  void count(const Event& event) {
    totals_[static_cast<size_t>(event.call)].add(event.seconds);
    last_return_ = event.start + event.seconds;
  }
  double last_return() const { return last_return_; }

  Type type(MPI_Datatype handle, bool is_sent = false) {
    if (last_type_ == nullptr || last_type_->first != handle) look_up(handle);
    const Type known = last_type_->second;
    if (is_sent && known.fresh) last_type_->second.fresh = false;
    return known;
  }
  /// A freed handle may come back as another type.
  void forget(MPI_Datatype handle) {
    types_.erase(handle);
    last_type_ = nullptr;
  }

  /// The counts so far, with addresses made relative to their modules, so that all ranks agree.
  profile::Recording recording() const;

 private:
  /// A key in three registers. Written byte by byte and read back, it would stall the processor.
  struct Words {
    std::uint64_t address, shape, rest;
  };
  static Words words_of(const Key& key) {
    static_assert(static_cast<int>(Call::count) <= 256);
    const std::uint32_t small = key.call | static_cast<std::uint32_t>(key.kind) << 8 |
                                key.size_class << 12 | key.tag_class << 19 | key.op << 23 |
                                (key.in_place ? 1 << 27 : 0);
    return {key.address, key.shape, static_cast<std::uint64_t>(key.number) << 32 | small};
  }
  struct Hash {
    size_t operator()(const Words& words) const noexcept {
      return (words.address + words.shape + words.rest) * 0x9e3779b97f4a7c15;
    }
    size_t operator()(const Key& key) const noexcept { return (*this)(words_of(key)); }
  };

  Tally& find(const Key& key);
  void look_up(MPI_Datatype handle);
  Type describe(MPI_Datatype handle);

  std::unordered_map<Key, Tally, Hash> tallies_;
  std::array<std::pair<Words, Tally*>, 256> recent_{};
  std::array<profile::Timing, static_cast<size_t>(Call::count)> totals_{};
  std::unordered_map<MPI_Datatype, Type> types_;
  std::pair<const MPI_Datatype, Type>* last_type_ = nullptr;
  std::map<std::uint64_t, profile::Shape> shapes_;
  size_t shape_bytes_ = 0;
  double last_return_ = 0;
};

}  // namespace mpibench::record
