#include "program/recognise/diagnosis.hpp"

#include <optional>

#include "support/text.hpp"

namespace mpibench::recognise {
namespace {

using profile::CallSite;

/// Whether all ranks have the same to do in these calls, so that their times can be compared.
bool is_symmetric(const profile::Key& key, const profile::Tally& tally,
                  const profile::Recording& recording) {
  const std::string call = lower(recording.calls.at(key.call).call);
  const auto has = [&](const char* word) { return call.find(word) != std::string::npos; };
  if (key.kind == profile::Kind::collective)
    return key.number > 1 && (has("all") || has("barrier") || has("reduce_scatter"));
  return key.kind == profile::Kind::blocks || key.kind == profile::Kind::other ||
         2 * tally.two_way > tally.starting.count;
}

/// The time that the others spent waiting at one site, by the rank that came last.
using Blame = std::map<int, double>;

/// The rank that spends far less time in each call than the others is the one that they wait for.
void blame_quickest(const profile::Lowest& quickest, double calls, const profile::Time& time,
                    Blame& blame) {
  const double excess = time.seconds - calls * quickest.seconds;
  if (excess > 0.3 * time.seconds)
    blame[quickest.rank] += std::min(excess, time.seconds - time.busy_seconds);
}

/// The rank that is waited for most, less the waiting for others: ranks that are late in turn are
/// no imbalance.
std::pair<int, double> net_blame(const Blame& blame) {
  std::pair<int, double> most{0, 0};
  double all = 0;
  for (const auto& [rank, seconds] : blame) {
    all += seconds;
    if (seconds > most.second) most = {rank, seconds};
  }
  return {most.first, 2 * most.second - all};
}

struct SiteSum {
  CallSite site;
  Blame blame;
  /// The time of each of its calls' names.
  std::map<std::string, double> calls;
};

std::map<std::vector<std::string>, SiteSum> sum_by_site(
    const profile::Recording& recording, const Exchanges& exchanges,
    const std::map<std::uint64_t, SiteName>& names, double scale) {
  std::map<std::vector<std::string>, SiteSum> sums;
  const auto sum_of = [&](std::uint64_t id, std::uint16_t call) -> SiteSum& {
    const SiteName& name = names.at(id);
    return sums[id != 0 ? name.frames : std::vector{recording.calls.at(call).call}];
  };
  for (const auto& [key, tally] : recording.tallies) {
    const std::uint64_t id = key.opening != 0 ? key.opening : key.site;
    const profile::Time time = time_of(key, tally, recording, exchanges);
    SiteSum& sum = sum_of(id, key.call);
    sum.site.add(time, scale);
    sum.site.frames = names.at(id).frames;
    sum.site.is_exchange |= key.opening != 0 && key.site != key.opening;
    sum.site.calls += tally.starting.count;
    sum.calls[recording.calls.at(key.call).call] += tally.seconds();
    if (id != 0) {
      sum.site.pickles |= recording.sites.at(id).pickles;
      sum.site.is_start_up = recording.sites.at(id).calls <= profile::most_start_up_calls;
    }
    if (key.opening == 0 && is_symmetric(key, tally, recording))
      blame_quickest(tally.least_time, static_cast<double>(tally.starting.count), time, sum.blame);
  }
  std::map<std::uint64_t, std::map<int, profile::Timing>> by_rank;
  for (const profile::Exchange& part : recording.exchanges) {
    if (!part.sends.empty() && !part.receives.empty())
      by_rank[part.opening][part.rank].add(part.time);
  }
  for (const auto& [opening, ranks] : by_rank) {
    profile::Lowest quickest;
    profile::Timing all;
    for (const auto& [rank, time] : ranks) {
      quickest.lower_to({rank, time.seconds / static_cast<double>(time.count)});
      all.add(time);
    }
    if (const auto share = exchanges.moving_shares.find(opening);
        share != exchanges.moving_shares.end())
      blame_quickest(quickest, static_cast<double>(all.count),
                     {all.seconds, all.seconds * share->second}, sum_of(opening, 0).blame);
  }
  return sums;
}

/// The ranks that compute longest, if the others' waiting is mostly for them.
std::optional<profile::Lateness> busiest_ranks(const profile::ProgramProfile& profile) {
  double most = 0, mean = 0;
  for (const profile::RankShare& rank : profile.by_rank) {
    most = std::max(most, rank.computing_seconds);
    mean += rank.computing_seconds / static_cast<double>(profile.ranks);
  }
  if (most <= mean || most - mean < profile.waiting_seconds() / 2) return std::nullopt;
  profile::Lateness late{.seconds = std::min(most - mean, profile.waiting_seconds())};
  for (int rank = 0; const profile::RankShare& own : profile.by_rank) {
    if (own.computing_seconds > most - (most - mean) / 4) late.ranks.push_back(rank);
    ++rank;
  }
  return late;
}

}  // namespace

profile::Time time_of(const profile::Key& key, const profile::Tally& tally,
                      const profile::Recording& recording, const Exchanges& exchanges) {
  double moving = tally.moving_seconds;
  if (const auto share = exchanges.moving_shares.find(key.opening);
      share != exchanges.moving_shares.end()) {
    moving = share->second * tally.seconds();
  } else if (is_symmetric(key, tally, recording)) {
    moving = std::min(moving, static_cast<double>(std::max<std::int64_t>(tally.starting.count, 1)) *
                                  tally.least_moving.seconds);
  }
  return {tally.seconds(), std::min(moving, tally.seconds())};
}

void diagnose(const profile::Recording& recording, const Exchanges& exchanges,
              const std::map<std::uint64_t, SiteName>& names, double scale,
              profile::ProgramProfile& profile) {
  for (const auto& [seconds, in_mpi] : recording.ranks) {
    const double mpi_seconds = std::min(in_mpi, seconds);  // threads may be in MPI side by side
    profile.by_rank.push_back({seconds - mpi_seconds, mpi_seconds});
    profile.closing_seconds += (profile.seconds - seconds) / static_cast<double>(profile.ranks);
  }
  std::map<int, profile::Lateness> by_late_rank;
  std::map<int, double> longest;
  for (auto& [frames, sum] : sum_by_site(recording, exchanges, names, scale)) {
    const auto second = [](const auto& pair) { return pair.second; };
    sum.site.call = std::ranges::max_element(sum.calls, {}, second)->first;
    if (const auto [rank, seconds] = net_blame(sum.blame); seconds > 0) {
      profile::Lateness& late =
          by_late_rank.try_emplace(rank, profile::Lateness{{rank}}).first->second;
      late.seconds += scale * seconds;
      if (seconds > longest[rank] && !sum.site.frames.empty()) late.site = sum.site.frames.front();
      longest[rank] = std::max(longest[rank], seconds);
    }
    profile.sites.push_back(sum.site);
  }
  std::ranges::stable_sort(profile.sites, std::greater(), &CallSite::seconds);
  if (const auto late = busiest_ranks(profile)) {
    profile.late = {*late};
  } else {
    for (const auto& [rank, at_sites] : by_late_rank) profile.late.push_back(at_sites);
    std::ranges::stable_sort(profile.late, std::greater(), &profile::Lateness::seconds);
  }

  if (!profile.can_be_split()) profile.late.clear();

  const auto ranks = static_cast<int>(profile.ranks);
  profile.traffic.ranks_per_cell = profile::ranks_per_cell(ranks);
  for (const auto& [from, row] : recording.traffic)
    profile.traffic.bytes.emplace_back(row.begin(), row.begin() + std::ssize(recording.traffic));
}

}  // namespace mpibench::recognise
