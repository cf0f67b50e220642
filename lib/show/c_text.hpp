#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>

#include "support/text.hpp"

namespace mpibench::show {

/// "static const int name[] = {1, 2};", wrapped. C has no empty array, so that gets a 0.
template <class Values>
std::string c_array(std::string_view type, std::string_view name, const Values& values,
                    int indent) {
  const std::string items = values.empty() ? "0" : fmt::format("{}", fmt::join(values, ", "));
  return wrap(fmt::format("{:{}}{} {}[] = {{{}}};", "", indent, type, name, items), indent + 4) +
         '\n';
}

}  // namespace mpibench::show
