#include "program/profile/recording.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace mpibench::profile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, module, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, frames, lines, pickles, calls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Key, site, opening, shape, number, call, kind, size_class,
                                   tag_class, op, in_place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, count, seconds, least)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, shape, bytes, tag_class)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Load, count, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lowest, rank, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, starting, finishing, polling_seconds, set_up_seconds,
                                   delay_seconds, bytes, two_way, fresh, uneven, follows,
                                   follows_closely, previous, parts, ranks, moving_seconds,
                                   least_moving, least_time, busiest)

// As a pair, since there may be millions.
void to_json(nlohmann::json& json, const Edge& edge) { json = {edge.peer, edge.bytes}; }
void from_json(const nlohmann::json& json, Edge& edge) { edge = {json.at(0), json.at(1)}; }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Exchange, opening, call, rank, sends, receives, is_plain,
                                   has_spare_room, messages, time, fresh, moving_seconds,
                                   delay_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, layout, derived, is_contiguous)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallTotal, call, count, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankTime, seconds, mpi_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, latency, seconds_per_byte)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, program, ranks, thread_level, threads, fault, network,
                                   calls, tallies, exchanges, lost_messages, shapes, sites, modules,
                                   traffic)

namespace {

void add_exchanges(Recording& all, const Recording& more) {
  constexpr size_t edges_of_an_entry = 40;  // it takes as much memory as so many
  const auto edges_of = [](const Exchange& one) {
    return edges_of_an_entry + one.sends.size() + one.receives.size();
  };
  size_t edges = 0;
  for (const Exchange& one : all.exchanges) edges += edges_of(one);
  for (const Exchange& one : more.exchanges) {
    if ((edges += edges_of(one)) <= most_edges) {
      all.exchanges.push_back(one);
    } else {
      all.lost_messages[one.opening] += one.messages;
    }
  }
  for (const auto& [opening, count] : more.lost_messages) all.lost_messages[opening] += count;
}

}  // namespace

void Timing::add(const Timing& more) {
  if (more.count > 0) least = count == 0 ? more.least : std::min(least, more.least);
  count += more.count;
  seconds += more.seconds;
}

void Tally::add(const Tally& more) {
  if (parts.empty()) parts = more.parts;
  starting.add(more.starting);
  finishing.add(more.finishing);
  polling_seconds += more.polling_seconds;
  set_up_seconds += more.set_up_seconds;
  delay_seconds += more.delay_seconds;
  bytes += more.bytes;
  two_way += more.two_way;
  fresh += more.fresh;
  uneven += more.uneven;
  follows += more.follows;
  follows_closely += more.follows_closely;
  if (previous == 0) previous = more.previous;
  ranks += more.ranks;
  moving_seconds += more.moving_seconds;
  least_moving.lower_to(more.least_moving);
  least_time.lower_to(more.least_time);
  busiest.raise_to(more.busiest);
}

std::int64_t Tally::mean_bytes() const {
  return std::llround(bytes / std::max<std::int64_t>(starting.count, 1));
}

void Recording::add(const Recording& more) {
  ranks.insert(ranks.end(), more.ranks.begin(), more.ranks.end());
  threads = std::max(threads, more.threads);
  if (fault.empty()) fault = more.fault;
  for (size_t i = 0; i < std::min(calls.size(), more.calls.size()); ++i) {
    calls[i].count += more.calls[i].count;
    calls[i].seconds += more.calls[i].seconds;
  }
  for (const auto& [key, tally] : more.tallies) tally_for(tallies, key).add(tally);
  add_exchanges(*this, more);
  for (const auto& [id, site] : more.sites) {
    Site& own = sites.try_emplace(id, site).first->second;
    own.pickles |= site.pickles;
    own.calls = std::max(own.calls, site.calls);
  }
  for (const auto& [from, row] : more.traffic)
    std::ranges::transform(row, traffic[from], traffic[from].begin(), std::plus());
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
