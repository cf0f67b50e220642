#include "support/page.hpp"

#include "support/text.hpp"

namespace mpibench {

void Page::heading(std::string_view text) {
  add_block((style_ == Style::markdown ? "### " + markdown_text(text) : wrap(printable(text))) +
            '\n');
}

void Page::paragraph(std::string_view text) {
  add_block((style_ == Style::markdown ? markdown_text(text) : wrap(printable(text))) + '\n');
}

void Page::list(const std::vector<std::string>& items) {
  std::string lines;
  for (const std::string& item : items) {
    lines += style_ == Style::markdown ? markdown_item(item) : mpibench::paragraph(item, 2);
  }
  if (!items.empty()) add_block(lines);
}

void Page::table(const Table& table) {
  if (!table.empty()) add_block(style_ == Style::markdown ? table.markdown() : table.terminal(2));
}

void Page::add_block(const std::string& lines) {
  if (!text_.empty()) text_ += '\n';
  text_ += lines;
}

}  // namespace mpibench
