#include "run/links.hpp"

#include <algorithm>

#include "analysis/links/links.hpp"

namespace mpibench::run {

int rounds_of_links(const scenario::Series& series, const measure::Machine& machine) {
  const int all = measure::link_rounds(link_ends(series.team, machine));
  return std::min(all, static_cast<int>(series.parameters.at("max_rounds").integer()));
}

Report measure_links(Crew& crew, const Launch& launch, Order order) {
  const scenario::Series& series = launch.plan.series[order.series];
  const int ends = link_ends(series.team, launch.topology.machine);
  const int rounds = rounds_of_links(series, launch.topology.machine);

  Report all;
  std::vector<Order::Meeting> alone;  // for each row, how to measure its pair by itself
  for (std::int64_t i = 0; i < rounds; ++i) {
    const auto round = static_cast<int>(i * measure::link_rounds(ends) / rounds);
    order.meeting = {round};
    const Report report = crew.order(order);
    all.rows.insert(all.rows.end(), report.rows.begin(), report.rows.end());
    all.samples += report.samples;
    for (int end = 0; end < ends; ++end) {
      if (measure::link_partner(end, round, ends).value_or(-1) < end) continue;
      alone.insert(alone.end(), series.methods.size(), {round, end});
    }
  }
  if (ends < 4) return all;  // no two pairs ran side by side

  for (const size_t suspect : analysis::suspect_links(all.rows)) {
    order.meeting = alone[suspect];
    const Report report = crew.order(order);
    results::Row& row = all.rows[suspect];
    row = *std::ranges::find(report.rows, row.method, &results::Row::method);
    if (row.ok()) row.note = "measured again alone";
    all.samples += report.samples;
  }
  return all;
}

}  // namespace mpibench::run
