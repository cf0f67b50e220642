// Compares the `manual` method's loops with loops written out for one layout each, whose every
// count and stride the compiler knows. Prints the median ratio of paired rounds.

#include <fmt/format.h>

#include <complex>
#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

#include "layout/pack/plain.hpp"
#include "layout/parse.hpp"
#include "layout/walk.hpp"
#include "report/table.hpp"
#include "stats/median.hpp"
#include "support/toml/toml.hpp"
#include "system/clock.hpp"

namespace {

using namespace mpibench;

template <bool Packing, class T>
void move(T& in_array, T& packed) {
  (Packing ? packed : in_array) = Packing ? in_array : packed;
}

struct NasLuY {
  using T = double;
  static constexpr auto name = "nas-lu-y, n = 162";
  static constexpr auto layout = "{kind=vector,count=162,stride=164,of={kind=contiguous,count=5}}";

  template <bool Packing>
  [[gnu::noinline]] static void copy(T* __restrict u, T* __restrict packed, const int*) {
    for (int j = 0; j < 162; ++j) {
      for (int m = 0; m < 5; ++m) move<Packing>(u[j * 164 * 5 + m], *packed++);
    }
  }
};

struct NasMgX {
  using T = double;
  static constexpr auto name = "nas-mg-x, 130x66x66 (nested)";
  static constexpr auto layout =
      "{kind=hvector,count=64,stride=68640,of={kind=vector,count=64,stride=130}}";

  template <bool Packing>
  [[gnu::noinline]] static void copy(T* __restrict u, T* __restrict packed, const int*) {
    for (int k = 0; k < 64; ++k) {
      for (int j = 0; j < 64; ++j) move<Packing>(u[(k * 66 + j) * 130], *packed++);
    }
  }
};

struct Milc {
  using T = float;
  static constexpr auto name = "milc-su3-zd, 16^4 (nested)";
  static constexpr auto layout =
      "{kind=hvector,count=2,stride=786432,of={kind=vector,count=16,block=128,stride=2048,"
      "of={kind=contiguous,count=6,of=f32}}}";

  template <bool Packing>
  [[gnu::noinline]] static void copy(T* __restrict sites, T* __restrict packed, const int*) {
    for (int parity = 0; parity < 2; ++parity) {
      for (int t = 0; t < 16; ++t) {
        T* slice = sites + (parity * 32768 + t * 2048) * 6;
        for (int i = 0; i < 128 * 6; ++i) move<Packing>(slice[i], *packed++);
      }
    }
  }
};

struct SpecfemOc {
  using T = float;
  static constexpr auto name = "specfem3d-oc, 3225 of 88881";
  static constexpr auto layout = "{kind=indexed,count=3225,among=88881,of=f32}";

  template <bool Packing>
  [[gnu::noinline]] static void copy(T* __restrict u, T* __restrict packed, const int* index) {
    for (int i = 0; i < 3225; ++i) move<Packing>(u[index[i]], packed[i]);
  }
};

struct FftTranspose {
  using T = std::complex<double>;
  static constexpr auto name = "fft-transpose, N = 256 (nested)";
  static constexpr auto layout =
      "{kind=hvector,count=128,stride=16,of={kind=vector,count=128,stride=256,of=c128}}";

  template <bool Packing>
  [[gnu::noinline]] static void copy(T* __restrict matrix, T* __restrict packed, const int*) {
    for (int column = 0; column < 128; ++column) {
      for (int row = 0; row < 128; ++row) move<Packing>(matrix[row * 256 + column], *packed++);
    }
  }
};

double seconds_for(const std::function<void()>& copy) {
  copy();
  const double start = system::now();
  for (int i = 0; i < 40; ++i) copy();
  return system::now() - start;
}

std::string ratio(const std::function<void()>& manual, const std::function<void()>& written) {
  std::vector<double> ratios(101);
  for (double& one : ratios) one = seconds_for(manual) / seconds_for(written);
  return fmt::format("{:.2f}", stats::median(ratios));
}

template <class Written>
void compare(report::Table& table) {
  using T = typename Written::T;
  const layout::Layout shape = layout::parse(parse_flag_value(Written::layout, "layout", ""));
  const layout::PlainPacker manual(shape);
  std::vector<int> index;
  layout::walk(shape,
               [&](int64_t at, int64_t) { index.push_back(static_cast<int>(at / sizeof(T))); });
  std::vector<T> array(shape.true_bounds().upper / sizeof(T));
  for (size_t i = 0; i < array.size(); ++i) array[i] = static_cast<T>(i);
  std::vector<T> packed(shape.size() / sizeof(T));
  const auto bytes = [](std::vector<T>& values) {
    return reinterpret_cast<std::byte*>(values.data());
  };

  const auto pack = [&] { manual.pack(bytes(array), bytes(packed)); };
  const auto unpack = [&] { manual.unpack(bytes(packed), bytes(array)); };
  const auto written_pack = [&] {
    Written::template copy<true>(array.data(), packed.data(), index.data());
  };
  const auto written_unpack = [&] {
    Written::template copy<false>(array.data(), packed.data(), index.data());
  };
  written_pack();
  const std::vector<T> expected = std::exchange(packed, std::vector<T>(packed.size()));
  pack();
  if (packed != expected) throw RunError(fmt::format("{}: the two loops disagree", Written::name));
  table.add_words({Written::name, ratio(pack, written_pack), ratio(unpack, written_unpack)});
}

}  // namespace

int main() try {
  report::Table table({{"`manual` over the written-out loop"},
                       {"pack", report::Table::Align::right},
                       {"unpack", report::Table::Align::right}});
  compare<NasLuY>(table);
  compare<NasMgX>(table);
  compare<Milc>(table);
  compare<SpecfemOc>(table);
  compare<FftTranspose>(table);
  fmt::print("{}", table.terminal());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
