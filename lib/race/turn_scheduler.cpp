#include "race/turn_scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "support/text.hpp"

namespace mpibench::race {

bool TurnScheduler::SideState::comes_to(const std::string& other) const {
  return !done && plan.contains(other) && plan.at(other) > plan.at(point);
}

bool TurnScheduler::hear(size_t side, const std::string& line) {
  SideState& own = sides_[side];
  const std::vector<std::string> words = split(trim(line), ' ');
  if (words.empty() || own.done || own.ready != (words[0] != "ready")) return false;
  if (!std::exchange(own.ready, true)) {
    for (size_t i = 1; i < words.size(); ++i) own.plan[words[i]] = i;
    return true;
  }
  if (words[0] == "done") return own.done = true;
  if (words[0] != "at" || words.size() < 2 || !own.plan.contains(words[1])) return false;
  own.point = words[1];
  own.iterations.clear();
  for (const std::string& word : std::span(words).subspan(2)) {
    own.iterations[word.substr(0, word.find('='))] = std::atoll(word.c_str() + word.find('=') + 1);
  }
  return true;
}

std::optional<TurnScheduler::Turn> TurnScheduler::next() {
  for (size_t i = 0; i < sides_.size(); ++i) {
    if (!std::exchange(sides_[i].begun, true))
      return Turn{i, std::string(trim("go " + join(only_, " ")))};
  }
  if (cycle_.empty()) start_cycle();
  if (cycle_.empty()) return std::nullopt;
  Turn turn = std::move(cycle_.back());
  cycle_.pop_back();
  return turn;
}

void TurnScheduler::start_cycle() {
  // A side that skipped a point waits at its next one, until the other sides get there too.
  const SideState* first = nullptr;
  for (const SideState& side : sides_) {
    if (side.done) continue;
    const bool all_here = std::ranges::none_of(
        sides_, [&](const SideState& other) { return other.comes_to(side.point); });
    // If the sides order their points differently, each may wait for another: take the first.
    if (first == nullptr || all_here) first = &side;
    if (all_here) break;
  }
  // The number of iterations affects a sample's time a little, so all sides use the same.
  std::map<std::string, std::int64_t> most;
  for (size_t i = 0; i < sides_.size(); ++i) {
    if (sides_[i].done || sides_[i].point != first->point) continue;
    cycle_.push_back({i, "go"});
    for (const auto& [method, count] : sides_[i].iterations)
      most[method] = std::max(most[method], count);
  }
  for (Turn& turn : cycle_) {
    for (const auto& own : sides_[turn.side].iterations)
      turn.answer += fmt::format(" {}={}", own.first, most[own.first]);
  }
  if (first == nullptr) return;
  if (mirrored_) std::ranges::reverse(cycle_);
  Random(seed_ + stable_hash(first->point) + cycles_[first->point]++).shuffle(cycle_);
  if (mirrored_) std::ranges::reverse(cycle_);
}

}  // namespace mpibench::race
