#include "experiments/section/sectioned.hpp"

#include <algorithm>
#include <cstdlib>

#include "layout/compose.hpp"
#include "layout/parse.hpp"
#include "layout/signature.hpp"

namespace mpibench::experiments {
namespace {

using layout::Layout;
using layout::Section;
using layout::Triplet;

Triplet read_triplet(const Value& value) {
  return value.blame([&] { return layout::parse_triplet(value.compact()); });
}

Value canonical_shape(const Value& shape) {
  Value::List lengths = shape.items();
  if (lengths.empty() || lengths.size() > layout::max_axes) shape.fail("needs 1 to 15 dimensions");
  for (Value& length : lengths) {
    if (length.is_word("*") && &length != &lengths.back()) {
      length.fail("only the last dimension may be \"*\"");
    }
    length = length.is_word("*") ? length.with(std::string("*")) : length.with(length.integer(1));
  }
  return shape.with(std::move(lengths));
}

bool is_assumed_size(const Value& shape) { return shape.items().back().is_word("*"); }

/// A last dimension of "*" gets the least length that gives the section `needed` elements.
Section read_section(const Value& parameters, int64_t needed) {
  const Value& written = parameters.at("section");
  std::vector<Triplet> triplets;
  for (const Value& item : written.items()) triplets.push_back(read_triplet(item));
  std::vector<int64_t> shape;
  for (const Value& length : parameters.at("shape").items()) {
    shape.push_back(length.is_word("*") ? 1 : length.integer());
  }
  return written.blame([&] {
    if (is_assumed_size(parameters.at("shape")) && shape.size() == triplets.size()) {
      const Triplet last = triplets.back();
      if (last.step > 0 ? last.last : last.first) {
        throw InputError("where the shape ends in \"*\", the last triplet has no upper bound");
      }
      shape.back() = std::max<int64_t>((last.step > 0 ? last.first : last.last).value_or(1), 1);
      const int64_t slab = std::max<int64_t>(Section(shape, triplets).elements(), 1);
      const int64_t more_slabs = std::max<int64_t>(needed - 1, 0) / slab;
      shape.back() = checked_add(shape.back(), checked_multiply(more_slabs, std::abs(last.step)));
    }
    return Section(shape, triplets);
  });
}

/// The key `count`, or else as many items as fit the size; without a size, as fit the section.
int64_t read_count(const Value& parameters, std::optional<int64_t> size, const Layout& item,
                   int64_t element_size) {
  if (const Value* count = parameters.find("count")) return count->integer();
  const Value& written = parameters.at("layout");
  if (layout::is_open(written)) return 1;
  if (item.size() == 0 || item.extent() == 0)
    written.fail("has no size or no extent, so it needs a 'count'");
  if (size) return *size / item.size();
  const int64_t elements = read_section(parameters, 0).elements();
  const int64_t room = elements * element_size - item.true_bounds().upper;
  return elements == 0 ? 0 : std::max<int64_t>(room, 0) / item.extent() + 1;
}

}  // namespace

std::vector<Parameter> section_parameters() {
  const auto triplet = [](const Value& value) { return value.with(read_triplet(value).text()); };
  return {{"shape", R"(["*"])",
           R"(the array's dimensions, fastest first; a last "*" grows with the size)",
           canonical_shape, true},
          {"section", R"(["::2"])", "a Fortran triplet for each dimension, such as \"1:100:5\"",
           list_of(triplet), true},
          {"layout", "f64", "the datatype that is applied to the section", layout::canonical},
          {"count", "", "how many of the layout; by default as many as fit the size or the section",
           integer(0, Value::no_limit)}};
}

const Value* section_sized_by(const Value& parameters) {
  if (const Value* count = parameters.find("count")) return count;
  return is_assumed_size(parameters.at("shape")) ? nullptr : &parameters.at("shape");
}

Sectioned read_sectioned(const Value& parameters, std::optional<int64_t> size) {
  const Value& written = parameters.at("layout");
  const Layout item = layout::parse(written, size);
  const Element* element = layout::element_types(item).front();
  const int64_t count = read_count(parameters, size, item, element->size);
  const Layout items = written.blame([&] { return Layout(layout::Contiguous{count, item}); });
  const Section section = read_section(parameters, items.true_bounds().upper / element->size);
  const Value* blamed = parameters.find("count");
  (blamed != nullptr && count > 1 ? *blamed : written).blame([&] {
    layout::check_applies(items, section);
  });
  return {section, item, count, items, element};
}

}  // namespace mpibench::experiments
