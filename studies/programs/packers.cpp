// Times the tuned packer on the application layouts against the plain loop and MPI_Pack, in paired
// and shuffled rounds. Each style's own time shows what the trial had to choose from.

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/operations.hpp"
#include "layout/datatype.hpp"
#include "layout/pack/kernels.hpp"
#include "layout/pack/plain.hpp"
#include "layout/pack/tuned.hpp"
#include "stats/median.hpp"
#include "support/random.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/session.hpp"

namespace {

using namespace mpibench;
using Copy = std::function<void(int64_t repeats)>;

constexpr int rounds = 41;

double seconds_of(const Copy& copy, int64_t repeats) {
  const auto start = std::chrono::steady_clock::now();
  copy(repeats);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Each one's time over that of the first.
std::vector<double> ratios_of(const std::vector<Copy>& copies) {
  copies[0](1);
  const auto repeats = static_cast<int64_t>(100e-6 * 3 / seconds_of(copies[0], 3)) + 1;
  std::vector<size_t> order(copies.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::vector<double>> samples(copies.size());
  Random random(1);
  for (int round = 0; round < rounds; ++round) {
    random.shuffle(order);
    std::vector<double> seconds(copies.size());
    for (const size_t i : order) {
      copies[i](repeats / 4 + 1);
      seconds[i] = seconds_of(copies[i], repeats);
    }
    for (const size_t i : order) samples[i].push_back(seconds[i] / seconds[0]);
  }
  std::vector<double> medians(copies.size());
  std::ranges::transform(samples, medians.begin(),
                         [](const auto& own) { return stats::median(own); });
  return medians;
}

/// The tuned packer, the plain loop, the library, memcpy, and each style.
std::vector<Copy> copies_of(const layout::Layout& layout, bool packs, MPI_Datatype type,
                            kernels::Bench& bench) {
  std::byte *buffer = bench.buffer.data(), *packed = bench.packed.data();
  const auto bytes = static_cast<int>(layout.size());
  const auto by = [&](const auto& packer) -> Copy {
    return [=](int64_t repeats) {
      while (repeats-- > 0) packs ? packer.pack(buffer, packed) : packer.unpack(packed, buffer);
    };
  };
  const Copy library = [=](int64_t repeats) {
    for (int position = 0; repeats-- > 0; position = 0) {
      packs ? MPI_Pack(buffer, 1, type, packed, bytes, &position, MPI_COMM_SELF)
            : MPI_Unpack(packed, bytes, &position, buffer, 1, type, MPI_COMM_SELF);
    }
  };
  layout::TunedPacker tuned(layout);
  tuned.tune(buffer, packed, bytes);
  const layout::Layout side_by_side(
      layout::Contiguous{bytes, layout::Layout(parse_element(Value("u8")))});
  std::vector<Copy> copies{by(tuned), by(layout::PlainPacker(layout)), library,
                           by(layout::TunedPacker(side_by_side))};
  for (const layout::Style style : layout::all_styles) {
    layout::TunedPacker fixed(layout);
    fixed.adopt(style);
    copies.push_back(by(fixed));
  }
  return copies;
}

void summarise(const std::string& rival, const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  fmt::print("over {}: {:.3f}; {} of {} above 1.05, at worst {:.2f}\n", rival,
             std::exp(logs / static_cast<double>(ratios.size())),
             std::ranges::count_if(ratios, [](double ratio) { return ratio > 1.05; }),
             ratios.size(), std::ranges::max(ratios));
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const auto cases = kernels::read_cases({.scenarios = {scenario::locate_scenario("applications")},
                                          .filter = argv[1] != nullptr ? argv[1] : ""});
  const mpi::Session session("single");
  kernels::Bench bench(cases);
  std::vector<double> over_plain, over_library;
  fmt::print("tuned over the plain loop, MPI and memcpy; then each style over the plain loop\n");
  for (const kernels::Case& one : cases) {
    for (const bool packs : {true, false}) {
      const layout::Layout& layout = packs ? one.ends.sent : one.ends.received;
      const mpi::Datatype type = layout::make_datatype(layout);
      const std::vector<double> ratios = ratios_of(copies_of(layout, packs, type, bench));
      over_plain.push_back(1 / ratios[1]);
      over_library.push_back(1 / ratios[2]);
      fmt::print("{:22} {:6} {:5.2f} {:5.2f} {:5.1f} |", one.name, packs ? "pack" : "unpack",
                 1 / ratios[1], 1 / ratios[2], 1 / ratios[3]);
      for (const double style : std::span(ratios).subspan(4))
        fmt::print(" {:5.2f}", style / ratios[1]);
      fmt::print("\n");
    }
  }
  summarise("the plain loop", over_plain);
  summarise(mpi::library_name() + " with " + layout::instruction_set(), over_library);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
