#include "program/recognise/ends.hpp"

#include <cmath>

namespace mpibench::recognise {
namespace {

using profile::Key;
using profile::Kind;

/// A sending entry, as a candidate for the time of the receives that match it.
struct Source {
  Joined* entry;
  std::int64_t bytes;
  std::uint8_t tag_class;
  double weight;
};

std::map<Kind, std::vector<Source>> sources_among(std::vector<Joined>& entries) {
  std::map<Kind, std::vector<Source>> sources;
  for (Joined& entry : entries) {
    const auto count = static_cast<double>(entry.tally.starting.count);
    const Source whole{&entry, entry.tally.mean_bytes(), entry.key.tag_class, count};
    const Kind kind = entry.key.kind;
    if (kind == Kind::message || kind == Kind::stream || kind == Kind::packing)
      sources[Kind::receive].push_back(whole);
    if (kind == Kind::packing)
      sources[Kind::unpacking].push_back({&entry, 0, 0, entry.tally.starting.seconds});
    if (kind == Kind::scatter) sources[Kind::scatter_part].push_back(whole);
    if (kind != Kind::fields) continue;
    for (const profile::Part& part : entry.tally.parts)
      sources[Kind::receive].push_back({&entry, part.bytes, part.tag_class,
                                        count * entry.key.number / entry.tally.parts.size()});
  }
  return sources;
}

/// How badly a receiving end matches a source: lower is likelier. Empty if they can't match.
std::optional<int> distance(const Key& far, const Source& source) {
  const Key& near = source.entry->key;
  const int sizes = std::abs(far.size_class - profile::size_class(source.bytes));
  if (far.kind == Kind::unpacking) return 0;
  if (far.kind == Kind::scatter_part) {
    if (far.call != near.call || far.number != near.number) return std::nullopt;
    return sizes + (far.site == near.site ? 0 : 100);
  }
  // Only the first run of a kind is kept in detail, and the others' parts may differ from it.
  if (sizes > (near.kind == Kind::fields || near.kind == Kind::packing ? 3 : 0))
    return std::nullopt;
  return 2 * sizes + (far.tag_class == source.tag_class ? 0 : 1);
}

std::vector<Source> likeliest(const Joined& far, const std::vector<Source>& sources) {
  std::vector<Source> best;
  int least = INT32_MAX;
  for (const Source& source : sources) {
    std::optional<int> away = distance(far.key, source);
    if (!away || source.weight <= 0) continue;
    // Break ties by the same datatype, and then by exactly the same size.
    *away = 4 * *away + (far.key.shape != 0 && far.key.shape == source.entry->key.shape ? 0 : 2) +
            (far.key.kind == Kind::receive && far.tally.mean_bytes() == source.bytes ? 0 : 1);
    if (*away < least) best.clear();
    if (*away <= least) best.push_back(source);
    least = std::min(least, *away);
  }
  return best;
}

/// Where each rank has an index list of its own, the one with the most bytes stands for all.
void fold_many_shapes(std::vector<Joined>& alike) {
  constexpr size_t most_apart = 12;
  if (alike.size() <= most_apart) return;
  std::ranges::stable_sort(alike, std::greater(),
                           [](const Joined& one) { return one.tally.bytes; });
  for (; alike.size() > 1; alike.pop_back()) {
    alike.front().tally.add(alike.back().tally);
    alike.front().time.add(alike.back().time);
  }
}

}  // namespace

std::vector<Joined> join_ends(std::vector<Joined> entries) {
  auto sources = sources_among(entries);
  std::map<const Joined*, std::map<std::uint64_t, double>> receives;
  std::vector<bool> is_joined;
  for (const Joined& far : entries) {
    const std::vector<Source> near = likeliest(far, sources[far.key.kind]);
    is_joined.push_back(!near.empty());
    double sum = 0;
    for (const Source& source : near) sum += source.weight;
    for (const Source& source : near) {
      source.entry->time.add(far.time, source.weight / sum);
      if (source.entry->key.kind == Kind::message)
        source.entry->tally.busiest.raise_to(far.tally.busiest, source.weight / sum);
      if (far.key.kind == Kind::receive)
        receives[source.entry][far.key.shape] += far.tally.starting.count * source.weight / sum;
    }
  }

  std::map<std::pair<Key, std::optional<std::uint64_t>>, Joined> whatever_the_tag;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (is_joined[i]) continue;
    const auto& shapes = receives[&entries[i]];
    const auto usual =
        std::ranges::max_element(shapes, {}, [](const auto& pair) { return pair.second; });
    const auto received = usual == shapes.end() ? std::nullopt : std::optional(usual->first);
    const Key key = entries[i].key.plain();
    Joined& sum =
        whatever_the_tag.try_emplace({key, received}, Joined{key, {}, {}, received}).first->second;
    sum.tally.add(entries[i].tally);
    sum.time.add(entries[i].time);
  }
  std::map<Key, std::vector<Joined>> whatever_the_shape;
  for (auto& [key, entry] : whatever_the_tag) {
    Key plain = entry.key;
    plain.shape = 0;
    whatever_the_shape[plain].push_back(std::move(entry));
  }
  std::vector<Joined> joined;
  for (auto& [key, alike] : whatever_the_shape) {
    fold_many_shapes(alike);
    std::ranges::move(alike, std::back_inserter(joined));
  }
  return joined;
}

}  // namespace mpibench::recognise
