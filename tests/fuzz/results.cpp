#include "fuzz.hpp"
#include "results/reader.hpp"

void try_input(std::string_view text) {
  using namespace mpibench::results;
  parse_rows(
      text, "fuzz.csv", [](const Row& row) { require(!row.ok() || row.median_us.has_value()); },
      [](const std::string&) {});
}
