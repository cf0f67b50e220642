#include "run/turns.hpp"

#include <iostream>

#include <fmt/format.h>

#include "measure/watchdog.hpp"
#include "race/protocol.hpp"
#include "run/rows.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

std::string ask(const std::string& request) {
  std::cout << race::marker << request << std::endl;
  std::string answer;
  if (!std::getline(std::cin, answer)) {
    measure::Watchdog::abort_job("`mpibench race` has ended, or its input does not reach rank 0");
  }
  return answer;
}

}  // namespace

void check_in(const LaunchContext& launch) {
  system::SleepingBarrier(launch.world).wait_for([&] {
    std::string request = "ready";
    for (const scenario::PlannedSeries& series : launch.plan.series) {
      for (const scenario::PlannedPoint& point : series.points) {
        request += ' ' + point_id(blank_rows({}, series, point.bytes).front());
      }
    }
    ask(request);
  });
}

void check_out(const LaunchContext& launch) {
  system::SleepingBarrier(launch.world).wait_for([] { ask("done"); });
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
