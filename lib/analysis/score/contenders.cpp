#include "analysis/score/contenders.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

std::set<std::string> settings_in(const Track& track, const Dataset& dataset) {
  std::set<std::string> settings;
  for (const auto* results : {&track.timings, &track.misses}) {
    for (const Result& result : *results)
      settings.insert(dataset.launches()[result.launch].setting);
  }
  return settings;
}

std::set<std::string> rival_settings(const Site& system, const Dataset& dataset, const Spec& spec) {
  const auto is_selected = [&](const Result& result) {
    return std::ranges::any_of(
        spec.points, [&](const SpecPoint& point) { return point.selects_anywhere(*result.row); });
  };
  std::set<std::string> rivals;
  for (const results::Series& series : system.series) {
    for (const Point& point : series.points) {
      for (const Track& track : point.tracks) {
        if (std::ranges::none_of(track.timings, is_selected)) continue;
        if (auto own = settings_in(track, dataset); own.size() > 1) rivals.merge(own);
      }
    }
  }
  return rivals;
}

Site under_setting(Site site, const std::string& setting, const std::set<std::string>& rivals,
                   const Dataset& dataset) {
  const auto is_other = [&](const Result& result) {
    return dataset.launches()[result.launch].setting != setting;
  };
  std::set<std::uint32_t> launches;
  for (results::Series& series : site.series) {
    series.varies.clear();
    for (Point& point : series.points) {
      for (Track& track : point.tracks) {
        const std::set<std::string> own = settings_in(track, dataset);
        if (own.size() == 1 && !rivals.contains(*own.begin())) continue;
        std::erase_if(track.timings, is_other);
        std::erase_if(track.misses, is_other);
      }
    }
    for (const Result* result : series.results()) launches.insert(result->launch);
  }
  std::erase_if(site.series, [](const results::Series& it) { return it.results().empty(); });
  site.launches.assign(launches.begin(), launches.end());
  site.key.setting = setting;
  site.name =
      site.name == site.key.system ? SiteKey{site.name, {}, setting}.label() : site.key.label();
  return site;
}

/// What a spec may call the site, the most exact name first.
std::vector<std::string> names_of(const Site& site) {
  const SiteKey& key = site.key;
  return {key.label(), site.name, SiteKey{key.system, key.library}.label(), key.system};
}

}  // namespace

std::vector<Site> split_by_setting(std::vector<Site> systems, const Dataset& dataset,
                                   const Spec& spec) {
  std::vector<Site> sites;
  for (Site& system : systems) {
    const std::set<std::string> settings = rival_settings(system, dataset, spec);
    for (const std::string& setting : settings)
      sites.push_back(under_setting(system, setting, settings, dataset));
    if (settings.empty()) sites.push_back(std::move(system));
  }
  return sites;
}

const std::pair<const std::string, double>* cost_of(const Site& site, const Spec& spec) {
  for (const std::string& name : names_of(site)) {
    // As the keys of a TOML file are read.
    std::string key = lower(name);
    std::ranges::replace(key, '-', '_');
    if (const auto cost = spec.costs.find(key); cost != spec.costs.end()) return &*cost;
  }
  return nullptr;
}

std::optional<size_t> find_reference(const Spec& spec, const std::vector<Site>& sites) {
  if (spec.reference.empty()) return std::nullopt;
  std::vector<std::string> names;
  std::set<std::string> libraries;
  std::optional<size_t> found;
  for (size_t i = 0; i < sites.size(); ++i) {
    names.push_back(sites[i].name);
    if (std::ranges::count(names_of(sites[i]), spec.reference) == 0) continue;
    libraries.insert(sites[i].key.library);
    if (!found || sites[i].launches < sites[*found].launches) found = i;
  }
  if (libraries.size() == 1) return found;
  Value(false, "reference", spec.reference_place)
      .fail(unknown_name("system", spec.reference, names));
}

}  // namespace mpibench::analysis
