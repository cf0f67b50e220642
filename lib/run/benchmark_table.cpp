#include "run/benchmark_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "report/table.hpp"
#include "results/warnings.hpp"
#include "support/size_labels.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::run {
namespace {

using results::Row;
using results::Verdict;
using Methods = std::span<const scenario::ChosenMethod>;
using Cells = std::vector<std::string>;

constexpr int line_width = 100;

/// The parameters of a series, as far as they differ within the benchmark.
std::string series_label(const scenario::PlannedSeries& series,
                         const std::vector<Finished>& benchmark) {
  const auto flat = [](const scenario::PlannedSeries& each) {
    results::Pairs pairs;
    for (const Value& value : each.parameters.members()) value.flatten(value.key(), pairs);
    pairs["ranks"] = std::to_string(each.ranks);
    return pairs;
  };
  std::vector<std::string> parts;
  // A sample of a huge sweep is enough to find the keys that vary, and keeps this linear.
  std::vector<results::Pairs> others;
  for (size_t i = 0; i < benchmark.size(); i += 1 + benchmark.size() / 64) {
    others.push_back(flat(*benchmark[i].series));
  }
  for (const auto& pair : flat(series)) {
    const auto shares = [&](const results::Pairs& other) {
      return other.contains(pair.first) && other.at(pair.first) == pair.second;
    };
    if (!std::ranges::all_of(others, shares)) parts.push_back(pair.first + '=' + pair.second);
  }
  return join(parts, " ");
}

std::string time_cell(const Row& row) {
  if (const auto bound = results::lower_bound_of(row)) return '>' + format_number(*bound) + ' ';
  if (!row.ok()) return std::string(name_of(row.status)) + ' ';
  const char mark = row.verdict == Verdict::best      ? '*'
                    : row.verdict == Verdict::tied    ? '='
                    : row.verdict == Verdict::unclear ? '?'
                                                      : ' ';
  return (has_warning(row, results::warnings::not_converged) ? "~" : "") +
         format_number(*row.median_us) + mark;
}

/// Long names are broken at their underscores, to keep the columns narrow.
Cells header_lines(const scenario::ChosenMethod& method) {
  Cells lines = method.name.size() > 8 ? split(method.name, '_') : Cells{method.name};
  for (size_t i = 0; i + 1 < lines.size(); ++i) lines[i] += '_';
  if (method.entry->role == Role::reference) lines.insert(lines.begin(), "(ref.)");
  for (std::string& line : lines) line = fmt::format("{:>7} ", line);  // the mark's column
  return lines;
}

void add_header(report::Table& table, const std::vector<Cells>& columns) {
  const size_t height = std::ranges::max(columns, {}, &Cells::size).size();
  for (size_t line = height; line > 0; --line) {
    Cells cells;
    for (const Cells& lines : columns) {
      cells.push_back(lines.size() >= line ? lines[lines.size() - line] : "");
    }
    table.add_words(cells);
  }
}

/// The columns after the times.
struct Extras {
  bool gain, rate, bus_rate = false;
  std::set<std::string> figures;
};

Cells point_cells(const Rows& point, const SizeLabels& sizes, Methods methods,
                  const Extras& extras) {
  Cells cells{sizes(point.front().bytes) + (point.front().refined ? "+" : " ")};
  for (const scenario::ChosenMethod& method : methods) {
    const auto row = std::ranges::find(point, method.name, &Row::method);
    cells.push_back(row == point.end() ? "" : time_cell(*row));
  }
  const auto best = std::ranges::find(point, Verdict::best, &Row::verdict);
  const bool decided = best != point.end();
  const bool gains = decided && best->ratio_high && *best->ratio_high * results::tie_margin < 1;
  if (extras.gain) cells.push_back(gains ? fmt::format("{:.2f}×", 1 / *best->ratio) : "-");
  if (extras.rate)
    cells.push_back(decided && best->mb_per_s ? format_number(*best->mb_per_s) : "-");
  if (extras.bus_rate)
    cells.push_back(decided && best->bus_mb_per_s ? format_number(*best->bus_mb_per_s) : "-");
  const auto reporting =
      std::ranges::find_if(point, [](const Row& row) { return row.ok() && !row.figures.empty(); });
  for (const std::string& name : extras.figures) {
    const auto figure =
        reporting == point.end() ? std::nullopt : results::figure_of(*reporting, name);
    cells.push_back(figure ? format_number(*figure) : "-");
  }
  return cells;
}

/// Some methods come with a key, so the series of a sweep may differ in them.
std::vector<scenario::ChosenMethod> methods_of(const std::vector<Finished>& benchmark) {
  std::vector<scenario::ChosenMethod> all;
  for (const Finished& finished : benchmark) {
    for (const scenario::ChosenMethod& method : finished.series->methods) {
      if (std::ranges::count(all, method) == 0) all.push_back(method);
    }
  }
  return all;
}

std::string grid(const std::vector<Finished>& benchmark, Methods methods, bool is_last_part) {
  const size_t all_methods = methods_of(benchmark).size();
  Extras extras{is_last_part && all_methods > 1, is_last_part && all_methods <= 4};
  for (const Finished& finished : benchmark) {
    for (const Row& row : finished.rows) {
      extras.bus_rate |= is_last_part && row.bus_mb_per_s;
      for (const auto& figure : results::parse_pairs(is_last_part && row.ok() ? row.figures : ""))
        extras.figures.insert(figure.first);
    }
  }
  std::vector<Cells> header{{"size "}};
  for (const scenario::ChosenMethod& method : methods) header.push_back(header_lines(method));
  if (extras.gain) header.push_back({"  gain"});
  if (extras.rate) header.push_back({"    MB/s"});
  if (extras.bus_rate) header.push_back({"  bus MB/s"});
  for (const std::string& name : extras.figures) header.push_back({"  " + name});
  report::Table table(
      std::vector<report::Table::Column>(header.size(), {"", report::Table::Align::right}));
  add_header(table, header);

  std::map<size_t, std::string> labels;  // by the line that they stand above
  size_t line = std::ranges::max(header, {}, &Cells::size).size();
  for (const Finished& finished : benchmark) {
    if (benchmark.size() > 1) labels[line] = series_label(*finished.series, benchmark);
    std::map<std::int64_t, Rows> points;
    SizeLabels sizes;
    for (const Row& row : finished.rows) {
      points[row.bytes].push_back(row);
      sizes.add(row.bytes, row.asked_bytes.value_or(0));
    }
    for (const auto& point : points) {
      table.add_words(point_cells(point.second, sizes, methods, extras));
    }
    line += points.size();
  }

  Cells lines = split(table.terminal(2, " "), '\n');
  if (methods.size() > 1 &&
      display_width(std::ranges::max(lines, {}, display_width)) > line_width) {
    const size_t half = (methods.size() + 1) / 2;
    return grid(benchmark, methods.first(half), false) + '\n' +
           grid(benchmark, methods.subspan(half), is_last_part);
  }
  for (const auto& [index, label] : labels)
    lines[index].insert(0, wrap(" " + printable(label), 3) + '\n');
  return join(lines, "\n");
}

/// Why rows have no time, once for each reason.
std::string remarks(const std::vector<Finished>& benchmark) {
  constexpr size_t most = 6;
  std::set<std::string> seen;
  std::string text;
  for (const Finished& finished : benchmark) {
    for (const Row& row : finished.rows) {
      if (row.ok()) continue;
      const std::string remark =
          results::lower_bound_of(row)
              ? "> marks a lower bound: the method was cut short; raise `max_time` to time it"
              : fmt::format("{}: {}", name_of(row.status), printable(row.note));
      if (seen.insert(remark).second && seen.size() <= most) text += wrap("  " + remark, 4) + '\n';
    }
  }
  if (seen.size() > most)
    text += fmt::format("  {} more reasons are in the CSV\n", seen.size() - most);
  return text;
}

}  // namespace

std::string benchmark_table(const std::vector<Finished>& benchmark) {
  const scenario::PlannedSeries& first = *benchmark.front().series;
  std::string title = printable(first.benchmark);
  if (first.benchmark != first.experiment->name) title += " (" + first.experiment->name + ')';
  std::set<std::string> timed;
  for (const Finished& it : benchmark) timed.insert(first.experiment->timed(it.series->parameters));
  timed.erase("");
  title += timed.empty() ? ": µs per operation"
                         : ": µs for " + listed({timed.begin(), timed.end()}, "or");
  if (std::ranges::all_of(benchmark,
                          [&](const auto& it) { return it.series->ranks == first.ranks; })) {
    title += " on " + plural(first.ranks, "rank");
  }
  results::KeyComparison params;
  for (const Finished& finished : benchmark) params.add(finished.series->params.pairs());
  const results::Pairs& common = params.shared();
  if (!common.empty() && first.benchmark == first.experiment->name)
    title += "; " + join(split(results::format_pairs(common), ';'), " ");
  return wrap(printable(title), 4) + '\n' + grid(benchmark, methods_of(benchmark), true) +
         remarks(benchmark);
}

std::string table_legend() {
  return "* best   = tied with it   ? unclear   ~ less precise than asked   + size added by "
         "refine\n"
         "gain: how many times faster the best method is than the first, where that is clear\n";
}

}  // namespace mpibench::run
