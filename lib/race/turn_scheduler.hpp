#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace mpibench::race {

/// Decides whose turn it is, from what the sides say. protocol.hpp has their lines.
class TurnScheduler {
 public:
  struct Turn {
    size_t side;
    std::string answer;
  };

  /// A `mirrored` scheduler has the sides of another with its seed in reverse, and gives their
  /// turns in the opposite order.
  TurnScheduler(size_t sides, std::uint64_t seed, bool mirrored = false)
      : sides_(sides), seed_(seed), mirrored_(mirrored) {}

  /// False if the line makes no sense from that side now.
  bool hear(size_t side, const std::string& line);
  /// Once every side has spoken. Nothing when all are done.
  std::optional<Turn> next();

 private:
  struct SideState {
    bool ready = false, begun = false, done = false;
    /// The place of each point in its plan.
    std::map<std::string, size_t> plan;
    std::string point;
    std::map<std::string, std::int64_t> iterations;

    bool comes_to(const std::string& other) const;
  };

  void start_cycle();

  std::vector<SideState> sides_;
  std::uint64_t seed_;
  bool mirrored_;
  /// So far, at each point.
  std::map<std::string, std::uint64_t> cycles_;
  /// The turns that are left of this cycle, in which each side at one point has one.
  std::vector<Turn> cycle_;
};

}  // namespace mpibench::race
