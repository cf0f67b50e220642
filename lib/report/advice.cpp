#include "report/advice.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "report/advice_words.hpp"
#include "report/reproduce.hpp"
#include "report/short_answer.hpp"
#include "report/sweep_words.hpp"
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
    lines.push_back({tuning_command(*answer.inversion->bound, *contest.declared), 2, true});
  }
  for (const std::string& line : details(answer)) lines.push_back({line});
  for (const std::string& line : cautions(answer)) lines.push_back({line});
  if (!answer.ranges.empty()) lines.push_back({"the code: " + show_command(answer)});
  return lines;
}

Lines titled(const std::string& heading, const Sentences& sentences) {
  Lines lines{{heading, 0}};
  for (const std::string& line : sentences) lines.push_back({line});
  return lines;
}

/// Each list has its title.
void add_chapter(Page& page, const std::string& heading, std::vector<Lines> lists) {
  if (!lists.empty()) page.chapter(heading);
  for (Lines& lines : lists) page.lines(std::move(lines));
}

std::string pointer_to_details(const Advice& advice) {
  std::vector<std::string> more{"the best method for each size"};
  if (!advice.portability.empty()) more.emplace_back("the safest method across systems");
  if (!advice.violations.empty())
    more.push_back(plural(std::ssize(advice.violations), "broken guideline"));
  more.emplace_back("the code");
  return "`mpibench advise --details` has " + listed(more, "and") + '.';
}

void add_details(Page& page, const Advice& advice) {
  struct Chapters {
    std::vector<Lines> answers, guidelines;
  };
  std::map<SiteKey, Chapters> sites;
  for (const Answer& answer : advice.answers)
    sites[answer.contest.site].answers.push_back(lines_of(answer));
  for (const KeySweep& sweep : advice.sweeps)
    sites[sweep.site].answers.push_back(titled(title(sweep), sentences(sweep)));
  for (const Violation& violation : advice.violations) {
    std::vector<Lines>& lists = sites[violation.site].guidelines;
    const std::string heading = "Expected: " + violation.expectation;
    auto list = std::ranges::find(lists, heading, [](const Lines& lines) { return lines[0].text; });
    if (list == lists.end()) list = lists.insert(list, Lines{{heading, 0}});
    list->insert(list->end(), {{sentence(violation)},
                               {reproducing_command(violation), 2, true},
                               {tuning_command(*violation.row, *violation.declared), 2, true}});
  }
  std::vector<Lines> across;
  across.reserve(advice.portability.size());
  for (const Portability& portability : advice.portability)
    across.push_back(titled(title(portability.series), sentences(portability)));

  for (auto& [site, chapters] : sites) {
    add_chapter(page, "In detail, on " + site.label(), std::move(chapters.answers));
    add_chapter(page, "Performance guidelines broken on " + site.label(),
                std::move(chapters.guidelines));
  }
  add_chapter(page, "Across systems and libraries", std::move(across));
}

}  // namespace

Page page_of(const Advice& advice, bool details) {
  Page page = short_page_of(advice);
  // Where there is no choice to make, as in imported tests, these are all that is to be said.
  if (!details && page.empty() && !advice.violations.empty()) {
    add_details(page, {.violations = advice.violations});
    return page;
  }
  if (details) add_details(page, advice);
  if (!details && !page.empty()) page.paragraph(pointer_to_details(advice));
  if (!page.empty()) return page;
  page.chapter("No advice: no benchmark has a choice of methods");
  if (!advice.answers.empty()) page.paragraph("--details has the sizes at which times jump.");
  return page;
}

}  // namespace mpibench::report
