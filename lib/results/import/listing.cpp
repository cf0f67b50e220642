#include "results/import/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>

#include "results/csv/entries.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

constexpr size_t longest_line = 1000;

std::optional<double> plain_number(const std::string& word) {
  double value = 0;
  const auto [end, error] =
      std::from_chars(word.data(), word.data() + word.size(), value, std::chars_format::fixed);
  const bool whole_word = error == std::errc() && end == word.data() + word.size();
  return whole_word && value >= 0 && value < 1e15 ? std::optional(value) : std::nullopt;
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

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string> words = split(spaced, ' ');
  std::erase(words, "");
  return words;
}

std::vector<Line> lines_of(std::string_view text) {
  // Those of srun --label, and of mpirun's --timestamp-output, --tag-output and -prepend-rank.
  static const std::regex label(
      R"(^(?:\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}(?:<stdout>:)?)?)"
      R"((?: *\d{1,7}: |(?:\[[\w,@.: -]{1,80}\]){1,2}<stdout>:|\[[\w,@.-]{1,80}\] )?)");
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = csv::first_line(text);
    text.remove_prefix(line.size());
    if (line.size() > longest_line) continue;
    const bool is_whole = line.ends_with('\n') || line.ends_with('\r');
    if (std::cmatch found; std::regex_search(line.data(), line.data() + line.size(), found, label,
                                             std::regex_constants::match_continuous))
      line.remove_prefix(found.length());
    if (!trim(line).empty()) lines.push_back({number, trim(line), is_whole});
  }
  return lines;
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
  }
  // OSU 7.4's osu_multi_lat -z prints the titles of its percentiles, and none of them.
  const auto tails = std::ranges::find_if(
      labels_, [](const std::string& label) { return label.find("tail") != std::string::npos; });
  const bool lacks_tails = line.is_whole && std::ssize(words) == tails - labels_.begin();
  if (words.size() != labels_.size() && !lacks_tails) return std::nullopt;
  return reading;
}

std::optional<Reading> TableReader::read(const Line& line) {
  const std::vector<std::string> words = words_of(line.text);
  if (words.empty() || !plain_number(words.front())) return std::nullopt;
  const bool sized = labels_.front() == "size";
  const double size = sized ? *plain_number(words.front()) : 0;
  std::optional<Reading> reading = decode(words, line);
  const bool follows = !last_size_ || doubles_to(*last_size_, size);
  if (reading && (follows || (sizes_ == Sizes::rising && size > last_size_))) {
    last_size_ = size;
    return reading;
  }
  // Any other number at the start of a line is the job's own business.
  if (reading || follows || (!line.is_whole && size > last_size_)) {
    warn_(fmt::format("{}:{}: {}, and was left out", source_, line.number,
                      reading ? "is a row out of sequence, as from another program"
                              : "is a row that is cut off or garbled"));
  }
  return std::nullopt;
}

}  // namespace mpibench::results::import
