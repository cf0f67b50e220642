#include "results/import/lines.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>
#include <set>

#include "results/csv/entries.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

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

/// Removes what the pattern matches at the start of the text, and returns it.
std::string take_start(std::string_view& text, const std::regex& pattern) {
  constexpr size_t longest = 250;
  const std::string_view start = text.substr(0, longest);
  std::cmatch found;
  // Every timestamp and label has one of these signs, and a plain row has none.
  if (start.find_first_of(":]|") == start.npos ||
      !std::regex_search(start.data(), start.data() + start.size(), found, pattern,
                         std::regex_constants::match_continuous))
    return "";
  text.remove_prefix(found.length());
  return found.str();
}

Line without_prefixes(int number, std::string_view text) {
  // Seconds in brackets, or a time with or without a date and brackets. GitHub may put the job and
  // the step before it, and GitLab a stream's number after it.
  static const std::regex timestamp(
      R"(\[ *\d+\.\d+\] |(?:[^\t]+\t[^\t]+\t)?\[?(?:\d{4}[-/]\d\d[-/]\d\d[T _]|(?:\w{3} )?\w{3} [ \d]\d )?)"
      R"(\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d| \d{4}(?=[\]\[<]))?)"
      R"((?: \d\d[OE][ +]|\]?<stdout>:|\]:? ?|:? |(?=\[)))");
  // Those of mpirun, of srun and pdsh, and of containers.
  static const std::regex label(
      R"((?:\[[\w,@.: -]+\]){1,2}<stdout>:| *[\w.-]+:(?: |\t)|\[[\w,@./:-]+\]:? |[\w.-]+ +\| )");
  Line line{number, {}, text.ends_with('\n') || text.ends_with('\r')};
  take_start(text, timestamp);
  line.label = take_start(text, label);
  take_start(text, timestamp);
  line.label += take_start(text, label);
  // mpirun repeats its label wherever a program flushed a part of a line.
  for (size_t at = 0; line.label.ends_with(">:") && (at = text.find(line.label)) != text.npos;) {
    line.text += text.substr(0, at);
    text.remove_prefix(at + line.label.size());
  }
  line.text = std::string(trim(line.text += text));
  return line;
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
  std::vector<Line> lines;
  std::set<std::string> before_comments, before_numbers;
  const std::string plain = as_printed(text);
  text = plain;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole = csv::first_line(text);
    text.remove_prefix(whole.size());
    Line line = without_prefixes(number, whole);
    if (line.text.empty()) continue;
    if (line.text[0] == '#') before_comments.insert(line.label);
    if (std::isdigit(static_cast<unsigned char>(line.text[0])) != 0)
      before_numbers.insert(line.label);
    lines.push_back(std::move(line));
  }
  // "seconds: 64 12.50" is no row, and its first word no label.
  for (Line& line : lines) {
    if (before_comments.contains(line.label) && before_numbers.contains(line.label)) continue;
    line.text.insert(0, line.label);
    line.label.clear();
  }
  return lines;
}

std::vector<std::vector<Line>> by_label(std::span<const Line> lines) {
  constexpr size_t longest_line = 1000;
  std::map<std::string, size_t> places;
  std::vector<std::vector<Line>> streams;
  for (const Line& line : lines) {
    if (line.text.size() > longest_line) continue;
    const auto [place, added] = places.try_emplace(line.label, streams.size());
    (added ? streams.emplace_back() : streams[place->second]).push_back(line);
  }
  return streams;
}

}  // namespace mpibench::results::import
