#include "report/savings.hpp"

#include <fmt/format.h>

#include <bit>
#include <span>

#include "report/diagnosis.hpp"
#include "report/json.hpp"
#include "report/reproduce.hpp"
#include "report/words.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using analysis::Saving;
using analysis::Savings;
using profile::ProgramProfile;

std::string format_seconds(double seconds) { return format_time(seconds * 1e6); }

std::string with_idiom(const std::string& method, const std::string& idiom) {
  if (idiom.empty()) return method;
  return idiom == method || idiom == "a " + method ? idiom : fmt::format("{} ({})", idiom, method);
}

std::string saving_sentence(const Saving& saving, const ProgramProfile& profile) {
  return fmt::format("{}: {} in place of {} saves up to {} of {}", saving.pattern->name,
                     with_idiom(saving.method, saving.idiom),
                     with_idiom(saving.pattern->method, saving.idiom_now),
                     format_seconds(saving.seconds), format_seconds(profile.seconds));
}

/// The pattern for which the results leave the most open. Null if they leave nothing notable.
const Saving* most_doubtful(const Savings& savings) {
  const auto found = std::ranges::max_element(savings.all, {}, &Saving::doubtful_seconds);
  return found != savings.all.end() && found->doubtful_seconds > 0 ? &*found : nullptr;
}

/// It never says that all is well: it says what was tried.
std::string savings_summary(const Savings& savings, const ProgramProfile& profile) {
  if (savings.worthwhile > 0) {
    double sum = 0;
    for (const Saving& saving : std::span(savings.all).first(savings.worthwhile))
      sum += saving.seconds;
    return fmt::format("{} could save {} up to {} of its run time.",
                       plural(static_cast<std::int64_t>(savings.worthwhile), "change"),
                       profile.program, format_share(sum, profile.seconds));
  }
  if (const Saving* open = most_doubtful(savings)) {
    return fmt::format(
        "The results are too noisy to tell: {} in {} may save up to {} of the run time, or "
        "nothing. Make more launches, on an idle machine.",
        open->doubtful, open->pattern->name, format_share(open->doubtful_seconds, profile.seconds));
  }
  std::set<std::string> tried;
  for (const Saving& saving : savings.all) tried.insert(saving.tried.begin(), saving.tried.end());
  if (tried.empty())
    return "No other method could be judged for any call of " + profile.program + '.';
  return fmt::format(
      "Other methods ({}) were tried for {} of the time that {} spends moving data, and none "
      "clearly saves {} of its run time.",
      format_values({tried.begin(), tried.end()}),
      format_share(savings.measured.busy_seconds, profile.mpi.busy_seconds), profile.program,
      format_percent(analysis::worthwhile_share));
}

std::string untried_sentence(const Savings& savings, const ProgramProfile& profile) {
  const double rest = profile.mpi.busy_seconds - savings.measured.busy_seconds;
  return fmt::format(
      "Not tried: {}sending less, overlapping messages with computation, and the library's "
      "settings.",
      rest >= 0.01 * profile.mpi.busy_seconds
          ? fmt::format("other methods for {} of the time spent moving data; ",
                        format_share(rest, profile.mpi.busy_seconds))
          : "");
}

std::string outweighed_sentence(const Saving& saving) {
  return fmt::format(
      saving.by_delay
          ? fmt::runtime("{}: keep it as it is. It is a pipeline, with computation between its "
                         "sends, so {} would delay the first by more than it saves")
          : fmt::runtime("{}: {} is quicker, but its set-up would cost more than it saves, since "
                         "the layouts or buffers keep changing"),
      saving.pattern->name, saving.outweighed);
}

std::string site_name(const Savings& savings, const std::vector<Savings>& sites) {
  const auto is_same_machine = [&](const Savings& other) {
    return other.site.system == savings.site.system && other.site.library == savings.site.library;
  };
  return std::ranges::all_of(sites, is_same_machine) && !savings.site.setting.empty()
             ? savings.site.setting
             : savings.site.label();
}

/// Which of several settings or systems serves the program best. Empty if there is no choice.
std::string best_site_sentence(const std::vector<Savings>& sites, const ProgramProfile& profile) {
  std::vector<const Savings*> order;
  order.reserve(sites.size());
  for (const Savings& savings : sites) order.push_back(&savings);
  std::ranges::stable_sort(order, {}, [](const Savings* one) { return one->calls_seconds.value; });
  if (order.size() < 2 || order[0]->calls_seconds.value <= 0) return "";
  const Savings &best = *order[0], &next = *order[1];
  const std::string times = fmt::format(
      "its calls would take {}, against {} with {}", format_seconds(best.calls_seconds.value),
      format_seconds(next.calls_seconds.value), site_name(next, sites));
  if (best.calls_seconds.high >= next.calls_seconds.low)
    return fmt::format("It is too close to tell which serves {} best. With {}, {}.",
                       profile.program, site_name(best, sites), times);
  return fmt::format(
      "{} is served best by {}: {}. That is {} of its run time.", profile.program,
      site_name(best, sites), times,
      format_share(next.calls_seconds.value - best.calls_seconds.value, profile.seconds));
}

std::vector<std::string> savings_cautions(const Savings& savings, const ProgramProfile& profile) {
  std::vector<std::string> lines, lacking, unlike, too_quick, stand_ins;
  std::set<std::string> warnings;
  for (const Saving& saving : savings.all) {
    const std::string& name = saving.pattern->name;
    if (saving.is_too_quick) too_quick.push_back(name);
    if (saving.is_stand_in) stand_ins.push_back(name);
    if (saving.measured.seconds == 0 && !saving.is_too_quick && !saving.is_stand_in)
      lacking.push_back(name);
    if (!saving.outweighed.empty()) lines.push_back(outweighed_sentence(saving));
    if (saving.is_unlike) unlike.push_back(name);
    if (!saving.broken.empty())
      lines.push_back(fmt::format("{}: wrong data or a failure in {}", name,
                                  join({saving.broken.begin(), saving.broken.end()}, ", ")));
    warnings.insert(saving.warnings.begin(), saving.warnings.end());
  }
  if (!lacking.empty())
    lines.push_back(
        "no saving is known, as the results lack the program's method or an alternative: " +
        format_values(lacking));
  if (!too_quick.empty())
    lines.push_back(
        "not counted, as the benchmark is far quicker than the program's quickest call: " +
        format_values(too_quick));
  if (!stand_ins.empty())
    lines.push_back("not counted, as the benchmark is only a stand-in: " +
                    format_values(stand_ins));
  if (savings.worthwhile > 0 && savings.launches < 2)
    lines.emplace_back("these gains are provisional, since they come from one launch; make five");
  if (!unlike.empty())
    lines.push_back("measured on other ranks or with other keys than were recorded: " +
                    format_values(unlike));
  if (savings.site.library != profile.mpi_library)
    lines.push_back("the program was recorded with " + profile.mpi_library);
  if (!warnings.empty()) lines.push_back(caution_sentence(warnings));
  return lines;
}

Table savings_table(const Savings& savings, const ProgramProfile& profile) {
  Table table({{"call site"},
               {"experiment"},
               {"MPI time", right},
               {"method now"},
               {"faster"},
               {"saves up to", right}});
  for (const Saving& saving : savings.all) {
    const profile::Pattern& pattern = *saving.pattern;
    const double seconds = pattern.time().seconds;
    if (!saving.is_worthwhile &&
        (pattern.is_start_up || seconds < analysis::worthwhile_share * profile.mpi.seconds))
      continue;
    table.add_row({pattern.name,
                   pattern.experiment,
                   {format_share(seconds, profile.mpi.seconds), seconds},
                   pattern.method,
                   saving.tried.empty()      ? "not tried"
                   : !saving.method.empty()  ? saving.method
                   : saving.doubtful.empty() ? "none"
                                             : "unclear",
                   {saving.method.empty() ? "" : format_seconds(saving.seconds), saving.seconds}});
  }
  return table;
}

/// The calls and their time by size class, without those of the start-up.
Json sizes_json(const ProgramProfile& profile) {
  std::map<int, profile::SizeClass> classes;
  for (const profile::Pattern& pattern : profile.patterns) {
    if (pattern.is_start_up) continue;
    for (const profile::SizeClass& point : pattern.points) {
      profile::SizeClass& sum =
          classes[static_cast<int>(std::bit_width(static_cast<std::uint64_t>(point.bytes)))];
      sum.add(point);
      sum.calls += point.calls;
    }
  }
  return json_list(classes, [](const auto& entry) {
    const auto& [width, sum] = entry;
    return Json{{"from_bytes", width == 0 ? 0 : std::uint64_t{1} << (width - 1)},
                {"calls", sum.calls},
                {"moving_seconds", sum.busy_seconds},
                {"waiting_seconds", sum.seconds - sum.busy_seconds}};
  });
}

Json diagnosis_json(const ProgramProfile& profile) {
  const auto late_json = [](const profile::Lateness& late) {
    return Json{{"ranks", late.ranks}, {"seconds", late.seconds}, {"site", late.site}};
  };
  const auto rank_json = [](const profile::RankShare& rank) {
    return Json{{"computing_seconds", rank.computing_seconds}, {"mpi_seconds", rank.mpi_seconds}};
  };
  return {{"summary", split_sentence(profile)},
          {"causes", causes(profile)},
          {"is_split", profile.can_be_split()},
          {"computing_seconds", profile.computing_seconds()},
          {"moving_seconds", profile.mpi.busy_seconds},
          {"waiting_seconds", profile.waiting_seconds()},
          {"late", json_list(profile.late, late_json)},
          {"by_rank", json_list(profile.by_rank, rank_json)},
          {"sizes", sizes_json(profile)},
          {"traffic",
           {{"ranks_per_cell", profile.traffic.ranks_per_cell}, {"bytes", profile.traffic.bytes}}}};
}

}  // namespace

Page page_of(const ProgramProfile& profile, const std::vector<Savings>& sites) {
  Page page;
  page.begin(Page::Part::opening);
  add_diagnosis(profile, page);
  page.begin(Page::Part::body);
  for (const Savings& savings : sites) {
    page.chapter("What a change would save on " + savings.site.label());
    std::vector<Page::Line> lines;
    for (const Saving& saving : std::span(savings.all).first(savings.worthwhile)) {
      lines.push_back({saving_sentence(saving, profile)});
      if (!saving.pattern->remark.empty()) lines.push_back({saving.pattern->remark, 2});
      lines.push_back(
          {fmt::format("mpibench show {}/{}", saving.pattern->experiment, saving.method), 2, true});
    }
    page.lines(std::move(lines));
    page.table(savings_table(savings, profile));
    page.list(savings_cautions(savings, profile));
    if (savings.worthwhile == 0 && sites.size() == 1)
      page.paragraph(untried_sentence(savings, profile));
    page.outcome((sites.size() > 1 ? savings.site.label() + ": " : "") +
                 savings_summary(savings, profile));
  }
  if (const std::string best = best_site_sentence(sites, profile); !best.empty())
    page.outcome(best);
  if (std::ranges::any_of(sites, [](const Savings& savings) { return savings.worthwhile > 0; }))
    page.command("After a change, confirm the gain on the program:",
                 confirming_command(profile.ranks));
  page.command(fmt::format("The library's settings need no change of code, and may cut the {} of "
                           "the run that is spent moving data:",
                           format_share(profile.mpi.busy_seconds, profile.seconds)),
               tuning_command(profile.ranks,
                              profile.started_as.empty() ? profile.program : profile.started_as));
  return page;
}

std::string as_json(const ProgramProfile& profile, const std::vector<Savings>& sites) {
  const auto site_json = [&](const Savings& savings) {
    const auto pattern_json = [&](const Saving& saving) {
      const bool any = !saving.method.empty();
      return Json{{"name", saving.pattern->name},
                  {"experiment", saving.pattern->experiment},
                  {"method_now", saving.pattern->method},
                  {"method", any ? Json(saving.method) : Json()},
                  {"seconds", saving.pattern->time().seconds},
                  {"measured_seconds", saving.measured.seconds},
                  {"tried", saving.tried},
                  {"saved_seconds", saving.seconds},
                  {"saved_seconds_low", saving.least_seconds},
                  {"worthwhile", saving.is_worthwhile},
                  {"text", any ? Json(saving_sentence(saving, profile)) : Json()}};
    };
    return merged(json_of(savings.site), {{"summary", savings_summary(savings, profile)},
                                          {"cautions", savings_cautions(savings, profile)},
                                          {"covered_moving_seconds", savings.measured.busy_seconds},
                                          {"calls_seconds", savings.calls_seconds.value},
                                          {"patterns", json_list(savings.all, pattern_json)}});
  };
  return json_text({{"schema", 1},
                    {"program", profile.program},
                    {"seconds", profile.seconds},
                    {"diagnosis", diagnosis_json(profile)},
                    {"best_site", best_site_sentence(sites, profile)},
                    {"savings", json_list(sites, site_json)}});
}

}  // namespace mpibench::report
