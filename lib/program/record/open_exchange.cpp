#include "program/record/open_exchange.hpp"

namespace mpibench::record {
namespace {

using profile::Edge;

/// Leaves one edge for each peer, in their order. Messages may arrive in any.
void sum_by_peer(std::vector<Edge>& edges) {
  if (edges.size() < 2) return;
  if (!std::ranges::is_sorted(edges, {}, &Edge::peer)) std::ranges::sort(edges, {}, &Edge::peer);
  size_t last = 0;
  for (size_t i = 1; i < edges.size(); ++i) {
    if (edges[i].peer == edges[last].peer) {
      edges[last].bytes += edges[i].bytes;
    } else {
      edges[++last] = edges[i];
    }
  }
  edges.resize(last + 1);
}

std::uint8_t size_class_of(const std::vector<Edge>& edges) {
  double bytes = 0;
  for (const Edge& edge : edges) bytes += edge.bytes;
  return profile::size_class(static_cast<std::int64_t>(bytes));
}

void add_edges(std::vector<Edge>& sums, const std::vector<Edge>& edges) {
  sums.resize(edges.size());
  for (size_t i = 0; i < edges.size(); ++i)
    sums[i] = {edges[i].peer, sums[i].bytes + edges[i].bytes};
}

}  // namespace

void OpenExchange::book(Ledger& ledger) {
  const std::int64_t count = messages();
  sum_by_peer(receives_);
  std::uint64_t hash = hashed(peers_, std::uint64_t{opening_} << 32 | sends_.size() << 17 |
                                          (is_plain ? 1 << 16 : 0) | size_class_of(sends_) << 8 |
                                          size_class_of(receives_));
  for (const Edge& edge : receives_) hash = hashed(hash, edge.peer);
  profile::Exchange* const entry = ledger.exchange(hash, sends_.size() + receives_.size());
  if (entry == nullptr) return ledger.lose_exchange(opening_, count);
  entry->opening = opening_;
  entry->call = static_cast<std::uint16_t>(call_);
  entry->is_plain = is_plain;
  entry->has_spare_room |= has_spare_room;
  entry->messages += count;
  entry->time.add(seconds_);
  entry->delay_seconds += delay_seconds_;
  add_edges(entry->sends, sends_);
  add_edges(entry->receives, receives_);
  if (std::ranges::count(entry->last_arguments, arguments_) == 0)
    entry->last_arguments[entry->fresh++ % entry->last_arguments.size()] = arguments_;
}

void OpenExchange::close(Ledger& ledger) {
  if (!is_open()) return;
  if (pending > 0 && !has_received) {
    ledger.lose_exchange(opening_, messages());
  } else if (messages() > 0) {
    book(ledger);
  }
  opening_ = 0;
  pending = 0;
  clear();
}

void OpenExchange::renew(const Event& event, Ledger& ledger) {
  book(ledger);
  clear();
  opening_ = event.site;
  call_ = event.call;
}

void OpenExchange::clear() {
  is_plain = true;
  has_spare_room = has_received = has_sent = false;
  peers_ = arguments_ = 0;
  sends_.clear();
  receives_.clear();
  seconds_ = delay_seconds_ = 0;
}

}  // namespace mpibench::record
