#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "layout/pattern.hpp"
#include "show/c_code.hpp"
#include "show/c_text.hpp"

namespace mpibench::show {

namespace {

using layout::Pattern;

/// Writes the loops of one direction. The index lists come first, and serve both.
class Writer {
 public:
  Writer(const std::string& name, bool packs) : name_(name), packs_(packs) {}

  void write(const Pattern& pattern, std::string at, int depth) {
    if (pattern.offset != 0)
      at += fmt::format(" {} {}", pattern.offset < 0 ? '-' : '+', std::abs(pattern.offset));
    switch (pattern.kind) {
      case Pattern::Kind::run:
        if (pattern.size > 0) copy(at, std::to_string(pattern.size), depth);
        break;
      case Pattern::Kind::strided:
        repeat(pattern, at, std::to_string(pattern.count), depth);
        break;
      case Pattern::Kind::sequence:
        for (const Pattern& part : pattern.parts) write(part, at, depth);
        break;
      case Pattern::Kind::listed:
      case Pattern::Kind::ragged:
        go_through_list(pattern, at, depth);
    }
  }

  std::string lists, body;

 private:
  void line(int depth, const std::string& text) {
    body += std::string(size_t{2} * depth, ' ') + text + '\n';
  }

  void copy(const std::string& at, const std::string& bytes, int depth) {
    line(depth, packs_ ? fmt::format("memcpy(next, {}, {});", at, bytes)
                       : fmt::format("memcpy({}, next, {});", at, bytes));
    line(depth, fmt::format("next += {};", bytes));
  }

  /// Returns its counter.
  std::string open_loop(const std::string& count, int depth) {
    std::string i = depth <= 4 ? std::string(1, "ijkl"[depth - 1]) : fmt::format("i{}", depth);
    line(depth, fmt::format("for (ptrdiff_t {0} = 0; {0} < {1}; ++{0}) {{", i, count));
    return i;
  }

  void repeat(const Pattern& pattern, const std::string& at, const std::string& count, int depth) {
    const std::string i = open_loop(count, depth);
    write(pattern.item(),
          fmt::format("{} {} {} * {}", at, pattern.stride < 0 ? '-' : '+', i,
                      std::abs(pattern.stride)),
          depth + 1);
    line(depth, "}");
  }

  std::string list(const char* stem, const std::vector<int64_t>& values) {
    std::string name = fmt::format("{}_{}{}", name_, stem, ++lists_);
    const bool narrow = std::ranges::all_of(values, std::in_range<int, int64_t>);
    lists += c_array(narrow ? "static const int" : "static const ptrdiff_t", name, values, 0);
    return name;
  }

  void go_through_list(const Pattern& pattern, std::string at, int depth) {
    const std::string i = open_loop(std::to_string(pattern.offsets.size()), depth);
    at += fmt::format(" + {}[{}]", list("offsets", pattern.offsets), i);
    if (pattern.kind == Pattern::Kind::listed) {
      write(pattern.item(), at, depth + 1);
    } else {
      repeat(pattern, at, fmt::format("{}[{}]", list("counts", pattern.counts), i), depth + 1);
    }
    line(depth, "}");
  }

  const std::string& name_;
  bool packs_;
  int lists_ = 0;
};

}  // namespace

std::string loop_code(const layout::Layout& layout, const std::string& name) {
  const Pattern pattern = normalise(layout);
  Writer packing(name, true), unpacking(name, false);
  packing.write(pattern, "base", 1);
  unpacking.write(pattern, "base", 1);
  if (layout.size() == 0) packing.body = unpacking.body = "  (void)base, (void)next;\n";
  return fmt::format(R"({1}{4}void {0}_pack(const void* buffer, void* packed) {{
  const char* base = (const char*)buffer;
  char* next = (char*)packed;
{2}}}

void {0}_unpack(const void* packed, void* buffer) {{
  char* base = (char*)buffer;
  const char* next = (const char*)packed;
{3}}}
)",
                     name, packing.lists, packing.body, unpacking.body,
                     packing.lists.empty() ? "" : "\n");
}

}  // namespace mpibench::show
