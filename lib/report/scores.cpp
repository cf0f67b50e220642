#include "report/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>

#include "report/words.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

using Names = std::vector<std::string>;

std::string words_for(Ruling ruling) {
  return std::array{"pass", "too close to call", "FAIL"}[static_cast<size_t>(ruling)];
}

std::string tally(const SystemScore& system) {
  Names parts;
  for (const Ruling ruling : {Ruling::pass, Ruling::too_close, Ruling::fail}) {
    const std::int64_t count = system.count(ruling);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words_for(ruling)));
  }
  return join(parts, ", ");
}

std::string rank_text(const std::optional<Placing>& placing) {
  return placing ? std::to_string(placing->rank) : "-";
}

Table ranking_table(const Scores& scores) {
  Table table({{"rank", right},
               {"system"},
               {"launches", right},
               {"score (95%)"},
               {"unlike jobs"},
               {"limits"}});
  const bool is_scored = !scores.systems.front().points.empty();
  for (const SystemScore& system : scores.systems) {
    const std::string score = describe(system.score) + (system.is_reference ? " (reference)" : "");
    table.add_row({is_scored ? rank_text(system.placing) : "", system.name,
                   std::to_string(system.launches.size()), is_scored ? score : "",
                   unlike_jobs(system), tally(system)});
  }
  table.drop_empty_columns();
  return table;
}

Table money_table(const Scores& scores) {
  Table table({{"rank", right},
               {"system"},
               {"cost", right},
               {"score for the money (95%)"},
               {"unlike jobs"},
               {"limits"}});
  for (const auto& [rank, system] : by_rank(scores, &SystemScore::money_placing)) {
    table.add_row({std::to_string(rank), system->name, format_number(*system->cost),
                   describe(system->for_the_money) + (rank == 1 ? " (the best)" : ""),
                   unlike_jobs(*system), tally(*system)});
  }
  table.drop_empty_columns();
  return table;
}

std::string speedup_text(const PointScore& point, bool is_reference) {
  if (point.figure && (is_reference || point.left_out))
    return fmt::format("{} {}", format_number(point.figure->value), point.metric->unit);
  if (!point.speedup) return "-";
  const std::string unlike = unlike_jobs(point);
  return format_number(point.speedup->value) + "×" + (unlike.empty() ? "" : " (" + unlike + ')');
}

/// Each weighted point's speedup, with a column for each system. Empty without weights.
Table speedup_table(const Scores& scores) {
  std::vector<Table::Column> columns{{"speedup over the reference"}, {"weight", right}};
  for (const SystemScore& system : scores.systems) columns.push_back({system.name, right});
  Table table(columns);
  const auto reference = std::ranges::find(scores.systems, true, &SystemScore::is_reference);
  for (size_t i = 0; reference != scores.systems.end() && i < reference->points.size(); ++i) {
    const PointScore& point = reference->points[i];
    Names cells{point.point + (point.spans_jobs ? ", on " + describe(point.jobs) : ""),
                point.left_out ? "left out" : fmt::format("{:.0f}%", 100 * point.weight)};
    for (const SystemScore& system : scores.systems)
      cells.push_back(speedup_text(system.points[i], system.is_reference));
    table.add_words(cells);
  }
  return table;
}

/// A row for each job size and a column for each system. Empty if there is only one size.
Table scaling_table(const Scaling& scaling) {
  std::vector<Table::Column> columns{
      {fmt::format("{}, in {}", scaling.test, scaling.metric->unit)}};
  for (const Scaling::Line& line : scaling.lines) columns.push_back({line.name, right});
  Table table(columns);
  const std::set<std::int64_t> counts = scaling.counts();
  if (counts.size() < 2 || !scaling.disagreement.empty()) return table;
  for (const std::int64_t count : counts) {
    std::vector<Cell> cells{
        {plural(count, scaling.by_nodes ? "node" : "rank"), static_cast<double>(count)}};
    for (const Scaling::Line& line : scaling.lines) {
      const auto stop = std::ranges::find(
          line.stops, count, [&](const Scaling::Stop& it) { return scaling.count(it.job); });
      cells.emplace_back(stop == line.stops.end() ? "-" : format_number(stop->value));
    }
    table.add_row(std::move(cells));
  }
  return table;
}

/// Equal results on the number of launches share one line.
Table limit_table(const SystemScore& system) {
  Table table({{"point"},
               {"limit"},
               {"mean (95%)"},
               {"worst", right},
               {"misses", right},
               verdict_column("result")});
  std::map<std::array<std::string, 3>, Names> launch_counts;
  for (const LimitResult& limit : system.limits) {
    const std::string result = words_for(limit.ruling);
    if (limit.key == "launches" && limit.figure) {
      const std::string count = std::to_string(std::llround(limit.figure->value));
      launch_counts[{describe(limit), count, result}].push_back(limit.point);
    } else {
      table.add_row({limit.point, describe(limit), describe(limit.figure),
                     limit.worst ? format_number(limit.worst->value) : "-",
                     limit.worst ? fmt::format("{} of {}", limit.misses, limit.launches) : "-",
                     result});
    }
  }
  for (const auto& [cells, points] : launch_counts) {
    table.add_row({points.size() == 1 ? points.front() : plural(std::ssize(points), "point"),
                   cells[0], cells[1], "", "", cells[2]});
  }
  return table;
}

/// The launches of one import, whose ids say nothing, share a line.
std::vector<Names> launch_lines(const SystemScore& system) {
  std::vector<Names> lines;
  std::map<std::string, std::pair<std::int64_t, JobSize>> imports;
  const auto line = [&](const std::string& id, const std::string& number, const JobSize& job,
                        const std::string& file) {
    lines.push_back({system.name, id, number, std::to_string(job.ranks),
                     job.nodes > 0 ? std::to_string(job.nodes) : "", file});
  };
  for (const results::Launch& launch : system.launches) {
    const JobSize job{std::stoll(launch.settings.at("nodes")),
                      std::stoll(launch.settings.at("world_ranks"))};
    if (launch.settings.at("tool").empty()) {
      line(launch.run_id, launch.number, job, launch.file);
    } else {
      auto& [count, largest] = imports[launch.file];
      ++count;
      largest = std::max(largest, job);
    }
  }
  std::multimap<JobSize, std::string> by_size;
  for (const auto& [file, own] : imports) by_size.emplace(own.second, file);
  for (const auto& [job, file] : by_size)
    line(fmt::format("{} imported", imports[file].first), "", job, file);
  return lines;
}

void add_launches(Page& page, const Scores& scores) {
  constexpr size_t most = 20;
  Table table({{"system"}, {"launch"}, {"number"}, {"ranks", right}, {"nodes", right}, {"file"}});
  for (const SystemScore& system : scores.systems) {
    const std::vector<Names> lines = launch_lines(system);
    for (const Names& line : std::span(lines).first(std::min(most, lines.size())))
      table.add_words(line);
    if (lines.size() > most) {
      table.add_words({system.name, fmt::format("and {} more, in the JSON", lines.size() - most),
                       "", "", "", ""});
    }
  }
  table.drop_empty_columns();
  page.heading("Launches used");
  page.table(std::move(table));
  if (std::ranges::any_of(scores.systems,
                          [](const auto& it) { return it.has(Flag::Kind::unrecorded); }))
    page.list({describe(Flag{Flag::Kind::unrecorded})});
}

/// Why a point has no figure, its worst launch and its strays; and the flags.
Names remarks(const SystemScore& system) {
  Names lines;
  const auto add = [&](const std::string& point, const std::string& note) {
    const std::string line = point + ": " + note;
    if (!note.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  for (const LimitResult& limit : system.limits) add(limit.point, note_on(limit));
  for (const PointScore& point : system.points) add(point.point, describe(point.gap));
  for (const Strays& strays : system.strays) add(strays.point, describe(strays));
  for (const Flag& flag : system.flags) {
    // This one is said once for all systems.
    if (flag.kind != Flag::Kind::unrecorded || !flag.values.empty())
      lines.push_back(describe(flag));
  }
  return lines;
}

}  // namespace

Page page_of(const Scores& scores) {
  Page page;
  page.begin(Page::Part::headline);
  page.heading("Scores");
  page.begin(Page::Part::opening);
  page.table(ranking_table(scores));
  page.table(money_table(scores));
  page.begin(Page::Part::headline);
  page.list(conclusions(scores));
  page.begin(Page::Part::body);
  page.table(speedup_table(scores));
  for (const Scaling& scaling : scores.scalings) page.table(scaling_table(scaling));
  for (const SystemScore& system : scores.systems) {
    if (system.limits.empty() && remarks(system).empty()) continue;
    page.heading(system.site.label());
    page.table(limit_table(system));
    page.list(remarks(system));
  }
  page.begin(Page::Part::closing);
  add_launches(page, scores);
  return page;
}

}  // namespace mpibench::report
