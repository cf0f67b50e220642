#include "fuzz.hpp"
#include "layout/parse.hpp"
#include "support/toml/toml.hpp"

void try_input(std::string_view text) {
  using namespace mpibench;
  const Value written = parse_flag_value(text, "layout", "fuzz");
  const layout::Layout parsed = layout::parse(written, 4096);
  const layout::Layout again = layout::parse(layout::canonical(written), 4096);
  require(parsed.size() == again.size() && parsed.extent() == again.extent());
}
