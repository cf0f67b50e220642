#include "analysis/advice/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/advice/wording.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using Section = Chapter::Section;

void add(Section& section, const Sentences& lines) {
  for (const std::string& line : lines) section.items.push_back({line});
}

Section section_of(const Answer& answer) {
  const Curve& curve = answer.curve;
  Section section{title(curve.series), {}};
  if (curve.nodes > 1) section.title += " on " + plural(curve.nodes, "node");
  if (!curve.launches.empty()) section.title += ", " + plural(std::ssize(curve.launches), "launch");
  for (const Range& range : answer.ranges) {
    section.items.push_back(
        {sentence(range), range.new_layout ? new_layout_sentence(*range.new_layout) : ""});
  }
  add(section, details(answer));
  add(section, cautions(answer));
  return section;
}

Chapter guidelines_of(const Site& site, const std::vector<Violation>& violations) {
  Chapter chapter{"Performance guidelines broken on " + site.label(), {}};
  for (const Violation& violation : violations) {
    if (violation.site != site) continue;
    const std::string heading = "Expected: " + violation.expectation;
    auto section = std::ranges::find(chapter.sections, heading, &Section::title);
    if (section == chapter.sections.end())
      section = chapter.sections.insert(section, {heading, {}});
    section->items.push_back({sentence(violation), "", violation.command});
  }
  return chapter;
}

}  // namespace

std::vector<Chapter> outline(const Advice& advice) {
  std::map<Site, std::vector<Section>> by_site;
  for (const Answer& answer : advice.answers) {
    by_site[answer.curve.site].push_back(section_of(answer));
  }
  for (const Violation& violation : advice.violations) by_site.try_emplace(violation.site);

  std::vector<Chapter> chapters;
  for (const auto& [site, sections] : by_site) {
    chapters.push_back({"What to use on " + site.label(), sections});
    chapters.push_back(guidelines_of(site, advice.violations));
  }
  Chapter across{"Across systems and libraries", {}};
  for (const Portability& portability : advice.portability) {
    across.sections.push_back({title(portability.series), {}});
    add(across.sections.back(), sentences(portability));
  }
  chapters.push_back(across);
  std::erase_if(chapters, [](const Chapter& chapter) { return chapter.sections.empty(); });
  if (chapters.empty()) chapters.push_back({"No advice: no benchmark has a choice of methods", {}});
  return chapters;
}

}  // namespace mpibench::analysis
