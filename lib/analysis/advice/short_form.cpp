#include "analysis/advice/short_form.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/advice/advice.hpp"
#include "analysis/advice/wording.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {

std::string short_advice(std::span<const results::Row> rows) {
  constexpr std::int64_t most_shown = 8;
  Advice advice = advise(rows);
  std::erase_if(advice.answers, [](const Answer& answer) { return answer.ranges.empty(); });
  if (advice.answers.empty()) return {};

  const std::int64_t shown = std::min(most_shown, std::ssize(advice.answers));
  std::string text = "What to use, going by this launch:\n";
  for (const Answer& answer : std::span(advice.answers).first(shown)) {
    text += paragraph(title(answer.curve.series), 2);
    for (const Range& range : answer.ranges) text += paragraph(short_sentence(range), 4);
  }
  std::vector<std::string> more;
  if (const std::int64_t hidden = std::ssize(advice.answers) - shown; hidden > 0) {
    more.push_back(plural(hidden, "more answer"));
  }
  if (!advice.violations.empty()) {
    more.push_back(plural(std::ssize(advice.violations), "broken performance guideline"));
  }
  more.emplace_back("the details");
  return text + paragraph(fmt::format("`mpibench advise` has {}.", listed(more, "and")));
}

}  // namespace mpibench::analysis
