#include <cstring>

#include "experiments/common/kit.hpp"

namespace mpibench {

namespace {

/// With the size known, each copy is one move, as in `packed[k] = array[index[k]]`.
template <size_t Size>
void gather_member(const std::byte* array, std::span<const int> indices, std::byte* packed,
                   size_t any_size) {
  const size_t size = Size > 0 ? Size : any_size;
  for (const int index : indices) {
    std::memcpy(packed, array + index * size, size);
    packed += size;
  }
}

}  // namespace

int Migrate::gather(int i, std::byte* packed) const {
  const std::span<const int> indices = leaving(i);
  for (const Member& member : members) {
    const auto copy = member.size == 8    ? gather_member<8>
                      : member.size == 4  ? gather_member<4>
                      : member.size == 16 ? gather_member<16>
                      : member.size == 2  ? gather_member<2>
                      : member.size == 1  ? gather_member<1>
                                          : gather_member<0>;
    copy(member.own.data(), indices, packed, member.size);
    packed += indices.size() * member.size;
  }
  return static_cast<int>(indices.size()) * particle_bytes;
}

int Migrate::admit_from(int source, int particles) {
  int first = arrivals_.empty() ? 0 : arrivals_.back().first + arrivals_.back().particles;
  // Too many have come, which validation will report. Start over at 0, so as not to overrun.
  if (int64_t{first + particles} * members[0].size > members[0].arrived.size()) first = 0;
  arrivals_.push_back({source, first, particles});
  return first;
}

void Migrate::unpack(int source, const std::byte* packed, int bytes) {
  const int64_t particles = bytes / particle_bytes;
  const int64_t first = admit_from(source, static_cast<int>(particles));
  for (const Member& member : members) {
    std::memcpy(member.arrived.data() + first * member.size, packed, particles * member.size);
    packed += particles * member.size;
  }
}

}  // namespace mpibench
