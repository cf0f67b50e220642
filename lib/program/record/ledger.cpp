#include "program/record/ledger.hpp"

namespace mpibench::record {

Tally& Ledger::find(const Key& key) { return profile::tally_for(tallies_, key); }

profile::Exchange* Ledger::exchange(std::uint64_t hash, size_t edges) {
  constexpr size_t most_exchanges = 2048, most_own_edges = 1 << 17;
  if (const auto found = exchanges_.find(hash); found != exchanges_.end()) return &found->second;
  if (exchanges_.size() >= most_exchanges || edges_ + edges > most_own_edges) return nullptr;
  edges_ += edges;
  return &exchanges_[hash];
}

Tally Ledger::finished(const Key& key, Tally tally, const profile::Network& network) const {
  const auto count = static_cast<double>(std::max<std::int64_t>(tally.starting.count, 1));
  const bool is_collective = key.kind == Kind::collective || key.kind == Kind::scatter ||
                             key.kind == Kind::scatter_part || key.kind == Kind::blocks;
  const double messages = key.kind == Kind::fields ? key.number
                          : is_collective          ? std::max(key.number - 1, 1)
                                                   : 1;
  const double expected =
      network.seconds_for(messages, tally.bytes / count * (is_collective ? messages : 1));
  // One end of a message may wait every time, and then its own calls don't show it.
  const auto shape = types.shapes().find(key.shape);
  const bool is_bound = (shape == types.shapes().end() ? key.shape < profile::pair_types.size()
                                                       : shape->second.is_contiguous) &&
                        2 * tally.two_way <= tally.starting.count && key.kind != Kind::blocks &&
                        key.kind != Kind::packing;
  const bool never_waits = key.kind == Kind::unpacking || key.kind == Kind::packing ||
                           (is_collective && key.number == 1);
  // The calls that are not understood differ too much to be compared with each other.
  tally.moving_seconds =
      tally.set_up_seconds +
      (never_waits || key.kind == Kind::other
           ? tally.starting.seconds
           : tally.starting.durations.without_waiting(ranks_, expected, is_bound)) +
      (key.kind == Kind::other
           ? tally.finishing.seconds
           : tally.finishing.durations.without_waiting(ranks_, expected, is_bound));
  // Polls move data too, for as long as the network needs.
  tally.moving_seconds += std::min(tally.polling_seconds, count * expected);
  tally.ranks = 1;
  tally.least_moving = {rank, tally.moving_seconds / count};
  tally.least_time = {rank, tally.seconds() / count};
  return tally;
}

profile::Exchange Ledger::finished(profile::Exchange exchange,
                                   const profile::Network& network) const {
  double bytes = 0;
  for (const auto* edges : {&exchange.sends, &exchange.receives}) {
    for (const profile::Edge& edge : *edges) bytes += edge.bytes;
  }
  const bool is_one_way = exchange.sends.empty() || exchange.receives.empty();
  const double expected = network.seconds_for(static_cast<double>(exchange.messages), bytes) /
                          static_cast<double>(exchange.time.count) / (is_one_way ? 1 : 2);
  exchange.rank = rank;
  exchange.moving_seconds =
      exchange.time.durations.without_waiting(ranks_, expected, exchange.is_plain && is_one_way);
  return exchange;
}

profile::Recording Ledger::recording(double seconds, const profile::Network& network) const {
  profile::Recording made{.program = program_path(),
                          .ranks = {{seconds}},
                          .network = network,
                          .shapes = types.shapes()};
#define NAME(name, ...) "MPI_" #name,
  for (const char* name : {MPIBENCH_RECORDED_CALLS(NAME)}) {
    const Total& total = totals_[made.calls.size()];
    made.calls.push_back({name, total.count, total.seconds});
    made.ranks[0].mpi_seconds += total.seconds;
  }
#undef NAME
  made.traffic[rank / ranks_per_cell_] = sent_;
  const std::vector<std::uint64_t> identifiers = sites.add_to(made);
  std::map<Key, profile::Load> loads;
  for (const auto& [key, tally] : tallies_) {
    loads[key.plain()].count += static_cast<double>(tally.starting.count);
    loads[key.plain()].seconds += tally.seconds();
  }
  // In order, so that the samples in `parts` are the same in each run.
  std::map<Key, const Tally*> sorted;
  for (const auto& [key, tally] : tallies_) sorted[key] = &tally;
  for (const auto& [own_key, own] : sorted) {
    Key key = own_key;
    key.site = identifiers[key.site];
    key.opening = identifiers[key.opening];
    Tally tally = finished(key, *own, network);
    tally.previous = identifiers[tally.previous];
    tally.busiest = loads[own_key.plain()];
    made.tallies[key].add(tally);
    made.tallies[key].ranks = 1;
  }
  for (const auto& [hash, exchange] : exchanges_)
    made.exchanges.emplace_back(finished(exchange, network)).opening =
        identifiers[exchange.opening];
  for (const auto& [opening, count] : lost_messages_)
    made.lost_messages[identifiers[opening]] += count;
  return made;
}

}  // namespace mpibench::record
