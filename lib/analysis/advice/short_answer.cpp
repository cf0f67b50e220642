#include "analysis/advice/short_answer.hpp"

#include <algorithm>
#include <functional>

#include "analysis/advice/inversions.hpp"
#include "analysis/advice/losses.hpp"
#include "analysis/advice/ranges.hpp"

namespace mpibench::analysis {
namespace {

/// A smaller gain is not worth a change of code.
constexpr double least_lead = 1.05;

bool is_lead(const stats::Estimate& gain) {
  return gain.low > results::tie_margin && gain.value >= least_lead;
}

bool covers(const std::optional<Lead>& lead, std::int64_t bytes) {
  return lead && std::ranges::any_of(lead->sizes, [&](const SizeSpan& span) {
           return span.from <= bytes && bytes <= span.to;
         });
}

void add_gain(std::optional<Gain>& gain, const std::string& winner, const std::string& loser,
              const stats::Estimate& ratio) {
  if (!gain) gain = Gain{winner, loser, ratio.value, ratio.value};
  gain->least = std::min(gain->least, ratio.value);
  gain->most = std::max(gain->most, ratio.value);
  gain->note_interval(ratio);
}

/// `rival_at` gives the method to beat at a point, or nothing where the point doesn't count.
std::optional<Lead> lead_of(const Contest& contest, const std::string& winner,
                            const std::function<std::string(const Point&)>& rival_at) {
  std::vector<SizeSpan> sizes;
  std::optional<Gain> sharp, vague;
  bool goes_on = false;
  for (const Point& point : contest.points) {
    const std::string loser = rival_at(point);
    const stats::Estimate ratio = point.has(winner) && point.has(loser)
                                      ? ratio_at(point, loser, winner)
                                      : stats::Estimate{1, 1, 1};
    if (is_lead(ratio)) {
      if (!goes_on) sizes.push_back({point.bytes, point.bytes});
      sizes.back().to = point.bytes;
      add_gain(ratio.relative_width() > vague_interval ? vague : sharp, winner, loser, ratio);
    }
    // A noisy size that leans the same way does not break a span.
    goes_on = is_lead(ratio) || (goes_on && ratio.value >= least_lead);
  }
  if (sizes.empty()) return std::nullopt;
  return Lead{sizes, sharp ? *sharp : *vague};
}

Standing standing_of(const Contest& contest, const std::string& method, const std::string& base) {
  Standing standing{method, lead_of(contest, method, [&](const Point&) { return base; }),
                    lead_of(contest, base, [&](const Point&) { return method; })};
  for (const Point& point : contest.points) {
    if (!point.has(method) || !point.has(base) || covers(standing.faster, point.bytes) ||
        covers(standing.slower, point.bytes))
      continue;
    const bool close = std::max(ratio_at(point, base, method).high,
                                ratio_at(point, method, base).high) <= notable_difference;
    ++(close ? standing.level : standing.open);
  }
  return standing;
}

/// For each way that was measured, the method that does it best. Or else the baseline alone.
Methods methods_asked_for(const Contest& contest) {
  const std::string& baseline = contest.drop_in.front();
  Methods asked;
  bool is_a_way = false;
  for (const Way& way : contest.declared->ways) {
    is_a_way |= std::ranges::count(way.methods, baseline) > 0;
    Methods own = way.methods;
    std::erase_if(
        own, [&](const std::string& it) { return std::ranges::count(contest.drop_in, it) == 0; });
    if (const auto best = best_single(losses_of(contest, own))) asked.push_back(best->method);
  }
  // If the baseline is in none of the ways, the user put it first: compare the ways with it.
  if (!is_a_way) asked.insert(asked.begin(), baseline);
  return asked.size() > 1 ? asked : Methods{baseline};
}

std::string fastest_asked(const Methods& asked, const Point& point) {
  const Methods measured = measured_at(point, asked);
  return measured.empty() ? "" : fastest_at(point, measured);
}

/// The two advised methods that gain most, in the order of their sizes.
std::vector<Lead> better_than(const Methods& asked, const Contest& contest,
                              const std::vector<Range>& ranges) {
  std::vector<Lead> better;
  for (const std::string& method : contest.drop_in) {
    const auto rival_where_advised = [&](const Point& point) {
      return range_at(ranges, point.bytes).method == method ? fastest_asked(asked, point) : "";
    };
    if (const auto lead = lead_of(contest, method, rival_where_advised)) better.push_back(*lead);
  }
  std::ranges::sort(better, std::greater(), [](const Lead& lead) { return lead.gain.most; });
  if (better.size() > 2) better.erase(better.begin() + 2, better.end());
  std::ranges::sort(better, {}, [](const Lead& lead) { return lead.sizes.front().from; });
  return better;
}

/// Leaves out a layout that merely has less to do: that it wins is no news.
std::optional<Lead> best_new_layout(const Contest& contest) {
  std::optional<Lead> best;
  for (const std::string& method : contest.choices) {
    if (std::ranges::count(contest.drop_in, method) > 0 || has_guideline(contest, method)) continue;
    const auto lead = lead_of(contest, method, std::bind_front(fastest_asked, contest.drop_in));
    if (lead && (!best || lead->gain.most > best->gain.most)) best = lead;
  }
  return best;
}

/// The method that is furthest ahead of those asked for by its median, if that is far.
std::string may_be_better_than(const Methods& asked, const Contest& contest) {
  std::string best;
  double most = notable_difference;
  for (const Point& point : contest.points) {
    const std::string rival = fastest_asked(asked, point);
    if (rival.empty()) continue;
    const std::string fastest = fastest_asked(contest.drop_in, point);
    const stats::Estimate ratio = ratio_at(point, rival, fastest);
    if (ratio.value <= most || is_lead(ratio)) continue;
    most = ratio.value;
    best = fastest;
  }
  return best;
}

}  // namespace

ShortAnswer short_answer(const Contest& contest, const std::vector<Range>& ranges) {
  if (ranges.empty()) return {};
  const Methods asked = methods_asked_for(contest);
  ShortAnswer answer{.base = asked.front(), .better = better_than(asked, contest, ranges)};
  for (const std::string& method : asked.size() > 1 ? asked : contest.drop_in) {
    if (method != answer.base)
      (asked.size() > 1 ? answer.ways : answer.rest)
          .push_back(standing_of(contest, method, answer.base));
  }
  if (answer.better.empty() && !answer.ways.empty())
    answer.unsure = may_be_better_than(asked, contest);
  answer.new_layout = best_new_layout(contest);
  return answer;
}

bool slow_path_explains_a_win(const Answer& answer) {
  if (!answer.inversion || !answer.inversion->has_likely_remedy) return false;
  const auto is_owed = [&](const std::optional<Lead>& lead) {
    return covers(lead, answer.inversion->bound->bytes) &&
           answer.contest.idiom_of(lead->gain.method) ==
               answer.contest.idiom_of(answer.inversion->winner->method);
  };
  const auto has_one = [&](const Standing& it) { return is_owed(it.faster) || is_owed(it.slower); };
  const ShortAnswer& said = answer.in_short;
  return std::ranges::any_of(said.better, is_owed) || std::ranges::any_of(said.ways, has_one) ||
         std::ranges::any_of(said.rest, has_one);
}

}  // namespace mpibench::analysis
