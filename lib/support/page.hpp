#pragma once

#include <string>
#include <string_view>

#include "support/table.hpp"

namespace mpibench {

/// Headings, paragraphs and tables of plain text, laid out for a terminal or as Markdown.
class Page {
 public:
  enum class Style { terminal, markdown };

  explicit Page(Style style) : style_(style) {}

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// An empty table is left out.
  void table(const Table& table);

  const std::string& text() const { return text_; }

 private:
  void add_block(const std::string& lines);

  Style style_;
  std::string text_;
};

}  // namespace mpibench
