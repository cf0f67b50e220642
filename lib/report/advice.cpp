#include "report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "report/advice_words.hpp"
#include "report/reproduce.hpp"
#include "support/text.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using Lines = std::vector<Page::Line>;

Lines lines_of(const Answer& answer) {
  const Contest& contest = answer.contest;
  Lines lines{{title(contest.series), 0}};
  if (contest.nodes > 1) lines[0].text += " on " + plural(contest.nodes, "node");
  if (contest.launches > 0) lines[0].text += ", " + plural(contest.launches, "launch");
  if (!contest.timed.empty()) lines[0].text += "; times are for " + contest.timed;
  const SizeLabels labels = labels_of(answer);
  for (const Range& range : answer.ranges) {
    lines.push_back({sentence(range, labels)});
    if (range.new_layout) lines.push_back({new_layout_sentence(*range.new_layout), 2});
  }
  if (answer.inversion) {
    lines.push_back({sentence(*answer.inversion, labels) + ':'});
    lines.push_back({testing_command(*answer.inversion), 2, true});
  }
  for (const std::string& line : details(answer)) lines.push_back({line});
  for (const std::string& line : cautions(answer)) lines.push_back({line});
  if (!answer.ranges.empty()) lines.push_back({"the code: " + show_command(answer)});
  return lines;
}

void add_sweep(Lines& lines, const KeySweep& sweep, int depth) {
  lines.push_back({title(sweep), depth});
  for (const std::string& line : sentences(sweep)) lines.push_back({line, depth + 1});
}

/// Each list has its title.
void add_chapter(Page& page, const std::string& heading, std::vector<Lines> lists) {
  if (!lists.empty()) page.chapter(heading);
  for (Lines& lines : lists) page.lines(std::move(lines));
}

}  // namespace

Page page_of(const Advice& advice) {
  struct Chapters {
    std::vector<Lines> answers, guidelines;
  };
  std::map<SiteKey, Chapters> sites;
  for (const Answer& answer : advice.answers)
    sites[answer.contest.site].answers.push_back(lines_of(answer));
  for (const KeySweep& sweep : advice.sweeps)
    add_sweep(sites[sweep.site].answers.emplace_back(), sweep, 0);
  for (const Violation& violation : advice.violations) {
    std::vector<Lines>& lists = sites[violation.site].guidelines;
    const std::string heading = "Expected: " + violation.expectation;
    auto list = std::ranges::find(lists, heading, [](const Lines& lines) { return lines[0].text; });
    if (list == lists.end()) list = lists.insert(list, Lines{{heading, 0}});
    list->insert(list->end(), {{sentence(violation)},
                               {reproducing_command(*violation.row, *violation.rival), 2, true}});
  }
  std::vector<Lines> across;
  for (const Portability& portability : advice.portability) {
    across.push_back({{title(portability.series), 0}});
    for (const std::string& line : sentences(portability)) across.back().push_back({line});
  }

  Page page;
  for (auto& [site, chapters] : sites) {
    add_chapter(page, "What to use on " + site.label(), std::move(chapters.answers));
    add_chapter(page, "Performance guidelines broken on " + site.label(),
                std::move(chapters.guidelines));
  }
  add_chapter(page, "Across systems and libraries", std::move(across));
  if (sites.empty()) page.chapter("No advice: no benchmark has a choice of methods");
  return page;
}

Page short_page_of(Advice advice) {
  constexpr std::int64_t most_shown = 8;
  std::erase_if(advice.answers, [](const Answer& answer) { return answer.ranges.empty(); });
  Page page;
  if (advice.answers.empty() && advice.sweeps.empty()) return page;
  const std::int64_t shown = std::min(most_shown, std::ssize(advice.answers));
  Lines lines{{"What to use, going by this launch:", 0}};
  for (const Answer& answer : std::span(advice.answers).first(shown)) {
    const Contest& contest = answer.contest;
    lines.push_back(
        {title(contest.series) + (contest.timed.empty() ? "" : ", for " + contest.timed)});
    const SizeLabels labels = labels_of(answer);
    for (const Range& range : answer.ranges) lines.push_back({short_sentence(range, labels), 2});
    if (!answer.inversion) continue;
    lines.push_back({fmt::format("upside down: {} beats {}, so a setting may gain more",
                                 answer.inversion->winner->method, answer.inversion->bound->method),
                     2});
  }
  const std::int64_t sweeps = std::min(most_shown / 2, std::ssize(advice.sweeps));
  for (const KeySweep& sweep : std::span(advice.sweeps).first(sweeps)) add_sweep(lines, sweep, 1);
  std::vector<std::string> more;
  if (const std::int64_t hidden =
          std::ssize(advice.answers) - shown + std::ssize(advice.sweeps) - sweeps;
      hidden > 0) {
    more.push_back(plural(hidden, "more answer"));
  }
  if (!advice.violations.empty()) {
    more.push_back(plural(std::ssize(advice.violations), "broken performance guideline"));
  }
  more.emplace_back("the details");
  lines.push_back(
      {fmt::format("`mpibench advise` has {}; `mpibench show` has the code.", listed(more, "and")),
       0});
  page.lines(std::move(lines));
  return page;
}

}  // namespace mpibench::report
