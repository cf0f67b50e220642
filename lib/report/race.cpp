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

std::string word_for(const Race::Duel& duel) {
  const Comparison& comparison = duel.comparison;
  const bool slower = comparison.count(Verdict::regressed) > 0,
             faster = comparison.count(Verdict::improved) > 0;
  if (slower) return faster ? "mixed" : "slower";
  if (comparison.exit_code() == ExitCode::gate_failed) return "broken";
  if (comparison.exit_code() == ExitCode::undecided) return "undecided";
  if (faster) return "faster";
  const bool mostly_unchanged =
      2 * comparison.count(Verdict::unchanged) > comparison.points.size() + comparison.gaps.size();
  const bool shown = mostly_unchanged && duel.overall &&
                     analysis::compare::within(*duel.overall, comparison.criteria.threshold);
  return shown ? "no effect" : "no change found";
}

std::string summary(const Race& race, const Race::Duel& duel) {
  std::string overall;
  if (duel.overall) overall = " Overall " + format_change(duel.overall->change);
  if (duel.overall)
    overall += duel.overall->low ? " (" + format_interval(*duel.overall) + ")." : ".";
  return fmt::format("{} against {}, {}: {}.{}{}", duel.side, race.baseline, word_for(duel),
                     counts(duel.comparison), overall, limits(duel.comparison));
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
      table.add_row({labels.label(key), describe(range.sizes, sizes), sentence(range, sizes)},
                    &key.benchmark);
    }
  }
  const bool listed = !table.rows().empty();
  page.chapter("Which side to use");
  page.table(std::move(table));
  page.paragraph(fmt::format("{}, no side is more than {:g}% faster than {}.",
                             listed ? "Elsewhere" : "Wherever there are times",
                             100 * race.criteria.threshold, race.baseline));
}

std::vector<NamedComparison> named(const Race& race) {
  std::vector<NamedComparison> all;
  all.reserve(race.duels.size());
  for (const Race::Duel& duel : race.duels)
    all.push_back({duel.comparison, duel.side, summary(race, duel)});
  return all;
}

}  // namespace

Page page_of(const Race& race, bool all) {
  Page page;
  for (const Race::Duel& duel : race.duels) {
    page.chapter(duel.side + " against " + race.baseline);
    add_details(page, duel.comparison, all, {race.baseline, duel.side});
    page.outcome(summary(race, duel));
  }
  if (race.duels.size() > 1 && !race.choices.empty()) add_choices(page, race);
  page.paragraph(rule_of(race.criteria));
  return page;
}

std::string as_json(const Race& race) {
  const auto duel_json = [&](const Race::Duel& duel) {
    return merged(json_of(duel.comparison),
                  {{"side", duel.side},
                   {"outcome", word_for(duel)},
                   {"summary", summary(race, duel)},
                   {"overall", duel.overall ? json_of(*duel.overall) : Json()}});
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
                                      {"sets", race.sets}}));
  writer.list("sides", race.duels, duel_json);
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
