#include "results/import/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <span>
#include <utility>

#include "results/import/figures.hpp"
#include "results/import/jobs.hpp"
#include "results/timestamp.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

std::vector<Listing> listings_in(const std::vector<Line>& lines) {
  // As pdsh and clush label a line.
  static const std::regex host_label(R"(^([a-zA-Z][\w.-]*\d[\w.-]*):\s)");
  std::vector<Listing> listings;
  for (const std::vector<Line>& stream : by_label(lines)) {
    std::smatch host;
    std::regex_search(stream.front().label, host, host_label);
    for (const auto read : {osu_listings, imb_listings, nccl_listings}) {
      for (Listing& listing : read(stream)) {
        if (!host.empty()) listing.job.named_pair = {host[1]};
        listings.push_back(std::move(listing));
      }
    }
  }
  std::ranges::stable_sort(listings, {}, &Listing::run);
  return listings;
}

void remark_on(const Stray& stray, const std::string& file, Remarks& remarks) {
  const std::string place = fmt::format("{}:{}", file, stray.line);
  switch (stray.kind) {
    case Stray::Kind::garbled:
      return remarks.add(place, "is a row that is cut off or garbled, and was left out");
    case Stray::Kind::out_of_sequence:
      return remarks.add(place,
                         "is a row out of sequence, as from another program, and was left out");
    case Stray::Kind::follows_a_gap:
      return remarks.add(place, "the size before this row is missing, or lost in other output");
    case Stray::Kind::starts_a_table:
      return remarks.add_loss(place, "a table has no title");
  }
}

/// For messages.
std::string name_of_table(const Listing& listing) {
  if (!listing.test.empty()) return "'" + printable(listing.test) + "'";
  return listing.tool == "nccl" ? "a table of nccl-tests" : "a table";
}

/// A command that gives only the ranks on each node takes another count from the table or the user.
Job completed_job(Job job, const Test& test, const Circumstances& given) {
  if (job.ranks_per_node == 0 || job.ranks > 0) return job;
  job.ranks = std::max(test.ranks, test.world_ranks);
  if (job.ranks == 0) job.nodes = given.nodes;
  if (job.ranks == 0 && job.nodes == 0) job.ranks = given.ranks;
  job.derive_size();
  return job;
}

std::string timed_in(const Row& row, const Declared& declared, const Value& keys) {
  if (row.method == "pingping") return "a two-way exchange";
  if (row.tool == "nccl") return "one of several operations in a row";
  if (row.tool != "osu" || !declared.is_osu_collective()) return declared.timed(keys);
  return std::string("the mean rank's operation") +
         (row.params.value("overlap").empty() ? "" : " and work");
}

/// Intel's header has the local time, and no zone.
std::string timestamp_in(const Listing& listing) {
  try {
    return listing.facts.contains("date") ? normal_timestamp(listing.facts.at("date")) : "";
  } catch (const InputError&) {
    return "";
  }
}

std::string thread_level_in(const Listing& listing) {
  const auto stated = listing.facts.find("mpi thread environment");
  for (const char* level : {"funneled", "serialized", "multiple"}) {
    if (stated != listing.facts.end() && lower(stated->second).ends_with(level)) return level;
  }
  return "single";
}

}  // namespace

bool Importer::read(std::string_view text, const Source& source) {
  const std::vector<Line> lines = lines_of(text);
  std::vector<Listing> listings = listings_in(lines);
  Unmatched unmatched = describe_jobs(listings, lines);
  unmatched.pair_up();
  const bool has_tables = !listings.empty();
  copies_.remove_from(listings, source.path, remarks_);
  for (const Listing& listing : listings) {
    const std::string where = fmt::format("{}:{}", source.path, listing.line);
    try {
      if (listing.test.empty() && listing.tool != "nccl") throw Unknown("has no title");
      const Test test = test_in(listing, source);
      for (const Stray& stray : listing.strays) remark_on(stray, source.path, remarks_);
      if (listing.readings.empty()) {
        add_failed(listing, source, "its table has no rows");
        throw Unknown("has no rows");
      }
      if (test.is_void) continue;
      Row first = first_row(listing, test);
      place(first, listing, test, where);
      first.source = printable(source.name);
      add(listing, test, std::move(first));
    } catch (const Unknown& cause) {
      if (listing.fact("method") != "in_place")
        remarks_.add_loss(where, name_of_table(listing) + ' ' + cause.what());
    } catch (const InputError& gap) {
      throw InputError(fmt::format("{}: {} {}", where, name_of_table(listing), gap.what()));
    }
  }
  for (Start& start : unmatched.starts) {
    start.source = source;
    if (has_tables) add_failed(start);
  }
  if (!has_tables) std::ranges::move(unmatched.starts, std::back_inserter(elsewhere_.starts));
  std::ranges::move(unmatched.tables, std::back_inserter(elsewhere_.tables));
  return has_tables;
}

void Importer::finish() {
  elsewhere_.pair_up();
  for (const Start& start : std::exchange(elsewhere_, {}).starts) add_failed(start);
}

Test Importer::test_in(const Listing& listing, const Source& source) const {
  return listing.tool == "nccl" ? nccl_test(listing, source.name, given_.ranks)
                                : test_of(listing, given_.memory);
}

void Importer::add_failed(const Start& start) {
  Job job = start.job;
  if (!start.is_certain) job.hosts.clear();
  const std::string note = start.is_certain ? "the command printed no table"
                                            : "this command or one like it printed no table";
  remarks_.add_failure(
      fmt::format("{}:{} ({}{})", start.source.path, start.line, printable(job.command[0]),
                  job.hosts.empty() ? "" : " on " + printable(listed(job.hosts, "and"))),
      note);
  for (Listing& table : tables_due_from(job)) {
    table.line = start.line;
    add_failed(table, start.source, note);
  }
}

/// One row without a size stands for the run, so that it is not lost on `score`.
void Importer::add_failed(const Listing& listing, const Source& source, const std::string& note) {
  try {
    const Test test = test_in(listing, source);
    Row row = first_row(listing, test);
    place(row, listing, test, fmt::format("{}:{}", source.path, listing.line));
    row.source = printable(source.name);
    row.status = Status::failed;
    row.note = note;
    add(listing, test, std::move(row));
  } catch (const InputError&) {
    // The run is named in a warning, and its job is too unclear for a row.
  }
}

/// Fills in the ranks, the nodes and the hosts.
void Importer::place(Row& row, const Listing& listing, const Test& test, const std::string& where) {
  const Job job = completed_job(listing.job, test, given_);
  row.ranks = test.ranks > 0 ? test.ranks : job.ranks > 0 ? job.ranks : given_.ranks;
  if (row.ranks == 0) throw InputError("does not say how many ranks it ran on; give --ranks");
  if (test.ranks == 0 && job.ranks == 0 && job.nodes > 0 && given_.nodes > 0 &&
      job.nodes != given_.nodes) {
    throw InputError(fmt::format("ran on {}, but --ranks is for a job on {}",
                                 plural(job.nodes, "node"), given_.nodes));
  }
  const std::int64_t stated_job = test.ranks > 0 ? test.world_ranks : job.ranks;
  row.world_ranks = std::max(row.ranks, stated_job);
  const bool is_pair = row.ranks == 2 && given_.pair_nodes > 0;
  if (given_.ranks > 0 && listing.tool != "nccl" && !(is_pair && row.world_ranks == 2) &&
      (stated_job > 0 ? stated_job != given_.ranks : row.ranks > given_.ranks)) {
    throw InputError(
        fmt::format("ran in a job of {} ranks, but --ranks is {}{}", row.world_ranks, given_.ranks,
                    row.world_ranks == 2    ? "; give --pair-nodes"
                    : listing.job.ranks > 0 ? "; leave --ranks out, as the log's command gives them"
                                            : ""));
  }
  // Where only some of a job's ranks took part, their nodes are anybody's guess.
  const bool is_whole_job = row.ranks == row.world_ranks;
  if (job.nodes == 1 || (job.nodes > 0 && is_whole_job && job.nodes <= row.ranks)) {
    row.nodes = job.nodes;
  } else if (is_pair) {
    row.nodes = given_.pair_nodes;
  } else if (given_.nodes == 1 || (is_whole_job && given_.nodes <= row.ranks)) {
    row.nodes = given_.nodes;
  } else if (given_.nodes > 0) {
    remarks_.add(where,
                 fmt::format("{} ran on {} ranks, so --nodes {} was not applied to it{}",
                             name_of_table(listing), row.ranks, given_.nodes,
                             row.ranks == 2 ? " (--pair-nodes gives the nodes of such tests)" : ""),
                 row.ranks == 2 ? "pair" : "part");
  }
  const std::vector<std::string>& hosts =
      row.world_ranks == 2 && job.hosts.empty() ? job.named_pair : job.hosts;
  if (!hosts.empty()) row.host_a = printable(hosts[0]);
  if (hosts.size() > 1) row.host_b = printable(hosts[1]);
}

Row Importer::first_row(const Listing& listing, const Test& test) const {
  Row row;
  row.timestamp = given_.timestamp.empty() ? timestamp_in(listing) : given_.timestamp;
  row.version = printable(listing.version);
  row.tags = given_.tags;
  row.settings = printable(format_pairs(listing.job.settings));
  row.source_line = listing.line;
  row.system = given_.system;
  row.mpi_library = given_.mpi_library;
  row.device = printable(listing.fact("device"));
  row.thread_level = thread_level_in(listing);
  row.scenario = row.tool = listing.tool;
  row.benchmark = test.benchmark + given_.suffix;
  row.experiment = test.experiment;
  row.method = test.method;
  row.baseline = test.method == "in_place" ? "out_of_place" : test.method;
  row.params = printable(format_pairs(test.params));
  row.note = test.remark;
  return row;
}

void Importer::add(const Listing& listing, const Test& test, Row first) {
  const Declared& declared = catalogue_.of(first.experiment);
  const Value keys = declared.values(first.params);
  first.timed = timed_in(first, declared, keys);
  const int ranks = static_cast<int>(first.ranks);
  const double streams = declared.streams != nullptr ? declared.streams(keys, ranks) : 1;
  const double bus_factor = test.bus_factor ? *test.bus_factor : declared.bus_factor(keys, ranks);
  const double megabyte = bytes_per_mb(listing, streams);
  const std::uint64_t kind =
      stable_hash(fmt::format("{} {} {} {}{}", first.tool, first.version, first.thread_level,
                              first.settings, first.ok() ? "" : " failed"));
  const size_t start = rows_.size();
  if (!first.ok()) rows_.push_back(first);
  for (const Reading& reading : listing.readings) {
    Row& row = rows_.emplace_back(first);
    if (reading.figures.contains("size")) row.bytes = std::llround(reading.figures.at("size"));
    fill_figures(row, reading, streams, megabyte);
    fill_bus_rate(row, reading, bus_factor);
  }
  const std::span<Row> rows = std::span(rows_).subspan(start);
  std::vector<int*> counts;
  for (const Row& row : rows) {
    RowKey key = row.key();
    counts.push_back(&launches_[{kind, key}]);
    key.ranks = 0;
    if (row.ranks == row.world_ranks) counts.push_back(&launches_[{kind, key}]);
  }
  int launch = 0;
  for (const int* count : counts) launch = std::max(launch, *count + 1);
  for (int* count : counts) *count = launch;
  for (Row& row : rows) {
    row.run_id = fmt::format("{}-{:06}-{}{:08x}", given_.id, launch, first.tool, kind & 0xffffffff);
  }
}

std::vector<const Row*> Importer::rows() const {
  std::vector<const Row*> sorted;
  sorted.reserve(rows_.size());
  for (const Row& row : rows_) sorted.push_back(&row);
  std::ranges::stable_sort(sorted, {}, &Row::run_id);
  return sorted;
}

}  // namespace mpibench::results::import
