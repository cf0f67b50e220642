#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "results/dataset.hpp"
#include "results/settings.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

std::string original(const Track& track) {
  return track.key.method.substr(0, track.key.method.find('#'));
}

/// Series with the same launches share the work.
void name_variations(Site& site, const std::vector<Launch>& launches) {
  std::map<std::vector<std::uint32_t>, Variations> known;
  for (Series& series : site.series) {
    std::set<std::uint32_t> own;
    for (const Result* result : series.results()) own.insert(result->launch);
    const auto [entry, added] = known.try_emplace({own.begin(), own.end()});
    if (added) entry->second = variations_among(launches, entry->first);
    series.varies = entry->second;
  }
}

void find_implied_parameters(std::vector<Site>& sites) {
  std::map<std::string, std::vector<SeriesKey*>> named;
  for (Site& site : sites) {
    for (Series& series : site.series) {
      if (series.key.benchmark != series.key.experiment)
        named[series.key.benchmark].push_back(&series.key);
    }
  }
  for (const auto& [name, keys] : named) {
    KeyComparison params;
    for (const SeriesKey* key : keys) params.add(key->params.pairs());
    for (SeriesKey* key : keys) key->implied = params.shared();
  }
}

/// Gathers one site's results.
class SiteBuilder {
 public:
  void add(const Track& track, const SeriesKey& key, const Result& result) {
    const auto [entry, added] = places_.try_emplace(key, groups_.size());
    if (added) groups_.push_back({key});
    Point& point = groups_[entry->second].by_nodes[result.row->nodes][track.key.bytes];
    if (point.tracks.empty() || point.tracks.back().key != track.key)
      point.tracks.push_back({track.key, track.asked_bytes});
    point.tracks.back().add(result, result.row->note);
  }

  std::vector<Series> finish(const Catalogue& catalogue) {
    std::vector<Series> all;
    for (auto& [key, by_nodes] : groups_) {
      // A point that never started has no nodes. It belongs with those that did.
      if (by_nodes.size() > 1 && by_nodes.contains(0)) {
        const auto unstarted = by_nodes.extract(0);
        for (const auto& [bytes, point] : unstarted.mapped())
          merge(point, by_nodes.begin()->second[bytes]);
      }
      for (auto& [nodes, points] : by_nodes) {
        Series& series = all.emplace_back(Series{key, nodes});
        for (auto& [bytes, point] : points)
          series.points.push_back({bytes, std::move(point.tracks)});
        series.timed = series.results().front()->row->timed;
        const Declared& declared = *(series.declared = &catalogue.of(key.experiment));
        if (!declared.methods.empty()) order_methods(series, declared);
        if (series.timed.empty()) series.timed = declared.timed(declared.values(key.params));
        mark_distrusted_methods(series);
        mark_common_sizes(series);
      }
    }
    return all;
  }

 private:
  static void merge(const Point& from, Point& into) {
    for (const Track& track : from.tracks) {
      auto same = std::ranges::find(into.tracks, track.key, &Track::key);
      if (same == into.tracks.end())
        same = into.tracks.insert(same, {track.key, track.asked_bytes});
      for (const Result& result : track.timings) same->add(result, {});
      for (const Result& result : track.misses) same->add(result, result.row->note);
    }
  }

  /// As they are declared, so that the order of the rows decides nothing.
  static void order_methods(Series& series, const Declared& experiment) {
    const auto place = [&](const Track& track) {
      const auto declared =
          std::ranges::find(experiment.methods, original(track), &Declared::Method::name);
      return std::make_tuple(declared, std::cref(track.key.method), std::cref(track.key.params));
    };
    for (Point& point : series.points) {
      std::ranges::sort(point.tracks,
                        [&](const Track& a, const Track& b) { return place(a) < place(b); });
    }
  }

  /// A repeat such as `packed#2` runs the same code as `packed`, so wrong data in one taints both.
  static void mark_distrusted_methods(Series& series) {
    for (const Point& point : series.points) {
      for (const Track& track : point.tracks) {
        if (track.status == Status::invalid) series.invalid.insert(original(track));
      }
    }
    for (Point& point : series.points) {
      for (Track& track : point.tracks) track.distrusted = series.invalid.contains(original(track));
    }
  }

  static void mark_common_sizes(Series& series) {
    std::set<std::uint32_t> refining;
    for (const Result* result : series.results()) {
      if (result->refined) refining.insert(result->launch);
    }
    for (Point& point : series.points) {
      point.common = std::ranges::any_of(point.tracks, [&](const Track& track) {
        return !track.refined || 2 * track.timings.size() > refining.size();
      });
    }
  }

  struct Group {
    SeriesKey key;
    std::map<std::int64_t, std::map<std::int64_t, Point>> by_nodes;
  };
  std::vector<Group> groups_;
  std::map<SeriesKey, size_t> places_;
};

}  // namespace

std::string SiteKey::label() const {
  std::vector<std::string> details{library, setting};
  std::erase(details, "");
  const std::string name = system.empty() ? "an unnamed system" : system;
  return details.empty() ? name : name + " (" + join(details, ", ") + ")";
}

std::span<const Result> Point::timings(const std::string& method) const {
  const auto track =
      std::ranges::find_if(tracks, [&](const Track& each) { return each.key.method == method; });
  if (track == tracks.end() || track->distrusted) return {};
  return track->timings;
}

SizeLabels labels_of(std::span<const Point> points) {
  SizeLabels labels;
  for (const Point& point : points) labels.add(point.bytes, point.tracks.front().asked_bytes);
  return labels;
}

std::vector<const Result*> Series::results() const {
  std::vector<const Result*> all;
  for (const Point& point : points) {
    for (const Track& track : point.tracks) {
      for (const Result& result : track.timings) all.push_back(&result);
      for (const Result& result : track.misses) all.push_back(&result);
    }
  }
  return all;
}

std::vector<Site> Dataset::sites(By by) const {
  std::map<SiteKey, std::vector<std::uint32_t>> launches_at;
  for (std::uint32_t i = 0; i < launches_.size(); ++i) {
    SiteKey key = launches_[i].site();
    if (by == By::systems) key.setting.clear();
    launches_at[key].push_back(i);
  }
  std::vector<Site> sites;
  std::vector<size_t> site_of(launches_.size());
  std::map<std::string, int> namesakes;
  for (const auto& [key, launches] : launches_at) {
    for (const std::uint32_t launch : launches) site_of[launch] = sites.size();
    sites.push_back({key, {}, launches});
    ++namesakes[key.system];
  }
  std::vector<SiteBuilder> builders(sites.size());
  for (const Track& track : tracks_) {
    const RowKey& key = track.key;
    const SeriesKey series{key.benchmark, key.experiment, key.params.without_hosts(), key.ranks};
    for (const Result& result : track.timings)
      builders[site_of[result.launch]].add(track, series, result);
    for (const Result& result : track.misses)
      builders[site_of[result.launch]].add(track, series, result);
  }
  for (size_t i = 0; i < sites.size(); ++i) {
    sites[i].name = namesakes[sites[i].key.system] > 1 ? sites[i].key.label() : sites[i].key.system;
    sites[i].series = builders[i].finish(*catalogue_);
    name_variations(sites[i], launches_);
  }
  find_implied_parameters(sites);
  return sites;
}

}  // namespace mpibench::results
