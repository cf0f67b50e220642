#include "experiments/neighbors/workload.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

#include "experiments/neighbors/pattern.hpp"
#include "support/text.hpp"

namespace mpibench {

Parcels Neighbors::payload_in(Array sent, Array received) const {
  Parcels made;
  for (int i = 0; i < destinations.size(); ++i)
    made.sends(sent.slice(destinations.starts[i], destinations.counts[i]),
               {rank, destinations.ranks[i]});
  for (int i = 0; i < sources.size(); ++i)
    made.receives(received.slice(sources.starts[i], sources.counts[i]), {sources.ranks[i], rank});
  return made;
}

void Neighbors::read(Array array) {
  const std::byte* bytes = array.data();
  const int64_t size = array.size();
  std::array<uint64_t, 4> words{}, sums{};  // several, so that no addition waits for the last
  int64_t at = 0;
  for (constexpr int64_t step = sizeof words; at + step <= size; at += step) {
    std::memcpy(words.data(), bytes + at, step);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += words[i];
  }
  uint64_t sum = std::reduce(sums.begin(), sums.end());
  for (; at < size; ++at) sum += std::to_integer<uint64_t>(bytes[at]);
  [[maybe_unused]] const volatile uint64_t seen = sum;
}

namespace experiments {
namespace {

/// Gives the messages their tags and their places. Returns the bytes of all.
int lay_out(std::vector<Neighbors::Message>& messages, Peers& peers) {
  std::map<int, std::vector<Neighbors::Message*>> by_peer;
  for (Neighbors::Message& message : messages) by_peer[message.rank].push_back(&message);
  int end = 0;
  for (const auto& [rank, own] : by_peer) {
    peers.ranks.push_back(rank);
    peers.starts.push_back(end);
    for (int number = 0; Neighbors::Message * message : own) {
      message->tag = number++;
      message->start = std::exchange(end, end + message->count);
    }
    peers.counts.push_back(end - peers.starts.back());
  }
  return end;
}

/// Merging can gain more than the choice of the call, so the rows say where it happens.
std::string remark_on_merging(const std::vector<Transfer>& transfers) {
  std::set<std::pair<int, int>> pairs;
  for (const Transfer& transfer : transfers) pairs.emplace(transfer.from, transfer.to);
  if (pairs.size() == transfers.size()) return "";
  return fmt::format("{} messages, which all methods but isend and persistent merge into {}",
                     transfers.size(), pairs.size());
}

}  // namespace

NeighborsData::NeighborsData(const Context& context) : Neighbors(context) {
  const std::vector<Transfer> transfers = transfers_of(context);
  struct Load {
    int64_t to_others = 0, sent = 0, received = 0, messages = 0;
  };
  std::map<int, Load> loads;
  for (const auto& [from, to, bytes] : transfers) {
    Load& sender = loads[from];
    sender.sent = checked_add(sender.sent, bytes);
    sender.to_others += from != to ? bytes : 0;
    ++sender.messages;
    loads[to].received = checked_add(loads[to].received, bytes);
  }
  int64_t most_memory = 0;
  for (const auto& [which, load] : loads) {
    profile.bytes = std::max(profile.bytes, load.to_others);
    const int64_t needed = checked_add(load.sent, load.received);
    if (needed > most_memory) profile.root = which;
    most_memory = std::max(most_memory, needed);
  }
  // Every rank checks every rank's load, so that all of them skip alike.
  constexpr int least_tag_limit = 32767;
  for (const auto& [which, load] : loads) {
    mpi::to_count(std::max(load.sent, load.received));
    if (load.messages > least_tag_limit)
      throw Skip("a rank has more messages than MPI promises tags");
  }

  for (const auto& [from, to, bytes] : transfers) {
    if (from == rank) sends.push_back({.rank = to, .count = static_cast<int>(bytes)});
    if (to == rank) receives.push_back({.rank = from, .count = static_cast<int>(bytes)});
  }
  out = memory.add(lay_out(sends, destinations));
  in = memory.add(lay_out(receives, sources));
  parcels = payload_in(out, in);
  remark = listed_transfers(context.parameters) != nullptr
               ? remark_on_merging(transfers)
               : plural(destinations.size(), "neighbour");
}

}  // namespace experiments
}  // namespace mpibench
