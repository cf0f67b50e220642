#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/catalogue.hpp"
#include "results/manifest.hpp"
#include "results/reader.hpp"
#include "results/row.hpp"
#include "support/size_labels.hpp"

namespace mpibench::results {

constexpr std::array probe_names{"probe_line_ns", "probe_cpu_ns", "probe_copy_us"};
/// In the order of `probe_names`; 0 where a probe did not run.
using Probes = std::array<double, probe_names.size()>;
using RowRefs = std::vector<const Row*>;

/// Where launches were made. Only launches of one site are repeats of each other.
struct SiteKey {
  std::string system;
  std::string library;
  /// The settings that tell it from other sites on this system: "thread_level=multiple".
  std::string setting;

  std::strong_ordering operator<=>(const SiteKey&) const = default;
  /// "cluster-a (Open MPI 4.1.4)".
  std::string label() const;
};

/// The values of each setting that has several.
using Variations = std::map<std::string, std::set<std::string>>;

/// One run of mpibench, with the runs that resumed it.
struct Launch {
  std::string run_id;
  std::vector<std::string> resumed_by;
  std::string timestamp;
  std::string tags;
  /// What it ran on and with, by column name.
  Pairs settings;
  /// From its manifest, if it has one. An imported launch has its `settings` and tags here.
  std::optional<Setup> setup;
  std::set<std::string> scenario_hashes;
  /// Its place among the launches that were planned, if it says: "3 of 5".
  std::string number;
  /// The file that holds its first row.
  std::string file;
  /// The `setting` of its SiteKey. Filled in only if the dataset keeps its rows.
  std::string setting;
  /// The launch that this run completes, until the two are joined.
  std::string resumes;

  const std::string& thread_level() const { return settings.at("thread_level"); }
  SiteKey site() const { return {settings.at("system"), settings.at("mpi_library"), setting}; }
};

/// What one launch found for one method at one point.
struct Result {
  /// An index into the dataset's launches.
  std::uint32_t launch = 0;
  Status status = Status::ok;
  bool refined = false;
  /// Whether another process kept taking the cores.
  bool disturbed = false;
  double median_us = 0;
  Probes probes{};
  /// The mean time over the ranks, or 0 if the row has none.
  double rank_mean_us = 0;
  /// Null in a dataset that keeps times alone.
  const Row* row = nullptr;
};

/// One method at one point, through the launches.
struct Track {
  RowKey key;
  /// The size that was asked for, from the column of that name; 0 if that is empty.
  std::int64_t asked_bytes = 0;
  /// The results with a time and those without, each in the order of the launches.
  std::vector<Result> timings, misses;
  /// The gravest status of its results, with that row's note.
  std::string note;
  Status status = Status::ok;
  /// Whether it was only ever added to find a crossover, so that other launches may lack it.
  bool refined = true;
  /// At a site: whether the method delivered wrong data anywhere in the series.
  bool distrusted = false;

  void add(const Result& result, const std::string& its_note);
};

/// One size of a series. Where many pairs of hosts measured it, each has its own tracks.
struct Point {
  std::int64_t bytes = 0;
  std::vector<Track> tracks;
  /// False for a size that refinement added in only a few launches, whose times would be biased.
  bool common = true;

  /// The method's times. It has none if it is distrusted.
  std::span<const Result> timings(const std::string& method) const;
  bool has(const std::string& method) const { return !timings(method).empty(); }
};

struct SeriesKey {
  std::string benchmark;
  std::string experiment;
  /// Without the pair of hosts.
  Params params;
  std::int64_t ranks = 0;
  /// The parameters that a benchmark's own name stands for, since all its series share them.
  Params implied = {};

  std::strong_ordering operator<=>(const SeriesKey&) const = default;
};

SizeLabels labels_of(std::span<const Point> points);

/// The points of a benchmark that differ only in size.
struct Series {
  SeriesKey key;
  std::int64_t nodes = 0;
  /// By size.
  std::vector<Point> points;
  /// The methods that delivered wrong data in some launch.
  std::set<std::string> invalid;
  /// The settings that still differ among its launches, such as their binding.
  Variations varies;
  /// What one operation is, if that is known.
  std::string timed = {};
  /// Its experiment.
  const Declared* declared = nullptr;

  /// All of its results, including those that have no time.
  std::vector<const Result*> results() const;
};

struct Site {
  SiteKey key;
  /// The system's name, with the library if it came with several.
  std::string name;
  std::vector<std::uint32_t> launches;
  /// In the order of their first rows.
  std::vector<Series> series;
};

/// Result rows, sorted out once for every command. Copies of a row count once, and a run that was
/// cut off and those that resumed it are one launch, whatever the order of the rows.
class Dataset {
 public:
  /// A million rows take a gigabyte, and their times a twentieth of that.
  enum class Keep { times, rows };

  /// The rows and the catalogue have to outlive the dataset, and whatever is made from it.
  explicit Dataset(std::span<const Row> rows, const Catalogue& catalogue = Catalogue::empty());
  /// From files, and the result files in folders, with the manifests beside them.
  Dataset(const std::vector<std::string>& paths, Keep keep, const WarningHandler& warn,
          const Catalogue& catalogue = Catalogue::empty());

  const Catalogue& catalogue() const { return *catalogue_; }
  /// The rows in the order of the files, without duplicates. Empty unless read with Keep::rows.
  const std::deque<Row>& rows() const { return *rows_; }
  /// The files that had rows, with the ids of their runs.
  using Files = std::vector<std::pair<std::string, std::set<std::string>>>;
  const Files& files() const { return files_; }
  /// Oldest first.
  const std::vector<Launch>& launches() const { return launches_; }
  /// From the manifests: words for the hashes in `params`. Lists that differ get words that differ.
  Pairs descriptions() const;
  /// Each method at each point, over all launches and sites. In the order of their first rows.
  const std::vector<Track>& tracks() const { return tracks_; }
  const Track* find(const RowKey& key) const;
  /// `systems` pools what was made on one system and library, whatever the settings.
  enum class By { settings, systems };
  /// The same results by site, series and size. Needs the rows.
  std::vector<Site> sites(By by = By::settings) const;

  /// By `scenario_hash`, where a manifest has them.
  const std::map<std::string, ScenarioKeys>& scenarios() const { return scenarios_; }

  /// The values of the `tool` column.
  std::set<std::string> tools() const;
  /// The thread levels that the launches record.
  std::set<std::string> thread_levels() const;
  /// Makes the mean over the ranks the time of each collective operation, as OSU reports it.
  void go_by_rank_mean();

  /// Gives a point that was measured at several thread levels a track for each, the earliest in
  /// the old one's place. Returns the first launch of each track that it added.
  std::set<std::uint32_t> split_by_thread_level();

  /// Forgets the launches of these run ids.
  void remove(const std::set<std::string>& run_ids);

 private:
  enum class Seen { never, alike, with_another_time };
  /// Adds the row, unless it has been seen before.
  Seen add(const Row& row, const Row* kept);
  std::uint32_t run_of(const Row& row);
  template <class Keyed>
  size_t look_up(const Keyed& keyed) const;
  void join_resumed_runs();
  /// Launch i becomes `numbers[i]` of `launches`, or is dropped if there is no such one.
  void renumber(const std::vector<std::uint32_t>& numbers, std::vector<Launch> launches);

  const Catalogue* catalogue_;
  Files files_;
  Pairs descriptions_;
  std::map<std::string, ScenarioKeys> scenarios_;
  std::vector<Launch> launches_;
  std::vector<Track> tracks_;
  std::shared_ptr<std::deque<Row>> rows_ = std::make_shared<std::deque<Row>>();
  std::unordered_map<std::string, std::uint32_t> runs_;
  std::unordered_multimap<size_t, size_t> tracks_by_hash_;
  /// Launches have their rows in the same order, so the track after the last one is tried first.
  mutable size_t next_ = 0;
};

}  // namespace mpibench::results
