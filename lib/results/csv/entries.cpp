#include "results/csv/entries.hpp"

#include <algorithm>

#include "results/csv_writer.hpp"

namespace mpibench::results::csv {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

size_t line_end_length(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return !text.empty() && is_line_end(text[0]) ? 1 : 0;
}

size_t closing_quote(std::string_view text, size_t from) {
  size_t quote = text.find('"', from);
  while (quote < text.size() - 1 && text[quote + 1] == '"') quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

std::string Cell::text() const {
  std::string result(raw);
  if (quoted && raw.find('"') != std::string_view::npos) {
    size_t kept = 0;
    for (size_t at = 0; at < result.size(); at += result[at] == '"' ? 2 : 1) {
      result[kept++] = result[at];
    }
    result.resize(kept);
  }
  if (result.starts_with('\'') && needs_formula_escape(result)) result.erase(0, 1);
  return result;
}

size_t Entry::filled_cells() const {
  return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.raw.empty(); });
}

void read_entry(std::string_view text, char separator, Entry& entry) {
  entry.cells.clear();
  entry.well_quoted = true;
  const auto is_blank = [&](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  size_t at = 0;
  for (;; ++at) {
    while (at < text.size() && is_blank(text[at])) ++at;
    const size_t start = at;
    if (at < text.size() && text[at] == '"') {
      const size_t end = std::min(closing_quote(text, start + 1), text.size());
      entry.cells.push_back({text.substr(start + 1, end - start - 1), true});
      at = std::min(end + 1, text.size());
      while (at < text.size() && is_blank(text[at])) ++at;
      const bool cell_ends = at == text.size() || text[at] == separator || is_line_end(text[at]);
      entry.well_quoted = end < text.size() && cell_ends;
    } else {
      while (at < text.size() && text[at] != separator && !is_line_end(text[at])) ++at;
      size_t end = at;
      while (end > start && is_blank(text[end - 1])) --end;
      entry.cells.push_back({text.substr(start, end - start), false});
    }
    if (at == text.size() || text[at] != separator) break;
  }
  entry.length = at + line_end_length(text.substr(at));
  entry.has_line_end = entry.length > at;
}

std::string_view first_line(std::string_view text) {
  const size_t end = std::ranges::find_if(text, is_line_end) - text.begin();
  return text.substr(0, end + line_end_length(text.substr(end)));
}

size_t count_line_ends(std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_line_end(text[at]) && !text.substr(at).starts_with("\r\n")) ++count;
  }
  return count;
}

}  // namespace mpibench::results::csv
