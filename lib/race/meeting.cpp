#include "race/meeting.hpp"

#include <chrono>
#include <fstream>
#include <string>
#include <thread>

#include "support/files.hpp"

namespace mpibench::race {

void Meeting::open() const {
  for (size_t turn = 0; turn < sides_; ++turn)
    replace_file(folder_ / std::to_string(turn), std::string{static_cast<char>(Stage::launched)});
}

void Meeting::close() const {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Meeting::reach(size_t turn, Stage stage) const {
  std::fstream(folder_ / std::to_string(turn)).put(static_cast<char>(stage));
}

Meeting::Stage Meeting::stage_of(size_t turn) const {
  char letter = static_cast<char>(Stage::finished);
  std::ifstream(folder_ / std::to_string(turn)).get(letter);
  return static_cast<Stage>(letter);
}

size_t Meeting::count_at_least(Stage stage) const {
  size_t count = 0;
  for (size_t turn = 0; turn < sides_; ++turn) count += stage_of(turn) >= stage ? 1 : 0;
  return count;
}

void Meeting::await(Stage stage, double seconds) const {
  constexpr std::chrono::duration<double> nap(0.01);
  for (; seconds > 0 && count_at_least(stage) < sides_; seconds -= nap.count())
    std::this_thread::sleep_for(nap);
}

}  // namespace mpibench::race
