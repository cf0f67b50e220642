#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiments/common/kit.hpp"
#include "support/text.hpp"

namespace mpibench::experiments {
namespace {

bool is_share(const Value& value) { return value.is_text() && trim(value.text()).ends_with('%'); }

Value check_receivers(const Value& value) {
  if (!is_share(value)) return integer_or_all(1)(value);
  const double share = value.fraction();
  if (share <= 0 || share > 1) value.fail("must be above 0% and at most 100%");
  return value.with(share == 1 ? std::string("all") : fmt::format("{:g}%", 100 * share));
}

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

/// Each receiver's bytes. Whatever the distribution, they add up to the size times the receivers.
std::vector<int64_t> chunk_sizes(const Context& context, int receivers) {
  if (const Value* counts = context.parameters.find("counts")) return counts->integers();
  const int64_t total = checked_multiply(*context.size, receivers);
  std::vector<int64_t> sizes(receivers, *context.size);
  const Value& distribution = context.parameters.at("distribution");
  if (distribution.is_word("even")) return sizes;

  const bool linear = distribution.is_word("linear");
  Random random(context.parameters.at("seed").integer());
  std::vector<double> weights(receivers);  // cumulative
  double sum = 0;
  for (int i = 0; i < receivers; ++i) weights[i] = sum += linear ? i + 1 : 1 - random.uniform();
  // Large totals are cut at multiples of 16, which MPI can count in a wider type.
  const int64_t grain = total > INT32_MAX && total % 16 == 0 ? 16 : 1;
  for (int i = 0; i < receivers; ++i) {
    const int64_t grains = total / grain;
    sizes[i] = std::llround(weights[i] / sum * static_cast<double>(grains)) * grain;
  }
  std::adjacent_difference(sizes.begin(), sizes.end(), sizes.begin());
  return sizes;
}

struct Dealt : Scatter {
  explicit Dealt(const Context& context) : Scatter(context) {
    root = static_cast<int>(context.parameters.at("root").integer());
    receivers = count_receivers(context.parameters, ranks);
    place = (rank - root + ranks) % ranks;
    receives = place < receivers;
    sizes = chunk_sizes(context, receivers);
    const int64_t total = std::accumulate(sizes.begin(), sizes.end(), int64_t{0}, checked_add);
    profile = {.bytes = total / receivers,
               .mean_bytes = static_cast<double>(total) / receivers,
               .root = root};
    even = std::ranges::count(sizes, sizes[0]) == receivers;
    unit = mpi::unit_for(
        total, std::reduce(sizes.begin(), sizes.end(), int64_t{0}, std::gcd<int64_t, int64_t>));

    source = memory.add(rank == root ? total : 0);
    copies = memory.add_scratch(rank == root && context.runs_any({"isend_copy"}) ? total : 0);
    chunk = memory.add(receives ? sizes[place] : 0);
    parcels.sends(source, {root});
    const auto before = sizes.begin() + std::min(place, receivers);
    parcels.receives(chunk, {root, 0, std::accumulate(sizes.begin(), before, int64_t{0})});
    mpi::to_count(std::ranges::max(sizes) / unit.bytes);  // so that all ranks skip alike
    last_start = (total - sizes.back()) / unit.bytes;
    count = static_cast<int>(chunk.size() / unit.bytes);
    if (rank != root) sizes = std::vector<int64_t>();
  }

  /// Calls `visit(receiver, offset)` for each receiver but the root.
  template <class Visit>
  void for_other_receivers(Visit visit) const {
    int64_t offset = sizes[0];
    for (int i = 1; i < receivers; offset += sizes[i++]) visit(i, offset);
  }
  void copy_own_chunk() const { std::memcpy(chunk.data(), source.data(), chunk.size()); }
  void receive_chunk() const {
    if (receives) MPI_Recv(chunk.data(), count, unit.type, root, tag, comm, MPI_STATUS_IGNORE);
  }

  bool even;
  int64_t last_start;
  Array copies;
};

/// MPI_Scatterv's counts and displacements, for a communicator in which the root has this rank.
struct Split {
  Split(const Dealt& d, int ranks, int root) {
    mpi::to_count(d.last_start);  // so that all ranks skip alike
    if (d.rank != d.root) return;
    counts.resize(ranks);
    starts.resize(ranks);
    counts[root] = d.count_of(0);
    d.for_other_receivers([&](int i, int64_t offset) {
      counts[(root + i) % ranks] = d.count_of(i);
      starts[(root + i) % ranks] = static_cast<int>(offset / d.unit.bytes);
    });
  }

  std::vector<int> counts, starts;
};

struct Scatterv {
  Dealt& d;
  Split split{d, d.ranks, d.root};

  void run() const {
    MPI_Scatterv(d.source.data(), split.counts.data(), split.starts.data(), d.unit.type,
                 d.chunk.data(), d.count, d.unit.type, d.root, d.comm);
  }
};

/// What the methods with a communicator of just the receivers share. The root is its rank 0.
struct AmongReceivers {
  Dealt& d;
  std::optional<Split> split = d.even ? std::nullopt : std::optional(Split(d, d.receivers, 0));

  mpi::Comm split_off() const {
    mpi::Comm receivers;
    MPI_Comm_split(d.comm, d.receives ? 0 : MPI_UNDEFINED, d.place, receivers.out());
    return receivers;
  }
  void scatter(MPI_Comm receivers) const {
    if (!d.receives) return;
    if (d.even) {
      MPI_Scatter(d.source.data(), d.count, d.unit.type, d.chunk.data(), d.count, d.unit.type, 0,
                  receivers);
    } else {
      MPI_Scatterv(d.source.data(), split->counts.data(), split->starts.data(), d.unit.type,
                   d.chunk.data(), d.count, d.unit.type, 0, receivers);
    }
  }
};

struct SubcommScatter : AmongReceivers {
  mpi::Comm receivers = split_off();

  explicit SubcommScatter(Dealt& data) : AmongReceivers{data} {}
  void run() const { scatter(receivers); }
};

struct SubcommSplit : AmongReceivers {
  explicit SubcommSplit(Dealt& data) : AmongReceivers{data} {}
  void run() const { scatter(split_off()); }
};

struct SubcommGroup : AmongReceivers {
  mpi::Group all;

  explicit SubcommGroup(Dealt& data) : AmongReceivers{data} { MPI_Comm_group(d.comm, all.out()); }
  void run() const {
    if (!d.receives) return;  // unlike a split, this needs only the members
    const int last = d.rank_of(d.receivers - 1);
    const bool wraps = last < d.root;
    int ranges[2][3] = {{d.root, wraps ? d.ranks - 1 : last, 1}, {0, last, 1}};
    mpi::Group members;
    MPI_Group_range_incl(all, wraps ? 2 : 1, ranges, members.out());
    mpi::Comm receivers;
    MPI_Comm_create_group(d.comm, members, tag, receivers.out());
    scatter(receivers);
  }
};

struct IsendLoop {
  Dealt& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.sizes.size());

  void run() {
    if (d.rank != d.root) return d.receive_chunk();
    d.for_other_receivers([&](int i, int64_t offset) {
      MPI_Isend(d.source.data() + offset, d.count_of(i), d.unit.type, d.rank_of(i), tag, d.comm,
                &requests[i - 1]);
    });
    d.copy_own_chunk();
    MPI_Waitall(d.receivers - 1, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct IsendCopy {
  Dealt& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.sizes.size());

  void run() {
    if (d.rank != d.root) return d.receive_chunk();
    d.for_other_receivers([&](int i, int64_t offset) {
      std::byte* copy = d.copies.data() + offset;
      std::memcpy(copy, d.source.data() + offset, d.sizes[i]);
      MPI_Isend(copy, d.count_of(i), d.unit.type, d.rank_of(i), tag, d.comm, &requests[i - 1]);
    });
    d.copy_own_chunk();
    MPI_Waitall(d.receivers - 1, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct SendLoop {
  Dealt& d;

  void run() const {
    if (d.rank != d.root) return d.receive_chunk();
    d.for_other_receivers([&](int i, int64_t offset) {
      MPI_Send(d.source.data() + offset, d.count_of(i), d.unit.type, d.rank_of(i), tag, d.comm);
    });
    d.copy_own_chunk();
  }
};

TeamRequest team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  const auto root = static_cast<int>(parameters.at("root").integer());
  request.min_ranks = std::max(root + 1, fixed_receivers(parameters).value_or(1));
  return request;
}

const auto declared =
    Declare<Dealt>(
        {.name = "scatter",
         .question = "How should an array be dealt out to some of the ranks?",
         .parameters = {{"receivers", "all",
                         "how many ranks get a chunk, from the root on and the root included: a "
                         "number, a share such as 50%, or all",
                         check_receivers},
                        choice("distribution", {"even", "linear", "random"}, "the chunks' sizes"),
                        {"counts", "", "each receiver's bytes, in place of sizes", list_of(size()),
                         true},
                        {"root", "0", "the rank that has the array", integer(0, max_ranks)},
                        seed_parameter("the random distribution"),
                        ranks_parameter(),
                        ranks_per_node_parameter()},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .team = team,
         .sized_by = sized_by_counts,
         .collective = true})
        .method<Scatterv>("scatterv", "MPI_Scatterv on all ranks, with zero counts for the rest",
                          {.setup = true})
        .method<SubcommScatter>("subcomm_scatter", "MPI_Scatter in a communicator that is kept",
                                {.setup = true})
        .method<SubcommSplit>("subcomm_split", "the same, with MPI_Comm_split and free each time",
                              {.setup = true})
        .method<SubcommGroup>("subcomm_group", "the same, with MPI_Comm_create_group each time",
                              {.setup = true})
        .method<IsendLoop>("isend_loop", "one MPI_Isend for each receiver, then MPI_Waitall",
                           {.setup = true})
        .method<IsendCopy>("isend_copy", "the same, from a copy of each chunk", {.setup = true})
        .method<SendLoop>("send_loop", "one MPI_Send for each receiver");

}  // namespace
}  // namespace mpibench::experiments
