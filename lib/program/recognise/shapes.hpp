#pragma once

#include <optional>

#include "layout/layout.hpp"
#include "program/profile/recording.hpp"

namespace mpibench::recognise {

/// Turns recorded datatypes into a scenario's layouts. Throws InputError where that can't be done.
class Shapes {
 public:
  /// The files of long index lists are named after `stem`.
  Shapes(const profile::Recording& recording, std::string stem)
      : recording_(recording), stem_(std::move(stem)) {}

  bool is_derived(std::uint64_t shape) const;
  /// Null for a derived type, a pair or a type without a name.
  const Element* element(std::uint64_t shape);
  const layout::Layout& item(std::uint64_t shape);
  /// The layout of a message of about `bytes`: the nearest whole number of items, at least one.
  layout::Layout message(std::uint64_t shape, std::int64_t bytes);

  std::string toml(const layout::Layout& layout);
  /// Keeps a file for the scenario. Returns its name, as TOML.
  std::string add_file(std::string text);
  /// The texts of those files, by their names.
  const std::map<std::string, std::string>& files() const { return files_; }

 private:
  const profile::Recording& recording_;
  std::string stem_;
  std::map<std::uint64_t, layout::Layout> items_;
  std::map<std::string, std::string> files_;
};

/// A TOML string: printable, and UTF-8 even where a program's names are not.
std::string toml_string(const std::string& text);

}  // namespace mpibench::recognise
