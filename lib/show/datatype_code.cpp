#include <fmt/format.h>

#include <array>
#include <map>
#include <vector>

#include "show/c_code.hpp"
#include "show/c_text.hpp"

namespace mpibench::show {

namespace {

using namespace layout;
using mpi::to_count;

std::string c_name_of(const Element& element) {
#define NAMED(type) \
  { type, #type }
  // clang-format off
  static const std::map<MPI_Datatype, std::string> names{
      NAMED(MPI_INT8_T), NAMED(MPI_INT16_T), NAMED(MPI_INT32_T), NAMED(MPI_INT64_T),
      NAMED(MPI_UINT8_T), NAMED(MPI_UINT16_T), NAMED(MPI_UINT32_T), NAMED(MPI_UINT64_T),
      NAMED(MPI_FLOAT), NAMED(MPI_DOUBLE), NAMED(MPI_LONG_DOUBLE), NAMED(MPI_C_FLOAT_COMPLEX),
      NAMED(MPI_C_DOUBLE_COMPLEX), NAMED(MPI_C_LONG_DOUBLE_COMPLEX)};
  // clang-format on
#undef NAMED
  return names.at(element.type);
}

template <class Items, class Member>
std::vector<int64_t> column(const Items& items, Member member) {
  std::vector<int64_t> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(item.*member);
  return values;
}

const char* c_name_of(Subarray::Order order) {
  return order == Subarray::Order::c ? "MPI_ORDER_C" : "MPI_ORDER_FORTRAN";
}

/// Writes one constructor for each node, the inner ones first.
class Writer {
 public:
  /// The C expression of the layout's type. Where libraries pad an extent as they like, and
  /// something repeats the type, the bounds are set.
  std::string type_of(const Layout& layout, bool repeated = true) {
    const std::string type = match(
        layout, [](const Element* element) { return c_name_of(*element); },
        [&](const auto& node) { return create(node); });
    const auto in_bytes = [](const auto* node) {
      return node != nullptr && node->unit == Unit::bytes;
    };
    const bool padded = std::holds_alternative<Struct>(layout.node()) ||
                        in_bytes(std::get_if<Vector>(&layout.node())) ||
                        in_bytes(std::get_if<Indexed>(&layout.node())) || layout.size() == 0;
    return padded && repeated
               ? call("create_resized", "{}, {}, {}", type, layout.bounds().lower, layout.extent())
               : type;
  }

  std::string function(const Layout& layout, const std::string& name) {
    std::string type = type_of(layout);
    if (types_ == 0) type = call("contiguous", "1, {}", type);
    std::string text = fmt::format(
        "MPI_Datatype {}_datatype(void) {{\n  MPI_Datatype type[{}];\n{}  MPI_Type_commit(&{});\n",
        name, types_, body_, type);
    if (types_ == 2) text += "  MPI_Type_free(&type[0]);\n";
    if (types_ > 2)
      text += fmt::format("  for (int i = 0; i < {}; ++i) MPI_Type_free(&type[i]);\n", types_ - 1);
    return text + fmt::format("  return {};\n}}\n", type);
  }

 private:
  template <class... Arguments>
  std::string call(const char* constructor, fmt::format_string<Arguments...> format,
                   Arguments&&... arguments) {
    std::string type = fmt::format("type[{}]", types_++);
    body_ += wrap(fmt::format("  MPI_Type_{}({}, &{});", constructor,
                              fmt::format(format, std::forward<Arguments>(arguments)...), type),
                  6) +
             '\n';
    return type;
  }

  template <class Values>
  std::string list(std::string_view type, const char* stem, const Values& values) {
    std::string name = stem + std::to_string(types_);
    body_ += c_array(type, name, values, 2);
    return name;
  }

  std::string ints(const char* stem, const std::vector<int64_t>& values) {
    for (const int64_t value : values) to_count(value);
    return list("static const int", stem, values);
  }

  std::string create(const Contiguous& node) {
    return call("contiguous", "{}, {}", to_count(node.count), type_of(node.of));
  }

  std::string create(const Vector& node) {
    const bool bytes = node.unit == Unit::bytes;
    return call(bytes ? "create_hvector" : "vector", "{}, {}, {}, {}", to_count(node.count),
                to_count(node.block), bytes ? node.stride : to_count(node.stride),
                type_of(node.of));
  }

  std::string create(const Indexed& node) {
    const std::string of = type_of(node.of);
    const bool bytes = node.unit == Unit::bytes;
    const std::string blocks =
        node.is_uniform() ? std::to_string(to_count(node.blocks[0])) : ints("blocks", node.blocks);
    const std::string offsets = bytes ? list("static const MPI_Aint", "offsets", node.offsets)
                                      : ints("offsets", node.offsets);
    const char* constructor = node.is_uniform()
                                  ? (bytes ? "create_hindexed_block" : "create_indexed_block")
                                  : (bytes ? "create_hindexed" : "indexed");
    return call(constructor, "{}, {}, {}, {}", node.offsets.size(), blocks, offsets, of);
  }

  std::string create(const Subarray& node) {
    const std::string of = type_of(node.of);
    const std::string shape = ints("shape", column(node.axes, &Subarray::Axis::length));
    const std::string subshape = ints("subshape", column(node.axes, &Subarray::Axis::taken));
    const std::string start = ints("start", column(node.axes, &Subarray::Axis::start));
    return call("create_subarray", "{}, {}, {}, {}, {}, {}", node.axes.size(), shape, subshape,
                start, c_name_of(node.order), of);
  }

  std::string create(const Darray& node) {
    constexpr std::array kinds{"MPI_DISTRIBUTE_BLOCK", "MPI_DISTRIBUTE_CYCLIC",
                               "MPI_DISTRIBUTE_NONE"};
    const std::string of = type_of(node.of);
    std::vector<std::string> distributions, blocks;
    int64_t processes = 1;
    for (const Darray::Axis& axis : node.axes) {
      distributions.emplace_back(kinds[static_cast<size_t>(axis.distribution)]);
      blocks.push_back(axis.block == 0 ? "MPI_DISTRIBUTE_DFLT_DARG" : std::to_string(axis.block));
      processes *= axis.processes;
    }
    const std::string shape = ints("shape", column(node.axes, &Darray::Axis::length));
    const std::string how = list("static const int", "distributions", distributions);
    const std::string sizes = list("static const int", "blocks", blocks);
    const std::string grid = ints("grid", column(node.axes, &Darray::Axis::processes));
    return call("create_darray", "{}, {}, {}, {}, {}, {}, {}, {}, {}", processes, node.rank,
                node.axes.size(), shape, how, sizes, grid, c_name_of(node.order), of);
  }

  std::string create(const Struct& node) {
    std::vector<std::string> members;
    members.reserve(node.members.size());
    for (const Struct::Member& member : node.members) members.push_back(type_of(member.of));
    const std::string blocks = ints("blocks", column(node.members, &Struct::Member::block));
    const std::string offsets =
        list("static const MPI_Aint", "offsets", column(node.members, &Struct::Member::offset));
    const std::string types = list("const MPI_Datatype", "members", members);
    return call("create_struct", "{}, {}, {}, {}", members.size(), blocks, offsets, types);
  }

  std::string create(const Resized& node) {
    return call("create_resized", "{}, {}, {}", type_of(node.of, false), node.lower, node.extent);
  }

  std::string body_;
  int types_ = 0;
};

}  // namespace

std::string datatype_code(const Layout& layout, const std::string& name) {
  return Writer().function(layout, name);
}

}  // namespace mpibench::show
