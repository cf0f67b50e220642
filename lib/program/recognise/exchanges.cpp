#include "program/recognise/exchanges.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "support/text.hpp"

namespace mpibench::recognise {
namespace {

using profile::Edge;
using profile::Exchange;

double times_of(const Exchange& part) { return static_cast<double>(part.time.count); }

double bytes_in(const std::vector<Edge>& edges, std::optional<int> peer = {}) {
  double sum = 0;
  for (const Edge& edge : edges) sum += edge.peer == peer.value_or(edge.peer) ? edge.bytes : 0;
  return sum;
}

std::set<int> peers_of(const Exchange& part) {
  std::set<int> peers;
  for (const auto* edges : {&part.sends, &part.receives}) {
    for (const Edge& edge : *edges) peers.insert(edge.peer);
  }
  peers.erase(part.rank);
  return peers;
}

double log_apart(double a, double b) { return std::abs(std::log((a + 1) / (b + 1))); }

/// How unlikely two ranks' parts are to be of one exchange. Empty if they can't be.
std::optional<double> mismatch_of(const Exchange& a, const Exchange& b) {
  const double there = log_apart(bytes_in(a.sends, b.rank) / times_of(a),
                                 bytes_in(b.receives, a.rank) / times_of(b)),
               back = log_apart(bytes_in(b.sends, a.rank) / times_of(b),
                                bytes_in(a.receives, b.rank) / times_of(a));
  const double sum = there + back + log_apart(times_of(a), times_of(b));
  if (a.opening == b.opening) return std::max(there, back) < 1 ? std::optional(sum) : std::nullopt;
  return sum < 0.1 ? std::optional(sum + 0.05)
                   : std::nullopt;  // a rank at an edge starts elsewhere
}

/// Exchanges whose parts start at the same sites. All of them become `neighbors`, or none.
struct Family {
  std::vector<WholeExchange> wholes;
  std::set<int> ranks;
  std::int64_t messages = 0, fit_messages = 0, calls = 0, uneven_calls = 0;
  double seconds = 0;
  bool is_beyond_pairs = false;
};

class Matcher {
 public:
  explicit Matcher(const profile::Recording& recording) : recording_(recording) {
    for (const Exchange& part : recording.exchanges) order_.push_back(&part);
    // By nothing that changes from run to run.
    const auto weight = [](const Exchange* part) {
      return std::tuple(-part->messages, -bytes_in(part->sends), -bytes_in(part->receives),
                        part->rank, part->opening, peers_of(*part));
    };
    std::ranges::sort(order_, {}, weight);
    for (const Exchange* part : order_) {
      for (const int peer : peers_of(*part)) with_peer_[{part->rank, peer}].push_back(part);
      alike_[{part->opening, part->time.count}].push_back(part);
    }
  }

  Exchanges run() && {
    std::vector<WholeExchange> wholes;
    for (const Exchange* part : order_) {
      if (!taken_.contains(part)) wholes.push_back(grow(*part));
    }
    std::map<std::uint64_t, profile::Time> times;
    std::map<std::uint64_t, Family> families;
    for (WholeExchange& whole : wholes) {
      for (const Exchange* part : whole.parts) {
        const profile::Time time{part->time.seconds, moving_seconds(*part, whole)};
        whole.time.add(time);
        times[part->opening].add(time);
      }
      Family& family = families[root_of(whole.parts[0]->opening)];
      add_to(family, std::move(whole));
    }
    for (const auto& [opening, count] : recording_.lost_messages)
      families[root_of(opening)].messages += count;
    for (const auto& [key, tally] : recording_.tallies) {
      Family& family = families[root_of(key.opening)];
      family.seconds += tally.seconds();
      family.calls += key.kind == profile::Kind::collective ? tally.starting.count : 0;
      family.uneven_calls += tally.uneven;
    }

    Exchanges found;
    for (const auto& [opening, time] : times) {
      const Family& family = families[root_of(opening)];
      if (is_taken(family)) found.openings.insert(opening);
      if (!recording_.lost_messages.contains(opening) && time.seconds > 0)
        found.moving_shares[opening] = time.busy_seconds / time.seconds;
    }
    for (auto& [root, family] : families) {
      if (!is_taken(family)) continue;
      found.openings.insert(root);
      hand_over(family, found.wholes);
    }
    return found;
  }

 private:
  std::uint64_t root_of(std::uint64_t opening) const {
    while (parents_.contains(opening)) opening = parents_.at(opening);
    return opening;
  }

  /// The part of `peer` that matches best, among those that are free if any such matches.
  const Exchange* counterpart(const Exchange& part, int peer) {
    const Exchange* best = nullptr;
    double least = HUGE_VAL;
    for (const Exchange* other : with_peer_[{peer, part.rank}]) {
      const double away =
          mismatch_of(part, *other).value_or(HUGE_VAL) + (taken_.contains(other) ? 1000 : 0);
      if (away < least) std::tie(best, least) = std::pair(other, away);
    }
    return best;
  }

  /// Follows the messages from rank to rank. Ranks that none reaches join if they do the same as
  /// often.
  WholeExchange grow(const Exchange& seed) {
    WholeExchange whole;
    std::set<int> ranks;
    const auto take = [&](const Exchange* part) {
      if (ranks.contains(part->rank) || !taken_.insert(part).second) return;
      ranks.insert(part->rank);
      whole.parts.push_back(part);
      const auto [first, second] = std::minmax({root_of(seed.opening), root_of(part->opening)});
      if (first != second) parents_[second] = first;
    };
    take(&seed);
    const std::vector<const Exchange*>& alike = alike_[{seed.opening, seed.time.count}];
    auto apart = alike.begin();
    for (size_t next = 0; next < whole.parts.size(); ++next) {
      const Exchange& part = *whole.parts[next];
      for (const int peer : peers_of(part)) {
        const Exchange* other = ranks.contains(peer) ? nullptr : counterpart(part, peer);
        if (other != nullptr) take(other);
        if (other == nullptr && !ranks.contains(peer)) unmatched_.insert(&part);
      }
      for (; next + 1 == whole.parts.size() && apart != alike.end(); ++apart) {
        if (log_apart(bytes_in((*apart)->sends), bytes_in(seed.sends)) < 1) take(*apart);
      }
    }
    for (const Exchange* part : whole.parts) {
      const auto mean = [&](const Edge& edge) {
        return std::llround(edge.bytes / times_of(*part));
      };
      for (const Edge& edge : part->sends)
        whole.messages.push_back({part->rank, edge.peer, mean(edge)});
      for (const Edge& edge : part->receives) {
        if (!ranks.contains(edge.peer))
          whole.messages.push_back({edge.peer, part->rank, mean(edge)});
      }
    }
    std::ranges::stable_sort(whole.messages, {}, [](const auto& message) { return message[0]; });
    return whole;
  }

  /// The rank that comes last does not wait, and shows what so many messages and bytes take.
  double moving_seconds(const Exchange& part, const WholeExchange& whole) const {
    const auto load = [&](const Exchange& one) {
      return recording_.network.seconds_for(static_cast<double>(one.messages),
                                            bytes_in(one.sends) + bytes_in(one.receives));
    };
    double seconds = part.moving_seconds;
    constexpr size_t most_compared = 64;  // the more there are, the lower the lowest is by chance
    for (size_t i = 0; i < whole.parts.size(); i += whole.parts.size() / most_compared + 1) {
      const Exchange& other = *whole.parts[i];
      if (!other.sends.empty() && !other.receives.empty() && load(other) > 0)
        seconds = std::min(seconds, other.moving_seconds * load(part) / load(other));
    }
    return seconds;
  }

  void add_to(Family& family, WholeExchange whole) const {
    for (const Exchange* part : whole.parts) {
      family.ranks.insert(part->rank);
      family.messages += part->messages;
      family.fit_messages += part->is_plain && !unmatched_.contains(part) ? part->messages : 0;
      const size_t peers = peers_of(*part).size();
      const bool is_two_way = !part->sends.empty() && !part->receives.empty();
      const std::string call = lower(recording_.calls.at(part->call).call);
      const bool is_collective =
          call.find("alltoall") != call.npos || call.find("neighbor") != call.npos;
      family.is_beyond_pairs |=
          peers > 1 ||
          (peers == 1 && (is_collective || (is_two_way && part->messages > 2 * part->time.count)));
    }
    if (std::ranges::all_of(whole.parts, &Exchange::is_plain))
      family.wholes.push_back(std::move(whole));
  }

  /// An MPI_Alltoallv with about equal counts stays a collective operation.
  static bool is_taken(const Family& family) {
    return family.is_beyond_pairs && !family.wholes.empty() &&
           10 * family.fit_messages >= 9 * family.messages &&
           2 * family.uneven_calls >= family.calls;
  }

  /// The tallies' time is shared out, since they also have that of the few exchanges that were
  /// lost.
  static void hand_over(Family& family, std::vector<WholeExchange>& wholes) {
    double seconds = 1e-12;
    for (const WholeExchange& whole : family.wholes) seconds += whole.time.seconds;
    for (WholeExchange& whole : family.wholes) {
      for (const Exchange* part : whole.parts)
        whole.operations += times_of(*part) / static_cast<double>(family.ranks.size());
      whole.time.add(profile::Time(whole.time), family.seconds / seconds - 1);
      wholes.push_back(std::move(whole));
    }
  }

  const profile::Recording& recording_;
  std::vector<const Exchange*> order_;
  /// By a rank and a peer of it; and by opening and count.
  std::map<std::pair<int, int>, std::vector<const Exchange*>> with_peer_;
  std::map<std::pair<std::uint64_t, std::int64_t>, std::vector<const Exchange*>> alike_;
  /// The parts that are in a whole, and those with a peer whose calls are in no exchange.
  std::set<const Exchange*> taken_, unmatched_;
  std::map<std::uint64_t, std::uint64_t> parents_;
};

}  // namespace

Exchanges match_exchanges(const profile::Recording& recording) { return Matcher(recording).run(); }

}  // namespace mpibench::recognise
