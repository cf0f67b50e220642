#pragma once

#include <span>
#include <string>
#include <string_view>

#include "scenario/experiment.hpp"

namespace mpibench::show {

struct SourceFile {
  /// From the root of the source tree.
  std::string_view path;
  std::string_view text;
};

/// lib/experiments/, as it was compiled.
std::span<const SourceFile> embedded_sources();

/// The method's struct, after the declarations that it uses. Throws InputError for a method that
/// was compiled outside mpibench.
std::string source_of(const scenario::Experiment& experiment, const scenario::MethodEntry& method);

}  // namespace mpibench::show
