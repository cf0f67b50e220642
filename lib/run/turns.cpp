#include "run/turns.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <iostream>

#include <fmt/format.h>

#include "measure/watchdog.hpp"
#include "race/protocol.hpp"
#include "run/rows.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

std::string ask(std::string_view request) {
  while (request.size() > race::longest_line) {
    const size_t cut = std::min(request.rfind(' ', race::longest_line), race::longest_line);
    std::cout << race::marker << race::more_follows << request.substr(0, cut) << '\n';
    request.remove_prefix(std::max<size_t>(cut, 1));
  }
  std::cout << race::marker << request << std::endl;
  std::string answer;
  if (!std::getline(std::cin, answer)) {
    measure::Watchdog::abort_job("`mpibench race` has ended, or its input does not reach rank 0");
  }
  return answer;
}

}  // namespace

std::set<std::string> check_in(const LaunchContext& launch) {
  std::vector<std::string> answer;
  measure::sleep_through(system::SleepingBarrier(launch.world), [&] {
    for (int i = 0; i < 3; ++i) ask(race::greeting);
    std::string request = "ready";
    for (const scenario::PlannedSeries& series : launch.plan.series) {
      for (const scenario::PlannedPoint& point : series.points) {
        request += ' ' + point_id(blank_rows({}, series, point.bytes).front());
      }
    }
    answer = split(trim(ask(request)), ' ');
  });
  return {answer.begin() + (answer.empty() ? 0 : 1), answer.end()};
}

void discard_input() {
  std::array<char, 4096> text;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  while (::poll(&input, 1, 0) > 0 && ::read(STDIN_FILENO, text.data(), text.size()) > 0) continue;
}

void check_out(const LaunchContext& launch) {
  measure::sleep_through(system::SleepingBarrier(launch.world), [] { ask("done"); });
}

void say_busy() { std::cout << race::marker << race::still_busy << std::endl; }

void ask_for_turn(const std::string& point, measure::Iterations& iterations) {
  std::string request = "at " + point;
  for (const auto& [method, count] : iterations) request += fmt::format(" {}={}", method, count);
  for (const std::string& word : split(trim(ask(request)), ' ')) {
    const size_t equals = word.find('=');
    if (equals != std::string::npos)
      iterations[word.substr(0, equals)] = std::stoll(word.substr(equals + 1));
  }
}

}  // namespace mpibench::run
