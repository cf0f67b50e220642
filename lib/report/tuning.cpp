#include "report/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/words.hpp"
#include "support/text.hpp"

namespace mpibench::report {
namespace {

using analysis::Tuning;

std::vector<Cell> effect_cells(std::vector<Cell> before, const Tuning::Effect& effect) {
  before.push_back(effect.sets > 0 ? change_cell(effect.change) : Cell());
  before.emplace_back(effect.sets > 0
                          ? format_interval({effect.change, effect.change_low, effect.change_high})
                          : "");
  return before;
}

std::string confirmed_answer(const Tuning& tuning) {
  const size_t count = tuning.settings.size(), points = tuning.points.size();
  const std::string with =
      count == 1 ? "With this setting" : fmt::format("With these {} settings", count);
  const std::string gain = effect_words(tuning.effect);
  if (points <= 1) return fmt::format("{}, {} takes {}.", with, tuning.workload, gain);
  if (tuning.points_affected == points) {
    return fmt::format("{}, {} takes {}, as the geometric mean over its {} points.", with,
                       tuning.workload, gain, points);
  }
  return fmt::format("{}, {} takes {} at the {} of its {} points that {} to.", with,
                     tuning.workload, gain, tuning.points_affected, points,
                     count == 1 ? "it applies" : "they apply");
}

void add_slower_points(Page& page, const Tuning& tuning) {
  if (tuning.outcome != Tuning::Outcome::confirmed || tuning.points.size() <= 1) return;
  Table table({{"point"}, {"change", right}, {"95% interval", right}});
  for (const Tuning::Item& point : tuning.points) {
    if (point.is_slower()) table.add_row(effect_cells({point.name}, point.effect));
  }
  if (table.rows().empty()) return page.paragraph("No point got clearly slower.");
  page.chapter("Points that got slower");
  page.table(std::move(table));
}

void add_trials(Page& page, const Tuning& tuning, const std::string& measured_on) {
  constexpr std::array words{"chosen", "faster",   "adds nothing", "no clear gain",
                             "slower", "rejected", "not in use",   "no time"};
  Table table({verdict_column("outcome"), {"change", right}, {"95% interval", right}, {"setting"}});
  std::vector<Tuning::Trial> trials = tuning.trials;
  std::ranges::stable_sort(trials, {}, &Tuning::Trial::outcome);
  std::vector<std::string> causes;
  for (const Tuning::Trial& trial : trials) {
    if (trial.measured_on != measured_on) continue;
    std::vector<Cell> cells =
        effect_cells({words[static_cast<size_t>(trial.outcome)]}, trial.effect);
    cells.emplace_back(trial.setting);
    table.add_row(std::move(cells));
    if (!trial.note.empty()) causes.push_back(trial.setting + ": " + trial.note);
  }
  if (!table.rows().empty()) page.chapter("What was tried on the " + measured_on);
  page.table(std::move(table));
  page.list(causes);
}

}  // namespace

std::string effect_words(const Tuning::Effect& effect) {
  const double sign = effect.change < 0 ? -100 : 100;
  const int decimals = sign * effect.change < 9.95 ? 1 : 0;
  const double scale = std::pow(10, decimals);
  const auto [low, high] = std::minmax({sign * effect.change_low, sign * effect.change_high});
  return fmt::format("{0:.{4}f}% {1} time ({2:.{4}f} to {3:.{4}f}%)", sign * effect.change,
                     effect.change < 0 ? "less" : "more", std::floor(low * scale) / scale,
                     std::ceil(high * scale) / scale, decimals);
}

std::string answer_of(const Tuning& tuning) {
  const char* best = tuning.settings.empty() ? "" : " The best so far, which are not confirmed:";
  switch (tuning.outcome) {
    case Tuning::Outcome::confirmed:
      return confirmed_answer(tuning);
    case Tuning::Outcome::not_confirmed:
      return fmt::format(
          "Keep your settings: fresh launches did not confirm a gain for {}{} from these:",
          tuning.workload,
          tuning.effect.sets > 0 ? ", which took " + effect_words(tuning.effect) + ',' : "");
    case Tuning::Outcome::nothing_found:
      return fmt::format("Keep your settings: none that was tried makes {} clearly faster.",
                         tuning.workload);
    case Tuning::Outcome::out_of_time:
      return fmt::format("The budget was too small to tune {}; raise --budget.{}", tuning.workload,
                         best);
    case Tuning::Outcome::interrupted:
      return fmt::format("The search for {} was interrupted.{}", tuning.workload, best);
  }
  return {};
}

Page page_of(const Tuning& tuning) {
  Page page;
  page.begin(Page::Part::headline);
  page.paragraph(answer_of(tuning));
  page.begin(Page::Part::opening);
  std::vector<std::string> names(tuning.settings.size());
  std::ranges::transform(tuning.settings, names.begin(), &Tuning::Item::name);
  page.list(names);
  if (tuning.outcome == Tuning::Outcome::confirmed) {
    const bool is_bare = tuning.file.find('/') == std::string::npos;
    page.command("Before you launch, source the file:",
                 ". " + shell_word((is_bare ? "./" : "") + tuning.file));
  }
  page.begin(Page::Part::body);
  add_slower_points(page, tuning);
  add_trials(page, tuning, "program");
  add_trials(page, tuning, "benchmarks");
  if (!tuning.notes.empty()) page.chapter("Notes");
  page.list(tuning.notes);
  return page;
}

}  // namespace mpibench::report
