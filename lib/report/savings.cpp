#include "report/savings.hpp"

#include <fmt/format.h>

#include <span>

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

/// It never says that all is well where much went unmeasured.
std::string savings_summary(const Savings& savings, const ProgramProfile& profile) {
  const std::string measured = format_share(savings.measured_seconds, profile.mpi.seconds);
  const std::string bar = format_percent(analysis::worthwhile_share);
  if (savings.worthwhile > 0) {
    double sum = 0;
    for (const Saving& saving : std::span(savings.all).first(savings.worthwhile))
      sum += saving.seconds;
    return fmt::format("{} could save {} up to {} of its run time.",
                       plural(static_cast<std::int64_t>(savings.worthwhile), "change"),
                       profile.program, format_share(sum, profile.seconds));
  }
  if (savings.measured_seconds >= 0.9 * profile.mpi.seconds ||
      profile.mpi.seconds < analysis::worthwhile_share * profile.seconds)
    return fmt::format("Nothing is worth changing in {}: no other method saves {} of its run time.",
                       profile.program, bar);
  return fmt::format(
      "No other method saves {} {} of its run time, but these results have only {} of its MPI "
      "time.",
      profile.program, bar, measured);
}

std::vector<std::string> savings_cautions(const Savings& savings, const ProgramProfile& profile) {
  std::vector<std::string> lines, lacking, unlike;
  std::set<std::string> warnings;
  for (const Saving& saving : savings.all) {
    const std::string& name = saving.pattern->name;
    if (saving.measured_seconds == 0) lacking.push_back(name);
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
    if (seconds < analysis::worthwhile_share * profile.mpi.seconds) continue;
    table.add_row({pattern.name,
                   pattern.experiment,
                   {format_share(seconds, profile.mpi.seconds), seconds},
                   pattern.method,
                   saving.measured_seconds == 0 ? "not measured"
                   : saving.method.empty()      ? "none"
                                                : saving.method,
                   {saving.method.empty() ? "" : format_seconds(saving.seconds), saving.seconds}});
  }
  return table;
}

}  // namespace

std::string format_share(double part, double whole) {
  const double percent = whole > 0 ? 100 * part / whole : 0;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return fmt::format("{:.{}f}%", percent,
                     percent < 9.95 || (percent > 99 && percent < 99.95) ? 1 : 0);
}

std::vector<std::string> sentences(const ProgramProfile& profile) {
  std::vector<std::string> lines{
      fmt::format("{} ran for {} on {}, at thread level {}, and spent {} of that in MPI.",
                  profile.program, format_seconds(profile.seconds), plural(profile.ranks, "rank"),
                  profile.thread_level, format_share(profile.mpi.seconds, profile.seconds)),
      fmt::format("The scenario covers {} of the MPI time, or about {} if waiting for other ranks "
                  "is left out.",
                  format_share(profile.covered.seconds, profile.mpi.seconds),
                  format_share(profile.covered.busy_seconds, profile.mpi.busy_seconds))};
  if (profile.thread_level == "multiple" && profile.threads > 1)
    lines.emplace_back("The times of its threads are added up, so the savings may be overstated.");
  std::vector<std::string> calls;
  double sum = 0;
  for (const profile::Calls& own : profile.not_understood) {
    calls.push_back(fmt::format("{} {}", own.call, format_share(own.seconds, profile.mpi.seconds)));
    sum += own.seconds;
  }
  if (!calls.empty())
    lines.push_back(fmt::format("Not understood: {} of the MPI time ({}).",
                                format_share(sum, profile.mpi.seconds), format_values(calls)));
  return lines;
}

Page page_of(const ProgramProfile& profile, const std::vector<Savings>& sites) {
  Page page;
  page.begin(Page::Part::opening);
  page.paragraph(join(sentences(profile), " "));
  page.begin(Page::Part::body);
  for (const Savings& savings : sites) {
    page.chapter("What a change would save on " + savings.site.label());
    std::vector<Page::Line> lines;
    for (const Saving& saving : std::span(savings.all).first(savings.worthwhile)) {
      lines.push_back({saving_sentence(saving, profile)});
      lines.push_back(
          {fmt::format("mpibench show {}/{}", saving.pattern->experiment, saving.method), 2, true});
    }
    page.lines(std::move(lines));
    page.table(savings_table(savings, profile));
    page.list(savings_cautions(savings, profile));
    page.outcome((sites.size() > 1 ? savings.site.label() + ": " : "") +
                 savings_summary(savings, profile));
  }
  if (std::ranges::any_of(sites, [](const Savings& savings) { return savings.worthwhile > 0; }))
    page.command("After a change, confirm the gain on the program:",
                 confirming_command(profile.ranks));
  page.command("The library's settings may gain more, with no change of code:",
               tuning_command(profile.ranks, profile.program));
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
                  {"measured_seconds", saving.measured_seconds},
                  {"saved_seconds", saving.seconds},
                  {"saved_seconds_low", saving.least_seconds},
                  {"worthwhile", &saving < savings.all.data() + savings.worthwhile},
                  {"text", any ? Json(saving_sentence(saving, profile)) : Json()}};
    };
    return merged(json_of(savings.site), {{"summary", savings_summary(savings, profile)},
                                          {"cautions", savings_cautions(savings, profile)},
                                          {"patterns", json_list(savings.all, pattern_json)}});
  };
  return json_text({{"schema", 1},
                    {"program", profile.program},
                    {"seconds", profile.seconds},
                    {"savings", json_list(sites, site_json)}});
}

}  // namespace mpibench::report
