#include "report/table.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::report {

void Table::add_row(std::vector<Cell> cells, const std::string* benchmark) {
  cells.resize(columns_.size());
  for (Cell& cell : cells) cell.text = printable(cell.text);
  rows_.push_back({std::move(cells), benchmark});
}

void Table::drop_empty_columns() {
  for (auto i = std::ssize(columns_); i-- > 0;) {
    if (std::ranges::any_of(rows_, [&](const Line& row) { return !row.cells[i].text.empty(); }))
      continue;
    columns_.erase(columns_.begin() + i);
    for (Line& row : rows_) row.cells.erase(row.cells.begin() + i);
  }
}

std::vector<Cell> Table::titles() const {
  std::vector<Cell> cells;
  cells.reserve(columns_.size());
  for (const Column& column : columns_) cells.emplace_back(printable(column.title));
  return cells;
}

std::string Table::terminal(int indent, const std::string& gap) const {
  std::vector<int> widths(columns_.size());
  const auto widen = [&](const std::vector<Cell>& cells) {
    for (size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], display_width(cells[i].text));
  };
  widen(titles());
  const bool titled = std::ranges::max(widths) > 0;
  for (const Line& row : rows_) widen(row.cells);

  std::string text;
  const auto add = [&](const std::vector<Cell>& cells) {
    std::string line(indent, ' ');
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - display_width(cells[i].text), ' ');
      const bool flush_right = columns_[i].align == Align::right;
      line.append(flush_right ? padding : cells[i].text)
          .append(flush_right ? cells[i].text : padding)
          .append(gap);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  if (titled) add(titles());
  for (const Line& row : rows_) add(row.cells);
  return text;
}

std::string Table::markdown() const {
  std::string text;
  const auto add = [&](const std::vector<Cell>& cells) {
    for (const Cell& cell : cells) text += "| " + markdown_text(cell.text) + ' ';
    text += "|\n";
  };
  add(titles());
  for (const Column& column : columns_) text += column.align == Align::right ? "| --: " : "| --- ";
  text += "|\n";
  for (const Line& row : rows_) add(row.cells);
  return text;
}

}  // namespace mpibench::report
