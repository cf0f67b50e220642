#include "experiments/transpose/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "support/text.hpp"

mpibench::Transpose::Transpose(const Context& context)
    : Workload(context),
      element(parse_element(context.parameters.at("type"))),
      reorder(context.parameters.at("reorder").boolean()) {}

namespace mpibench::experiments {
namespace {

using Extents = std::vector<int64_t>;

int64_t product_of(const Extents& shape, int64_t first = 1) {
  return std::accumulate(shape.begin(), shape.end(), first, checked_multiply);
}

/// The largest shape of these proportions that has at most `elements`.
Extents scaled(const Extents& given, int64_t elements) {
  const auto with_longest = [&, longest = std::ranges::max(given)](int64_t length) {
    Extents shape = given;
    for (int64_t& side : shape)
      side = std::max<int64_t>((side * length + longest / 2) / longest, 1);
    return shape;
  };
  int64_t fitting = 0;
  for (int64_t step = 1 << 30; step > 0; step /= 2) {
    const Extents shape = with_longest(fitting + step);
    if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()) <=
        static_cast<double>(elements))
      fitting += step;
  }
  return with_longest(fitting);
}

/// `length` steps of `width` each, dealt out so that the first shares are the longer ones.
Transpose::Share share_of(int64_t length, int64_t width, int64_t place, int64_t places) {
  const int64_t each = length / places, longer = length % places;
  return {(place * each + std::min(place, longer)) * width,
          (each + (place < longer ? 1 : 0)) * width};
}

}  // namespace

TeamRequest transpose_team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  const size_t dimensions = parameters.at("shape").items().size();
  if (dimensions != 2 && dimensions != 3) parameters.at("shape").fail("needs 2 or 3 dimensions");
  const Value* given = parameters.find("process_grid");
  if (given == nullptr) return request;
  if (given->items().size() >= dimensions)
    given->fail("takes one number for slabs, or two for pencils of a 3-D `shape`");
  const int64_t ranks = product_of(given->integers());
  if (ranks > max_ranks) given->fail(fmt::format("has more than {} ranks", max_ranks));
  if (request.count.value_or(ranks) != ranks)
    given->fail(fmt::format("has {}, and `ranks` is {}", plural(ranks, "rank"), *request.count));
  request.count = request.min_ranks = static_cast<int>(ranks);
  return request;
}

TransposeData::TransposeData(const Context& context) : Transpose(context) {
  Extents shape = context.parameters.at("shape").integers();
  if (context.size) {
    shape = scaled(shape, *context.size / element.size);
    remark = fmt::format("shape {}", fmt::join(shape, "×"));
  }
  profile.bytes = product_of(shape, element.size);

  const Value* given = context.parameters.find("process_grid");
  const Extents grid = given != nullptr ? given->integers() : Extents{ranks};
  const bool has_pencils = grid.size() == 2;
  members = static_cast<int>(grid.back());
  member = rank % members;
  const int64_t most_planes = has_pencils ? share_of(shape[0], 1, 0, grid[0]).count : 1;
  if (has_pencils) {
    planes = share_of(shape[0], 1, rank / members, grid[0]).count;
    shape.erase(shape.begin());
  }
  const int64_t depth = shape.size() == 3 ? shape[2] : 1;
  all_rows = shape[0];
  all_columns = shape[1] * depth;
  for (int i = 0; i < members; ++i) {
    rows.push_back(share_of(shape[0], 1, i, members));
    columns.push_back(share_of(shape[1], depth, i, members));
  }
  // Rank 0 has the most. If its counts overflow, all ranks must skip.
  mpi::to_count(most_planes * std::max(rows[0].count * all_columns, all_rows * columns[0].count));

  before = memory.add(planes * rows[member].count * all_columns * element.size);
  after = memory.add(planes * all_rows * columns[member].count * element.size);
  payload_.emplace(payload_from(before));
}

void TransposeData::prepare() {
  if (members < ranks) MPI_Comm_split(comm, rank / members, member, own_group_.out());
  group = members < ranks ? own_group_ : comm;
}

Stream TransposePayload::stream_at(int64_t plane, int64_t row, int64_t column) const {
  return {stream_, 0, ((plane * d.all_rows + row) * d.all_columns + column) * d.element.size};
}

void TransposePayload::write(Pass pass) {
  const int64_t bytes = d.rows[d.member].count * d.all_columns * d.element.size;
  for (int64_t plane = 0; plane < d.planes; ++plane)
    fill_stream(before_.data() + plane * bytes, bytes, stream_at(plane, d.rows[d.member].first, 0),
                pass);
}

template <class Visit>
void TransposePayload::for_each_piece(Pass pass, Visit visit) const {
  const auto [first, count] = d.columns[d.member];
  const int64_t size = d.element.size, piece = d.reorder ? 1 : count;
  std::vector<std::byte> right(count * size);
  for (int64_t plane = 0; plane < d.planes; ++plane) {
    std::byte* const matrix = d.after.data() + plane * d.all_rows * count * size;
    for (int64_t row = 0; row < d.all_rows; ++row) {
      fill_stream(right.data(), std::ssize(right), stream_at(plane, row, first), pass);
      for (int64_t column = 0; column < count; column += piece) {
        visit(matrix + (d.reorder ? column * d.all_rows + row : row * count) * size,
              std::span(right).subspan(column * size, piece * size), row, first + column);
      }
    }
  }
}

void TransposePayload::clear(Pass pass) {
  for_each_piece(pass, [](std::byte* place, std::span<const std::byte> right, int64_t, int64_t) {
    std::ranges::transform(right, place, [](std::byte byte) { return ~byte; });
  });
}

Fault TransposePayload::check(Pass pass) {
  Fault fault;
  for_each_piece(pass, [&](const std::byte* place, std::span<const std::byte> right, int64_t row,
                           int64_t column) {
    const auto same = std::mismatch(right.begin(), right.end(), place).first - right.begin();
    if (same < std::ssize(right) && !fault)
      fault = fmt::format("the element of row {} and column {} is wrong", row,
                          column + same / d.element.size);
  });
  const int64_t bytes = d.rows[d.member].count * d.all_columns * d.element.size;
  for (int64_t plane = 0; plane < d.planes && !fault; ++plane) {
    if (check_received(before_.slice(plane * bytes, bytes),
                       stream_at(plane, d.rows[d.member].first, 0), pass))
      fault = "the send buffer was written";
  }
  return fault;
}

}  // namespace mpibench::experiments
