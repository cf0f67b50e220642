#include "support/table.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpibench {

void Table::add_row(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::vector<std::string> Table::titles() const {
  std::vector<std::string> cells;
  cells.reserve(columns_.size());
  for (const Column& column : columns_) cells.push_back(printable(column.title));
  return cells;
}

std::string Table::terminal(int indent, const std::string& gap) const {
  auto lines = rows_;
  if (!join(titles(), "").empty()) lines.insert(lines.begin(), titles());
  std::vector<int> widths(columns_.size());
  for (const auto& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(cells[i]));
    }
  }
  std::string text;
  for (auto& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const size_t at = columns_[i].align == Align::right ? 0 : cells[i].size();
      cells[i].insert(at, widths[i] - display_width(cells[i]), ' ');
    }
    std::string line = std::string(indent, ' ') + join(cells, gap);
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

std::string Table::markdown() const {
  const auto line = [](std::vector<std::string> cells) {
    for (std::string& cell : cells) cell = markdown_text(cell);
    return "| " + join(cells, " | ") + " |\n";
  };
  std::string text = line(titles()) + '|';
  for (const Column& column : columns_) text += column.align == Align::right ? " --: |" : " --- |";
  text += '\n';
  for (const auto& cells : rows_) text += line(cells);
  return text;
}

}  // namespace mpibench
