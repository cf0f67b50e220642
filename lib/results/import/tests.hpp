#pragma once

#include <stdexcept>

#include "results/import/listing.hpp"

namespace mpibench::results::import {

/// What one of the other tools' tests is in our terms.
struct Test {
  std::string benchmark, experiment, method;
  Pairs params;
  /// 0 where it takes all the ranks that there are, and the file doesn't say how many.
  std::int64_t ranks = 0;
  /// The ranks of its launch, if the file says.
  std::int64_t world_ranks = 0;
  /// How it still differs from our benchmark with these parameters, if it does.
  std::string remark = {};
};

/// Why a table is passed over.
struct Unknown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// With the key that the scenario `osu` or `imb` gives it. `all_types` says that its run printed a
/// table for each of several datatypes. `memory` is where the buffers were, if the user says.
/// Throws Unknown, and InputError.
Test test_of(const Listing& listing, bool all_types, const std::string& memory);

}  // namespace mpibench::results::import
