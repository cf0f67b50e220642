#pragma once

#include <vector>

#include "experiments/common/kit.hpp"

// Who sends what to whom in `neighbors`, from whichever key says so.

namespace mpibench::experiments {

struct Transfer {
  int from, to;
  int64_t bytes;
};

/// The keys `messages` and `matrix`. Once loaded, each is one list of whole numbers: the rows of
/// `messages` one after the other, or the matrix's dimensions and then the place of each entry.
Parameter messages_parameter();
Parameter matrix_parameter();

/// The key that lists the transfers, or null for a ring.
const Value* listed_transfers(const Value& parameters);

/// All that a list has. Of a ring, in which all ranks are alike, only this rank's.
std::vector<Transfer> transfers_of(const Context& context);

TeamRequest neighbors_team(const Value& parameters);

}  // namespace mpibench::experiments
