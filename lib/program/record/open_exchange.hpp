#pragma once

#include <tuple>
#include <vector>

#include "program/record/ledger.hpp"

namespace mpibench::record {

/// The sends and receives from a first post to the last wait, or those of one collective call.
/// Peers are ranks of MPI_COMM_WORLD.
class OpenExchange {
 public:
  bool is_open() const { return opening_ != 0; }
  /// Tells this exchange from the thread's earlier ones. 0 while none is open.
  std::uint64_t serial() const { return is_open() ? serial_ : 0; }

  void open(const Event& event) {
    opening_ = event.site;
    call_ = event.call;
    ++serial_;
  }
  /// The event, as a part of the exchange if one is open.
  Event join(Event event) {
    if (!is_open()) return event;
    event.opening = opening_;
    seconds_ += event.seconds;
    if (!sends_.empty() && !has_received) delay_seconds_ += event.computed_since(end_);
    end_ = event.end();
    return event;
  }

  /// Before a send or a post. What follows an arrival may depend on it, and what repeats the first
  /// send is the next step. Either begins a new exchange, which takes the pending requests over.
  void renew_if_due(const Event& event, int peer, const void* buffer, Ledger& ledger) {
    const bool repeats =
        has_sent && !sends_.empty() && buffer == first_buffer_ && peer == sends_[0].peer;
    if (is_open() && (has_received || repeats)) renew(event, ledger);
  }

  void add_send(Call call, int peer, std::int64_t bytes, const void* buffer) {
    if (sends_.empty()) std::tie(call_, first_buffer_) = std::pair(call, buffer);
    sends_.push_back({peer, static_cast<double>(bytes)});
    peers_ = hashed(peers_, peer);
    note_arguments(buffer, bytes);
    is_plain &= peer >= 0;
  }
  void add_receive(int peer, std::int64_t bytes) {
    receives_.push_back({peer, static_cast<double>(bytes)});
    is_plain &= peer >= 0;
  }
  void note_arguments(const void* buffer, std::int64_t bytes) {
    arguments_ = hashed(arguments_, reinterpret_cast<std::uint64_t>(buffer) + (bytes << 20));
  }

  /// Books the exchange once no request is pending. One that grows too large, as beside a receive
  /// that stays posted, is given up, so that the next can be found.
  void close_if_done(Ledger& ledger) {
    if (is_open() && (pending == 0 || messages() + pending > most_messages)) close(ledger);
  }
  void close(Ledger& ledger);

  std::uint32_t opening() const { return opening_; }

  int pending = 0;
  /// Whether one of its receives has ended, and one of its sends.
  bool has_received = false, has_sent = false;
  /// As in profile::Exchange.
  bool is_plain = true, has_spare_room = false;

 private:
  static constexpr std::int64_t most_messages = 4096;

  std::int64_t messages() const { return std::ssize(sends_) + std::ssize(receives_); }
  void book(Ledger& ledger);
  void renew(const Event& event, Ledger& ledger);
  void clear();

  std::uint32_t opening_ = 0;
  Call call_{};
  const void* first_buffer_ = nullptr;
  std::uint64_t serial_ = 0, peers_ = 0, arguments_ = 0;
  std::vector<profile::Edge> sends_, receives_;
  double seconds_ = 0, delay_seconds_ = 0, end_ = 0;
};

}  // namespace mpibench::record
