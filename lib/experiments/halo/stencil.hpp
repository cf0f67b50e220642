#pragma once

#include <cstddef>
#include <vector>

#include "experiments/halo/geometry.hpp"

namespace mpibench::experiments {

/// The work: each cell becomes the mean of itself and of the cells that lie `ghost` away, in each
/// direction of the stencil.
class Stencil {
 public:
  Stencil(const Geometry& geometry, const Element& element, int variables);

  void operator()(const std::byte* from, std::byte* to, const Box& box) const {
    kernel_(*this, from, to, box);
  }
  /// Whether `to` holds the sweep of the box.
  bool holds(const std::byte* from, const std::byte* to, const Box& box) const;
  /// How many cells from the centre each point lies.
  const std::vector<int64_t>& offsets() const { return offsets_; }

 private:
  using Kernel = void (*)(const Stencil&, const std::byte*, std::byte*, const Box&);

  template <class T, int Points>
  static void run(const Stencil& sweep, const std::byte* from, std::byte* to, const Box& box);
  template <class T>
  Kernel choose() const;
  template <class Visit>
  void for_each_row(const Box& box, Visit visit) const;

  Triple shape_;
  int variables_;
  bool is_double_;
  std::vector<int64_t> offsets_{0};
  Kernel kernel_;
};

}  // namespace mpibench::experiments
