#include "experiments/migrate/particles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace mpibench::experiments {

namespace {

constexpr int steps = 32;

/// The bound of a log-uniform count that has this mean.
double log_uniform_bound(double mean) {
  double bound = 2 * mean;
  for (int i = 0; i < 50; ++i) bound = 1 + mean * std::log(bound);
  return bound;
}

/// A count for each step, from evenly spaced quantiles, so that a short sequence is representative.
/// One count is 0, since a method has to cope with that.
std::vector<int> draw_counts(int64_t mean, bool uniform, Random& random) {
  const double bound = uniform ? 2.0 * mean : log_uniform_bound(static_cast<double>(mean));
  std::vector<int> counts(steps);
  for (int band = 1; band < steps; ++band) {
    const double share = (band + 0.5) / steps;
    counts[band] = mpi::to_count(std::llround(uniform ? share * bound : std::pow(bound, share)));
  }
  random.shuffle(counts);
  return counts;
}

/// How far round the ring of ranks the targets are. They come in pairs, one each way, so that a
/// target is a source too.
std::vector<int> draw_distances(int wanted, int ranks, Random& random) {
  std::set<int> distances;
  const bool has_antipode = ranks % 2 == 0;
  if (wanted % 2 == 1 && has_antipode) distances.insert(ranks / 2);
  while (std::ssize(distances) < wanted) {
    const int distance = 1 + static_cast<int>(random.below((ranks - 1) / 2));
    if (distances.insert(distance).second && std::ssize(distances) < wanted)
      distances.insert(ranks - distance);
  }
  return {distances.begin(), distances.end()};
}

}  // namespace

Particles::Particles(const Context& context)
    : Migrate(context), seed_(context.parameters.at("seed").integer()) {
  for (const Value& name : context.parameters.at("types").items()) {
    members.push_back({parse_element(name).size});
    particle_bytes += members.back().size;
  }
  Random random(seed_);
  const int64_t mean = std::max<int64_t>(*context.size / particle_bytes, 1);
  counts_ = draw_counts(mean, context.parameters.at("distribution").is_word("uniform"), random);
  neighbors = std::min(static_cast<int>(context.parameters.at("neighbors").integer()), ranks - 1);
  if (neighbors < context.parameters.at("neighbors").integer())
    remark = fmt::format("neighbors: {}, all that there are", neighbors);
  for (const int distance : draw_distances(neighbors, ranks, random)) {
    targets.push_back((rank + distance) % ranks);
    sources.push_back((rank - distance + ranks) % ranks);
  }

  const int64_t most = std::ranges::max(counts_);
  profile = {
      .bytes = mean * particle_bytes,
      .mean_bytes = std::reduce(counts_.begin(), counts_.end(), 0.0) / steps * particle_bytes,
      .streams = neighbors,
      .sequence = steps,
      .checked_in_a_row = true};
  most_bytes = mpi::to_count(most * particle_bytes);
  pool_ = mpi::to_count(std::max(8 * mean, most));
  const int64_t all = mpi::to_count(int64_t{pool_} * neighbors);
  for (int channel = 0; Member & member : members) {
    member.own = memory.add(all * member.size);
    member.arrived = memory.add(most * neighbors * member.size);
    parcels.sends(member.own, {rank, channel++});
  }
  packed_out_ = memory.add_scratch(mpi::to_count(int64_t{most_bytes} * neighbors));
  packed_in_ = memory.add_scratch(packed_out_.size());
  memory.expect(steps * mean * neighbors * int64_t{sizeof(int)});
}

void Particles::prepare() {
  for (int at_step = 0; at_step < steps; ++at_step) {
    for (int i = 0; i < neighbors; ++i) lists_.push_back(indices_of(rank, i, at_step));
  }
  arrivals_.reserve(neighbors);
}

int Particles::count_of(int sender, int i, int at_step) const {
  return counts_[(mix(seed_ + mix(sender) + i) + at_step) % steps];
}

/// The particles that leave: in ascending order, and interleaved with those for other targets.
std::vector<int> Particles::indices_of(int sender, int i, int at_step) const {
  std::vector<int> indices(count_of(sender, i, at_step));
  Random random(mix(seed_ + sender) + int64_t{i} * steps + at_step);
  const int64_t gap = pool_ / std::max<int64_t>(std::ssize(indices), 1);
  for (int64_t k = 0; int& index : indices)
    index = static_cast<int>((k++ * gap + random.below(gap)) * neighbors + i);
  return indices;
}

void Particles::clear(Pass /*pass*/) {
  for (const Member& member : members) std::memset(member.arrived.data(), 0, member.arrived.size());
}

Fault Particles::check_arrival(const Arrival& arrival, int i, Pass pass) const {
  const std::vector<int> indices = indices_of(arrival.source, i, step);
  if (arrival.particles != std::ssize(indices)) {
    return fmt::format("rank {} sent {} particles, and {} came", arrival.source, indices.size(),
                       arrival.particles);
  }
  for (int channel = 0; const Member& member : members) {
    for (int64_t k = 0; k < arrival.particles; ++k) {
      const std::byte* value = member.arrived.data() + (arrival.first + k) * member.size;
      if (first_mismatch(value, member.size,
                         {arrival.source, channel, int64_t{indices[k]} * member.size}, pass)) {
        return fmt::format("member {} of particle {} from rank {} is wrong", channel, k,
                           arrival.source);
      }
    }
    ++channel;
  }
  return std::nullopt;
}

Fault Particles::check(Pass pass) {
  std::vector<bool> heard(neighbors);
  for (const Arrival& arrival : arrivals_) {
    const auto i = static_cast<int>(std::ranges::find(sources, arrival.source) - sources.begin());
    if (i == neighbors) return fmt::format("rank {} is no neighbour", arrival.source);
    if (heard[i])
      return fmt::format("two messages from rank {} were taken in one step", arrival.source);
    heard[i] = true;
    if (Fault fault = check_arrival(arrival, i, pass)) return fault;
  }
  for (int i = 0; i < neighbors; ++i) {
    if (!heard[i] && count_of(sources[i], i, step) > 0)
      return fmt::format("the particles of rank {} are missing", sources[i]);
  }
  return parcels.check(pass);
}

}  // namespace mpibench::experiments
