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

  /// A `mirrored` scheduler is for the same sides listed in reverse. With the same seed, it gives
  /// their turns in the opposite order to a plain one.
  TurnScheduler(size_t sides, std::uint64_t seed, bool mirrored = false,
                std::vector<std::string> only = {})
      : sides_(sides), seed_(seed), mirrored_(mirrored), only_(std::move(only)) {}

  /// False if the line makes no sense from that side now.
  bool hear(size_t side, const std::string& line);
  /// The next turn, or nothing when all sides are done. Call it only once every side has spoken.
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
  std::vector<std::string> only_;
  /// How many cycles of turns each point has had so far.
  std::map<std::string, std::uint64_t> cycles_;
  /// The turns left in the current cycle. A cycle gives one turn to each side that is at the point.
  std::vector<Turn> cycle_;
};

}  // namespace mpibench::race
