#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "layout/walk.hpp"
#include "mpibench/payload.hpp"

namespace mpibench::experiments {

/// The memory that a layout's bytes lie in.
class Placed {
 public:
  Placed(Memory& memory, layout::Bounds touched);
  /// Allocates nothing: it only gives the offsets that the layout has on another rank.
  static Placed elsewhere(Memory& memory, layout::Bounds touched);

  /// The address that MPI is given. It starts a page, and may lie outside the array.
  std::byte* data() const { return array_.data() - first_; }
  Array origin() const { return array_.slice(-first_, array_.size() + first_); }
  Array array() const { return array_; }
  /// The offset from data() at which the array starts.
  int64_t first() const { return first_; }

 private:
  int64_t first_;
  Array array_;
};

/// The payload of a message that is gathered from one layout and scattered into another. Every gap
/// has to keep its bytes.
class LayoutPayload : public Payload {
 public:
  struct End {
    Placed place;
    /// Visits the message's blocks in order.
    std::function<void(const layout::BlockVisitor&)> walk;
  };

  LayoutPayload(int rank, int peer, End source, End destination)
      : rank_(rank),
        peer_(peer),
        source_(std::move(source)),
        destination_(std::move(destination)) {}

  /// How much of the expected message is held at a time.
  static int64_t window_for(int64_t bytes) {
    return std::min(bytes, std::max<int64_t>(bytes / 8 + 1, 16 << 20));
  }

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  Stream gaps() const { return {rank_, 1}; }
  /// Calls `visit(offset, bytes, expected, place in the message)` for the destination's blocks.
  template <class Visit>
  void with_expected(Pass pass, Visit visit) const;

  int rank_;
  int peer_;
  End source_;
  End destination_;
};

}  // namespace mpibench::experiments
