#pragma once

#include <optional>
#include <vector>

#include "layout/layout.hpp"
#include "mpibench/value.hpp"

namespace mpibench::experiments {

/// The layouts at the two ends of a `datatype` point.
struct Ends {
  layout::Layout sent;
  layout::Layout received;
  /// Whether one layout was given for both.
  bool alike = false;
};

/// The layout parameter that is complete and so fixes the size, if there is one.
const Value* complete_layout(const Value& parameters);

/// Refuses layouts that MPI forbids as a send and its receive.
Ends read_ends(const Value& parameters, std::optional<int64_t> size);

/// Bytes that lie side by side at both ends.
struct Piece {
  int64_t from;
  int64_t to;
  int bytes;
};

/// Cuts the message into such pieces. Throws Skip if they are too many to send one by one.
std::vector<Piece> common_pieces(const Ends& ends);

}  // namespace mpibench::experiments
