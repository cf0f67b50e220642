#include "results/csv/header.hpp"

#include <algorithm>

#include "results/csv/entries.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::results::csv {
namespace {

Header split_header(std::string_view line, char separator) {
  Entry entry;
  read_entry(line, separator, entry);
  Header header{line, separator};
  for (const Cell& cell : entry.cells) {
    std::string name = lower(trim(cell.raw));
    std::ranges::replace_if(
        name, [](char c) { return c == ' ' || c == '-'; }, '_');
    const auto* column = std::ranges::find(columns, name, &Column::name);
    header.known.push_back(column == columns.end() ? nullptr : column);
    header.names.push_back(std::move(name));
  }
  return header;
}

}  // namespace

bool Header::has(std::string_view name) const {
  return std::ranges::find(names, name) != names.end();
}

bool Header::heads_results() const { return (has("schema") || has("run_id")) && !has("time_us"); }

std::optional<Header> read_header(std::string_view text) {
  std::string_view line = first_line(text);
  line = line.substr(0, line.find_first_of("\r\n"));
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  for (const char separator : {',', ';', '\t', '|'}) {
    Header header = split_header(line, separator);
    const auto ours = std::ranges::count_if(header.known, [](auto* c) { return c != nullptr; });
    if (ours >= 4 || (ours >= 2 && header.has("schema"))) return header;
  }
  return std::nullopt;
}

std::optional<Header> find_header(std::string_view text) {
  constexpr int most_title_lines = 100;
  for (int line = 0; line <= most_title_lines && !text.empty(); ++line) {
    if (auto header = read_header(text)) return header;
    text.remove_prefix(first_line(text).size());
  }
  return std::nullopt;
}

}  // namespace mpibench::results::csv
