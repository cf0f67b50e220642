#pragma once

#include <limits>
#include <string>
#include <vector>

namespace mpibench::report {

struct Cell {
  Cell() = default;
  Cell(const char* words) : text(words) {}
  Cell(std::string words) : text(std::move(words)) {}
  Cell(std::string words, double value) : text(std::move(words)), order(value) {}

  std::string text;
  /// What a web page sorts it by, if not by its text.
  double order = std::numeric_limits<double>::quiet_NaN();
};

/// Cells of plain text, laid out for a terminal or as Markdown. Users' text stays text in both.
class Table {
 public:
  enum class Align { left, right };
  struct Column {
    std::string title;
    Align align = Align::left;
    /// Whether its words are verdicts or statuses, which a web page colours.
    bool judges = false;
  };
  struct Line {
    std::vector<Cell> cells;
    /// The benchmark that it is about, if it is about one. It has to outlive the table.
    const std::string* benchmark;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add_row(std::vector<Cell> cells, const std::string* benchmark = nullptr);
  void add_words(const std::vector<std::string>& cells) { add_row({cells.begin(), cells.end()}); }
  void drop_empty_columns();
  template <class IsWanted>
  void keep_benchmarks(const IsWanted& is_wanted) {
    std::erase_if(rows_, [&](const Line& row) {
      return row.benchmark != nullptr && !is_wanted(*row.benchmark);
    });
  }
  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<Line>& rows() const { return rows_; }

  /// Has no header line if no column has a title.
  std::string terminal(int indent = 0, const std::string& gap = "  ") const;
  std::string markdown() const;

 private:
  std::vector<Cell> titles() const;

  std::vector<Column> columns_;
  std::vector<Line> rows_;
};

}  // namespace mpibench::report
