#include "results/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <string_view>
#include <tuple>

#include "results/manifest.hpp"
#include "results/resumed.hpp"
#include "results/settings.hpp"
#include "results/warnings.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

/// Of a Row or a RowKey, so that looking a row up copies no text.
auto key_of(const auto& keyed) {
  return std::tie(keyed.bytes, keyed.ranks, keyed.method, keyed.params, keyed.benchmark,
                  keyed.experiment);
}

size_t hash_of(const auto& keyed) {
  size_t hash = boost::hash_value(std::pair(keyed.bytes, keyed.ranks));
  for (const auto* text : {&keyed.method, &keyed.params.text(), &keyed.benchmark}) {
    boost::hash_combine(hash, std::hash<std::string>()(*text));
  }
  return hash;
}

int gravity(Status status) {
  constexpr std::array order{Status::ok, Status::skipped, Status::failed, Status::invalid};
  return static_cast<int>(std::ranges::find(order, status) - order.begin());
}

/// A file with another system's run ids may be forged, so its rows must not vanish as duplicates.
std::string run_key(const std::string& run_id, const std::string& system) {
  return run_id + '\n' + system;
}

/// Another tool leaves no manifest, so tags are how a user says what else differed.
std::optional<Setup> setup_of(const Row& row) {
  if (row.tool.empty()) return std::nullopt;
  Setup setup{.settings = parse_pairs(row.settings)};
  setup.settings.merge(parse_pairs(row.tags));
  return setup;
}

Launch launch_from(const Row& row) {
  return {row.run_id,
          {},
          row.timestamp,
          row.tags,
          {{"mpi_library", row.mpi_library},
           {"world_ranks", std::to_string(row.world_ranks)},
           {"nodes", std::to_string(row.nodes)},
           {"thread_level", row.thread_level},
           {"scenario_hash", row.scenario_hash},
           {"warnings", row.warnings},
           {"system", row.system},
           {"version", row.version},
           {"tool", row.tool}},
          setup_of(row),
          {},
          row.launch,
          {},
          {},
          row.resumes};
}

/// A launch has the nodes of its widest row, and the warnings that all of its rows share.
void merge_settings(Pairs& settings, std::int64_t its_nodes, const std::string& its_warnings) {
  std::string& nodes = settings.at("nodes");
  if (its_nodes > (nodes.front() == '0' ? 0 : 1) && its_nodes > std::stoll(nodes))
    nodes = std::to_string(its_nodes);

  std::string& warnings = settings.at("warnings");
  if (warnings.empty() || warnings == its_warnings) return;
  const std::vector<std::string> here = split(its_warnings, ';');
  std::vector<std::string> shared = split(warnings, ';');
  std::erase_if(shared, [&](const std::string& code) { return !std::ranges::count(here, code); });
  warnings = join(shared, ";");
}

/// Fills in what a file with fewer columns does not say.
const Row& completed(Row& row, const Catalogue& catalogue) {
  const std::vector<Declared::Method>& methods = catalogue.of(row.experiment).methods;
  if (methods.empty()) return row;
  if (row.baseline.empty() && !row.ratio) row.baseline = methods.front().name;
  const auto method = std::ranges::find(methods, row.method, &Declared::Method::name);
  if (method == methods.end()) return row;
  if (method->reference && row.ok()) row.verdict = Verdict::reference;
  if (method->new_layout && row.caveat.empty()) row.caveat = caveat_new_layout;
  return row;
}

auto place_of(std::uint32_t launch, std::vector<Result>& results) {
  return std::ranges::lower_bound(results, launch, {}, &Result::launch);
}

}  // namespace

void Track::add(const Result& result, const std::string& its_note) {
  std::vector<Result>& results = result.status == Status::ok ? timings : misses;
  results.insert(place_of(result.launch, results), result);
  refined = refined && result.refined;
  const bool first_note = result.status == status && status != Status::ok && its_note < note;
  if (gravity(result.status) > gravity(status) || first_note)
    std::tie(status, note) = std::tie(result.status, its_note);
}

Dataset::Dataset(std::span<const Row> rows, const Catalogue& catalogue) : catalogue_(&catalogue) {
  for (const Row& row : rows) add(row, &row);
  join_resumed_runs();
  tell_settings_apart(launches_, tracks_);
}

Dataset::Dataset(const std::vector<std::string>& paths, Keep keep, const WarningHandler& warn,
                 const Catalogue& catalogue)
    : catalogue_(&catalogue) {
  std::set<std::string> altered;
  const auto read = [&](const std::string& file, std::string_view text) {
    std::set<std::string> runs;
    Pairs systems;
    const auto take = [&](const Row& row) {
      if (runs.insert(row.run_id).second) systems[row.run_id] = row.system;
      const bool keeps = keep == Keep::rows;
      const Seen seen = add(row, keeps ? &completed(rows_->emplace_back(row), catalogue) : nullptr);
      if (keeps && seen != Seen::never) rows_->pop_back();
      if (seen != Seen::with_another_time || !altered.insert(row.run_id).second) return;
      warn(fmt::format("{}: launch {} was read before with other times; the first ones count", file,
                       printable(row.run_id)));
    };
    const size_t known = launches_.size();
    parse_rows(text, file, take, warn);
    if (!runs.empty()) files_.emplace_back(file, std::move(runs));
    for (Launch& launch : std::span(launches_).subspan(known)) launch.file = file;
    if (auto manifest = manifest_beside(file); manifest && systems.contains(manifest->run_id)) {
      Launch& launch = launches_[runs_.at(run_key(manifest->run_id, systems[manifest->run_id]))];
      descriptions_.merge(manifest->descriptions);
      scenarios_.merge(manifest->scenarios);
      launch.setup = std::move(manifest->setup);
    }
  };
  for_each_file(paths, read, warn);
  join_resumed_runs();
  if (keep == Keep::rows) tell_settings_apart(launches_, tracks_);
  if (keep == Keep::times && tools().size() > 1) go_by_rank_mean();
}

Dataset::Seen Dataset::add(const Row& row, const Row* kept) {
  const Result result{
      run_of(row),
      row.status,
      row.refined,
      has_warning(row, warnings::disturbed),
      row.median_us.value_or(0),
      {row.probe_line_ns.value_or(0), row.probe_cpu_ns.value_or(0), row.probe_copy_us.value_or(0)},
      row.rank_mean_us && catalogue_->of(row.experiment).is_osu_collective() ? *row.rank_mean_us
                                                                             : 0,
      kept};
  const size_t at = look_up(row);
  if (at == tracks_.size()) {
    tracks_by_hash_.emplace(hash_of(row), at);
    tracks_.push_back({row.key(), row.asked_bytes.value_or(0)});
  }
  for (std::vector<Result>* results : {&tracks_[at].timings, &tracks_[at].misses}) {
    const auto first = place_of(result.launch, *results);
    if (first == results->end() || first->launch != result.launch) continue;
    // A copy that went through a spreadsheet may be rounded.
    const bool alike = std::abs(first->median_us - result.median_us) <= 0.01 * result.median_us;
    return alike ? Seen::alike : Seen::with_another_time;
  }
  tracks_[at].add(result, row.note);
  return Seen::never;
}

/// Until the resumed ones are joined, each run is a launch.
std::uint32_t Dataset::run_of(const Row& row) {
  const auto [entry, added] = runs_.try_emplace(run_key(row.run_id, row.system), launches_.size());
  if (added) launches_.push_back(launch_from(row));
  Launch& launch = launches_[entry->second];
  merge_settings(launch.settings, row.nodes,
                 row.ok() ? row.warnings : launch.settings.at("warnings"));
  launch.scenario_hashes.insert(row.scenario_hash);
  // The tests of an imported launch ran in jobs of their own.
  if (!row.tool.empty() && row.world_ranks > std::stoll(launch.settings.at("world_ranks")))
    launch.settings["world_ranks"] = std::to_string(row.world_ranks);
  return entry->second;
}

/// The track's index, or else the number of tracks.
template <class Keyed>
size_t Dataset::look_up(const Keyed& keyed) const {
  if (next_ < tracks_.size() && key_of(tracks_[next_].key) == key_of(keyed)) return next_++;
  for (auto [entry, end] = tracks_by_hash_.equal_range(hash_of(keyed)); entry != end; ++entry) {
    if (key_of(tracks_[entry->second].key) == key_of(keyed)) return (next_ = entry->second + 1) - 1;
  }
  return tracks_.size();
}

Pairs Dataset::descriptions() const {
  std::map<std::string, int> uses;
  for (const auto& description : descriptions_) ++uses[description.second];
  Pairs distinct = descriptions_;
  for (auto& [hash, words] : distinct) {
    if (uses[words] > 1) words += ' ' + hash.substr(0, 5);
  }
  return distinct;
}

std::set<std::string> Dataset::tools() const {
  std::set<std::string> found;
  for (const Launch& launch : launches_) found.insert(launch.settings.at("tool"));
  return found;
}

std::set<std::string> Dataset::thread_levels() const {
  std::set<std::string> found;
  for (const Launch& launch : launches_) found.insert(launch.thread_level());
  found.erase("");
  return found;
}

std::set<std::uint32_t> Dataset::split_by_thread_level() {
  std::set<std::uint32_t> starts;
  if (thread_levels().size() < 2) return starts;
  const auto level_of = [&](const Result& result) {
    return launches_[result.launch].thread_level();
  };
  for (size_t i = 0; i < tracks_.size(); ++i) {
    std::vector<Result>& timings = tracks_[i].timings;
    if (timings.empty()) continue;
    const std::string first = level_of(timings.front());
    const auto others = std::stable_partition(
        timings.begin(), timings.end(),
        [&](const Result& it) { return level_of(it) == first || level_of(it).empty(); });
    if (others == timings.end()) continue;
    Track rest{tracks_[i].key, tracks_[i].asked_bytes};
    for (const Result& result : std::span(others, timings.end())) rest.add(result, {});
    timings.erase(others, timings.end());
    starts.insert(rest.timings.front().launch);
    tracks_.push_back(std::move(rest));
  }
  return starts;
}

void Dataset::go_by_rank_mean() {
  for (Track& track : tracks_) {
    for (Result& result : track.timings) {
      if (result.rank_mean_us > 0) result.median_us = result.rank_mean_us;
    }
  }
}

const Track* Dataset::find(const RowKey& key) const {
  const size_t at = look_up(key);
  return at < tracks_.size() ? &tracks_[at] : nullptr;
}

void Dataset::join_resumed_runs() {
  std::vector<std::uint32_t> numbers(launches_.size());
  std::vector<Launch> joined;
  for (const std::vector<std::uint32_t>& runs : runs_by_launch(launches_, tracks_)) {
    for (const std::uint32_t run : runs) numbers[run] = joined.size();
    Launch& launch = joined.emplace_back(std::move(launches_[runs.front()]));
    for (const std::uint32_t run : std::span(runs).subspan(1)) {
      Launch& rest = launches_[run];
      launch.resumed_by.push_back(rest.run_id);
      launch.scenario_hashes.merge(rest.scenario_hashes);
      merge_settings(launch.settings, std::stoll(rest.settings.at("nodes")),
                     rest.settings.at("warnings"));
    }
    launch.settings["scenario_hash"] =
        join({launch.scenario_hashes.begin(), launch.scenario_hashes.end()}, " ");
  }
  renumber(numbers, std::move(joined));
}

void Dataset::remove(const std::set<std::string>& run_ids) {
  std::vector<std::uint32_t> numbers;
  std::vector<Launch> kept;
  for (const Launch& launch : launches_) {
    numbers.push_back(run_ids.contains(launch.run_id) ? launches_.size() : kept.size());
    if (!run_ids.contains(launch.run_id)) kept.push_back(launch);
  }
  renumber(numbers, std::move(kept));
  for (Track& track : tracks_) {
    Status gravest = Status::ok;
    for (const Result& miss : track.misses) {
      if (gravity(miss.status) > gravity(gravest)) gravest = miss.status;
    }
    if (gravest != track.status) track.note.clear();
    track.status = gravest;
  }
}

void Dataset::renumber(const std::vector<std::uint32_t>& numbers, std::vector<Launch> launches) {
  launches_ = std::move(launches);
  for (Track& track : tracks_) {
    for (std::vector<Result>* results : {&track.timings, &track.misses}) {
      for (Result& result : *results) result.launch = numbers[result.launch];
      std::erase_if(*results,
                    [&](const Result& result) { return result.launch >= launches_.size(); });
      std::ranges::sort(*results, {}, &Result::launch);
      results->shrink_to_fit();
    }
  }
}

}  // namespace mpibench::results
