#pragma once

#include <optional>
#include <vector>

#include "program/profile/profile.hpp"
#include "program/profile/recording.hpp"

namespace mpibench::recognise {

/// Operations of one pattern and one size class, with the time at both their ends.
struct Joined {
  profile::Key key;
  profile::Tally tally;
  /// Summed over the ranks.
  profile::Time time;
  /// The shape that most of them are received with, if that is known: 0 for no derived type.
  std::optional<std::uint64_t> received;
  /// Above 1 for allreduces that come straight after each other.
  int calls_in_a_row = 1;
};

/// A rank does not know whose message it receives, so a receive's time goes to the sends of its
/// size and tag. A receive that matches no send stays an entry of its own.
std::vector<Joined> join_ends(std::vector<Joined> entries);

}  // namespace mpibench::recognise
