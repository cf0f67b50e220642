#pragma once

#include <array>
#include <unordered_map>
#include <utility>

#include "program/profile/recording.hpp"
#include "program/record/call_sites.hpp"
#include "program/record/calls.hpp"
#include "program/record/handles.hpp"

namespace mpibench::record {

using profile::Key;
using profile::Kind;
using profile::Tally;

/// A call that has returned.
struct Event {
  Call call;
  /// Whether its site sends or receives pickles, and whether it is past the start-up.
  bool pickles = false, is_repeated = false;
  /// The numbers of its site, and of the site that opened its exchange.
  std::uint32_t site = 0, opening = 0;
  double start = 0, seconds = 0;

  Key key(Kind kind) const {
    return {
        .site = site, .opening = opening, .call = static_cast<std::uint16_t>(call), .kind = kind};
  }
  Event share(double part) const {
    return {call, pickles, is_repeated, site, opening, start, seconds * part};
  }
  double end() const { return start + seconds; }
  /// The computation since an earlier call ended. The recorder's own work there is none.
  double computed_since(double time) const {
    constexpr double booking_seconds = 150e-9;
    return std::max(start - time - booking_seconds, 0.0);
  }
};

/// Adds an argument to a hash of those before it. Quick, and good enough to notice a change.
inline std::uint64_t hashed(std::uint64_t hash, std::uint64_t argument) {
  return (hash ^ hash >> 29 ^ argument) * 0x9e3779b97f4a7c15;
}

/// One rank's counts. Its memory grows with the number of call sites, not with the run time.
class Ledger {
 public:
  Ledger(int own_rank, int ranks)
      : rank(own_rank), ranks_(ranks), ranks_per_cell_(profile::ranks_per_cell(ranks)) {}

  /// The tally of an operation. The reference stays valid.
  [[gnu::always_inline]] Tally& tally(Key key, std::int64_t bytes) {
    key.size_class = profile::size_class(bytes);
    const Words words = words_of(key);
    auto& [known, found] = recent_[Hash()(words) >> 56];
    if (found == nullptr || known.sites != words.sites || known.shape != words.shape ||
        known.rest != words.rest) {
      known = words;
      found = &find(key);
    }
    return *found;
  }
  static Tally& book(Tally& tally, std::int64_t bytes, double seconds) {
    tally.starting.add(seconds);
    tally.bytes += static_cast<double>(bytes);
    return tally;
  }
  [[gnu::always_inline]] Tally& book(Key key, std::int64_t bytes, double seconds) {
    return book(tally(key, bytes), bytes, seconds);
  }
  Tally& not_understood(const Event& event) {
    return book(event.key(Kind::other), 0, event.seconds);
  }

  /// The entry for the exchanges with this hash, or null if there is no room for it.
  profile::Exchange* exchange(std::uint64_t hash, size_t edges);
  void lose_exchange(std::uint32_t opening, std::int64_t messages) {
    lost_messages_[opening] += messages;
  }

  /// Notes who talks to whom. `peer` is a rank of MPI_COMM_WORLD.
  void note_sent(const Event& event, int peer, std::int64_t bytes) {
    if (event.is_repeated && peer >= 0 && peer < ranks_ && peer != rank)
      sent_[ranks_per_cell_ == 1 ? peer : peer / ranks_per_cell_] += static_cast<double>(bytes);
  }

  void count(const Event& event) {
    Total& total = totals_[static_cast<size_t>(event.call)];
    ++total.count;
    total.seconds += event.seconds;
    ++calls_;
    last_return_ = event.end();
  }
  /// A poll that has found nothing. In a tight loop of these, the time between two is waiting too.
  Event as_poll(Event event) {
    constexpr double tight_loop = 300e-9;
    const double gap = event.start - std::exchange(last_poll_, event.end());
    if (gap < 0 || gap > tight_loop) return event;
    totals_[static_cast<size_t>(event.call)].seconds += gap;
    event.start -= gap;
    event.seconds += gap;
    return event;
  }
  std::int64_t calls() const { return calls_; }
  double last_return() const { return last_return_; }

  /// The counts so far, with the sites identified so that all ranks agree.
  profile::Recording recording(double seconds, const profile::Network& network) const;

  /// In MPI_COMM_WORLD.
  const int rank;
  CallSites sites;
  Types types;
  Communicators communicators;

 private:
  /// A key in three registers. Written byte by byte and read back, it would stall the processor.
  struct Words {
    std::uint64_t sites, shape, rest;
  };
  static Words words_of(const Key& key) {
    static_assert(static_cast<int>(Call::count) <= 256);
    const std::uint32_t small = key.call | static_cast<std::uint32_t>(key.kind) << 8 |
                                key.size_class << 12 | key.tag_class << 19 | key.op << 23 |
                                (key.in_place ? 1 << 27 : 0);
    return {key.site | key.opening << 32, key.shape,
            static_cast<std::uint64_t>(key.number) << 32 | small};
  }
  struct Hash {
    size_t operator()(const Words& words) const noexcept {
      return (words.sites * 0xd6e8feb86659fd93 + words.shape + words.rest) * 0x9e3779b97f4a7c15;
    }
    size_t operator()(const Key& key) const noexcept { return (*this)(words_of(key)); }
  };
  struct Total {
    std::int64_t count = 0;
    double seconds = 0;
  };

  Tally& find(const Key& key);
  Tally finished(const Key& key, Tally tally, const profile::Network& network) const;
  profile::Exchange finished(profile::Exchange exchange, const profile::Network& network) const;

  int ranks_, ranks_per_cell_;
  std::unordered_map<Key, Tally, Hash> tallies_;
  std::array<std::pair<Words, Tally*>, 256> recent_{};
  std::map<std::uint64_t, profile::Exchange> exchanges_;
  size_t edges_ = 0;
  std::map<std::uint32_t, std::int64_t> lost_messages_;
  std::array<double, profile::most_traffic_cells> sent_{};
  std::array<Total, static_cast<size_t>(Call::count)> totals_{};
  std::int64_t calls_ = 0;
  double last_return_ = 0, last_poll_ = 0;
};

}  // namespace mpibench::record
