#include "program/profile/recording.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace mpibench::profile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Key, address, shape, module, number, call, kind, size_class,
                                   tag_class, op, in_place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, count, seconds, least)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, shape, bytes, tag_class)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Load, count, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, busiest, starting, finishing, seconds_besides, bytes,
                                   two_way, fresh, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, layout, derived)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallTotal, call, count, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, program, ranks, seconds, thread_level, threads, fault,
                                   calls, tallies, shapes, modules)

void Timing::add(const Timing& more) {
  if (more.count > 0) least = count == 0 ? more.least : std::min(least, more.least);
  count += more.count;
  seconds += more.seconds;
}

void Tally::add(const Tally& more) {
  if (parts.empty()) parts = more.parts;
  starting.add(more.starting);
  finishing.add(more.finishing);
  seconds_besides += more.seconds_besides;
  bytes += more.bytes;
  two_way += more.two_way;
  fresh += more.fresh;
  busiest.raise_to(more.busiest);
}

std::int64_t Tally::mean_bytes() const {
  return std::llround(bytes / std::max<std::int64_t>(starting.count, 1));
}

void Recording::add(const Recording& more) {
  ranks += more.ranks;
  threads = std::max(threads, more.threads);
  seconds += more.seconds;
  if (fault.empty()) fault = more.fault;
  for (size_t i = 0; i < std::min(calls.size(), more.calls.size()); ++i) {
    calls[i].count += more.calls[i].count;
    calls[i].seconds += more.calls[i].seconds;
  }
  for (const auto& [key, tally] : more.tallies) tally_for(tallies, key).add(tally);
  size_t bytes = 0;
  for (const auto& [id, shape] : shapes) bytes += shape.layout.size();
  for (const auto& [id, shape] : more.shapes) {
    const bool fits =
        shapes.size() < most_shapes && bytes + shape.layout.size() <= most_shape_bytes;
    if ((fits || !shape.derived) && shapes.emplace(id, shape).second) bytes += shape.layout.size();
  }
  modules.insert(more.modules.begin(), more.modules.end());
}

// MessagePack, since a path need not be UTF-8.
std::string encode(const Recording& recording) {
  std::string bytes;
  nlohmann::json::to_msgpack(recording, bytes);
  return bytes;
}

Recording decode(std::string_view bytes) {
  return nlohmann::json::from_msgpack(bytes).get<Recording>();
}

}  // namespace mpibench::profile
