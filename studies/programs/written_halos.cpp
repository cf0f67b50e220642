// Adds the exchanges of stencil.hpp to `halo`, so that each is timed in the same rounds as the
// built-in method of its idiom.

#include <mpibench/mpibench.hpp>
#include <optional>
#include <variant>

#include "stencil.hpp"

namespace {

using namespace mpibench;

struct Written {
  explicit Written(Halo& halo) : d(halo) {
    const Halo::Triple cells = d.interior.count;
    if (cells == stencil::Small::cells) grid.emplace(std::in_place_type<stencil::Small>, d.comm);
    if (cells == stencil::Medium::cells) grid.emplace(std::in_place_type<stencil::Medium>, d.comm);
    if (cells == stencil::Flat::cells) grid.emplace(std::in_place_type<stencil::Flat>, d.comm);
    if (!grid) throw Skip("is written for other grids");
  }

  template <class Exchange>
  void with_grid(Exchange exchange) {
    if (grid)
      std::visit([&](auto& own) { exchange(own, reinterpret_cast<double*>(d.grid())); }, *grid);
  }

  Halo& d;
  std::optional<std::variant<stencil::Small, stencil::Medium, stencil::Flat>> grid;
};

template <auto Exchange>
struct Idiom : Written {
  using Written::Written;
  void run() { with_grid(Exchange); }
};

template <bool Polls>
struct Overlapping : Written {
  using Written::Written;
  void step() {
    const auto work = [&](Halo::Triple first, Halo::Triple last) {
      d.sweep({first, {last[0] - first[0] + 1, last[1] - first[1] + 1, last[2] - first[2] + 1}});
    };
    with_grid([&](auto& own, double* u) { own.overlap(u, Polls, work); });
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define IDIOM(name)                                                \
  constexpr auto name = [](auto& own, double* u) { own.name(u); }; \
  const auto added_##name = Extend<Halo>().method<Idiom<name>>("written_" #name, "");
// NOLINTEND(bugprone-macro-parentheses)
IDIOM(pack_isend)
IDIOM(pack_waitany)
IDIOM(subarray)
IDIOM(persistent)
IDIOM(phases)
IDIOM(neighbor_alltoallv)
IDIOM(neighbor_alltoallw)
IDIOM(put)
IDIOM(shared_window)

const auto overlapping =
    Extend<Halo>()
        .method<Overlapping<false>>("written_overlap", "", {.with_key = "work"})
        .method<Overlapping<true>>("written_overlap_polling", "", {.with_key = "work"});

}  // namespace
