#pragma once

#include <array>
#include <vector>

#include "layout/pack/kernels.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/pattern.hpp"

namespace mpibench::layout {

/// A node of a pattern, with the kernels that copy it. Arrays of two go by Direction.
struct TunedPacker::Step {
  explicit Step(Pattern pattern);
  Step(Step&&) = default;  // no copies, since `all` points into `index`

  const Step& item() const { return parts.front(); }
  /// Chooses the kernels of this step, and of those within it.
  void adopt(Direction way, Style chosen);

  Pattern::Kind kind;
  int64_t offset;
  int64_t size;
  int64_t count;
  int64_t stride;
  /// So few and short runs that a loop around the step had better go inside each of them.
  bool is_record;
  std::array<CopyKernels, 2> copy;                       // of a run
  std::array<VectorKernel, 2> vector{}, usual_vector{};  // of a strided step
  Shuffle shuffle;
  std::array<Style, 2> style{};

  /// Of a step that one kernel call copies whole, and that call's arguments.
  std::array<CopyKernels::Blocks, 2> direct{};
  Items all;
  int64_t block = 0;
  std::vector<std::int32_t> index;  // of a listed step
  std::vector<int64_t> offsets;     // of a ragged step
  std::vector<int64_t> starts;      // where each ragged entry or part begins when packed; the end
  std::vector<Step> parts;
};

}  // namespace mpibench::layout
