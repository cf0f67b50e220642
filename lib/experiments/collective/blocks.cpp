#include "experiments/collective/blocks.hpp"

namespace mpibench::experiments {
namespace {

/// Test data is indexed by offset from the buffer's address, plus a shift to keep it positive.
Stream stream_at(int rank, int64_t offset) { return {rank, 0, layout::Layout::max_bytes + offset}; }

}  // namespace

Blocks Blocks::in_place(Held held, int blocks_in) const {
  Blocks changed = *this;
  changed.held_ = held;
  changed.route_.blocks_in = blocks_in;
  return changed;
}

template <class Visit>
void Blocks::for_pieces(int block, int source, int taken, Visit visit) const {
  const int64_t extent = block_.extent();
  layout::walk(block_, [&](int64_t offset, int64_t bytes) {
    visit(in_.origin().slice(block * extent + offset, bytes),
          stream_at(source, taken * extent + offset));
  });
}

void Blocks::fill_held(Pass pass) const {
  for (int i = 0; i < held_.count; ++i) {
    for_pieces(held_.first + i, route_.rank, i, [&](Array piece, Stream stream) {
      fill_stream(piece.data(), piece.size(), stream, pass);
    });
  }
}

void Blocks::write(Pass pass) {
  fill_stream(out_.array().data(), out_.array().size(), stream_at(route_.rank, out_.first()), pass);
  fill_held(pass);
}

void Blocks::clear(Pass pass) {
  if (has_gaps()) fill_stream(in_.array().data(), in_.array().size(), gaps(), pass);
  for (int i = 0; i < route_.blocks_in; ++i) {
    for_pieces(i, route_.first_source + i, route_.taken, [&](Array piece, Stream stream) {
      fill_opposite(piece.data(), piece.size(), stream, pass);
    });
  }
  fill_held(pass);
}

Fault Blocks::check(Pass pass) {
  const Array all = in_.array();
  Fault fault;
  for (int i = 0; i < route_.blocks_in && !fault; ++i) {
    for_pieces(i, route_.first_source + i, route_.taken, [&](Array piece, Stream stream) {
      if (!fault) fault = check_received(piece, stream, pass);
      // Overwrite the checked block with the gaps' pattern, so that one pass checks all gaps.
      if (has_gaps())
        fill_stream(piece.data(), piece.size(), {route_.rank, 1, piece.data() - all.data()}, pass);
    });
  }
  if (!fault && has_gaps() && check_received(all, gaps(), pass)) fault = "a gap was written";
  if (!fault && check_received(out_.array(), stream_at(route_.rank, out_.first()), pass))
    fault = "memory that receives nothing was written";
  return fault;
}

}  // namespace mpibench::experiments
