#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/analysis.hpp"

namespace mpibench::analysis {

/// With fewer, sessions can't show how much they vary, and each launch has to count by itself.
constexpr size_t fewest_sessions = 10;

/// Launches that were made in a row, such as one night's. They share the machine's state of that
/// hour, so together they are one observation.
class Sessions {
 public:
  Sessions() = default;
  /// Each of so many launches by itself.
  explicit Sessions(size_t launches);
  /// A session ends where the tags change, or after an hour without a launch.
  explicit Sessions(std::span<const Launch> launches);

  size_t size() const { return starts_.size() - 1; }
  /// Whether any session has several launches.
  bool groups_launches() const { return size() < starts_.back(); }
  /// For `size()`, this is the number of launches.
  std::uint32_t first_launch(size_t session) const { return starts_[session]; }
  std::uint32_t of(std::uint32_t launch) const;

  /// Each session's median time and probes, in the state that the machine was mostly in. Their
  /// `launch` is the session's number.
  std::vector<Result> medians(std::span<const Result> timings) const;

 private:
  std::vector<std::uint32_t> starts_{0};
};

/// Forgets the launches of all earlier sessions.
void keep_latest_sessions(Dataset& dataset, size_t count);

}  // namespace mpibench::analysis
