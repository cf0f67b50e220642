#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "mpibench/mpi.hpp"
#include "support/checked.hpp"

namespace mpibench::layout {

struct Contiguous;
struct Vector;
struct Indexed;
struct Subarray;
struct Darray;
struct Struct;
struct Resized;

/// The bytes from `lower` up to, but not including, `upper`.
struct Bounds {
  int64_t lower = 0;
  int64_t upper = 0;

  int64_t span() const { return upper - lower; }
};

inline Bounds hull(Bounds a, Bounds b) {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)};
}

inline Bounds shifted(Bounds bounds, int64_t by) { return {bounds.lower + by, bounds.upper + by}; }

/// Where the elements of a message lie in memory: a tree of MPI's type constructors. It is
/// immutable and cheap to copy.
class Layout {
 public:
  using Node =
      std::variant<const Element*, Contiguous, Vector, Indexed, Subarray, Darray, Struct, Resized>;

  /// No size or bound passes this, so sums of offsets along a path of the tree cannot overflow.
  static constexpr int64_t max_bytes = int64_t{1} << 56;

  explicit Layout(const Element& element);
  /// Throws InputError, with no place, if the size or a bound passes `max_bytes`.
  explicit Layout(Node node);

  const Node& node() const;
  /// Payload bytes.
  int64_t size() const;
  /// MPI's lower and upper bound, which say where the next copy goes.
  Bounds bounds() const;
  int64_t extent() const { return bounds().span(); }
  /// The first and last byte touched, from the buffer's address. The first may be negative.
  Bounds true_bounds() const;
  int alignment() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

/// What a stride or an offset counts: extents of the inner layout, or bytes (MPI's `h` types).
enum class Unit { extents, bytes };

struct Contiguous {
  int64_t count;
  Layout of;
};

struct Vector {
  int64_t count;
  int64_t block;
  int64_t stride;
  Unit unit;
  Layout of;

  int64_t byte_stride() const {
    return checked_multiply(stride, unit == Unit::bytes ? 1 : of.extent());
  }
};

struct Indexed {
  std::vector<int64_t> blocks;  // one for each offset, or one for all
  std::vector<int64_t> offsets;
  Unit unit;
  Layout of;

  bool is_uniform() const { return blocks.size() == 1; }
  int64_t block(size_t i) const { return blocks[is_uniform() ? 0 : i]; }
  int64_t byte_offset(size_t i) const {
    return checked_multiply(offsets[i], unit == Unit::bytes ? 1 : of.extent());
  }
};

struct Subarray {
  enum class Order { c, fortran };
  struct Axis {
    int64_t length;
    int64_t taken;
    int64_t start;
  };

  std::vector<Axis> axes;
  Order order;
  Layout of;

  /// The same elements as nested vectors at an offset, for code that needs no case for subarrays.
  Layout as_vectors() const;
};

/// One process's part of an array that is dealt out over a grid of processes.
struct Darray {
  enum class Distribution { block, cyclic, none };
  struct Axis {
    int64_t length;
    Distribution distribution;
    /// 0 for MPI's default.
    int64_t block;
    int64_t processes;
  };

  std::vector<Axis> axes;
  int64_t rank;
  Subarray::Order order;
  Layout of;

  /// The same elements as nested vectors at an offset, as Subarray::as_vectors() gives.
  Layout as_vectors() const;
};

/// Its extent is rounded up to its alignment, as in C.
struct Struct {
  struct Member {
    Layout of;
    int64_t block = 1;
    int64_t offset = 0;
  };

  std::vector<Member> members;

  /// Adds a member behind the last one, with C's padding.
  void append(const Layout& of, int64_t block = 1);
};

struct Resized {
  int64_t lower;
  int64_t extent;
  Layout of;
};

/// Makes one visitor of a lambda for each kind of node.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
decltype(auto) match(const Layout& layout, Cases... cases) {
  return std::visit(Overloaded<Cases...>{cases...}, layout.node());
}

/// Whether the layout, or any that it is made of, passes the test.
bool any_part(const Layout& layout, bool (*test)(const Layout&));

}  // namespace mpibench::layout
