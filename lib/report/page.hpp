#pragma once

#include <functional>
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

  void chapter(std::string text) { blocks_.push_back({part_, Kind::chapter, std::move(text)}); }
  void heading(std::string text) { blocks_.push_back({part_, Kind::heading, std::move(text)}); }
  /// Adds a conclusion. It is shown last in a terminal and first on a web page, where readers look.
  void outcome(std::string text) { outcomes_.push_back(std::move(text)); }
  void paragraph(std::string text) { blocks_.push_back({part_, Kind::paragraph, std::move(text)}); }
  /// A sentence, and the shell command that it leads to.
  void command(std::string text, std::string command);
  /// An empty list or table is left out.
  void lines(std::vector<Line> lines);
  void list(const std::vector<std::string>& items);
  void table(Table table);

  /// Where the HTML report puts a block: before the outcomes, with the figures or after them. It
  /// leaves a `headline` out, because it has those words as a heading already.
  enum class Part { opening, headline, body, closing };
  /// The part of the blocks that follow. It starts as `body`.
  void begin(Part part) { part_ = part; }

  bool empty() const { return blocks_.empty(); }
  std::string terminal() const;
  std::string markdown() const;
  /// docs/reference/json.md has the keys.
  std::string json() const;
  /// The same blocks by their part, with only those rows that are about a wanted benchmark or none.
  std::string json_by_part(const std::function<bool(const std::string&)>& is_wanted) const;

 private:
  enum class Kind { chapter, heading, paragraph, list, table };
  struct Block {
    Part part;
    Kind kind;
    std::string text;
    std::vector<Line> lines;
    Table table{std::vector<Table::Column>()};
  };

  friend struct BlockWriter;

  Part part_ = Part::body;
  std::vector<Block> blocks_;
  std::vector<std::string> outcomes_;
};

}  // namespace mpibench::report
