#pragma once

#include <string>
#include <vector>

namespace mpibench {

/// Cells of plain text, laid out for a terminal or as Markdown. Users' text stays text in both.
class Table {
 public:
  enum class Align { left, right };
  struct Column {
    std::string title;
    Align align = Align::left;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add_row(std::vector<std::string> cells);
  bool empty() const { return rows_.empty(); }

  /// Has no header line if no column has a title.
  std::string terminal(int indent = 0, const std::string& gap = "  ") const;
  std::string markdown() const;

 private:
  std::vector<std::string> titles() const;

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace mpibench
