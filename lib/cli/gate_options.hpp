#pragma once

#include <string>
#include <vector>

#include "analysis/change.hpp"
#include "cli/command.hpp"
#include "support/page.hpp"

namespace mpibench::cli {

/// The flags that `compare`, `ab` and `history` share.
struct GateOptions {
  analysis::Criteria criteria;
  std::string format = "terminal";
  std::string output;
  bool all = false;

  void declare(Flags& flags, const std::vector<std::string>& formats);
  Page::Style style() const {
    return format == "markdown" ? Page::Style::markdown : Page::Style::terminal;
  }
};

inline const std::vector<std::string> comparison_formats{"terminal", "markdown", "junit", "csv",
                                                         "json"};

/// Compares two files or folders, and reports.
ExitCode compare_results(const std::string& baseline, const std::string& candidate,
                         const GateOptions& options);

}  // namespace mpibench::cli
