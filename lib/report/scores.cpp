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

Table ranking_table(const Scores& scores) {
  Table table({{"rank", right}, {"system"}, {"launches", right}, {"score (95%)"}, {"limits"}});
  for (const SystemScore& system : scores.systems) {
    table.add_row({system.rank ? std::to_string(*system.rank) : "-", system.name,
                   std::to_string(system.launches.size()),
                   describe(system.score) + (system.is_reference ? " (reference)" : ""),
                   tally(system)});
  }
  return table;
}

/// Each weighted point's speedup, with a column for each system. Empty without weights.
Table speedup_table(const Scores& scores) {
  std::vector<Table::Column> columns{{"speedup over the reference"}, {"weight", right}};
  for (const SystemScore& system : scores.systems) columns.push_back({system.name, right});
  Table table(columns);
  const std::vector<PointScore>& points = scores.systems.front().points;
  for (size_t i = 0; i < points.size(); ++i) {
    Names cells{points[i].point, fmt::format("{:.0f}%", 100 * points[i].weight)};
    for (const SystemScore& system : scores.systems) {
      const PointScore& own = system.points[i];
      if (system.is_reference && own.figure) {
        cells.push_back(fmt::format("{} {}", format_number(own.figure->value), own.metric->unit));
      } else {
        cells.push_back(own.speedup ? format_number(own.speedup->value) + "×" : "-");
      }
    }
    table.add_words(cells);
  }
  return table;
}

/// Equal results on the number of launches share one line.
Table limit_table(const SystemScore& system) {
  Table table({{"point"}, {"limit"}, {"measured (95%)"}, verdict_column("result")});
  std::map<std::array<std::string, 3>, Names> launch_counts;
  for (const LimitResult& limit : system.limits) {
    const std::string result = words_for(limit.ruling);
    if (limit.key == "launches" && limit.figure) {
      const std::string count = std::to_string(std::llround(limit.figure->value));
      launch_counts[{describe(limit), count, result}].push_back(limit.point);
    } else {
      table.add_row({limit.point, describe(limit), describe(limit.figure), result});
    }
  }
  for (const auto& [cells, points] : launch_counts) {
    table.add_row({points.size() == 1 ? points.front() : plural(std::ssize(points), "point"),
                   cells[0], cells[1], cells[2]});
  }
  return table;
}

void add_launches(Page& page, const Scores& scores) {
  constexpr size_t most = 20;
  Table table({{"system"}, {"launch"}, {"number"}, {"ranks", right}, {"nodes", right}, {"file"}});
  for (const SystemScore& system : scores.systems) {
    for (const results::Launch& launch :
         std::span(system.launches).first(std::min(most, system.launches.size()))) {
      const std::string& nodes = launch.settings.at("nodes");
      table.add_words({system.name, launch.run_id, launch.number, launch.settings.at("world_ranks"),
                       nodes == "0" ? "" : nodes, launch.file});
    }
    if (system.launches.size() > most)
      table.add_words({system.name,
                       fmt::format("and {} more, in the JSON", system.launches.size() - most), "",
                       "", "", ""});
  }
  table.drop_empty_columns();
  page.heading("Launches used");
  page.table(std::move(table));
}

/// Why a point has no figure or which of its rows was the worst, and the flags.
Names remarks(const SystemScore& system) {
  Names lines;
  const auto add = [&](const std::string& point, const std::string& note) {
    const std::string line = point + ": " + note;
    if (!note.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  for (const LimitResult& limit : system.limits) add(limit.point, note_on(limit));
  for (const PointScore& point : system.points) add(point.point, describe(point.gap));
  for (const Flag& flag : system.flags) lines.push_back(describe(flag));
  return lines;
}

}  // namespace

Page page_of(const Scores& scores) {
  Page page;
  page.begin(Page::Part::headline);
  page.heading("Scores");
  page.begin(Page::Part::opening);
  page.table(ranking_table(scores));
  page.begin(Page::Part::headline);
  page.list(conclusions(scores));
  page.begin(Page::Part::body);
  page.table(speedup_table(scores));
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
