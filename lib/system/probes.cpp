#include "system/probes.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <thread>
#include <utility>

#include "stats/median.hpp"
#include "system/clock.hpp"

namespace mpibench::system {
namespace {

/// Small enough to stay in the core's own cache, and to be read many times at a short point.
constexpr size_t copy_bytes = 128 << 10;
constexpr size_t page_bytes = 4096;

/// Independent sums that fill the core's integer units. One dependent chain would show the clock
/// rate alone, and miss a busy sibling hyperthread, which slows MPI's code by a quarter.
/// Aligned, so that where the linker puts the loop does not move the reading.
[[gnu::noinline, gnu::aligned(64)]] double integer_loop_ns() {
  constexpr int steps = 2048;
  std::array<std::uint64_t, 8> sums{};
  const double start = now();
  for (int i = 0; i < steps; ++i) {
#pragma GCC unroll 8
    for (std::uint64_t& sum : sums) {
      sum = (sum + i) ^ 0x55;
      asm volatile("" : "+r"(sum));  // keeps it a scalar sum in a register
    }
  }
  return (now() - start) / steps * 1e9;
}

}  // namespace

Probes::Probes(const mpi::Harness& team, const mpi::Harness& node, bool oversubscribed)
    : copied_(2 * copy_bytes + page_bytes, std::byte{1}) {
  const bool on_first_node = node.any(team.rank() == 0);
  if (!on_first_node || node.size() < 2 || oversubscribed) return;
  if (const auto pair = node.split(node.rank() < 2 ? std::optional(0) : std::nullopt, 0)) {
    line_ = static_cast<std::uint64_t*>(page_.emplace(*pair).data());
    turn_ = pair->rank();
  }
}

/// The time for a cache line to go to the other rank's core and back.
double Probes::bounce_line_ns() {
  const std::atomic_ref<std::uint64_t> counter(*line_);
  const auto bounce = [&](int times) {
    for (int i = 0; i < times; ++i, turn_ += 2) {
      for (int spins = 1; counter.load(std::memory_order_acquire) != turn_; ++spins) {
        if (spins % 100'000 == 0) std::this_thread::yield();  // the two may share a core after all
      }
      counter.store(turn_ + 1, std::memory_order_release);
    }
  };
  constexpr int bounces = 32;
  bounce(4);
  const double start = now();
  bounce(bounces);
  return (now() - start) / bounces * 1e9;
}

double Probes::copy_us() {
  void* aligned = copied_.data();
  size_t space = copied_.size();
  auto* from = static_cast<std::byte*>(std::align(page_bytes, 2 * copy_bytes, aligned, space));
  // The first copy is untimed, or the reading would depend on what the methods left in the cache.
  std::memcpy(from + copy_bytes, from, copy_bytes);
  const double start = now();
  std::memcpy(from + copy_bytes, from, copy_bytes);
  return (now() - start) * 1e6;
}

void Probes::read() {
  if (line_ != nullptr) line_ns_.push_back(bounce_line_ns());
  cpu_ns_.push_back(integer_loop_ns());
  copy_us_.push_back(copy_us());
}

ProbeReadings Probes::take(const mpi::Harness& team) {
  const auto over_team = [&](std::vector<double>& readings) -> std::optional<double> {
    std::array<double, 2> total_and_count{};
    if (!readings.empty()) total_and_count = {stats::median(std::exchange(readings, {})), 1};
    team.reduce(total_and_count, MPI_SUM);
    if (total_and_count[1] == 0) return std::nullopt;
    return total_and_count[0] / total_and_count[1];
  };
  return {over_team(line_ns_), over_team(cpu_ns_), over_team(copy_us_)};
}

}  // namespace mpibench::system
