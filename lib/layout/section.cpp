#include "layout/section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::layout {
namespace {

std::optional<int64_t> parse_part(std::string_view part, std::string_view whole) {
  if (trim(part).empty()) return {};
  try {
    return Value(std::string(part)).integer(-Layout::max_bytes, Layout::max_bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the triplet '{}': {}", printable(whole), error.what()));
  }
}

}  // namespace

std::string Triplet::text() const {
  const auto bound = [](std::optional<int64_t> value) {
    return value ? std::to_string(*value) : std::string();
  };
  if (first && first == last) return bound(first);
  return bound(first) + ':' + bound(last) + (step == 1 ? "" : ':' + std::to_string(step));
}

Triplet parse_triplet(std::string_view text) {
  const std::vector<std::string> parts = split(trim(text), ':');
  if (parts.empty() || parts.size() > 3 || text.find(',') != std::string_view::npos) {
    throw InputError(fmt::format(
        "'{}' is not a triplet such as \"1:100:5\"; write one for each dimension, in a list",
        printable(text)));
  }
  Triplet triplet{.first = parse_part(parts[0], text)};
  triplet.last = parts.size() == 1 ? triplet.first : parse_part(parts[1], text);
  if (parts.size() == 3) triplet.step = parse_part(parts[2], text).value_or(1);
  if (triplet.step == 0) {
    throw InputError(fmt::format("the stride of the triplet '{}' is zero", printable(text)));
  }
  return triplet;
}

Section::Section(const std::vector<int64_t>& shape, const std::vector<Triplet>& triplets) {
  if (shape.size() != triplets.size()) {
    throw InputError(fmt::format("has {} for a shape of {}",
                                 plural(std::ssize(triplets), "triplet"),
                                 plural(std::ssize(shape), "dimension")));
  }
  for (size_t i = 0; i < shape.size(); ++i) {
    const int64_t step = triplets[i].step;
    const int64_t first = triplets[i].first.value_or(step > 0 ? 1 : shape[i]);
    const int64_t last = triplets[i].last.value_or(step > 0 ? shape[i] : 1);
    const int64_t count = std::max<int64_t>(checked_add(last, step - first) / step, 0);
    const int64_t reached = first + (count - 1) * step;
    if (count > 0 && (std::min(first, reached) < 1 || std::max(first, reached) > shape[i])) {
      throw InputError(fmt::format("the triplet '{}' leaves dimension {}, which runs from 1 to {}",
                                   triplets[i].text(), i + 1, shape[i]));
    }
    const int64_t unit = array_elements_;
    array_elements_ = checked_multiply(unit, shape[i]);
    if (array_elements_ > Layout::max_bytes) throw InputError("the array's size overflows");
    elements_ *= count;
    if (count > 0) first_ += (first - 1) * unit;
    if (count <= 1) continue;
    if (!axes_.empty() && axes_.back().count * axes_.back().stride == step * unit) {
      axes_.back().count *= count;
    } else {
      axes_.push_back({count, step * unit});
    }
  }
  if (axes_.empty() || elements_ == 0) axes_ = {{elements_, 1}};
}

int64_t Section::position(int64_t i) const {
  int64_t at = first_;
  for (const Axis axis : axes_) {
    at += i % axis.count * axis.stride;
    i /= axis.count;
  }
  return at;
}

Layout Section::layout(const Element& element) const {
  Layout nest(element);
  for (const Axis axis : axes_) {
    nest = Layout(Vector{axis.count, 1, axis.stride * element.size, Unit::bytes, nest});
  }
  return Layout(Indexed{{1}, {first_ * element.size}, Unit::bytes, nest});
}

}  // namespace mpibench::layout
