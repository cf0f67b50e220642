#include "cli/gate_options.hpp"

#include "support/units.hpp"

namespace mpibench::cli {

void GateOptions::declare(Flags& flags, const std::vector<std::string>& formats) {
  flags.parsed(
      "--threshold", "PERCENT",
      [this](Flags::Text text) { criteria.threshold = parse_fraction(text); },
      "The least change that counts (default: 5%)");
  flags.parsed(
      "--false-alarms", "PERCENT",
      [this](Flags::Text text) {
        criteria.false_alarms = parse_fraction(text);
        if (criteria.false_alarms <= 0 || criteria.false_alarms > 0.5) {
          throw InputError("must be above 0% and at most 50%");
        }
      },
      "The chance of any false alarm, over all points (default: 2%)");
  flags.choice("--format", format, formats, "How to report");
  flags.option("--output", "FILE", output, "Write the report there, and a table to the terminal");
  flags.flag("--all", all, "List every point in a terminal or Markdown table");
}

}  // namespace mpibench::cli
