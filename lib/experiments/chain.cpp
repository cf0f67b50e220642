#include "experiments/common/kit.hpp"

namespace {

/// How many messages one rank sends and receives in one shift.
int count_messages(const mpibench::Value& parameters, int /*ranks*/) {
  return 2 * mpibench::experiments::count_directions(parameters);
}

}  // namespace

mpibench::Chain::Chain(const Context& context) : Workload(context), message(*context.size) {
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  const auto add_leg = [&](int to, int from) {
    const auto number = static_cast<int>(legs.size());
    legs.push_back({to, from, tag + number, memory.add(*context.size), memory.add(*context.size)});
    parcels.sends(legs.back().out, {rank, number});
    parcels.receives(legs.back().in, {from, number});
  };
  add_leg(next, previous);
  if (context.parameters.at("direction").is_word("both")) add_leg(previous, next);
  profile.bytes = *context.size;
  profile.streams = count_messages(context.parameters, ranks);
}

namespace mpibench::experiments {
namespace {

struct Sendrecv {
  Chain& d;

  void run() const {
    const auto [n, type] = d.message;
    for (const Chain::Leg& leg : d.legs) {
      MPI_Sendrecv(leg.out.data(), n, type, leg.to, leg.tag, leg.in.data(), n, type, leg.from,
                   leg.tag, d.comm, MPI_STATUS_IGNORE);
    }
  }
};

struct IsendRecv {
  Chain& d;
  std::array<MPI_Request, 2> requests{};

  void run() {
    const auto [n, type] = d.message;
    int pending = 0;
    for (const Chain::Leg& leg : d.legs)
      MPI_Isend(leg.out.data(), n, type, leg.to, leg.tag, d.comm, &requests[pending++]);
    for (const Chain::Leg& leg : d.legs)
      MPI_Recv(leg.in.data(), n, type, leg.from, leg.tag, d.comm, MPI_STATUS_IGNORE);
    MPI_Waitall(pending, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct IrecvIsend {
  Chain& d;
  std::array<MPI_Request, 4> requests{};

  void run() {
    const auto [n, type] = d.message;
    int pending = 0;
    for (const Chain::Leg& leg : d.legs)
      MPI_Irecv(leg.in.data(), n, type, leg.from, leg.tag, d.comm, &requests[pending++]);
    for (const Chain::Leg& leg : d.legs)
      MPI_Isend(leg.out.data(), n, type, leg.to, leg.tag, d.comm, &requests[pending++]);
    MPI_Waitall(pending, requests.data(), MPI_STATUSES_IGNORE);
  }
};

const auto declared_chain =
    Declare<Chain>({.name = "chain",
                    .question = "How long does a shift along a closed chain of all ranks take?",
                    .parameters = {choice("direction", {"one", "both"},
                                          "to the next rank, or to both neighbours"),
                                   ranks_parameter(), ranks_per_node_parameter(),
                                   spread_parameter(), nodes_parameter()},
                    .team = group_team,
                    .timed = [](const Value&) { return "the slowest rank's shift"; },
                    .standard = true,
                    .streams = count_messages})
        .method<Sendrecv>("sendrecv", "MPI_Sendrecv for each direction, as Intel's Sendrecv")
        .method<IsendRecv>("isend_recv",
                           "MPI_Isend, MPI_Recv, then MPI_Waitall, as Intel's Exchange")
        .method<IrecvIsend>("irecv_isend", "MPI_Irecv, MPI_Isend, then MPI_Waitall");

}  // namespace

}  // namespace mpibench::experiments
