#pragma once

#include <optional>
#include <vector>

#include "analysis/analysis.hpp"

namespace mpibench::analysis::compare {

/// A point that has times on both sides.
struct Pair {
  results::RowKey key;
  /// The baseline's, then from `split` on the candidate's.
  std::vector<Result> timings;
  size_t split = 0;
  std::int64_t asked_bytes = 0;
  /// Whether its launches differ in their thread level.
  bool mixes_levels = false;
  /// Whether the baseline has it only because `refine` added it.
  bool refined = false;
  /// Whether a smaller share of the candidate's launches timed it than of the baseline's.
  bool thinned = false;

  std::span<const Result> baseline() const { return std::span(timings).first(split); }
  std::span<const Result> candidate() const { return std::span(timings).subspan(split); }
};

/// Whether the side has times of the point, which may be null. Refinement adds other sizes in each
/// launch, so such a size counts only if most launches have it.
bool is_sample(const Track* point, const Dataset& side);

/// By key, so that peers, the methods of one point, are neighbours.
std::vector<Pair> timed_pairs(const Dataset& baseline, const Dataset& candidate);

/// The leading pairs that are peers of the first one and ran in the same launches.
std::span<const Pair> first_peers(std::span<const Pair> pairs);

/// Each pair with its times divided by the geometric mean of the others'. Peers are timed in the
/// same rounds, so most of the machine's state cancels. Needs two or more.
std::vector<Pair> relative_to_each_other(std::span<const Pair> peers);

}  // namespace mpibench::analysis::compare
