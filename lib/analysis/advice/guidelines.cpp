#include "analysis/advice/guidelines.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mpibench::analysis {
namespace {

using results::Pairs;
using results::Row;

constexpr double margin = 1.10;
/// Times at two sizes are not paired, and drift within a launch, so more has to separate them.
constexpr double unpaired_margin = 1.4;

struct Guideline {
  const char* name;
  const char* expectation;
};

constexpr Guideline datatype{"datatype_vs_pack",
                             "a datatype send is no slower than MPI_Pack, send and MPI_Unpack"};
constexpr Guideline scatterv{"scatter_vs_scatterv",
                             "MPI_Scatter is no slower than MPI_Scatterv with equal counts"};
constexpr Guideline sends{"scatter_vs_sends", "MPI_Scatter is no slower than a loop of sends"};
constexpr Guideline reduce_bcast{"allreduce_vs_reduce_bcast",
                                 "MPI_Allreduce is no slower than MPI_Reduce, then MPI_Bcast"};
constexpr Guideline reduce_scatter{
    "allreduce_vs_reduce_scatter_allgather",
    "MPI_Allreduce is no slower than MPI_Reduce_scatter, then MPI_Allgather"};
constexpr Guideline splitting{"one_message_vs_many",
                              "one message is no slower than the same bytes in several"};
constexpr Guideline monotony{"smaller_vs_larger", "a smaller message is no slower than a larger"};

bool always(const Pairs& /*params*/) { return true; }
/// With uneven counts, the subcommunicator's method calls MPI_Scatterv itself.
bool even(const Pairs& params) {
  return !params.contains("distribution") && !params.contains("counts");
}
/// With fewer receivers, `scatterv` has counts of zero.
bool even_to_all(const Pairs& params) { return even(params) && !params.contains("receivers"); }

/// `method` should be no slower than the fastest of `rivals`, at the same size.
struct Rule {
  Guideline guideline;
  std::string experiment;
  std::string method;
  Methods rivals;
  bool (*applies)(const Pairs&) = always;
};

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all{
      {datatype, "datatype", "datatype", {"mpi_pack"}},
      {datatype, "fields", "struct_type", {"mpi_pack"}},
      {scatterv, "scatter", "subcomm_scatter", {"scatterv"}, even_to_all},
      {sends, "scatter", "subcomm_scatter", {"send_loop", "isend_loop"}, even},
      {reduce_bcast, "allreduce", "library", {"reduce_bcast"}},
      {reduce_scatter, "allreduce", "library", {"reduce_scatter_allgather"}},
      {splitting, "fields", "arena", {"multi_send", "multi_isend"}},
      {splitting, "datatype", "contiguous", {"per_block"}},
  };
  return all;
}

/// The method of an experiment that is one plain call, and so can be compared across sizes.
std::string plain_method(const std::string& experiment) {
  constexpr auto plain =
      std::to_array<std::pair<const char*, const char*>>({{"latency", "send"},
                                                          {"collective", "blocking"},
                                                          {"allreduce", "library"},
                                                          {"fields", "arena"},
                                                          {"datatype", "contiguous"}});
  const auto* found = std::ranges::find(plain, experiment, [](const auto& p) { return p.first; });
  return found == plain.end() ? "" : found->second;
}

/// A guideline broken at one size.
struct Breach {
  const Row* row = nullptr;
  const Row* rival = nullptr;
  double factor = 1;
  std::int64_t repeats = 1;
};

std::vector<Breach> breaches_of(const Rule& rule, const Contest& contest) {
  std::vector<Breach> breaches;
  for (const Point& point : contest.points) {
    const Methods rivals = measured_at(point, rule.rivals);
    if (rivals.empty() || !point.has(rule.method)) continue;
    const std::string rival = fastest_at(point, rivals);
    const stats::Estimate ratio = ratio_at(point, rule.method, rival);
    if (ratio.low > margin) {
      breaches.push_back(
          {point.timings(rule.method)[0].row, point.timings(rival)[0].row, ratio.value});
    }
  }
  return breaches;
}

/// The least ratio of the time at `point` to `repeats` times that at `other`, if it is beyond the
/// margin in each launch that measured both in one machine state, and most did.
std::optional<double> excess(const Point& point, const Point& other, const std::string& method,
                             double repeats) {
  const std::span<const Result> rows = point.timings(method), rivals = other.timings(method);
  std::vector<double> ratios;
  for (const Result& own : rows) {
    const auto found = std::ranges::lower_bound(rivals, own.launch, {}, &Result::launch);
    if (found == rivals.end()) break;
    const Row *row = own.row, *rival = found->row;
    if (rival->run_id != row->run_id || !same_machine_state(*row, *rival)) continue;
    if (time_of(*row).low <= unpaired_margin * repeats * time_of(*rival).high) return {};
    ratios.push_back(time_of(*row).value / (repeats * time_of(*rival).value));
  }
  if (2 * ratios.size() <= rows.size()) return {};
  return std::ranges::min(ratios);
}

/// The points that others are held against. Of a long sweep, the cheapest of each stretch will do.
std::vector<const Point*> yardsticks(const Contest& contest, const std::string& method,
                                     bool per_byte) {
  constexpr size_t most = 64;
  const size_t stretch = (contest.points.size() + most - 1) / most;
  const auto cost = [&](const Point& point) {
    if (!point.has(method) || point.bytes == 0) return HUGE_VAL;
    return time_at(point, method) / (per_byte ? static_cast<double>(point.bytes) : 1);
  };
  std::vector<const Point*> chosen;
  for (std::span rest(contest.points); !rest.empty();) {
    const auto part = rest.first(std::min(stretch, rest.size()));
    chosen.push_back(&*std::ranges::min_element(part, {}, cost));
    rest = rest.subspan(part.size());
  }
  return chosen;
}

/// For `splitting`, a size against several messages of each smaller size that add up to it. For
/// `monotony`, against one of each larger size.
std::vector<Breach> breaches_across_sizes(const Contest& contest, const std::string& method,
                                          bool split) {
  std::vector<Breach> breaches;
  const std::vector<const Point*> others = yardsticks(contest, method, split);
  for (const Point& point : contest.points) {
    Breach worst;
    for (const Point* yardstick : others) {
      const Point& other = *yardstick;
      if (other.bytes == 0 || other.bytes == point.bytes) continue;
      if (split != (other.bytes < point.bytes)) continue;
      const std::int64_t repeats = split ? (point.bytes - 1) / other.bytes + 1 : 1;
      const double factor = excess(point, other, method, static_cast<double>(repeats)).value_or(0);
      if (factor <= worst.factor) continue;

      worst = {point.timings(method)[0].row, other.timings(method)[0].row, factor, repeats};
    }
    if (worst.row != nullptr) breaches.push_back(worst);
  }
  return breaches;
}

}  // namespace

std::vector<Violation> broken_guidelines(const Contest& contest) {
  std::vector<Violation> violations;
  const auto report = [&](const Guideline& guideline, const std::vector<Breach>& breaches) {
    if (breaches.empty()) return;
    std::vector<std::int64_t> sizes(breaches.size());
    std::ranges::transform(breaches, sizes.begin(), [](const Breach& b) { return b.row->bytes; });
    const Breach worst = std::ranges::max(breaches, {}, &Breach::factor);
    violations.push_back({guideline.name, guideline.expectation, contest.site, contest.series,
                          sizes, worst.row, worst.factor, worst.rival, worst.repeats});
  };
  const std::string& experiment = contest.series.experiment;
  const Pairs params = results::parse_pairs(contest.series.params);
  for (const Rule& rule : rules()) {
    if (rule.experiment == experiment && rule.applies(params)) {
      report(rule.guideline, breaches_of(rule, contest));
    }
  }
  const std::string plain = plain_method(experiment);
  if (experiment == "latency") report(splitting, breaches_across_sizes(contest, plain, true));
  if (!plain.empty()) report(monotony, breaches_across_sizes(contest, plain, false));
  return violations;
}

}  // namespace mpibench::analysis
