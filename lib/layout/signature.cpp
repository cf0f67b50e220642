#include "layout/signature.hpp"

#include <algorithm>

#include "support/random.hpp"

namespace mpibench::layout {
namespace {

/// A sequence as a polynomial modulo a prime, so that sequences can be joined and repeated.
struct Fingerprint {
  static constexpr uint64_t prime = (uint64_t{1} << 61) - 1;
  static constexpr uint64_t base = mix(1) % prime;

  uint64_t value = 0;
  uint64_t shift = 1;  // base to the power of the length

  bool operator==(const Fingerprint&) const = default;

  Fingerprint then(Fingerprint next) const {
    __extension__ using Wide = unsigned __int128;
    return {static_cast<uint64_t>((Wide{value} * next.shift + next.value) % prime),
            static_cast<uint64_t>(Wide{shift} * next.shift % prime)};
  }

  Fingerprint times(int64_t count) const {
    Fingerprint all;
    for (Fingerprint doubled = *this; count > 0; count /= 2, doubled = doubled.then(doubled)) {
      if (count % 2 == 1) all = all.then(doubled);
    }
    return all;
  }
};

Fingerprint fingerprint(const Layout& layout) {
  if (layout.size() == 0) return {};
  return match(
      layout,
      [](const Element* element) {
        return Fingerprint{stable_hash(element->name) % Fingerprint::prime, Fingerprint::base};
      },
      [](const Struct& node) {
        Fingerprint all;
        for (const Struct::Member& member : node.members) {
          all = all.then(fingerprint(member.of).times(member.block));
        }
        return all;
      },
      [&](const auto& node) { return fingerprint(node.of).times(layout.size() / node.of.size()); });
}

void add_types(const Layout& layout, std::vector<const Element*>& types) {
  match(
      layout,
      [&](const Element* element) {
        if (std::ranges::find(types, element) == types.end()) types.push_back(element);
      },
      [&](const Struct& node) {
        for (const Struct::Member& member : node.members) add_types(member.of, types);
      },
      [&](const auto& node) { add_types(node.of, types); });
}

}  // namespace

bool same_signature(const Layout& a, const Layout& b) {
  return a.size() == b.size() && fingerprint(a) == fingerprint(b);
}

std::vector<const Element*> element_types(const Layout& layout) {
  std::vector<const Element*> types;
  add_types(layout, types);
  return types;
}

Layout without_gaps(const Layout& layout) {
  const std::vector<const Element*> types = element_types(layout);
  if (types.size() == 1 || layout.size() == 0)
    return Layout(Contiguous{layout.size() / types[0]->size, Layout(*types[0])});
  return match(
      layout, [&](const Element* /*element*/) { return layout; },
      [&](const Struct& node) {
        Struct dense;
        for (int64_t offset = 0; const Struct::Member& member : node.members) {
          dense.members.push_back({without_gaps(member.of), member.block, offset});
          offset += member.block * member.of.size();
        }
        return Layout(Resized{0, layout.size(), Layout(dense)});
      },
      [&](const auto& node) {
        return Layout(Contiguous{layout.size() / node.of.size(), without_gaps(node.of)});
      });
}

}  // namespace mpibench::layout
