#include "report/short_answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/advice/short_answer.hpp"
#include "report/advice_words.hpp"
#include "report/point_labels.hpp"
#include "report/reproduce.hpp"
#include "report/sweep_words.hpp"
#include "support/text.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using Lines = std::vector<Page::Line>;

constexpr auto no_difference = "no difference that matters";

/// Puts one answer into words.
class Wording {
 public:
  Wording(const Answer& answer)
      : contest_(answer.contest), in_short_(answer.in_short), labels_(labels_of(answer)) {
    if (!in_short_.ways.empty()) ways_ = contest_.declared->ways;
  }

  /// "one packed message (packed)".
  std::string name(const std::string& method) const {
    for (const Way& way : ways_) {
      if (std::ranges::count(way.methods, method) > 0)
        return fmt::format("{} ({})", way.words, method);
    }
    const std::string& idiom = contest_.idiom_of(method);
    const auto shares_it = [&](const Standing& way) {
      return contest_.idiom_of(way.method) == idiom;
    };
    const bool says_more = idiom != method && idiom != contest_.idiom_of(in_short_.base) &&
                           std::ranges::none_of(in_short_.ways, shares_it);
    return says_more ? fmt::format("{} ({})", idiom, method) : method;
  }

  /// "up to 1 KiB", "at 4 KiB to 16 KiB and at 1 MiB". Nothing for a series of one size.
  std::string where(std::vector<SizeSpan> spans) const {
    if (contest_.points.size() == 1) return "";
    const bool too_many = spans.size() > 2;
    while (spans.size() > 2) {
      spans.erase(std::ranges::min_element(spans, {}, [](const SizeSpan& it) {
        return static_cast<double>(it.to + 1) / static_cast<double>(it.from + 1);
      }));
    }
    Sentences parts;
    for (const auto& [from, to] : spans) {
      const bool starts = from == contest_.points.front().bytes,
                 ends = to == contest_.points.back().bytes;
      parts.push_back(from == to       ? "at " + labels_(from)
                      : starts && ends ? "at every size"
                      : starts         ? "up to " + labels_(to)
                      : ends           ? "from " + labels_(from) + " on"
                                       : "from " + describe({from, to}, labels_));
    }
    if (too_many) parts.emplace_back("at some other sizes");
    return ' ' + listed(parts, "and");
  }

  Sentences sentences() const {
    Sentences lines;
    for (const Standing& way : in_short_.ways)
      lines.push_back(name(way.method) + ": " + verdicts(way));
    const char* others = in_short_.ways.size() == 1 ? "both of these" : "all of these";
    for (const Lead& lead : in_short_.better) {
      const std::string verb = in_short_.ways.empty() ? "" : fmt::format(" beats {}", others);
      lines.push_back(fmt::format("{}{}: {}", name(lead.gain.method), verb, words(lead, "faster")));
    }
    if (!in_short_.unsure.empty()) {
      lines.push_back(fmt::format("{} may beat {}, but it is too noisy to tell",
                                  name(in_short_.unsure), others));
    }
    if (lines.empty()) lines.push_back(none_is_faster());
    if (const auto& lead = in_short_.new_layout) {
      lines.push_back(fmt::format("with a new data layout, {} beats the best of the others: {}",
                                  lead->gain.method, words(*lead, "faster")));
    }
    return lines;
  }

 private:
  std::string words(const Lead& lead, const char* direction) const {
    return factor_words(lead.gain, direction) + where(lead.sizes);
  }

  std::string verdicts(const Standing& way) const {
    Sentences parts;
    if (way.faster) parts.push_back(words(*way.faster, "faster"));
    if (way.slower) parts.push_back(words(*way.slower, "slower"));
    if (parts.size() == 2 && way.slower->sizes.front().from < way.faster->sizes.front().from)
      std::swap(parts[0], parts[1]);
    if (way.level + way.open == 0) return join(parts, "; ");
    if (!parts.empty()) {
      return fmt::format("{}; elsewhere {}", join(parts, "; "),
                         way.open == 0 ? no_difference : "no clear difference");
    }
    if (way.open == 0) return no_difference;
    if (way.level == 0) return "too noisy to tell";
    return fmt::format("{}, though too noisy to tell at {} of the sizes", no_difference, way.open);
  }

  std::string none_is_faster() const {
    const auto is_open = [](const Standing& it) { return it.open > 0 || it.faster; };
    const Standing* worst = nullptr;
    bool any_level = false;
    for (const Standing& other : in_short_.rest) {
      any_level |= !other.slower;
      if (other.slower && (worst == nullptr || other.slower->gain.most > worst->slower->gain.most))
        worst = &other;
    }
    std::string text = std::ranges::any_of(in_short_.rest, is_open)
                           ? "no other method is clearly faster"
                       : any_level ? no_difference
                                   : "no other method is faster";
    if (worst == nullptr) return text;
    return fmt::format("{}; the slowest is {}: {}", text, name(worst->method),
                       words(*worst->slower, "slower"));
  }

  const Contest& contest_;
  const ShortAnswer& in_short_;
  SizeLabels labels_;
  std::vector<Way> ways_;
};

results::RowKey key_of(const SeriesKey& series) {
  return {series.benchmark, series.experiment, series.params, series.ranks};
}

/// One site's part of the advice.
struct Chapter {
  std::vector<const Answer*> answers;
  std::vector<const KeySweep*> sweeps;

  std::string heading(const SiteKey& site) const {
    std::set<size_t> launches;
    std::set<std::int64_t> ranks;
    for (const Answer* answer : answers) {
      launches.insert(answer->contest.attempts);
      ranks.insert(answer->contest.series.ranks);
    }
    std::string text = "What to use on " + site.label();
    if (ranks.size() == 1) text += ", with " + plural(*ranks.begin(), "rank");
    if (launches.size() == 1) text += ", going by " + plural(*launches.begin(), "launch");
    return text;
  }
};

Lines lines_of(const Answer& answer, const PointLabels& names) {
  const Contest& contest = answer.contest;
  // A table such as a layout is replaced whole, so the keys of its default say nothing.
  results::Pairs defaults = contest.declared->defaults;
  std::erase_if(defaults, [](const auto& it) { return it.first.find('.') != std::string::npos; });
  Lines lines{{contest.series.benchmark + names.what_differs(key_of(contest.series), defaults), 0}};
  if (contest.nodes > 1) lines[0].text += " on " + plural(contest.nodes, "node");
  if (!answer.ranges.empty()) lines[0].text += ", compared with " + base_words(answer);
  for (const std::string& line : short_sentences(answer)) lines.push_back({line});
  for (const std::string& line : cautions(answer)) lines.push_back({line});
  return lines;
}

void add_chapter(Page& page, const Advice& advice, const SiteKey& site, const Chapter& chapter,
                 size_t most_answers) {
  page.chapter(chapter.heading(site));
  if (const auto slow_path = slow_path_at(advice, site))
    page.command(slow_path->text, slow_path->command);
  PointLabels names;
  std::vector<Lines> lists;
  bool provisional = false;
  for (const Answer* answer : chapter.answers) names.add(key_of(answer->contest.series));
  for (const Answer* answer : chapter.answers) {
    lists.push_back(lines_of(*answer, names));
    provisional |= answer->contest.launches == 1;
  }
  for (const KeySweep* sweep : chapter.sweeps) {
    Lines& lines = lists.emplace_back(Lines{{title(*sweep), 0}});
    for (const std::string& line : sentences(*sweep)) lines.push_back({line});
    provisional |= sweep->launches == 1;
  }
  for (size_t i = 0; i < std::min(lists.size(), most_answers); ++i) page.lines(std::move(lists[i]));
  if (lists.size() > most_answers)
    page.paragraph("`mpibench advise` has " + plural(lists.size() - most_answers, "more answer") +
                   '.');
  if (provisional) {
    page.paragraph(
        "Gains from one launch are provisional, since launches differ by more than the ± says. "
        "Make five, and give their files to `mpibench advise`.");
  }
}

}  // namespace

std::string base_words(const Answer& answer) { return Wording(answer).name(answer.in_short.base); }

Sentences short_sentences(const Answer& answer) {
  return answer.ranges.empty() ? Sentences() : Wording(answer).sentences();
}

std::optional<SlowPath> slow_path_at(const Advice& advice, const SiteKey& site) {
  const Answer* worst = nullptr;
  std::vector<std::string> benchmarks;
  for (const Answer& answer : advice.answers) {
    if (answer.contest.site != site || !slow_path_explains_a_win(answer)) continue;
    if (std::ranges::count(benchmarks, answer.contest.series.benchmark) == 0)
      benchmarks.push_back(answer.contest.series.benchmark);
    if (worst == nullptr || answer.inversion->count > worst->inversion->count) worst = &answer;
  }
  if (worst == nullptr) return std::nullopt;
  const Inversion& inversion = *worst->inversion;
  Gain gain{.least = inversion.factor.value, .most = inversion.factor.value};
  gain.note_interval(inversion.factor);
  const std::string text = fmt::format(
      "One plain message should be the fastest, and at {} it is {} than {}. That points to a slow "
      "path in the MPI library, which explains wins in {}. Before you change code, try its "
      "settings:",
      labels_of(*worst)(inversion.bound->bytes), factor_words(gain, "slower"),
      Wording(*worst).name(inversion.winner->method),
      benchmarks.size() > 3 ? plural(benchmarks.size(), "benchmark") : listed(benchmarks, "and"));
  return SlowPath{text, tuning_command(*inversion.bound, *worst->contest.declared)};
}

std::optional<std::string> command_to_confirm(const Advice& advice) {
  const auto is_faster = [](const Standing& way) { return way.faster.has_value(); };
  for (const Answer& answer : advice.answers) {
    if (!answer.in_short.better.empty() || std::ranges::any_of(answer.in_short.ways, is_faster))
      return confirming_command(answer.contest.series.ranks);
  }
  return std::nullopt;
}

Page short_page_of(const Advice& advice, size_t most_answers) {
  std::map<SiteKey, Chapter> sites;
  for (const Answer& answer : advice.answers) {
    const bool has_doubts = answer.contest.disturbed || !answer.contest.invalid.empty() ||
                            !answer.contest.failed.empty();
    if (!answer.ranges.empty() || has_doubts) sites[answer.contest.site].answers.push_back(&answer);
  }
  for (const KeySweep& sweep : advice.sweeps) sites[sweep.site].sweeps.push_back(&sweep);
  Page page;
  for (const auto& [site, chapter] : sites) add_chapter(page, advice, site, chapter, most_answers);
  if (const auto command = command_to_confirm(advice))
    page.command("After a change of code, confirm the gain on your program:", *command);
  return page;
}

}  // namespace mpibench::report
