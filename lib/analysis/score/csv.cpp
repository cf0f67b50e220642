#include "analysis/score/formats.hpp"
#include "results/csv_writer.hpp"

namespace mpibench::analysis {
namespace {

using results::csv_number;
using results::csv_text;

struct Line {
  std::string_view kind;
  std::string_view point = {};
  std::string_view key = {};
  std::optional<double> asked = {};
  std::optional<Figure> figure = {};
  std::string_view result = {};
  std::string_view note = {};
};

std::string csv_of(const SystemScore& system, const Line& line) {
  std::vector<std::string> numbers(3);
  if (line.figure) {
    numbers[0] = csv_number(line.figure->value);
    if (const auto& interval = line.figure->interval) {
      numbers[1] = csv_number(interval->low);
      numbers[2] = csv_number(interval->high);
    }
  }
  return results::csv_line({csv_text(system.site.system), csv_text(system.site.library),
                            system.rank ? std::to_string(*system.rank) : "", csv_text(line.kind),
                            csv_text(line.point), csv_text(line.key),
                            line.asked ? csv_number(*line.asked) : "", numbers[0], numbers[1],
                            numbers[2], csv_text(line.result), csv_text(line.note)});
}

}  // namespace

std::string score_csv(const Scores& scores) {
  std::string text = results::csv_line({"system", "mpi_library", "rank", "kind", "point", "key",
                                        "asked", "value", "low", "high", "result", "note"});
  const char* ranking = !scores.decided ? "" : *scores.decided ? "decided" : "undecided";
  for (const SystemScore& system : scores.systems) {
    const auto add = [&](const Line& line) { text += csv_of(system, line); };
    add({.kind = "score", .figure = system.score, .result = ranking});
    for (const PointScore& point : system.points) {
      add({"speedup", point.point, "weight", point.weight, point.speedup, "", point.note});
    }
    for (const LimitResult& limit : system.limits) {
      add({"limit", limit.point, limit.key, limit.bound, limit.figure, name_of(limit.ruling),
           limit.note});
    }
    for (const Flag& flag : system.flags) {
      add({.kind = "flag", .result = flag.blocking ? "not_comparable" : "", .note = flag.text});
    }
  }
  return text;
}

}  // namespace mpibench::analysis
