#include "fuzz.hpp"
#include "support/units.hpp"

void try_input(std::string_view text) {
  using namespace mpibench;
  if (text.empty()) return;
  const std::string_view rest = text.substr(1);
  if (text[0] % 3 == 0) require(parse_size(std::to_string(parse_size(rest))) == parse_size(rest));
  if (text[0] % 3 == 1) require(parse_duration(rest) >= 0);
  if (text[0] % 3 == 2) require(parse_fraction(rest) >= 0);
}
