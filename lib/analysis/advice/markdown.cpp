#include "analysis/advice/formats.hpp"
#include "analysis/advice/outline.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {

std::string advice_markdown(const Advice& advice) {
  std::vector<std::string> blocks;
  for (const Chapter& chapter : outline(advice)) {
    blocks.push_back("## " + markdown_text(chapter.title) + '\n');
    for (const Chapter::Section& section : chapter.sections) {
      std::string text = "### " + markdown_text(section.title) + "\n\n";
      for (const Chapter::Item& item : section.items) {
        text += markdown_item(item.text);
        if (!item.aside.empty()) text += "  " + markdown_item(item.aside);
        if (!item.command.empty()) text += "  ```sh\n  " + printable(item.command) + "\n  ```\n";
      }
      blocks.push_back(text);
    }
  }
  return join(blocks, "\n");
}

}  // namespace mpibench::analysis
