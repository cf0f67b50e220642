#include "experiments/scatter/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "experiments/common/defects.hpp"
#include "layout/datatype.hpp"
#include "layout/overlap.hpp"
#include "layout/parse.hpp"
#include "layout/signature.hpp"
#include "support/text.hpp"

namespace mpibench::experiments {

namespace {

bool is_share(const Value& value) { return value.is_text() && trim(value.text()).ends_with('%'); }

/// The receivers, as far as the parameters give them without the number of ranks.
std::optional<int> fixed_receivers(const Value& parameters) {
  const Value& receivers = parameters.at("receivers");
  if (const Value* counts = parameters.find("counts")) {
    if (!receivers.is_word("all")) receivers.fail("'counts' gives the receivers already");
    const Value& distribution = parameters.at("distribution");
    if (!distribution.is_word("even")) distribution.fail("'counts' gives the chunks already");
    return static_cast<int>(counts->items().size());
  }
  return receivers.is_text() ? std::nullopt : std::optional(static_cast<int>(receivers.integer()));
}

int count_receivers(const Value& parameters, int ranks) {
  if (const auto fixed = fixed_receivers(parameters)) return *fixed;
  const Value& receivers = parameters.at("receivers");
  if (!is_share(receivers)) return ranks;
  return std::max(1, static_cast<int>(std::ceil(receivers.fraction() * ranks - 1e-9)));
}

/// Each receiver's items. Whatever the distribution, they add up to the size times the receivers.
std::vector<int64_t> chunk_sizes(const Context& context, int receivers, int64_t item_bytes) {
  if (const Value* counts = context.parameters.find("counts")) return counts->integers();
  const int64_t total = checked_multiply(*context.size / item_bytes, receivers);
  std::vector<int64_t> sizes(receivers, *context.size / item_bytes);
  const Value& distribution = context.parameters.at("distribution");
  if (distribution.is_word("even")) return sizes;

  const bool linear = distribution.is_word("linear");
  Random random(context.parameters.at("seed").integer());
  std::vector<double> weights(receivers);  // cumulative
  double sum = 0;
  for (int i = 0; i < receivers; ++i) weights[i] = sum += linear ? i + 1 : 1 - random.uniform();
  // Large totals are cut at multiples of 16, which MPI can count in a wider type.
  const int64_t grain = item_bytes == 1 && total > INT32_MAX && total % 16 == 0 ? 16 : 1;
  for (int i = 0; i < receivers; ++i) {
    const int64_t grains = total / grain;
    sizes[i] = std::llround(weights[i] / sum * static_cast<double>(grains)) * grain;
  }
  std::adjacent_difference(sizes.begin(), sizes.end(), sizes.begin());
  return sizes;
}

}  // namespace

Value check_receivers(const Value& value) {
  if (!is_share(value)) return integer_or_all(1)(value);
  const double share = value.fraction();
  if (share <= 0 || share > 1) value.fail("must be above 0% and at most 100%");
  return value.with(share == 1 ? std::string("all") : fmt::format("{:g}%", 100 * share));
}

TeamRequest scatter_team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  const auto root = static_cast<int>(parameters.at("root").integer());
  request.min_ranks = std::max(root + 1, fixed_receivers(parameters).value_or(1));
  return request;
}

ScatterData::ScatterData(const Context& context) : Scatter(context) {
  const Value* written = context.parameters.find("layout");
  if (written != nullptr) one_ = layout::parse(*written);
  if (one_ && one_->size() == 0) written->fail("holds no data");
  const int64_t item_bytes = one_ ? one_->size() : 1;

  root = static_cast<int>(context.parameters.at("root").integer());
  receivers = count_receivers(context.parameters, ranks);
  place = (rank - root + ranks) % ranks;
  receives = place < receivers;
  sizes = chunk_sizes(context, receivers, item_bytes);
  for (int64_t& size : sizes) size = checked_multiply(size, item_bytes);

  const int64_t total = std::accumulate(sizes.begin(), sizes.end(), int64_t{0}, checked_add);
  const int64_t before =
      std::accumulate(sizes.begin(), sizes.begin() + std::min(place, receivers), int64_t{0});
  profile = {.bytes = total / receivers,
             .mean_bytes = static_cast<double>(total) / receivers,
             .root = root};
  even = std::ranges::count(sizes, sizes[0]) == receivers;
  total_bytes = total;

  if (one_) {
    all_ = written->blame([&] {
      return layout::Layout(layout::Contiguous{total / item_bytes, *one_});
    });
    if (written->blame([&] { return layout::overlaps(*all_); })) {
      written->fail(
          "its items overlap, and MPI forbids a scatter to read a byte twice; check its extent");
    }
    place_items(total, before);
  } else {
    unit = mpi::unit_for(
        total, std::reduce(sizes.begin(), sizes.end(), int64_t{0}, std::gcd<int64_t, int64_t>));
    item = unit.type;
    extent = unit.bytes;
    source = memory.add(rank == root ? total : 0);
    chunk = memory.add(receives ? sizes[place] : 0);
    parcels.sends(source, {root});
    parcels.receives(chunk, {root, 0, before});
  }

  mpi::to_count(std::ranges::max(sizes) / unit.bytes);  // on overflow, all ranks must skip
  last_start = (total - sizes.back()) / unit.bytes;
  count = static_cast<int>(chunk.size() / unit.bytes);
  if (rank != root) sizes = std::vector<int64_t>();
}

void ScatterData::place_items(int64_t total, int64_t before) {
  unit.bytes = mpi::to_count(one_->size());
  extent = one_->extent();
  const int64_t bytes = receives ? sizes[place] : 0;
  const Placed from = rank == root ? Placed(memory, all_->true_bounds())
                                   : Placed::elsewhere(memory, all_->true_bounds());
  const Placed to(memory, {0, bytes});
  source = from.origin();
  chunk = to.array();

  layout::Struct own;
  own.members.push_back({*one_, bytes / unit.bytes, before / unit.bytes * extent});
  gathered_.emplace(rank, root,
                    LayoutPayload::End{from, std::bind_front(layout::walk, layout::Layout(own))},
                    LayoutPayload::End{to, [bytes](const auto& visit) { visit(0, bytes); }});
  memory.expect(LayoutPayload::window_for(total));
}

void ScatterData::prepare() {
  if (!one_) return;
  item = spread_ = layout::make_datatype(*one_);
  unit.type = dense_ = layout::make_datatype(layout::without_gaps(*one_));
  if (rank == root) packer_.emplace(*all_);
}

std::optional<Defect> ScatterData::defect(std::string_view method) const {
  const bool packs = method == "isend_copy" || method == "pack_scatterv";
  return one_ && !packs ? defect_of_datatype(*one_) : std::nullopt;
}

std::vector<Described::Part> ScatterData::parts() const {
  if (!one_) return {};
  return {{"item", *one_}};
}

}  // namespace mpibench::experiments
