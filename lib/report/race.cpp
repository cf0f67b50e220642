#include "report/race.hpp"

#include <fmt/format.h>

#include <vector>

#include "report/advice_words.hpp"
#include "report/comparison.hpp"
#include "report/json.hpp"
#include "report/point_labels.hpp"

namespace mpibench::report {
namespace {

using analysis::Race;
using analysis::compare::Verdict;

std::string word_for(const Race::Candidate& candidate) {
  const Comparison& comparison = candidate.comparison;
  const bool slower = comparison.count(Verdict::regressed) > 0,
             faster = comparison.count(Verdict::improved) > 0;
  if (slower) return faster ? "mixed" : "slower";
  if (comparison.exit_code() == ExitCode::gate_failed) return "broken";
  if (comparison.exit_code() == ExitCode::undecided) return "undecided";
  if (faster) return "faster";
  const bool mostly_unchanged =
      2 * comparison.count(Verdict::unchanged) > comparison.points.size() + comparison.gaps.size();
  const bool shown = mostly_unchanged && comparison.baseline.idle_settings.empty() &&
                     candidate.overall &&
                     analysis::compare::within(*candidate.overall, comparison.criteria.threshold);
  return shown ? "no effect" : "no change found";
}

std::string summary(const Race& race, const Race::Candidate& candidate) {
  std::string overall;
  if (candidate.overall) overall = " Overall " + format_change(candidate.overall->change);
  if (candidate.overall)
    overall += candidate.overall->low ? " (" + format_interval(*candidate.overall) + ")." : ".";
  if (const size_t made = race.sets + race.follow_ups; race.sets_lacking > 0)
    overall += fmt::format(
        " The race was cut short after {} of {} sets; to go on, give its command again with "
        "--resume and --results.",
        made, made + race.sets_lacking);
  return fmt::format("{} against {}, {}: {}.{}{}", candidate.side, race.baseline,
                     word_for(candidate), counts(candidate.comparison), overall,
                     limits(candidate.comparison));
}

/// Leaves out the methods for which the first side will do at every size.
void add_choices(Page& page, const Race& race) {
  PointLabels labels;
  for (const Race::Choice& choice : race.choices) labels.add(choice.key);
  Table table({{"point"}, {"sizes"}, {"use"}});
  for (const auto& [key, ranges] : race.choices) {
    if (ranges.size() == 1 && ranges[0].method == race.baseline &&
        ranges[0].worst_loss <= 1 + race.criteria.threshold)
      continue;
    const SizeLabels sizes = labels_of(ranges);
    for (const analysis::Compromise& range : ranges) {
      table.add_row(
          {labels.label(key), describe(range.sizes, sizes), report::sentence(range, sizes)},
          &key.benchmark);
    }
  }
  const bool listed = !table.rows().empty();
  page.chapter("Which side to use");
  page.table(std::move(table));
  page.paragraph(fmt::format("{}, no side was shown to be more than {:g}% faster than {}.",
                             listed ? "Elsewhere" : "At every measured point",
                             100 * race.criteria.threshold, race.baseline));
}

std::vector<NamedComparison> named(const Race& race) {
  std::vector<NamedComparison> all;
  all.reserve(race.candidates.size());
  for (const Race::Candidate& candidate : race.candidates)
    all.push_back({candidate.comparison, candidate.side, summary(race, candidate)});
  return all;
}

}  // namespace

Page page_of(const Race& race, bool all) {
  Page page;
  for (const Race::Candidate& candidate : race.candidates) {
    page.chapter(candidate.side + " against " + race.baseline);
    add_details(page, candidate.comparison, all, {race.baseline, candidate.side});
    page.outcome(summary(race, candidate));
  }
  if (race.candidates.size() > 1 && !race.choices.empty()) add_choices(page, race);
  if (race.follow_ups > 0)
    page.paragraph(fmt::format("After {} sets a few points looked slower, and got {} more.",
                               race.sets, race.follow_ups));
  page.paragraph(rule_of(race.criteria));
  return page;
}

std::string as_json(const Race& race) {
  const auto candidate_json = [&](const Race::Candidate& candidate) {
    return merged(json_of(candidate.comparison),
                  {{"side", candidate.side},
                   {"outcome", word_for(candidate)},
                   {"summary", summary(race, candidate)},
                   {"overall", candidate.overall ? json_of(*candidate.overall) : Json()}});
  };
  const auto range_json = [](const analysis::Compromise& range) -> Json {
    return {{"from_bytes", range.sizes.from},
            {"to_bytes", range.sizes.to},
            {"side", range.method},
            {"worst_loss", range.worst_loss}};
  };
  JsonWriter writer(
      merged(json_of(race.criteria), {{"exit_code", static_cast<int>(race.exit_code())},
                                      {"baseline", race.baseline},
                                      {"sets", race.sets},
                                      {"follow_ups", race.follow_ups},
                                      {"sets_lacking", race.sets_lacking}}));
  writer.list("sides", race.candidates, candidate_json);
  writer.list("choices", race.choices, [&](const Race::Choice& choice) {
    Json json = json_of(choice.key);
    json.erase("bytes");
    return merged(json, {{"ranges", json_list(choice.ranges, range_json)}});
  });
  return std::move(writer).finish();
}

std::string as_csv(const Race& race) { return as_csv(named(race)); }
std::string as_junit(const Race& race) { return as_junit(named(race)); }

}  // namespace mpibench::report
