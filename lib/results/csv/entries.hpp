#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpibench::results::csv {

/// A cell as it stands in the file, without the quotes or blanks around it.
struct Cell {
  std::string_view raw;
  bool quoted = false;

  bool operator==(const Cell&) const = default;
  /// With doubled quotes and the formula escape undone.
  std::string text() const;
};

/// A line of the file, or several where a quoted cell has line breaks.
struct Entry {
  std::vector<Cell> cells;
  /// How much of the text it takes up, its line end included.
  size_t length = 0;
  bool has_line_end = false;
  /// False if a quote is never closed, or text follows a closing one.
  bool well_quoted = true;

  size_t filled_cells() const;
  bool is_blank() const { return cells[0].raw.empty() && filled_cells() == 0; }
};

/// Reads the entry at the start of `text`. Lines end in LF, CRLF or CR.
void read_entry(std::string_view text, char separator, Entry& entry);

/// The first line, with its line end.
std::string_view first_line(std::string_view text);
size_t count_line_ends(std::string_view text);

}  // namespace mpibench::results::csv
