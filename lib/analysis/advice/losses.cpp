#include "analysis/advice/losses.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mpibench::analysis {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
/// Costs are logarithms of losses: a change of method has to save about 6% at one size.
constexpr double cost_of_change = 0.06;

/// The certain part of a loss counts in full, the likely part a little, and the rest breaks ties.
double cost_of(const Losses::Size& size, const std::string& method, bool preferred, double tie) {
  const auto beyond_tie = [tie](double loss) { return std::max(0.0, std::log(loss / tie)); };
  const auto found = size.by_method.find(method);
  if (found == size.by_method.end()) return never;
  const stats::Estimate& loss = found->second;
  const double tie_break = std::log(loss.value / (preferred ? tie : 1));
  return beyond_tie(loss.low) + 0.2 * beyond_tie(loss.value) + 0.01 * tie_break;
}

size_t cheapest(const std::vector<double>& costs) {
  return static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
}

/// The method for each size on the path of least cost (Viterbi's algorithm).
std::vector<size_t> cheapest_path(const Losses& losses, double tie) {
  std::vector<std::vector<double>> totals{std::vector<double>(losses.methods.size())};
  for (const Losses::Size& size : losses.sizes) {
    std::vector<double> next = totals.back();
    const double after_change = std::ranges::min(next) + cost_of_change;
    for (size_t m = 0; m < next.size(); ++m) {
      next[m] = std::min(next[m], after_change) + cost_of(size, losses.methods[m], m == 0, tie);
    }
    totals.push_back(std::move(next));
  }
  std::vector<size_t> path(losses.sizes.size());
  size_t method = cheapest(totals.back());
  for (size_t i = path.size(); i-- > 0;) {
    path[i] = method;
    const size_t rival = cheapest(totals[i]);
    if (totals[i][rival] + cost_of_change < totals[i][method]) method = rival;
  }
  return path;
}

Compromise starting_at(const Losses::Size& size, const std::string& method) {
  return {{size.bytes, size.bytes}, method, 1, size.bytes};
}

void extend(Compromise& range, const Losses::Size& size) {
  const auto found = size.by_method.find(range.method);
  const double loss = found == size.by_method.end() ? never : found->second.value;
  range.sizes.to = size.bytes;
  if (loss > range.worst_loss) {
    range.worst_loss = loss;
    range.worst_bytes = size.bytes;
  }
}

}  // namespace

Losses losses_of(const Contest& contest, const Methods& methods) {
  Losses losses{methods, {}};
  for (const Point& point : contest.points) {
    const Methods measured = measured_at(point, methods);
    if (measured.empty()) continue;
    const std::string best = fastest_at(point, measured);
    Losses::Size size{point.bytes, {}};
    for (const std::string& method : measured)
      size.by_method[method] = ratio_at(point, method, best);
    losses.sizes.push_back(std::move(size));
  }
  return losses;
}

std::vector<Compromise> split_by_winner(const Losses& losses, double tie) {
  const std::vector<size_t> path = cheapest_path(losses, tie);
  std::vector<Compromise> ranges;
  for (size_t i = 0; i < path.size(); ++i) {
    if (i == 0 || path[i] != path[i - 1]) {
      ranges.push_back(starting_at(losses.sizes[i], losses.methods[path[i]]));
    }
    extend(ranges.back(), losses.sizes[i]);
  }
  return ranges;
}

std::optional<Compromise> best_single(const Losses& losses) {
  if (losses.sizes.empty()) return std::nullopt;
  std::optional<Compromise> best;
  for (const std::string& method : losses.methods) {
    Compromise candidate = starting_at(losses.sizes.front(), method);
    for (const Losses::Size& size : losses.sizes) extend(candidate, size);
    if (candidate.worst_loss < (best ? best->worst_loss : never)) best = candidate;
  }
  return best;
}

}  // namespace mpibench::analysis
