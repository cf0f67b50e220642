#include <string>
#include <vector>

#include "analysis/advice/ranges.hpp"
#include "report/advice.hpp"
#include "report/advice_words.hpp"
#include "report/json.hpp"
#include "report/reproduce.hpp"
#include "report/short_answer.hpp"
#include "report/sweep_words.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

Json sizes_json(const SizeSpan& sizes) {
  return {{"from_bytes", sizes.from}, {"to_bytes", sizes.to}};
}

Json gain_json(const Gain& gain) {
  return {{"method", gain.method}, {"over", gain.over},   {"least", gain.least},
          {"most", gain.most},     {"idiom", gain.idiom}, {"error", gain.error}};
}

Json new_layout_json(const Gain& gain) {
  return merged(gain_json(gain), {{"text", new_layout_sentence(gain)}});
}

Json range_json(const Range& range, const SizeLabels& labels) {
  return merged(sizes_json(range.sizes),
                {{"method", range.method},
                 {"tied", range.tied},
                 {"unclear", range.unclear},
                 {"gain", or_null(range.gain, gain_json)},
                 {"new_layout", or_null(range.new_layout, new_layout_json)},
                 {"text", sentence(range, labels)}});
}

Json compromise_json(const Compromise& compromise, const SizeLabels& labels) {
  return merged(sizes_json(compromise.sizes), {{"method", compromise.method},
                                               {"worst_loss", compromise.worst_loss},
                                               {"worst_bytes", compromise.worst_bytes},
                                               {"text", sentence(compromise, labels)}});
}

Json break_even_json(const BreakEven& break_even, const SizeLabels& labels) {
  const auto size_json = [](const BreakEven::Size& size) -> Json {
    return {{"bytes", size.bytes}, {"against", size.against}, {"operations", size.operations}};
  };
  return {{"method", break_even.method},
          {"setup_us", break_even.setup_us},
          {"sizes", json_list(break_even.sizes, size_json)},
          {"text", sentence(break_even, labels)}};
}

Json jump_json(const Jump& jump) {
  return {{"method", jump.method},
          {"below_bytes", jump.below},
          {"above_bytes", jump.above},
          {"factor", jump.factor}};
}

Json crossovers_json(const std::vector<Range>& ranges) {
  Json list = Json::array();
  for (size_t i = 1; i < ranges.size(); ++i) {
    list.push_back({{"below_bytes", ranges[i - 1].sizes.to},
                    {"above_bytes", ranges[i].sizes.from},
                    {"from", ranges[i - 1].method},
                    {"to", ranges[i].method}});
  }
  return list;
}

Json winners_json(const Answer& answer) {
  Json list = Json::array();
  if (answer.ranges.empty()) return list;
  const std::string& baseline = answer.contest.drop_in.front();
  for (const Point& point : answer.contest.points) {
    const std::string& method = range_at(answer.ranges, point.bytes).method;
    if (!point.has(method)) continue;
    list.push_back({{"bytes", point.bytes},
                    {"method", method},
                    {"clear", point.has(baseline) && clearly_slower(point, baseline, method)},
                    {"speedup", point.has(baseline) ? Json(ratio_at(point, baseline, method).value)
                                                    : Json()}});
  }
  return list;
}

Json inversion_json(const Inversion& inversion, const SizeLabels& labels,
                    const results::Declared& declared) {
  return merged(sizes_json(inversion.sizes),
                {{"method", inversion.winner->method},
                 {"bound", inversion.bound->method},
                 {"factor", inversion.factor.value},
                 {"text", sentence(inversion, labels)},
                 {"command", tuning_command(*inversion.bound, declared)}});
}

Json sweep_json(const KeySweep& sweep) {
  const auto time_json = [](const KeySweep::Time& time) -> Json {
    return {{"value", time.value}, {"median_us", time.microseconds}};
  };
  const auto best_json = [](const KeySweep::Best& best) -> Json {
    return {{"bytes", best.bytes},
            {"values", best.values},
            {"slowest", best.gain ? Json(best.gain->over) : Json()},
            {"gain", best.gain ? Json(best.gain->most) : Json()}};
  };
  const auto stretch_json = [](const KeySweep::Stretch& stretch) -> Json {
    return {{"values", stretch.values}, {"method", stretch.method}};
  };
  return merged(merged(json_of(sweep.site), json_of(sweep.series)),
                {{"key", sweep.key},
                 {"values", sweep.values},
                 {"other_jobs", sweep.other_jobs},
                 {"title", title(sweep)},
                 {"details", sentences(sweep)},
                 {"method", sweep.method},
                 {"times", json_list(sweep.times, time_json)},
                 {"best", json_list(sweep.best, best_json)},
                 {"methods", json_list(sweep.methods, stretch_json)}});
}

template <class Convert>
auto with(const auto& context, Convert convert) {
  return [&context, convert](const auto& item) { return convert(item, context); };
}

Json answer_json(const Answer& answer) {
  const SizeLabels labels = labels_of(answer);
  const Contest& contest = answer.contest;
  return merged(
      merged(json_of(contest.site), json_of(contest.series)),
      {{"nodes", contest.nodes},
       {"launches", contest.launches},
       {"title", title(contest.series)},
       {"summary", summary(answer)},
       {"compared_with", answer.ranges.empty() ? Json() : Json(base_words(answer))},
       {"compared_method", answer.ranges.empty() ? Json() : Json(answer.in_short.base)},
       {"in_short", short_sentences(answer)},
       {"timed", contest.timed},
       {"show", answer.ranges.empty() ? Json() : Json(show_command(answer))},
       {"inversion",
        answer.inversion ? inversion_json(*answer.inversion, labels, *contest.declared) : Json()},
       {"details", details(answer)},
       {"cautions", cautions(answer)},
       {"baseline", contest.drop_in.empty() ? Json() : Json(contest.drop_in.front())},
       {"ranges", json_list(answer.ranges, with(labels, range_json))},
       {"crossovers", crossovers_json(answer.ranges)},
       {"winners", winners_json(answer)},
       {"single", or_null(answer.single, with(labels, compromise_json))},
       {"break_even", json_list(answer.break_evens, with(labels, break_even_json))},
       {"jumps", json_list(answer.jumps, jump_json)},
       {"invalid", contest.invalid},
       {"failed", json_list(contest.failed, [](const auto& entry) { return entry.first; })},
       {"cut_short", json_list(contest.cut_short, [](const auto& entry) { return entry.first; })},
       {"varies", contest.varies},
       {"warnings", answer.warnings}});
}

Json portability_json(const Portability& portability) {
  const SizeLabels& labels = portability.labels;
  const auto disagreement_json = [&](const Disagreement& disagreement) {
    return merged(sizes_json(disagreement.sizes), {{"methods", disagreement.methods},
                                                   {"text", sentence(disagreement, portability)}});
  };
  return merged(
      json_of(portability.series),
      {{"title", title(portability.series)},
       {"details", sentences(portability)},
       {"sites", json_list(portability.sites, [](const SiteKey& s) { return json_of(s); })},
       {"disagreements", json_list(portability.disagreements, disagreement_json)},
       {"ranges", json_list(portability.ranges, with(labels, compromise_json))},
       {"single", or_null(portability.single, with(labels, compromise_json))}});
}

Json violation_json(const Violation& violation) {
  return merged(merged(json_of(violation.site), json_of(violation.series)),
                {{"guideline", violation.guideline},
                 {"expectation", violation.expectation},
                 {"sizes", violation.sizes},
                 {"method", violation.row->method},
                 {"bytes", violation.row->bytes},
                 {"against", against(violation)},
                 {"factor", violation.factor},
                 {"text", sentence(violation)},
                 {"command", reproducing_command(violation)},
                 {"tune", tuning_command(*violation.row, *violation.declared)}});
}

Json slow_paths_json(const Advice& advice) {
  std::set<SiteKey> sites;
  for (const Answer& answer : advice.answers) sites.insert(answer.contest.site);
  Json list = Json::array();
  for (const SiteKey& site : sites) {
    if (const auto found = slow_path_at(advice, site))
      list.push_back(merged(json_of(site), {{"text", found->text}, {"command", found->command}}));
  }
  return list;
}

}  // namespace

std::string as_json(const Advice& advice) {
  return json_text({{"schema", 1},
                    {"slow_paths", slow_paths_json(advice)},
                    {"confirm", or_null(command_to_confirm(advice))},
                    {"answers", json_list(advice.answers, answer_json)},
                    {"sweeps", json_list(advice.sweeps, sweep_json)},
                    {"portability", json_list(advice.portability, portability_json)},
                    {"guidelines", json_list(advice.violations, violation_json)}});
}

}  // namespace mpibench::report
