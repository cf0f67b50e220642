#include <algorithm>
#include <charconv>
#include <regex>
#include <set>
#include <span>
#include <utility>

#include "results/import/listing.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

/// A long time, and an old version's error, are printed with an exponent.
std::optional<double> nccl_number(std::string_view word) {
  return figure_in(word, std::chars_format::general);
}

/// What a program prints above its table.
struct Preamble {
  void read(const Line& line) {
    static const std::regex version(R"(# *[nr]ccl-tests version (\S+).*)"),
        name(R"(# *Collective test starting: *(?:\S*/)?(\w+?)(?:_perf\w*)?(?:\W.*)?)"),
        setting(R"((agg iters|graph): (\d+))"),
        rank(
            R"(# *Rank +(\d{1,7}) +(?:Group +(\d+) +)?Pid +\d+ on +(\S+) device +\d+ \[.*?\] *(.*))");
    std::smatch parts;
    if (std::regex_match(line.text, parts, rank)) {
      ranks.insert(std::stoll(parts[1]));
      groups.insert(parts[2]);
      hosts.insert(parts[3]);
      listing.facts["device"] = parts[4];
    } else if (std::regex_match(line.text, parts, version)) {
      listing.version = parts[1];
    } else if (std::regex_match(line.text, parts, name)) {
      listing.test = parts[1];
    } else if (line.text.starts_with("# nThread")) {
      listing.line = listing.run = line.number;
      for (std::sregex_iterator it(line.text.begin(), line.text.end(), setting), end; it != end;
           ++it)
        listing.facts[(*it)[1]] = (*it)[2];
    } else if (line.text.starts_with("# Blocking Enabled")) {
      listing.facts["blocking"] = "true";
    }
  }

  /// What each of the run's listings starts from.
  Listing finish(int header_line) const {
    Listing first = listing;
    if (first.line == 0) first.line = first.run = header_line;
    if (ranks.empty()) return first;
    first.job.ranks = *ranks.rbegin() + 1;
    if (first.job.ranks != std::ssize(ranks)) return first;  // the list was shortened
    first.job.nodes = std::ssize(hosts);
    if (hosts.size() <= 2) first.job.hosts = {hosts.begin(), hosts.end()};
    first.facts["groups"] = std::to_string(groups.size());
    return first;
  }

  Listing listing{"nccl"};
  std::set<std::int64_t> ranks;
  std::set<std::string> groups, hosts;
};

/// The rows under one header. They make a pair of listings for each type, operator, root and cycle.
class NcclTable {
 public:
  NcclTable(const Preamble& preamble, const Line& header)
      : first_(preamble.finish(header.number)),
        hosts_(preamble.hosts),
        labels_(words_of(header.text.substr(header.text.find('#') + 1))) {
    has_timestamps_ = std::erase(labels_, "timestamp") > 0;
    const auto time = std::ranges::find(labels_, "time");
    has_root_ = std::find(labels_.begin(), time, "root") != time;
    // Each method has the same columns: a time, two bandwidths, a check, and maybe more.
    const auto again = time == labels_.end() ? time : std::find(time + 1, labels_.end(), "time");
    is_known_ = again != labels_.end() && again - time >= 4 && labels_.front() == "size";
    labels_ = std::vector(time, again);
    if (!is_known_) first_.facts["unknown columns"] = "yes";
  }

  void read(const Line& line) {
    std::string text = std::exchange(unfinished_, "") + ' ' + line.text;
    if (const size_t message = start_of_message(text); message != text.npos) {
      const std::vector<std::string> start = words_of(text.substr(0, message));
      if (!start.empty() && nccl_number(start[0])) unfinished_ = join(start, " ");
      return;
    }
    const std::vector<std::string> words = words_of(text);
    if (!is_known_ || words.size() < 2 || !nccl_number(words[0]) || !nccl_number(words[1])) return;
    if (!add_row(words, line.number)) strays_.push_back({line.number, Stray::Kind::garbled});
  }

  /// `failed` is the verdict under the table, which old versions give for no row by itself.
  std::vector<Listing> finish(bool failed) && {
    if (listings_.empty()) listings_.push_back(first_);
    listings_.front().strays = strays_;
    for (Listing& listing : listings_) {
      for (Reading& reading : listing.readings) reading.invalid |= failed && !has_wrong_rows_;
    }
    return std::move(listings_);
  }

 private:
  /// NCCL's own messages, "host:12:34 [0] NCCL INFO ...", may start in the middle of a row.
  size_t start_of_message(const std::string& text) const {
    const size_t name = text.find(" NCCL "), colon = text.find(':');
    if (name == text.npos || colon > name) return name;
    const size_t word = text.rfind(' ', colon) + 1;
    for (size_t start = word; start < colon; ++start) {
      if (hosts_.contains(text.substr(start, colon - start))) return start;
    }
    return word;
  }

  std::optional<Reading> half_row(std::span<const std::string> words, double size, int line) {
    Reading reading{line, {{"size", size}}};
    for (size_t i = 0; i < labels_.size(); ++i) {
      if (words[i] == "N/A") continue;
      const std::optional<double> value = nccl_number(words[i]);
      if (!value) return std::nullopt;
      reading.figures[labels_[i]] = *value;
      if (labels_[i] == "#wrong" && *value > 0) has_wrong_rows_ = reading.invalid = true;
    }
    return reading;
  }

  bool add_row(const std::vector<std::string>& words, int line) {
    // Size, count and type come first. The operator may be left blank, even under its label.
    const bool has_op =
        words.size() > 3 && std::isalpha(static_cast<unsigned char>(words[3][0])) != 0;
    const size_t start = 3 + (has_op ? 1 : 0) + (has_root_ ? 1 : 0), half = labels_.size();
    if (words.size() != start + 2 * half + (has_timestamps_ ? 2 : 0)) return false;
    const double size = nccl_number(words[0]).value_or(0);
    std::optional<Reading> out = half_row(std::span(words).subspan(start), size, line),
                           in = half_row(std::span(words).subspan(start + half), size, line);
    if (!out || !in) return false;
    // A size that is too small to be shared among the ranks is rounded to nothing.
    if (size == 0) return true;
    // Both listings get what tells the tests apart.
    for (Reading* reading : {&*out, &*in}) {
      reading->figures["count"] = nccl_number(words[1]).value_or(0);
      reading->figures["checks"] =
          (words[start + 3] == "N/A" ? 0 : 1) + (words[start + half + 3] == "N/A" ? 0 : 1);
    }
    Pairs facts{{"type", words[2]},
                {"op", has_op ? words[3] : ""},
                {"root", has_root_ ? words[start - 1] : ""}};
    if (facts != last_facts_ || size <= last_size_) begin_listings(facts, line);
    std::tie(last_facts_, last_size_) = std::tie(facts, size);
    listings_[listings_.size() - 2].readings.push_back(std::move(*out));
    listings_.back().readings.push_back(std::move(*in));
    return true;
  }

  void begin_listings(const Pairs& facts, int line) {
    const bool is_first = listings_.empty();
    for (const char* method : {"out_of_place", "in_place"}) {
      Listing& listing = listings_.emplace_back(first_);
      listing.facts.insert(facts.begin(), facts.end());
      listing.facts["method"] = method;
      if (!is_first) listing.line = line;
    }
  }

  Listing first_;
  std::set<std::string> hosts_;
  /// Those of one method's figures.
  std::vector<std::string> labels_;
  bool is_known_ = false, has_root_ = false, has_timestamps_ = false, has_wrong_rows_ = false;
  std::vector<Listing> listings_;
  std::vector<Stray> strays_;
  Pairs last_facts_;
  double last_size_ = 0;
  std::string unfinished_;
};

}  // namespace

std::vector<Listing> nccl_listings(const std::vector<Line>& lines) {
  std::vector<Listing> listings;
  Preamble preamble;
  std::optional<NcclTable> table;
  const auto close = [&](bool failed) {
    if (table) std::ranges::move(std::move(*table).finish(failed), std::back_inserter(listings));
    table.reset();
  };
  const auto name_dead_run = [&] {
    if (preamble.listing.run > 0) listings.push_back(std::exchange(preamble, {}).listing);
  };
  for (const Line& line : lines) {
    const std::string& text = line.text;
    const std::string_view heading = tool_heading(line);
    if (heading == "nccl" && text.find("algbw") != text.npos && text.find(" type ") != text.npos) {
      close(false);
      table.emplace(std::exchange(preamble, {}), line);
    } else if (text.find("Out of bounds values") != text.npos) {
      close(text.find("FAILED") != text.npos);
    } else if (text.starts_with('#')) {
      if (!heading.empty() && text.find("(GB/s)") == text.npos) close(false);
      if (text.starts_with("# nThread") || text.find("ccl-tests version") != text.npos ||
          text.starts_with("# Collective test starting"))
        name_dead_run();
      preamble.read(line);
    } else if (table) {
      table->read(line);
    }
  }
  close(false);
  name_dead_run();
  return listings;
}

}  // namespace mpibench::results::import
