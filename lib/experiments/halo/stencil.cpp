#include "experiments/halo/stencil.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mpibench::experiments {

template <class Visit>
void Stencil::for_each_row(const Box& box, Visit visit) const {
  for (int64_t variable = 0; variable < variables_; ++variable) {
    for (int64_t z = box.start[0]; z < box.start[0] + box.count[0]; ++z) {
      for (int64_t y = box.start[1]; y < box.start[1] + box.count[1]; ++y) {
        visit(((variable * shape_[0] + z) * shape_[1] + y) * shape_[2] + box.start[2]);
      }
    }
  }
}

template <class T, int Points>
void Stencil::run(const Stencil& sweep, const std::byte* from, std::byte* to, const Box& box) {
  std::array<int64_t, Points> offsets{};
  std::ranges::copy(sweep.offsets_, offsets.begin());
  const int length = box.count[2];
  sweep.for_each_row(box, [&](int64_t row) {
    const T* in = reinterpret_cast<const T*>(from) + row;
    T* out = reinterpret_cast<T*>(to) + row;
#pragma omp simd
    for (int x = 0; x < length; ++x) {
      T sum = in[x];
#pragma GCC unroll 27
      for (int i = 1; i < Points; ++i) sum += in[x + offsets[i]];
      out[x] = sum * (T{1} / Points);
    }
  });
}

template <class T>
Stencil::Kernel Stencil::choose() const {
  const size_t points = offsets_.size();
  return points == 3   ? run<T, 3>
         : points == 5 ? run<T, 5>
         : points == 7 ? run<T, 7>
         : points == 9 ? run<T, 9>
                       : run<T, 27>;
}

Stencil::Stencil(const Geometry& geometry, const Element& element, int variables)
    : variables_(variables), is_double_(element.size == sizeof(double)) {
  for (int axis = 0; axis < 3; ++axis)
    shape_[axis] = geometry.cells[axis] + 2 * geometry.ghost[axis];
  for (const auto& [z, y, x] : geometry.directions) {
    const auto [deep, high, wide] = geometry.ghost;
    offsets_.push_back((int64_t{z} * deep * shape_[1] + int64_t{y} * high) * shape_[2] +
                       int64_t{x} * wide);
  }
  kernel_ = is_double_ ? choose<double>() : choose<float>();
}

bool Stencil::holds(const std::byte* from, const std::byte* to, const Box& box) const {
  const auto at = [&](const std::byte* grid, int64_t cell) -> double {
    return is_double_ ? reinterpret_cast<const double*>(grid)[cell]
                      : reinterpret_cast<const float*>(grid)[cell];
  };
  bool right = true;
  for_each_row(box, [&](int64_t row) {
    for (int64_t cell = row; cell < row + box.count[2]; ++cell) {
      double sum = 0;
      for (const int64_t offset : offsets_) sum += at(from, cell + offset);
      // The cells are small whole numbers, so a wrong one moves the sum by 1 or more.
      right = right && std::abs(at(to, cell) * static_cast<double>(offsets_.size()) - sum) < 0.5;
    }
  });
  return right;
}

}  // namespace mpibench::experiments
