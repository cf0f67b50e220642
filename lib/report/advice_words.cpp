#include "report/advice_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>

#include "report/reproduce.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

/// "1.07", "2.4", "31"; or with the decimals of another value.
std::string factor(double value, double like) {
  return fmt::format("{:.{}f}", value, like < 1.095 ? 2 : value < 9.95 ? 1 : 0);
}
std::string factor(double value) { return factor(value, value); }

std::string rounded_down(double value) {
  const int decimals = value < 1.1 ? 2 : value < 10 ? 1 : 0;
  const double scale = std::pow(10, decimals);
  return fmt::format("{:.{}f}", std::floor(value * scale + 1e-6) / scale, decimals);
}

std::string winners(const Range& range) {
  Methods methods = range.tied;
  methods.insert(methods.begin(), range.method);
  return listed(methods, "or") + (range.tied.empty() ? "" : " (tied)");
}

/// "at 4 KiB", "at 3 sizes from 4 KiB to 1 MiB".
std::string at_sizes(size_t count, const SizeSpan& sizes, const SizeLabels& labels) {
  if (count == 1) return "at " + report::describe(sizes, labels);
  return fmt::format("at {} sizes from {}", count, report::describe(sizes, labels));
}

/// The baseline and the advised methods. Details of the others would bury the answer.
std::set<std::string> methods_that_matter(const Answer& answer) {
  std::set<std::string> methods;
  if (!answer.contest.choices.empty()) methods.insert(answer.contest.choices.front());
  for (const Range& range : answer.ranges) methods.insert(range.method);
  return methods;
}

void add_break_evens(const Answer& answer, const SizeLabels& labels, Sentences& lines) {
  const std::set<std::string> matter = methods_that_matter(answer);
  Methods never;
  for (const BreakEven& break_even : answer.break_evens) {
    if (break_even.sizes.empty()) {
      never.push_back(break_even.method);
    } else if (matter.contains(break_even.method)) {
      lines.push_back(sentence(break_even, labels));
    }
  }
  if (!never.empty()) {
    lines.push_back(
        fmt::format("set-up never clearly pays for {}: a method that needs no set-up is as fast",
                    listed(never, "and")));
  }
}

/// One line for each place, with all the methods that jump there.
void add_jumps(const Answer& answer, const SizeLabels& labels, Sentences& lines) {
  const std::set<std::string> matter = methods_that_matter(answer);
  std::map<std::tuple<std::int64_t, std::int64_t, bool>, std::vector<std::string>> places;
  for (const Jump& jump : answer.jumps) {
    if (!matter.contains(jump.method)) continue;
    places[{jump.below, jump.above, jump.factor > 1}].push_back(
        fmt::format("{} {}×", jump.method, factor(std::max(jump.factor, 1 / jump.factor))));
  }
  for (const auto& [place, methods] : places) {
    const auto& [below, above, rises] = place;
    lines.push_back(fmt::format("time {} between {} and {}: {}", rises ? "jumps" : "drops",
                                labels(below), labels(above), join(methods, ", ")));
  }
}

/// The shortest names that tell the sites apart.
std::vector<std::string> short_names(const std::vector<SiteKey>& sites) {
  std::vector<std::string> names(sites.size());
  for (const auto member : {&SiteKey::system, &SiteKey::library, &SiteKey::setting}) {
    std::ranges::transform(sites, names.begin(), member);
    const std::set<std::string> distinct(names.begin(), names.end());
    if (distinct.size() == sites.size() && !distinct.contains("")) return names;
  }
  std::ranges::transform(sites, names.begin(), &SiteKey::label);
  return names;
}

/// One sentence for all the methods that were cut short at the same sizes.
Sentences cut_short_sentences(const Contest& contest) {
  struct Group {
    Methods methods;
    double factor = HUGE_VAL;
  };
  std::map<std::set<std::int64_t>, Group> groups;
  for (const auto& [method, bounds] : contest.cut_short) {
    std::set<std::int64_t> sizes;
    for (const auto& bound : bounds) sizes.insert(bound.first);
    Group& group = groups[sizes];
    group.methods.push_back(method);
    for (const Point& point : contest.points) {
      const Methods timed = measured_at(point, contest.choices);
      if (!bounds.contains(point.bytes) || timed.empty()) continue;
      group.factor =
          std::min(group.factor, bounds.at(point.bytes) / time_at(point, fastest_at(point, timed)));
    }
  }
  Sentences lines;
  for (const auto& [sizes, group] : groups) {
    const SizeSpan span{*sizes.begin(), *sizes.rbegin()};
    const bool is_telling = std::isfinite(group.factor) && group.factor >= 2;
    lines.push_back(fmt::format(
        "too slow to time {}, and cut short: {}{}",
        at_sizes(sizes.size(), span, {span.from, span.to}), listed(group.methods, "and"),
        is_telling
            ? fmt::format("; at least {}× slower than the fastest", rounded_down(group.factor))
            : ""));
  }
  return lines;
}

}  // namespace

std::string from_to(const std::string& from, const std::string& to) {
  return from == to ? from : from + " to " + to;
}

std::string describe_gain(const Gain& gain) {
  return factor_words(gain, "faster") + " than " + (gain.idiom.empty() ? gain.over : gain.idiom);
}

std::string factor_words(const Gain& gain, std::string_view direction) {
  // For a wide interval, give its lower end in place of a ±; for a very wide one, give only that.
  // The lower end is also used where a ± would seem to allow no gain at all.
  constexpr double wide = 0.25;
  const bool everywhere = gain.least > 1;
  const bool by_floor = gain.error > wide || (everywhere && gain.least * (1 - gain.error) < 1);
  const std::string surely = rounded_down(gain.surely);
  const std::string floor = "at least " + surely + "×";
  const std::string most = factor(gain.most, everywhere && gain.most < 2 ? gain.least : gain.most);
  if (gain.error > vague_interval || (by_floor && surely == most))
    return fmt::format("{} {}{}", floor, direction, everywhere ? "" : " at some sizes");
  return fmt::format("{}× {} ({})",
                     everywhere ? from_to(factor(gain.least), most) : "up to " + most, direction,
                     by_floor ? floor : fmt::format("±{:.0f}%", std::max(100 * gain.error, 1.0)));
}

std::string factor_words(const Inversion& inversion, std::string_view direction) {
  Gain gain{.least = inversion.count > 1 ? 1 : inversion.factor.value,
            .most = inversion.factor.value};
  gain.note_interval(inversion.factor);
  return factor_words(gain, direction);
}

SizeLabels labels_of(const Answer& answer) { return labels_of(answer.contest.points); }

SizeLabels labels_of(const std::vector<Compromise>& ranges) {
  SizeLabels labels;
  for (const Compromise& range : ranges) {
    for (const std::int64_t bytes : {range.sizes.from, range.sizes.to, range.worst_bytes})
      labels.add(bytes);
  }
  return labels;
}

std::string against(const Violation& violation) {
  Sentences steps;
  for (const results::Row* step : violation.steps) steps.push_back(step->benchmark);
  if (!steps.empty()) return join(steps, " plus ");
  const results::Row& rival = *violation.rival;
  if (rival.method != violation.row->method) return rival.method;
  const std::string size = violation.labels(rival.bytes);
  return violation.repeats > 1 ? fmt::format("{} messages of {}", violation.repeats, size)
                               : "at " + size;
}

std::string reproducing_command(const Violation& violation) {
  results::Row row = *violation.row;
  if (!violation.steps.empty()) {
    const auto value_in = [&](const results::Row& it) {
      return violation.declared->values(it.params).at(violation.key).text();
    };
    results::Pairs params = row.params.pairs();
    params[violation.key] = value_in(row);
    for (const results::Row* step : violation.steps) params[violation.key] += ',' + value_in(*step);
    row.params = params;
  }
  return reproducing_command(row, *violation.rival, *violation.declared);
}

std::string describe(const SizeSpan& sizes, const SizeLabels& labels) {
  return from_to(labels(sizes.from), labels(sizes.to));
}

std::string sentence(const Range& range, const SizeLabels& labels) {
  std::string text = describe(range.sizes, labels) + ": " + winners(range);
  if (range.gain) text += ", " + describe_gain(*range.gain);
  if (!range.unclear.empty()) text += ", not clearly ahead of " + listed(range.unclear, "or");
  return text;
}

std::string new_layout_sentence(const Gain& gain) {
  return fmt::format("with a new data layout: {}, {}", gain.method, describe_gain(gain));
}

std::string sentence(const Compromise& compromise, const SizeLabels& labels) {
  if (compromise.worst_loss <= results::tie_margin) {
    return compromise.method + ", within 3% of the best";
  }
  return fmt::format("{}, at worst {}× slower than the best (at {})", compromise.method,
                     factor(compromise.worst_loss), labels(compromise.worst_bytes));
}

std::string sentence(const BreakEven& break_even, const SizeLabels& labels) {
  const std::string subject =
      fmt::format("set-up of {} ({})", break_even.method, format_time(break_even.setup_us));
  const auto& sizes = break_even.sizes;
  if (sizes.empty())
    return subject + " never clearly pays: a method that needs no set-up is as fast";
  const auto [least, most] = std::ranges::minmax(sizes, {}, &BreakEven::Size::operations);
  std::set<std::string> rivals;
  for (const BreakEven::Size& size : sizes) rivals.insert(size.against);
  return fmt::format("{} pays for itself after {} operation{} {}, against {}", subject,
                     from_to(std::to_string(least.operations), std::to_string(most.operations)),
                     most.operations == 1 ? "" : "s",
                     at_sizes(sizes.size(), {sizes.front().bytes, sizes.back().bytes}, labels),
                     listed({rivals.begin(), rivals.end()}, "or"));
}

std::string sentence(const Violation& violation) {
  const auto& sizes = violation.sizes;
  const SizeLabels& labels = violation.labels;
  std::string text = fmt::format("{}: {} at {} is {}× slower than {}", title(violation.series),
                                 violation.row->method, labels(violation.row->bytes),
                                 factor(violation.factor), against(violation));
  if (sizes.size() > 1)
    text += "; broken " + at_sizes(sizes.size(), {sizes.front(), sizes.back()}, labels);
  return text;
}

std::string sentence(const Disagreement& disagreement, const Portability& portability) {
  const std::vector<std::string> names = short_names(portability.sites);
  std::map<std::string, std::vector<std::string>> by_method;
  for (size_t i = 0; i < names.size(); ++i) by_method[disagreement.methods[i]].push_back(names[i]);
  std::vector<std::string> parts;
  parts.reserve(by_method.size());
  for (const auto& [method, where] : by_method) {
    parts.push_back(fmt::format("{} on {}", method, listed(where, "and")));
  }
  return fmt::format("the best method differs at {}: {}",
                     describe(disagreement.sizes, portability.labels), join(parts, "; "));
}

std::string sentence(const Inversion& inversion, const SizeLabels& labels) {
  using enum Inversion::Cause;
  const char* cause = inversion.cause == single_copy
                          ? "The library's single-copy path, which only contiguous messages take, "
                            "is likely slow here, and turning it off may gain more than any method"
                      : inversion.cause == protocol
                          ? "The library likely changes its protocol at a poor size here, and "
                            "another eager limit may gain more than any method"
                          : "No setting is known to cause that at such a size, so it may be chance";
  return fmt::format(
      "a slow path {}: {} is {} than {}, which has less to do. {}; this command tries such "
      "settings",
      at_sizes(inversion.count, inversion.sizes, labels), inversion.winner->method,
      factor_words(inversion, "faster"), inversion.bound->method, cause);
}

std::string show_command(const Answer& answer) {
  std::vector<std::string> words{"mpibench", "show"};
  for (const Range& range : answer.ranges) {
    const std::string name = shell_word(answer.contest.series.experiment + '/' + range.method);
    if (std::ranges::count(words, name) == 0) words.push_back(name);
  }
  return join(words, " ");
}

std::string summary(const Answer& answer) {
  const SizeLabels labels = labels_of(answer);
  Sentences parts;
  for (const Range& range : answer.ranges) parts.push_back(sentence(range, labels));
  return join(parts, "; ");
}

Sentences cautions(const Answer& answer) {
  Sentences lines = cut_short_sentences(answer.contest);
  if (!answer.contest.invalid.empty()) {
    lines.push_back(fmt::format("left out for delivering wrong data: {}",
                                fmt::join(answer.contest.invalid, ", ")));
  }
  for (const auto& [method, failure] : answer.contest.failed) {
    const SizeSpan span{*failure.sizes.begin(), *failure.sizes.rbegin()};
    const bool left_out =
        std::ranges::any_of(failure.sizes, [&, &name = method](std::int64_t bytes) {
          const auto point =
              std::ranges::lower_bound(answer.contest.points, bytes, {}, &Point::bytes);
          return point == answer.contest.points.end() || point->bytes != bytes || !point->has(name);
        });
    lines.push_back(fmt::format("{} failed in {} of {} {}{}", method, failure.launches.size(),
                                plural(answer.contest.attempts, "launch"),
                                at_sizes(failure.sizes.size(), span, {span.from, span.to}),
                                left_out ? ", and is left out there" : ""));
  }
  if (!answer.contest.varies.empty()) lines.push_back(unlike_sentence(answer.contest.varies));
  if (!answer.warnings.empty()) lines.push_back(caution_sentence(answer.warnings));
  return lines;
}

Sentences details(const Answer& answer) {
  const SizeLabels labels = labels_of(answer);
  Sentences lines;
  if (answer.single && answer.ranges.size() > 1) {
    lines.push_back("one method for all sizes: " + sentence(*answer.single, labels));
  }
  add_break_evens(answer, labels, lines);
  add_jumps(answer, labels, lines);
  return lines;
}

Sentences sentences(const Portability& portability) {
  const SizeLabels& labels = portability.labels;
  Sentences lines;
  for (const Disagreement& disagreement : portability.disagreements) {
    lines.push_back(sentence(disagreement, portability));
  }
  if (lines.empty()) lines.emplace_back("no clear disagreement");
  for (const Compromise& range : portability.ranges) {
    lines.push_back(
        fmt::format("safest at {}: {}", describe(range.sizes, labels), sentence(range, labels)));
  }
  if (portability.single && portability.ranges.size() > 1) {
    lines.push_back("safest for all sizes: " + sentence(*portability.single, labels));
  }
  return lines;
}

}  // namespace mpibench::report
