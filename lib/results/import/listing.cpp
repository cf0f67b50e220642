#include "results/import/listing.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

std::optional<double> plain_number(std::string_view word) {
  return figure_in(word, std::chars_format::fixed);
}

/// Whether doubling `from` once or more gives `size`. After 0 comes 1.
bool doubles_to(double from, double size) {
  int exponent = 0;
  return size > from && std::frexp(size / std::max(from, 1.0), &exponent) == 0.5;
}

bool holds_counts(const std::string& label) {
  return label == "size" || label == "iterations" || label == "repetitions" ||
         label == "transmitsize" || label == "msg/sec" || label == "group";
}

double size_of(const Reading& reading) {
  return reading.figures.contains("size") ? reading.figures.at("size") : 0;
}

}  // namespace

std::optional<double> figure_in(std::string_view word, std::chars_format format) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, format);
  const bool whole_word = error == std::errc() && end == word.data() + word.size();
  return whole_word && value >= 0 && value < 1e15 ? std::optional(value) : std::nullopt;
}

void Job::derive_size() {
  if (ranks_per_node == 0) return;
  if (ranks == 0) ranks = nodes * ranks_per_node;
  if (nodes == 0) nodes = (ranks + ranks_per_node - 1) / ranks_per_node;
}

std::string Listing::fact(const std::string& name) const {
  return facts.contains(name) ? facts.at(name) : "";
}

std::string_view tool_heading(const Line& line) {
  if (line.text.find('#') == std::string::npos) return "";
  const std::string plain = lower(line.text);
  const auto has = [&](const char* words) { return plain.find(words) != std::string::npos; };
  if (has("# nthread") || has("busbw")) return "nccl";
  if (has("# benchmarking") || has("#repetitions")) return "imb";
  return has("# osu") || has("# omb") || has("(us)") || has("mb/s") ? "osu" : "";
}

std::optional<Reading> TableReader::decode(const std::vector<std::string>& words,
                                           const Line& line) const {
  Reading reading{line.number};
  for (size_t i = 0; i < std::min(words.size(), labels_.size()); ++i) {
    for (const char* cause : {"time-out", "out-of-mem", "int-overflow"}) {
      if (words[i].starts_with(cause)) reading.gave_up = cause;
    }
    if (!reading.gave_up.empty()) return reading;
    if (labels_[i] == "validation") {
      reading.invalid = lower(words[i]).starts_with("fail");
      if (!reading.invalid && !lower(words[i]).starts_with("pass") && words[i] != "skipped")
        return std::nullopt;
      continue;
    }
    const std::optional<double> value = plain_number(words[i]);
    const size_t point = words[i].find('.');
    if (!value || holds_counts(labels_[i]) != (point == std::string::npos)) return std::nullopt;
    // Both tools print two decimals, so fewer at the end of a file are a number cut short.
    if (!line.is_whole && i + 1 == words.size() && point != std::string::npos &&
        point + 3 > words[i].size())
      return std::nullopt;
    reading.figures[labels_[i]] = *value;
    if (labels_[i] == "defects") reading.invalid = *value > 0;
  }
  // OSU 7.4's osu_multi_lat -z prints the titles of its percentiles, and none of them.
  const auto tails = std::ranges::find_if(
      labels_, [](const std::string& label) { return label.find("tail") != std::string::npos; });
  const bool lacks_tails = line.is_whole && std::ssize(words) == tails - labels_.begin();
  if (words.size() != labels_.size() && !lacks_tails) return std::nullopt;
  return reading;
}

bool TableReader::is_next(double from, double size) const {
  if (sizes_ == Sizes::rising) return size > from;
  return size == std::max(2 * from, 1.0) || (from > 0 && size == from * step_);
}

void TableReader::accept(Reading reading, Listing& listing) {
  const double size = size_of(reading);
  if (last_size_ > 0.0) step_ = size / *last_size_;
  last_size_ = size;
  is_interrupted_ = false;
  listing.readings.push_back(std::move(reading));
}

void TableReader::read(const Line& line, Listing& listing) {
  if (is_over_) return;
  const std::vector<std::string> words = words_of(line.text);
  const std::optional<double> first = words.empty() ? std::nullopt : plain_number(words.front());
  if (!first) {
    is_interrupted_ = true;
    return;
  }
  const double size = labels_.front() == "size" ? *first : 0, last = last_size_.value_or(0);
  const bool is_later = !last_size_ || doubles_to(last, size);
  std::optional<Reading> reading = decode(words, line);
  const std::optional<Reading> suspect = std::exchange(suspect_, std::nullopt);
  if (!reading) {
    is_interrupted_ = true;
    // Any other number at the start of a line is the job's own business.
    if (is_later || (!line.is_whole && size > last))
      listing.strays.push_back({line.number, Stray::Kind::garbled});
    if (last_size_ && is_later && size <= std::max(last * step_, 1.0)) last_size_ = size;
  } else if (suspect && is_next(size_of(*suspect), size)) {
    // Two rows in sequence are no accident. Other output swallowed a row or two before them, or
    // they are another table's.
    constexpr double widest_gap = 8;
    is_over_ = !doubles_to(last, size_of(*suspect)) ||
               size_of(*suspect) > std::max(last, 1.0) * widest_gap;
    listing.strays.back().kind = Stray::Kind::starts_a_table;
    if (is_over_) return;
    listing.strays.back().kind = Stray::Kind::follows_a_gap;
    accept(*suspect, listing);
    accept(std::move(*reading), listing);
  } else if (!last_size_ || is_next(last, size) || (is_later && !is_interrupted_)) {
    accept(std::move(*reading), listing);
  } else {
    listing.strays.push_back({line.number, Stray::Kind::out_of_sequence});
    suspect_ = std::move(reading);
  }
}

}  // namespace mpibench::results::import
