#include "layout/parse.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "layout/draw.hpp"
#include "layout/element.hpp"
#include "layout/grammar.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace mpibench::layout {
namespace {

constexpr int64_t any_sign = -Value::no_limit;

/// A list with one number for each of `length` other things.
std::vector<int64_t> one_for_each(const Value& list, size_t length, const char* thing,
                                  int64_t min) {
  std::vector<int64_t> numbers = list.integers(min);
  if (numbers.size() != length) {
    list.fail(fmt::format("has {} for {}", plural(std::ssize(numbers), "number"),
                          plural(static_cast<int64_t>(length), thing)));
  }
  return numbers;
}

Layout named(const Value& name) {
  const auto pair = pair_members(name.text());
  if (!pair) return Layout(parse_element(name));
  Struct both;
  for (const std::string_view member : *pair)
    both.append(Layout(parse_element(Value(std::string(member)))));
  return Layout(std::move(both));
}

/// Parses one level of a layout.
class Level {
 public:
  /// `drawn` counts the blocks drawn at random in the whole layout.
  Level(const Value& table, int depth, std::optional<int64_t> bytes, int64_t& drawn)
      : keys_(table, depth), depth_(depth), bytes_(bytes), drawn_(drawn) {}

  Layout parse() {
    const std::string& kind = keys_.kind();
    if (kind == "contiguous") return contiguous();
    if (kind == "vector") return vector(Unit::extents);
    if (kind == "hvector") return vector(Unit::bytes);
    if (kind == "indexed") return keys_.has("offsets") ? listed(Unit::extents) : drawn();
    if (kind == "hindexed") return listed(Unit::bytes);
    if (kind == "subarray") return subarray();
    if (kind == "darray") return darray();
    if (kind == "struct") return structure();
    return make(Resized{keys_["lower"].integer(any_sign), keys_["extent"].integer(), of()});
  }

 private:
  Layout inner(const Value& value) {
    if (value.is_text()) return named(value);
    return Level(value, depth_ + 1, {}, drawn_).parse();
  }

  Layout of() { return inner(keys_["of"]); }

  Layout make(Layout::Node node) const {
    return keys_.table().blame([&] { return Layout(std::move(node)); });
  }

  int64_t product(int64_t a, int64_t b) const {
    return keys_.table().blame([=] { return checked_multiply(a, b); });
  }

  /// As written, or as many blocks as fit the size.
  int64_t count(const Layout& item, int64_t block) const {
    if (keys_.has("count")) return keys_["count"].integer();
    if (!bytes_) {
      keys_.table().fail(depth_ == 0 ? "the key 'count' is missing"
                                     : "the key 'count' is missing; only the outermost layout "
                                       "may leave it out");
    }
    const int64_t block_bytes = product(block, item.size());
    if (block_bytes == 0) keys_.table().fail("its blocks are empty, so it needs a 'count'");
    return *bytes_ / block_bytes;
  }

  Layout contiguous() {
    const Layout item = of();
    return make(Contiguous{count(item, 1), item});
  }

  Layout vector(Unit unit) {
    const Layout item = of();
    const int64_t block = keys_["block"].integer();
    const int64_t stride = keys_["stride"].integer(any_sign);
    return make(Vector{count(item, block), block, stride, unit, item});
  }

  Layout listed(Unit unit) {
    for (const char* key : {"count", "max_block", "among", "spread", "seed", "sorted"}) {
      keys_.exclude(key, "offsets");
    }
    keys_.exclude("block", "blocks");
    std::vector<int64_t> offsets = keys_["offsets"].integers(any_sign);
    std::vector<int64_t> blocks{keys_["block"].integer()};
    if (keys_.has("blocks")) blocks = one_for_each(keys_["blocks"], offsets.size(), "offset", 0);
    return make(Indexed{std::move(blocks), std::move(offsets), unit, of()});
  }

  /// Blocks in distinct random slots of an array. The extent is that of the whole array.
  Layout drawn() {
    if (keys_.has("blocks")) keys_["blocks"].fail("needs 'offsets' beside it");
    keys_.exclude("spread", "among");
    const Layout item = of();
    const int64_t block = keys_["block"].integer(1);
    const int64_t slot = keys_.has("max_block") ? keys_["max_block"].integer(block) : block;
    const auto seed = static_cast<uint64_t>(keys_["seed"].integer());

    int64_t blocks = count(item, block);
    if (blocks > max_drawn_blocks - drawn_) {
      keys_.table().fail(fmt::format("a layout draws at most {} blocks at random, not {} more",
                                     max_drawn_blocks, blocks));
    }
    drawn_ += blocks;
    std::vector<int64_t> lengths{block};
    if (slot > block) {
      lengths = draw_lengths(blocks, block, slot, seed, item);
      blocks = std::ssize(lengths);
    }
    const int64_t among = keys_.has("among") ? keys_["among"].integer(blocks)
                                             : product(blocks, keys_["spread"].integer(1));
    const int64_t extent = product(product(among, slot), item.extent());
    make(Resized{0, extent, item});  // refuses an array that is too large before the draw

    std::vector<int64_t> offsets = draw_distinct(blocks, among, seed);
    if (keys_["sorted"].boolean()) std::ranges::sort(offsets);
    for (int64_t& offset : offsets) offset = product(offset, slot);
    const Layout list = make(Indexed{std::move(lengths), std::move(offsets), Unit::extents, item});
    return make(Resized{0, extent, list});
  }

  /// Up to `most` lengths. In an open layout they stop where the next would pass the size.
  std::vector<int64_t> draw_lengths(int64_t most, int64_t shortest, int64_t longest, uint64_t seed,
                                    const Layout& item) const {
    const bool open = !keys_.has("count");
    int64_t room = open ? bytes_.value_or(0) / item.size() : 0;
    Random random(~seed);
    std::vector<int64_t> lengths;
    while (std::ssize(lengths) < most) {
      const int64_t length = shortest + random.below(longest - shortest + 1);
      if (open && (room -= length) < 0) break;
      lengths.push_back(length);
    }
    return lengths;
  }

  std::vector<int64_t> read_shape() const {
    std::vector<int64_t> shape = keys_["shape"].integers(1);
    if (shape.empty() || shape.size() > max_axes) {
      keys_["shape"].fail(fmt::format("needs 1 to {} dimensions", max_axes));
    }
    return shape;
  }

  Subarray::Order read_order() const {
    const bool c_order = keys_["order"].choice({"c", "fortran"}) == "c";
    return c_order ? Subarray::Order::c : Subarray::Order::fortran;
  }

  Layout subarray() {
    const std::vector<int64_t> shape = read_shape();
    const auto taken = one_for_each(keys_["subshape"], shape.size(), "dimension", 1);
    std::vector<int64_t> start(shape.size());
    if (keys_.has("start")) start = one_for_each(keys_["start"], shape.size(), "dimension", 0);
    std::vector<Subarray::Axis> axes;
    for (size_t i = 0; i < shape.size(); ++i) {
      if (start[i] > shape[i] - taken[i]) {
        keys_["subshape"].fail(fmt::format("in dimension {}, {} from {} on pass the shape's {}",
                                           i + 1, plural(taken[i], "element"), start[i], shape[i]));
      }
      axes.push_back({shape[i], taken[i], start[i]});
    }
    return make(Subarray{axes, read_order(), of()});
  }

  Layout darray() {
    using enum Darray::Distribution;
    const std::vector<int64_t> shape = read_shape();
    const auto grid = one_for_each(keys_["grid"], shape.size(), "dimension", 1);
    std::vector<int64_t> blocks(shape.size());
    if (keys_.has("block")) blocks = one_for_each(keys_["block"], shape.size(), "dimension", 0);
    const Value::List names = keys_["distribution"].items();
    if (names.size() != shape.size()) keys_["distribution"].fail("needs a name for each dimension");
    std::vector<Darray::Axis> axes;
    int64_t processes = 1;
    for (size_t i = 0; i < shape.size(); ++i) {
      const std::string name = names[i].choice(distributions());
      const auto how = name == "block" ? block : name == "cyclic" ? cyclic : none;
      if (how == none && grid[i] > 1)
        keys_["grid"].fail(fmt::format("dimension {} is not distributed, so it takes 1", i + 1));
      if (how == block && blocks[i] > 0 && product(blocks[i], grid[i]) < shape[i]) {
        keys_["block"].fail(fmt::format("in dimension {}, {} of {} do not cover the shape's {}",
                                        i + 1, plural(grid[i], "block"), blocks[i], shape[i]));
      }
      axes.push_back({shape[i], how, blocks[i], grid[i]});
      processes = product(processes, grid[i]);
    }
    return make(Darray{axes, keys_["rank"].integer(0, processes - 1), read_order(), of()});
  }

  Layout structure() {
    const Value::List members = keys_["members"].items();
    if (members.empty()) keys_["members"].fail("needs at least one member");
    std::vector<int64_t> blocks(members.size(), 1);
    if (keys_.has("blocks")) blocks = one_for_each(keys_["blocks"], members.size(), "member", 0);
    std::vector<int64_t> offsets;
    if (keys_.has("offsets")) {
      offsets = one_for_each(keys_["offsets"], members.size(), "member", any_sign);
    }
    Struct node;
    for (size_t i = 0; i < members.size(); ++i) {
      const Layout member = inner(members[i]);
      if (offsets.empty()) {
        keys_.table().blame([&] { node.append(member, blocks[i]); });
      } else {
        node.members.push_back({member, blocks[i], offsets[i]});
      }
    }
    return make(std::move(node));
  }

  Description keys_;
  int depth_;
  std::optional<int64_t> bytes_;
  int64_t& drawn_;
};

}  // namespace

bool is_open(const Value& value) {
  if (value.is_text()) return false;
  const Description keys(value, 0);
  const std::string& kind = keys.kind();
  const bool counted = kind == "contiguous" || kind == "vector" || kind == "hvector" ||
                       (kind == "indexed" && !keys.has("offsets"));
  return counted && !keys.has("count");
}

Layout parse(const Value& value, std::optional<int64_t> bytes) {
  if (value.is_text()) return named(value);
  int64_t drawn = 0;
  return Level(value, 0, bytes, drawn).parse();
}

}  // namespace mpibench::layout
