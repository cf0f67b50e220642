#pragma once

#include <set>

#include "program/profile/profile.hpp"
#include "program/profile/recording.hpp"

namespace mpibench::recognise {

/// The parts that the ranks have in one exchange.
struct WholeExchange {
  /// At most one for each rank. The one with the most messages is first.
  std::vector<const profile::Exchange*> parts;
  /// From, to and the mean bytes of each message.
  std::vector<std::array<std::int64_t, 3>> messages;
  /// How often a rank takes part in it.
  double operations = 0;
  /// Summed over the ranks.
  profile::Time time;
};

struct Exchanges {
  /// Those that are more than a pair's message each way.
  std::vector<WholeExchange> wholes;
  /// The openings of those. Their tallies are in no other pattern.
  std::set<std::uint64_t> openings;
  /// For any opening, the share of its time that was no waiting. A whole exchange tells that better
  /// than its calls, since the data may move in any of them.
  std::map<std::uint64_t, double> moving_shares;
};

/// Matches each rank's exchanges with its peers', by the bytes that one sent and the other
/// received.
Exchanges match_exchanges(const profile::Recording& recording);

}  // namespace mpibench::recognise
