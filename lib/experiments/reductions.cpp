#include "experiments/common/reduction.hpp"
#include "system/mpi/newer_calls.hpp"

namespace mpibench::experiments {
namespace {

struct ReductionsData : Reductions, Payload, KnownDefects {
  explicit ReductionsData(const Context& context) : Reductions(context) {
    const Element& element = reduced_element(context.parameters.at("type"));
    const Op chosen = read_op(context.parameters.at("op"), element);
    calls = static_cast<int>(context.parameters.at("calls").integer());
    count = mpi::to_count(*context.size / element.size);
    type = element.type;
    op = handle_of(chosen);
    bytes = count * extent_of(element);
    profile.bytes = int64_t{count} * element.size;
    profile.streams = calls;
    known_defect = defect_of_reduction(chosen, element);
    for (int i = 0; i < calls; ++i) {
      sources.push_back(memory.add(bytes));
      results.push_back(memory.add(bytes));
      each.emplace_back(*this, Operands(element, chosen, ranks), sources[i], results[i],
                        Ranks{0, ranks});
    }
  }

  Payload& payload() override { return *this; }
  // Each call has values of its own, so that a result in the wrong place is noticed.
  void write(Pass pass) override {
    for (int i = 0; i < calls; ++i) each[i].write(pass * calls + i);
  }
  void clear(Pass pass) override {
    for (int i = 0; i < calls; ++i) each[i].clear(pass * calls + i);
  }
  Fault check(Pass pass) override {
    for (int i = 0; i < calls; ++i) {
      if (const Fault fault = each[i].check(pass * calls + i))
        return "in call " + std::to_string(i + 1) + ", " + *fault;
    }
    return std::nullopt;
  }
  std::optional<Defect> defect(std::string_view /*method*/) const override { return known_defect; }

  /// The memory that one call's values take.
  int64_t bytes;
  std::vector<Reduction> each;
  std::optional<Defect> known_defect;
};

struct Separate {
  ReductionsData& d;

  void run() const {
    for (int i = 0; i < d.calls; ++i)
      MPI_Allreduce(d.sources[i].data(), d.results[i].data(), d.count, d.type, d.op, d.comm);
  }
};

struct Merged {
  struct Buffers {
    explicit Buffers(ReductionsData& d)
        : out(d.memory.add_scratch(d.calls * d.bytes)), in(d.memory.add_scratch(out.size())) {}

    Array out, in;
  };

  ReductionsData& d;
  Buffers all = buffers<Buffers>(d);
  int count = mpi::to_count(int64_t{d.calls} * d.count);

  void run() const {
    for (int i = 0; i < d.calls; ++i)
      std::memcpy(all.out.data() + i * d.bytes, d.sources[i].data(), d.bytes);
    MPI_Allreduce(all.out.data(), all.in.data(), count, d.type, d.op, d.comm);
    for (int i = 0; i < d.calls; ++i)
      std::memcpy(d.results[i].data(), all.in.data() + i * d.bytes, d.bytes);
  }
};

struct Nonblocking {
  ReductionsData& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.calls);

  void run() {
    for (int i = 0; i < d.calls; ++i) {
      MPI_Iallreduce(d.sources[i].data(), d.results[i].data(), d.count, d.type, d.op, d.comm,
                     &requests[i]);
    }
    MPI_Waitall(d.calls, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct Persistent {
  std::vector<mpi::PersistentRequest> owners;
  std::vector<MPI_Request> requests;

  explicit Persistent(ReductionsData& d) {
    d.require_fixed_buffers();
    if (!mpi::has_persistent_collectives()) throw Skip(mpi::no_persistent_collectives);
    for (int i = 0; i < d.calls; ++i) {
      MPI_Allreduce_init(d.sources[i].data(), d.results[i].data(), d.count, d.type, d.op, d.comm,
                         MPI_INFO_NULL, owners.emplace_back().out());
    }
    requests.assign(owners.begin(), owners.end());
  }
  void run() {
    for (MPI_Request& request : requests) MPI_Start(&request);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
};

const auto declared_reductions =
    Declare<ReductionsData>(
        {.name = "reductions",
         .question = "How should several allreduces in a row be made?",
         .parameters = {job_parameter(
                            {"calls", "4", "how many; a size is that of one", integer(1, 1000)}),
                        {"type", "f64", "the type that is reduced", reducible()},
                        op_parameter(),
                        groups_parameter(),
                        ranks_parameter(),
                        ranks_per_node_parameter(),
                        spread_parameter(),
                        nodes_parameter()},
         .sizes = "{from=8, to=512KiB, factor=4}",
         .team = group_team,
         .collective = true,
         .timed = [](const Value&) { return "all the allreduces together"; },
         .ways = {{"one call after the other", {"separate"}},
                  {"one merged call", {"merged"}},
                  {"nonblocking calls", {"nonblocking"}}}})
        .method<Separate>("separate", "one MPI_Allreduce after the other")
        .method<Merged>("merged", "copy the values side by side, and make one MPI_Allreduce")
        .method<Nonblocking>("nonblocking", "one MPI_Iallreduce for each, then MPI_Waitall")
        .method<Persistent>("persistent", "MPI_Allreduce_init once for each, then MPI_Start",
                            {.setup = true});

}  // namespace
}  // namespace mpibench::experiments
