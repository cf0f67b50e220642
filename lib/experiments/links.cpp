#include "experiments/common/kit.hpp"

namespace mpibench::experiments {
namespace {

using Test = Links::Test;
const std::vector<std::string> test_names{"pairs", "bisection", "bandwidth", "two_way"};

Test test_of(const Value& parameters) {
  const auto name = std::ranges::find(test_names, parameters.at("test").text());
  return static_cast<Test>(name - test_names.begin());
}

/// The time is the slowest pair's. The rate counts the messages of all pairs between two nodes.
int count_streams(const Value& parameters, int /*ranks*/) {
  const Test test = test_of(parameters);
  return (test == Test::bisection || test == Test::two_way ? 2 : 1) *
         pair_team(parameters).ranks_per_node.value_or(1);
}

constexpr int window = Links::window;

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
  request.most_pairings = static_cast<int>(parameters.at("max_rounds").integer());
  request.one_at_a_time = !bisection && is_set(parameters, "alone");
  return request;
}

const char* timed(const Value& parameters) {
  const Test test = test_of(parameters);
  if (test == Test::pairs) return "half a round trip";
  return test == Test::bisection ? "a two-way exchange" : "one message of a window";
}

const auto declared_links =
    Declare<Links>(
        {.name = "links",
         .question = "Is any node, or any link between two nodes, slower than the rest?",
         .parameters = {choice("test", test_names,
                               "a round trip between every two nodes, both halves at once, or a "
                               "window between every two nodes, one way or two"),
                        {"max_rounds", "31",
                         "the most times that the nodes are paired anew; n nodes need n - 1",
                         integer(1), false, Parameter::Column::none},
                        switch_parameter("alone", "measure one pair at a time"),
                        placement_parameter(),
                        pairs_per_node_parameter(),
                        nodes_parameter()},
         .sizes = "[8, 1MiB]",
         .team = team,
         .timed = timed,
         .standard = true,
         .streams = count_streams})
        .method<Send>(
            "send", "MPI_Send and MPI_Recv; in a bisection, MPI_Sendrecv; in a window, MPI_Isend");

}  // namespace

}  // namespace mpibench::experiments

mpibench::Links::Links(const Context& context)
    : Paired(context),
      test(experiments::test_of(context.parameters)),
      message(*context.size),
      out(memory.add(*context.size)),
      in(memory.add(*context.size)) {
  profile.bytes = *context.size;
  profile.operations = test == Test::pairs ? 2 : test == Test::bisection ? 1 : window;
  profile.streams = experiments::count_streams(context.parameters, ranks);
  parcels.sends(out, {rank});
  if (test != Test::bandwidth || !leads) parcels.receives(in, {peer});
}
