#include "analysis/advice/formats.hpp"
#include "analysis/advice/outline.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {

std::string advice_terminal(const Advice& advice) {
  std::vector<std::string> blocks;
  for (const Chapter& chapter : outline(advice)) {
    blocks.push_back(paragraph("== " + chapter.title));
    for (const Chapter::Section& section : chapter.sections) {
      std::string text = paragraph(section.title);
      for (const Chapter::Item& item : section.items) {
        text += paragraph(item.text, 2);
        if (!item.aside.empty()) text += paragraph(item.aside, 4);
        if (!item.command.empty()) text += "    $ " + printable(item.command) + '\n';
      }
      blocks.push_back(text);
    }
  }
  return join(blocks, "\n");
}

}  // namespace mpibench::analysis
