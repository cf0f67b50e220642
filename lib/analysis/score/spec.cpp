#include "analysis/score/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "support/toml/toml.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {
namespace {

std::vector<std::string> of_each_metric(std::string_view Metric::*name) {
  std::vector<std::string> names;
  names.reserve(metrics.size());
  for (const Metric& metric : metrics) names.emplace_back(metric.*name);
  return names;
}

Limit read_limit(const Metric& metric, const Value& value) {
  double bound = 0;
  if (value.is_text() && metric.member == nullptr) {
    bound = 100 * value.fraction();
  } else {
    bound = value.is_text() && metric.is_time() ? value.seconds() * 1e6 : value.number();
  }
  if (metric.member == nullptr && bound > 100) value.fail("must be at most 100, for 100%");
  if (bound <= 0) value.fail("must be more than 0");
  return {&metric, bound};
}

results::Pairs read_params(const Value& table) {
  results::Pairs params;
  for (const Value& member : table.members()) member.flatten(member.key(), params);
  return params;
}

void read_selection(const Value& table, SpecPoint& point) {
  point.benchmark = table.at("benchmark").text();
  if (const Value* method = table.find("method")) point.method = method->text();
  if (const Value* params = table.find("params")) point.params = read_params(*params);
  if (const Value* size = table.find("size")) point.bytes = size->size();
  std::vector<std::string> words{point.test()};
  if (const Value* ranks = table.find("ranks")) {
    words.push_back(plural(point.ranks.emplace(ranks->integer(1)), "rank"));
  }
  if (const Value* nodes = table.find("nodes"))
    words.push_back(plural(point.nodes.emplace(nodes->integer(1)), "node"));
  const Value* name = table.find("name");
  point.name = name != nullptr ? name->text() : join(words, " ");
}

double read_weight(const Value& table, bool scored) {
  const Value* value = table.find("weight");
  if (value == nullptr) return scored ? 1 : 0;
  const double weight = value->number();
  if (weight < 0 || weight > 1e12) value->fail("must be between 0 and 1e12");
  if (weight > 0 && !scored) value->fail("a score needs a `reference` system at the top");
  return weight;
}

double read_tolerance(const Value& value) {
  const double share = value.fraction();
  if (share < 0 || share >= 1) value.fail("must be at least 0% and below 100%");
  return share;
}

std::map<std::string, double> read_costs(const Value& table, bool scored) {
  if (!scored) table.fail("a ranking for the money needs a `reference` system at the top");
  std::map<std::string, double> costs;
  for (const Value& cost : table.members()) {
    if (cost.number() < 1e-6 || cost.number() > 1e18) cost.fail("must be between 1e-6 and 1e18");
    costs[cost.key()] = cost.number();
  }
  return costs;
}

SpecPoint read_point(const Value& table, const Value& top) {
  std::vector<std::string> keys = of_each_metric(&Metric::limit_key);
  keys.insert(keys.end(), {"name", "benchmark", "method", "size", "ranks", "nodes", "params",
                           "weight", "metric", "launches", "tolerate"});
  table.allow_only(keys);

  SpecPoint point;
  point.place = table.place();
  read_selection(table, point);
  point.weight = read_weight(table, top.find("reference") != nullptr);
  for (const Metric& metric : metrics) {
    if (const Value* bound = table.find(metric.limit_key)) {
      point.limits.push_back(read_limit(metric, *bound));
    }
  }
  if (const Value* metric = table.find("metric")) {
    const std::string column = metric->choice(of_each_metric(&Metric::column));
    point.metric = std::ranges::find(metrics, column, &Metric::column);
  } else if (!point.limits.empty()) {
    point.metric = point.limits.front().metric;
  }
  for (const Value* scope : {&top, &table}) {
    if (const Value* launches = scope->find("launches")) point.launches = launches->integer(1);
    if (const Value* share = scope->find("tolerate")) point.tolerate = read_tolerance(*share);
  }
  if (point.weight == 0 && point.limits.empty() && !point.launches) {
    table.fail("asks for nothing: give it a limit such as max_us, or a weight and a `reference`");
  }
  return point;
}

}  // namespace

results::Row::Number Metric::of(const results::Row& row) const {
  if (member == nullptr) return results::figure_of(row, std::string(column));
  const results::Row::Number figure = row.*member;
  if (!over_rank_mean || !figure || !(row.rank_mean_us > 0.0)) return figure;
  return *figure * row.median_us.value_or(0) / *row.rank_mean_us;
}

// Work and an operation of equal length together take 200 - overlap percent of either.
double Metric::cost(double figure) const {
  if (member == nullptr) return std::log(200 - std::min(figure, 100.0));
  return std::log(is_time() ? figure : 1 / figure);
}

double Metric::figure(double cost) const {
  if (member == nullptr)
    return std::clamp(std::round(1e6 * (200 - std::exp(cost))) / 1e6, 0.0, 100.0);
  return std::exp(is_time() ? cost : -cost);
}

std::string SpecPoint::test() const {
  std::vector<std::string> words{benchmark, method.value_or(""), results::format_pairs(params),
                                 bytes ? format_bytes(*bytes) : ""};
  std::erase(words, "");
  return join(words, " ");
}

bool SpecPoint::selects(const results::Row& row) const {
  return ranks.value_or(row.ranks) == row.ranks && nodes.value_or(row.nodes) == row.nodes &&
         selects_anywhere(row);
}

bool SpecPoint::selects_anywhere(const results::Row& row) const {
  if (row.benchmark != benchmark || row.refined || bytes.value_or(row.bytes) != row.bytes)
    return false;
  const bool contender =
      row.verdict != results::Verdict::reference && row.method.find('#') == std::string::npos;
  if (method ? row.method != *method : !contender) return false;
  if (params.empty()) return true;
  return std::ranges::all_of(params,
                             [&](const auto& p) { return row.params.value(p.first) == p.second; });
}

Spec parse_spec(std::string_view text, const std::string& source, const std::string& reference) {
  Value top = parse_toml(text, source);
  if (!reference.empty()) {
    top.set("reference", Value(reference, {}, {std::make_shared<std::string>("--reference")}));
  }
  top.allow_only({"version", "reference", "launches", "world_ranks", "nodes", "scenario_hash",
                  "may_differ", "tolerate", "cost", "point"});
  if (const Value* version = top.find("version")) version->integer(1, 1);

  Spec spec;
  if (const Value* name = top.find("reference")) {
    spec.reference = name->text();
    spec.reference_place = name->place();
    if (spec.reference.empty()) name->fail("must name a system");
  }
  for (const char* key : {"world_ranks", "nodes"}) {
    if (const Value* count = top.find(key)) spec.expected[key] = std::to_string(count->integer(1));
  }
  if (const Value* hash = top.find("scenario_hash")) spec.expected["scenario_hash"] = hash->text();
  if (const Value* columns = top.find("may_differ")) {
    for (const Value& column : columns->items()) {
      spec.may_differ.insert(
          column.choice({"scenario_hash", "world_ranks", "nodes", "thread_level"}));
    }
  }
  if (const Value* costs = top.find("cost"))
    spec.costs = read_costs(*costs, !spec.reference.empty());
  for (const Value& table : top.at("point").items()) {
    SpecPoint point = read_point(table, top);
    if (std::ranges::count(spec.points, point.name, &SpecPoint::name) > 0) {
      table.fail(fmt::format("there is already a point '{}'; give this one a `name`",
                             printable(point.name)));
    }
    spec.points.push_back(std::move(point));
  }
  if (spec.points.empty()) top.at("point").fail("needs at least one point");
  return spec;
}

}  // namespace mpibench::analysis
