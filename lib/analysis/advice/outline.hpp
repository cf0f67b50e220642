#pragma once

#include <string>
#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// The advice as text under two levels of headings, for the terminal and for Markdown.
struct Chapter {
  struct Item {
    std::string text;
    /// A remark on the item.
    std::string aside = {};
    /// A shell command, which has to stay on one line.
    std::string command = {};
  };
  struct Section {
    std::string title;
    std::vector<Item> items;
  };

  std::string title;
  std::vector<Section> sections;
};

std::vector<Chapter> outline(const Advice& advice);

}  // namespace mpibench::analysis
