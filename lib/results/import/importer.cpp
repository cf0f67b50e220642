#include "results/import/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "results/import/figures.hpp"
#include "results/timestamp.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

/// osu_mbw_mr -V has a column for each window.
std::vector<Listing> one_for_each_window(const Listing& listing) {
  std::map<std::string, Listing> by_window;
  for (const Reading& reading : listing.readings) {
    for (const auto& [window, rate] : reading.figures) {
      if (window == "size" || !reading.figures.contains("size")) continue;
      Listing& own =
          by_window
              .try_emplace(natural_key(window), Listing{listing.tool, listing.version, listing.test,
                                                        listing.line, listing.facts})
              .first->second;
      own.facts["window"] = window;
      own.readings.push_back(
          {reading.line, {{"size", reading.figures.at("size")}, {"mb/s", rate}}});
    }
  }
  std::vector<Listing> listings;
  listings.reserve(by_window.size());
  for (auto& entry : by_window) listings.push_back(std::move(entry.second));
  return listings;
}

std::vector<Listing> listings_in(std::string_view text, const std::string& source,
                                 const WarningHandler& warn) {
  const std::vector<Line> lines = lines_of(text);
  std::vector<Listing> listings = imb_listings(lines, source, warn);
  for (Listing& listing : osu_listings(lines, source, warn)) {
    if (listing.facts.contains("window") && listing.facts.at("window") == "varied" &&
        !listing.readings.empty()) {
      std::ranges::move(one_for_each_window(listing), std::back_inserter(listings));
    } else {
      listings.push_back(std::move(listing));
    }
  }
  std::ranges::stable_sort(listings, {}, &Listing::line);
  return listings;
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

/// Without the colours of a CI log, or the no-break spaces of a web page or a mail.
std::string as_printed(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\x1b[")) {
      i = std::min(text.find_first_not_of("0123456789;", i + 2), text.size());
    } else if (text.substr(i).starts_with("\u00a0")) {
      plain += ' ';
      ++i;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

}  // namespace

bool Importer::read(std::string_view text, const std::string& source) {
  const std::vector<Listing> listings = listings_in(as_printed(text), source, warn_);
  std::map<int, std::set<std::string>> types;
  for (const Listing& listing : listings) {
    if (listing.facts.contains("datatype"))
      types[listing.line].insert(listing.facts.at("datatype"));
  }
  for (const Listing& listing : listings) {
    const std::string place =
        fmt::format("{}:{}: '{}'", source, listing.line, printable(listing.test));
    try {
      const Test test = test_of(listing, types[listing.line].size() > 1, given_.memory);
      if (listing.readings.empty()) throw Unknown("has no rows");
      add(listing, test, place);
    } catch (const Unknown& cause) {
      warn_(fmt::format("{} {}, and was passed over", place, cause.what()));
    } catch (const InputError& gap) {
      throw InputError(place + ' ' + gap.what());
    }
  }
  return !listings.empty();
}

Row Importer::first_row(const Listing& listing, const Test& test, const std::string& place) const {
  Row row;
  row.ranks = test.ranks > 0 ? test.ranks : given_.ranks;
  if (row.ranks == 0) throw InputError("does not say how many ranks it ran on; give --ranks");
  if (given_.ranks > 0 &&
      (test.world_ranks > 0 ? test.world_ranks != given_.ranks : row.ranks > given_.ranks)) {
    throw InputError(fmt::format("ran in a job of {} ranks, but --ranks is {}",
                                 std::max(row.ranks, test.world_ranks), given_.ranks));
  }
  row.world_ranks = std::max(row.ranks, test.world_ranks);
  // Where only some of a job's ranks took part, their nodes are anybody's guess.
  if (row.ranks == row.world_ranks && given_.nodes <= row.ranks) {
    row.nodes = given_.nodes;
  } else if (given_.nodes == 1) {
    row.nodes = 1;
  } else if (given_.nodes > 0) {
    warn_(fmt::format("{} ran on {} ranks, so --nodes {} was not applied to it", place, row.ranks,
                      given_.nodes));
  }
  row.timestamp = given_.timestamp.empty() ? timestamp_in(listing) : given_.timestamp;
  row.version = printable(listing.version);
  row.tags = given_.tags;
  row.system = given_.system;
  row.mpi_library = given_.mpi_library;
  row.thread_level = thread_level_in(listing);
  row.scenario = row.tool = listing.tool;
  row.benchmark = test.benchmark + given_.suffix;
  row.experiment = test.experiment;
  row.baseline = row.method = test.method;
  row.params = printable(format_pairs(test.params));
  row.note = test.remark;
  return row;
}

void Importer::add(const Listing& listing, const Test& test, const std::string& place) {
  Row first = first_row(listing, test, place);
  const Declared& declared = catalogue_.of(first.experiment);
  const Value keys = declared.values(first.params);
  first.timed = declared.timed(keys);
  if (first.tool == "osu" && declared.is_osu_collective())
    first.timed = std::string("the mean rank's operation") +
                  (test.params.contains("overlap") ? " and work" : "");
  if (first.method == "pingping") first.timed = "a two-way exchange";
  const double streams = declared.streams(keys, static_cast<int>(first.ranks));
  const double megabyte = bytes_per_mb(listing, streams);
  const std::string kind = fmt::format("{} {} {}", first.tool, first.version, first.thread_level);
  const size_t start = rows_.size();
  int launch = 0;
  for (const Reading& reading : listing.readings) {
    Row& row = rows_.emplace_back(first);
    if (reading.figures.contains("size")) row.bytes = std::llround(reading.figures.at("size"));
    fill_figures(row, reading, streams, megabyte);
    launch = std::max(launch, launches_[{kind, row.key()}] + 1);
  }
  for (Row& row : std::span(rows_).subspan(start)) {
    launches_[{kind, row.key()}] = launch;
    row.run_id =
        fmt::format("{}-{:06}-{}{:04x}", given_.id, launch, first.tool, stable_hash(kind) >> 48);
  }
}

std::vector<Row> Importer::rows() const {
  std::vector<Row> sorted = rows_;
  std::ranges::stable_sort(sorted, {}, &Row::run_id);
  return sorted;
}

}  // namespace mpibench::results::import
