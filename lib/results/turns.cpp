#include "results/turns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <string_view>

#include "results/csv/numbers.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpibench::results {

std::string turn_line(const Row& row, const std::vector<double>& times_us) {
  return fmt::format("{}\t{:.6g}\n", row.key().label(), fmt::join(times_us, " "));
}

Turns read_turns(const std::filesystem::path& csv) {
  const std::filesystem::path path = turns_path(csv);
  Turns turns;
  int number = 0;
  for (const std::string& line : split(read_input(path, std::int64_t{1} << 30), '\n')) {
    ++number;
    const size_t tab = line.find('\t');
    try {
      if (trim(line).empty()) continue;
      if (tab == std::string::npos) throw InputError("expected a row's name, a tab and times");
      std::vector<double>& times = turns[line.substr(0, tab)];
      for (const std::string& time : split(trim(std::string_view(line).substr(tab)), ' ')) {
        if (times.emplace_back(csv::parse_number(time, csv::DecimalMark::point)) == 0)
          throw InputError("is zero");
      }
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}:{}: is no line of turns: {}", path.string(), number, error.what()));
    }
  }
  return turns;
}

}  // namespace mpibench::results
