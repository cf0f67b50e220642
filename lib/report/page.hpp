#pragma once

#include <string>
#include <vector>

#include "report/table.hpp"

namespace mpibench::report {

/// What a command has to say, as plain text in blocks. It is built once, and each format supplies
/// only its syntax.
class Page {
 public:
  /// Text at a depth: 0 for the list's title, 1 for an item, 2 for a remark on the item.
  struct Line {
    std::string text;
    int depth = 1;
    /// A shell command, which has to stay on one line.
    bool command = false;
  };

  void chapter(std::string text) { blocks_.push_back({Kind::chapter, std::move(text)}); }
  void heading(std::string text) { blocks_.push_back({Kind::heading, std::move(text)}); }
  /// A terminal shows the end of the output and a web page its start, so that is where this goes.
  void outcome(std::string text) { outcomes_.push_back(std::move(text)); }
  void paragraph(std::string text) { blocks_.push_back({Kind::paragraph, std::move(text)}); }
  /// An empty list or table is left out.
  void lines(std::vector<Line> lines);
  void list(const std::vector<std::string>& items);
  void table(Table table);

  bool empty() const { return blocks_.empty(); }
  std::string terminal() const;
  std::string markdown() const;
  /// For the HTML report; docs/reference/json.md has the keys.
  std::string json() const;

 private:
  enum class Kind { chapter, heading, paragraph, list, table };
  struct Block {
    Kind kind;
    std::string text;
    std::vector<Line> lines;
    Table table{std::vector<Table::Column>()};
  };

  std::vector<Block> blocks_;
  std::vector<std::string> outcomes_;
};

}  // namespace mpibench::report
