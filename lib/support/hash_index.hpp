#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace mpibench {

/// A map from well-mixed 64-bit hashes to small values, in one array. With a million rows to look
/// up, std::unordered_map's nodes cost more than parsing the rows does.
template <class T>
class HashIndex {
 public:
  const T* find(std::uint64_t hash) const {
    const Slot& slot = slots_[place_of(hash)];
    return slot.mark == 0 ? nullptr : &slot.value;
  }

  /// The hash must be new.
  void add(std::uint64_t hash, T value) {
    if (2 * ++size_ > slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.mark != 0) slots_[place_of(slot.mark)] = slot;
      }
    }
    slots_[place_of(hash)] = {mark_of(hash), value};
  }

 private:
  struct Slot {
    std::uint64_t mark = 0;  // of an empty slot
    T value{};
  };

  static std::uint64_t mark_of(std::uint64_t hash) { return hash | std::uint64_t{1} << 63; }

  size_t place_of(std::uint64_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].mark != 0 && slots_[at].mark != mark_of(hash)) at = (at + 1) & mask;
    return at;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  size_t size_ = 0;
};

}  // namespace mpibench
