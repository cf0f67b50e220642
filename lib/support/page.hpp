#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/table.hpp"

namespace mpibench {

/// Headings, paragraphs and tables of plain text, laid out for a terminal or as Markdown.
class Page {
 public:
  enum class Style { terminal, markdown };

  explicit Page(Style style) : style_(style) {}

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// An empty list or table is left out.
  void list(const std::vector<std::string>& items);
  void table(const Table& table);

  const std::string& text() const { return text_; }

 private:
  void add_block(const std::string& lines);

  Style style_;
  std::string text_;
};

}  // namespace mpibench
