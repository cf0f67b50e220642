#include "analysis/advice/inversions.hpp"

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace mpibench::analysis {

namespace {

constexpr double least_inversion = 1.10;
/// About where libraries stop copying a message through shared buffers of their own.
constexpr std::int64_t least_single_copy = 4000;
/// Below this size, every library sends eagerly, with no handshake.
constexpr std::int64_t least_handshake = 256;

/// Whether the method has less to do than the others, so that none should beat it. A new data
/// layout has, if a guideline is about it: a window, for example, is only another way.
bool is_bound(const Contest& contest, const Track& track) {
  const results::Row& row = *track.timings.front().row;
  return row.verdict == results::Verdict::reference ||
         (row.caveat == results::caveat_new_layout && has_guideline(contest, row.method));
}

/// False if the launch's settings turn the single-copy path off, or shared memory as a whole.
bool may_copy_once(const results::Launch& launch) {
  if (!launch.setup) return true;
  results::Pairs settings = launch.setup->mpi_settings.value_or(results::Pairs());
  settings.insert(launch.setup->settings.begin(), launch.setup->settings.end());
  return std::ranges::none_of(settings, [](const auto& setting) {
    const auto& [name, value] = setting;
    const auto rules_out = [list = value](const std::set<std::string>& parts) {
      const bool excludes = list.starts_with('^');
      return excludes ==
             std::ranges::any_of(split(list.substr(excludes ? 1 : 0), ','),
                                 [&](const std::string& it) { return parts.contains(it); });
    };
    if (name.ends_with("single_copy_mechanism")) return value == "none" || value == "emulated";
    if (name.ends_with("CMA_ENABLE")) return value == "0";
    if (name == "btl" || name == "OMPI_MCA_btl") return rules_out({"sm", "vader"});
    return (name.ends_with("smsc") || name == "UCX_TLS") && rules_out({"cma", "sm", "shm", "all"});
  });
}

/// Whether a guideline says that `bound` is no slower than this method or its siblings. That has a
/// report of its own.
bool is_guideline(const Contest& contest, const std::string& bound, const std::string& method) {
  return std::ranges::any_of(contest.declared->guidelines, [&](const Guideline& guideline) {
    return guideline.method == bound &&
           std::ranges::any_of(guideline.rivals, [&](const std::string& rival) {
             return contest.idiom_of(rival) == contest.idiom_of(method);
           });
  });
}

}  // namespace

bool has_guideline(const Contest& contest, const std::string& method) {
  return std::ranges::count(contest.declared->guidelines, method, &Guideline::method) > 0;
}

std::optional<Inversion> find_inversion(const Contest& contest, const Dataset& dataset) {
  Inversion found;
  std::uint32_t launch = 0;
  for (const Point& point : contest.points) {
    const auto bound =
        std::ranges::find_if(point.tracks, std::bind_front(is_bound, std::cref(contest)));
    if (bound == point.tracks.end()) continue;
    Methods measured = measured_at(point, contest.drop_in);
    std::erase_if(measured, std::bind_front(is_guideline, std::cref(contest), bound->key.method));
    if (measured.empty()) continue;
    const std::string winner = fastest_at(point, measured);
    const stats::Estimate ratio = ratio_at(point, bound->key.method, winner);
    if (ratio.low <= least_inversion) continue;
    if (found.count++ == 0) found.sizes.from = point.bytes;
    found.sizes.to = point.bytes;
    if (ratio.value <= found.factor.value) continue;
    found.factor = ratio;
    found.winner = point.timings(winner).front().row;
    found.bound = bound->timings.front().row;
    launch = bound->timings.front().launch;
  }
  if (found.count == 0) return std::nullopt;
  const std::int64_t bytes = found.bound->bytes;
  if (bytes >= least_handshake) found.cause = Inversion::Cause::protocol;
  if (bytes >= least_single_copy && contest.nodes <= 1 && may_copy_once(dataset.launches()[launch]))
    found.cause = Inversion::Cause::single_copy;
  // A higher eager limit can't help messages that are eager already, or too large for a fragment.
  found.has_likely_remedy =
      found.cause == Inversion::Cause::single_copy ||
      (bytes >= least_single_copy && (contest.nodes > 1 || bytes <= largest_eager_in_a_node));
  return found;
}

}  // namespace mpibench::analysis
