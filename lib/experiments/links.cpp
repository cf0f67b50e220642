#include "experiments/common/kit.hpp"

namespace mpibench::experiments {
namespace {

enum class Test { pairs, bisection, bandwidth, two_way };
const std::vector<std::string> test_names{"pairs", "bisection", "bandwidth", "two_way"};

Test test_of(const Value& parameters) {
  const Value* name = parameters.find("test");
  if (name == nullptr) return Test::pairs;
  return static_cast<Test>(std::ranges::find(test_names, name->text()) - test_names.begin());
}

/// That of osu_bw and osu_bibw.
constexpr int window = 64;

struct Links : Paired {
  explicit Links(const Context& context)
      : Paired(context),
        test(test_of(context.parameters)),
        message(*context.size),
        out(memory.add(*context.size)),
        in(memory.add(*context.size)) {
    profile.bytes = *context.size;
    profile.operations = test == Test::pairs ? 2 : test == Test::bisection ? 1 : window;
    // Of the slowest pair, times the pairs that two nodes have.
    profile.streams = (test == Test::bisection || test == Test::two_way ? 2 : 1) *
                      pair_team(context.parameters).ranks_per_node.value_or(1);
    parcels.sends(out, {rank});
    if (test != Test::bandwidth || !leads) parcels.receives(in, {peer});
  }

  const Test test;
  mpi::Bytes message;
  Array out, in;
};

struct Send {
  Links& d;
  std::array<MPI_Request, window + window> requests{};

  void run() {
    const auto [n, type] = d.message;
    if (d.test == Test::bisection) {
      MPI_Sendrecv(d.out.data(), n, type, d.peer, tag, d.in.data(), n, type, d.peer, tag, d.comm,
                   MPI_STATUS_IGNORE);
    } else if (d.test == Test::pairs) {
      if (d.leads) MPI_Send(d.out.data(), n, type, d.peer, tag, d.comm);
      MPI_Recv(d.in.data(), n, type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
      if (!d.leads) MPI_Send(d.out.data(), n, type, d.peer, tag, d.comm);
    } else {
      run_window(d.test == Test::two_way);
    }
  }

  void run_window(bool both_ways) {
    const auto [n, type] = d.message;
    int pending = 0;
    for (int i = 0; i < window && (both_ways || !d.leads); ++i)
      MPI_Irecv(d.in.data(), n, type, d.peer, tag, d.comm, &requests[pending++]);
    for (int i = 0; i < window && (both_ways || d.leads); ++i)
      MPI_Isend(d.out.data(), n, type, d.peer, tag, d.comm, &requests[pending++]);
    MPI_Waitall(pending, requests.data(), MPI_STATUSES_IGNORE);
    if (both_ways) return;
    if (d.leads) MPI_Recv(nullptr, 0, MPI_BYTE, d.peer, tag + 1, d.comm, MPI_STATUS_IGNORE);
    if (!d.leads) MPI_Send(nullptr, 0, MPI_BYTE, d.peer, tag + 1, d.comm);
  }
};

TeamRequest team(const Value& parameters) {
  const bool bisection = test_of(parameters) == Test::bisection;
  TeamRequest request = pair_team(parameters);
  request.kind = bisection ? TeamRequest::Kind::bisection : TeamRequest::Kind::round_robin;
  request.most_heats = static_cast<int>(parameters.at("max_rounds").integer());
  request.one_at_a_time = !bisection && is_set(parameters, "alone");
  return request;
}

const char* timed(const Value& parameters) {
  const Test test = test_of(parameters);
  if (test == Test::pairs) return "half a round trip";
  return test == Test::bisection ? "a two-way exchange" : "one message of a window";
}

const auto declared =
    Declare<Links>(
        {.name = "links",
         .question = "Is any node, or any link between two nodes, slower than the rest?",
         .parameters = {choice("test", test_names,
                               "a round trip between every two nodes, both halves at once, or a "
                               "window between every two nodes, one way or two"),
                        {"max_rounds", "31",
                         "the most rounds of disjoint pairs; n nodes need n - 1", integer(1), false,
                         Parameter::Column::none},
                        switch_parameter("alone", "measure one pair at a time"),
                        placement_parameter(),
                        pairs_per_node_parameter(),
                        nodes_parameter()},
         .sizes = "[8, 1MiB]",
         .team = team,
         .timed = timed,
         .standard = true})
        .method<Send>(
            "send", "MPI_Send and MPI_Recv; in a bisection, MPI_Sendrecv; in a window, MPI_Isend");

}  // namespace

}  // namespace mpibench::experiments
