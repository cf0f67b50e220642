#include "analysis/advice/portability.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/advice/losses.hpp"
#include "analysis/advice/ranges.hpp"

namespace mpibench::analysis {
namespace {

using Answers = std::vector<const Answer*>;
using stats::Estimate;

/// Sites disagree where every method is certain to lose more than this at one of them.
constexpr double disagreement_margin = 1.05;

/// Refinement adds other sizes at each site, so a loss may have to be interpolated.
std::optional<Estimate> loss_at(const Losses& losses, std::int64_t bytes,
                                const std::string& method) {
  const auto above = std::ranges::lower_bound(losses.sizes, bytes, {}, &Losses::Size::bytes);
  if (above == losses.sizes.end() || !above->by_method.contains(method)) return std::nullopt;
  const Estimate& b = above->by_method.at(method);
  if (above->bytes == bytes) return b;
  if (above == losses.sizes.begin()) return std::nullopt;
  const auto below = std::prev(above);
  if (!below->by_method.contains(method)) return std::nullopt;
  const Estimate& a = below->by_method.at(method);
  const double share = (std::log1p(bytes) - std::log1p(below->bytes)) /
                       (std::log1p(above->bytes) - std::log1p(below->bytes));
  return Estimate{std::lerp(a.value, b.value, share), std::min(a.low, b.low),
                  std::max(a.high, b.high)};
}

std::optional<Estimate> worst_loss_at(const std::vector<Losses>& sites, std::int64_t bytes,
                                      const std::string& method) {
  Estimate worst;
  for (const Losses& site : sites) {
    const std::optional<Estimate> loss = loss_at(site, bytes, method);
    if (!loss) return std::nullopt;
    worst = {std::max(worst.value, loss->value), std::max(worst.low, loss->low),
             std::max(worst.high, loss->high)};
  }
  return worst;
}

Losses worst_losses(const Answers& answers) {
  std::vector<Losses> sites;
  std::set<std::int64_t> sizes;
  for (const Answer* answer : answers) {
    sites.push_back(losses_of(answer->contest, answer->contest.drop_in));
    for (const Losses::Size& size : sites.back().sizes) sizes.insert(size.bytes);
  }
  Losses worst{sites.front().methods, {}};
  for (const std::int64_t bytes : sizes) {
    Losses::Size size{bytes, {}};
    for (const std::string& method : worst.methods) {
      if (const auto loss = worst_loss_at(sites, bytes, method)) size.by_method[method] = *loss;
    }
    if (!size.by_method.empty()) worst.sizes.push_back(std::move(size));
  }
  return worst;
}

std::vector<Disagreement> find_disagreements(const Answers& answers, const Losses& worst) {
  std::vector<Disagreement> found;
  Methods previous;
  for (const Losses::Size& size : worst.sizes) {
    Methods picks;
    for (const Answer* answer : answers) {
      picks.push_back(range_at(answer->ranges, size.bytes).method);
    }
    const bool all_lose = std::ranges::all_of(
        size.by_method, [](const auto& entry) { return entry.second.low > disagreement_margin; });
    if (!all_lose || std::ranges::count(picks, picks.front()) == std::ssize(picks)) {
      picks.clear();
    } else if (picks == previous) {
      found.back().sizes.to = size.bytes;
    } else {
      found.push_back({{size.bytes, size.bytes}, picks});
    }
    previous = picks;
  }
  return found;
}

}  // namespace

std::vector<Portability> compare_sites(const std::vector<Answer>& answers) {
  std::map<std::pair<SeriesKey, std::int64_t>, Answers> groups;
  for (const Answer& answer : answers) {
    if (answer.ranges.empty()) continue;
    groups[{answer.contest.series, answer.contest.nodes}].push_back(&answer);
  }
  std::vector<Portability> found;
  for (const auto& [key, group] : groups) {
    if (group.size() < 2) continue;
    const Losses worst = worst_losses(group);
    if (worst.sizes.empty()) continue;
    std::vector<SiteKey> sites;
    for (const Answer* answer : group) sites.push_back(answer->contest.site);
    found.push_back({key.first, sites, find_disagreements(group, worst), split_by_winner(worst),
                     best_single(worst), labels_of(group.front()->contest.points)});
  }
  return found;
}

}  // namespace mpibench::analysis
