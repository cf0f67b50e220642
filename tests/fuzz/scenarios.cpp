#include "fuzz.hpp"
#include "scenario/plan.hpp"

void try_input(std::string_view text) {
  using namespace mpibench;
  if (text.find("file") != std::string_view::npos) return;  // stay off the disk
  scenario::Files files{{{"fuzz.toml", std::string(text)}}};
  require(make_plan({{"fuzz.toml"}}, {system::Machine::even(4, 2)}, files).point_count() > 0);
}
