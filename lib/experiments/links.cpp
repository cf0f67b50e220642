#include "experiments/common/kit.hpp"

namespace mpibench::experiments {
namespace {

struct Links : Paired {
  explicit Links(const Context& context)
      : Paired(context),
        bisection(context.parameters.at("test").is_word("bisection")),
        message(*context.size),
        out(memory.add(*context.size)),
        in(memory.add(*context.size)) {
    profile.bytes = *context.size;
    profile.operations = bisection ? 1 : 2;
    profile.streams = bisection ? 2 : 1;  // of the slowest pair
    parcels.sends(out, {rank});
    parcels.receives(in, {peer});
  }

  const bool bisection;
  mpi::Bytes message;
  Array out, in;
};

struct Send {
  Links& d;

  void run() const {
    const auto [n, type] = d.message;
    if (d.bisection) {
      MPI_Sendrecv(d.out.data(), n, type, d.peer, tag, d.in.data(), n, type, d.peer, tag, d.comm,
                   MPI_STATUS_IGNORE);
      return;
    }
    if (d.leads) MPI_Send(d.out.data(), n, type, d.peer, tag, d.comm);
    MPI_Recv(d.in.data(), n, type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    if (!d.leads) MPI_Send(d.out.data(), n, type, d.peer, tag, d.comm);
  }
};

TeamRequest team(const Value& parameters) {
  const bool bisection = parameters.at("test").is_word("bisection");
  TeamRequest request = pair_team(parameters);
  request.kind = bisection ? TeamRequest::Kind::bisection : TeamRequest::Kind::round_robin;
  request.most_heats = static_cast<int>(parameters.at("max_rounds").integer());
  return request;
}

const char* timed(const Value& parameters) {
  const Value* test = parameters.find("test");
  return test != nullptr && test->is_word("bisection") ? "a two-way exchange" : "half a round trip";
}

const auto declared =
    Declare<Links>(
        {.name = "links",
         .question = "Is any node, or any link between two nodes, slower than the rest?",
         .parameters = {choice("test", {"pairs", "bisection"},
                               "a round trip between every two nodes, or both halves at once"),
                        {"max_rounds", "31",
                         "the most rounds of disjoint pairs; n nodes need n - 1", integer(1), false,
                         Parameter::Column::none},
                        placement_parameter()},
         .sizes = "[8, 1MiB]",
         .team = team,
         .timed = timed})
        .method<Send>("send", "MPI_Send and MPI_Recv; in a bisection, MPI_Sendrecv");

}  // namespace
}  // namespace mpibench::experiments
