#include "experiments/common/kit.hpp"
#include "experiments/common/pipeline.hpp"

namespace {

int count_senders(const mpibench::Value& parameters, int ranks) {
  return ranks / 2 * mpibench::experiments::count_directions(parameters);
}

}  // namespace

mpibench::Bandwidth::Bandwidth(const Context& context)
    : Paired(context),
      window(static_cast<int>(context.parameters.at("window").integer())),
      both_ways(context.parameters.at("direction").is_word("both")),
      sends(leads || both_ways ? window : 0),
      receives(!leads || both_ways ? window : 0),
      message(*context.size) {
  profile.bytes = *context.size;
  profile.operations = window;
  profile.streams = count_senders(context.parameters, ranks);
  profile.root = ranks - 1;
  experiments::read_pair_timing(context.parameters, profile);
  // Only reused buffers can be shared by a window's messages; cold or written ones can't.
  const bool reused = context.parameters.at("buffers").is_word("reused");
  const bool shared = reused && context.parameters.at("receive_buffers").is_word("shared");
  for (int i = 0; i < sends; ++i) {
    out.push_back(reused && i > 0 ? out.front() : memory.add(*context.size));
    if (!reused || i == 0) parcels.sends(out.back(), {rank, i});
  }
  for (int i = 0; i < receives; ++i) {
    in.push_back(shared && i > 0 ? in.front() : memory.add(*context.size));
    if (!shared || i == 0) parcels.receives(in.back(), {peer, reused ? 0 : i});
  }
}

namespace mpibench::experiments {
namespace {

struct Isend {
  Bandwidth& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.receives + d.sends);

  void run_window() {
    const auto [count, type] = d.message;
    MPI_Request* request = requests.data();
    for (const Array& in : d.in) MPI_Irecv(in.data(), count, type, d.peer, tag, d.comm, request++);
    for (const Array& out : d.out) {
      MPI_Isend(out.data(), count, type, d.peer, tag, d.comm, request++);
    }
    MPI_Waitall(d.receives + d.sends, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct Persistent {
  static constexpr int first_tag = tag + 2;  // after that of the acknowledgement

  std::vector<mpi::PersistentRequest> owners;
  std::vector<MPI_Request> requests;

  explicit Persistent(Bandwidth& d) {
    d.require_fixed_buffers();
    if (first_tag + d.window > mpi::largest_tag())
      throw Skip("needs more tags than MPI_TAG_UB allows");
    const auto [count, type] = d.message;
    // MPI_Startall starts them in any order, so each message has a tag of its own.
    for (int own_tag = first_tag; const Array& in : d.in) {
      MPI_Recv_init(in.data(), count, type, d.peer, own_tag++, d.comm, owners.emplace_back().out());
    }
    for (int own_tag = first_tag; const Array& out : d.out) {
      MPI_Send_init(out.data(), count, type, d.peer, own_tag++, d.comm,
                    owners.emplace_back().out());
    }
    requests.assign(owners.begin(), owners.end());
  }
  void run_window() {
    MPI_Startall(static_cast<int>(requests.size()), requests.data());
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct Staged {
  using Buffers = Slots;

  Bandwidth& d;
  Pipeline pipeline{d, buffers<Slots>(d)};
  std::vector<Slice> out = slices_of(d.out), in = slices_of(d.in);

  void run_window() { pipeline.move(out, in); }
};

Parameter receive_buffers_parameter() {
  Parameter key =
      choice("receive_buffers", {"shared", "separate"},
             "one receive buffer for the whole window, as in OSU, or one for each message");
  key.preferred = "separate";  // MPI forbids pending receives that overlap
  return job_parameter(key);
}

const auto declared_bandwidth =
    Declare<Bandwidth>(
        {.name = "bandwidth",
         .question = "How many bytes and messages a second can pairs of ranks move?",
         .parameters = {{"window", "64", "the messages in flight", integer(1, 100'000)},
                        choice("direction", {"one", "both"},
                               "whether one rank of a pair sends, or both"),
                        {"pairs", "1", "how many pairs run side by side, or all",
                         integer_or_all(1)},
                        receive_buffers_parameter(),
                        over_pairs_parameter(),
                        barrier_parameter(),
                        placement_parameter(),
                        pairs_per_node_parameter(),
                        nodes_parameter(),
                        memory_parameter(true)},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .timed = [](const Value&) { return "one message of a window"; },
         .standard = true,
         .streams = count_senders,
         .shows_rate = [](const Value&) { return true; }})
        .method<Isend>("isend", "a window of MPI_Isend, then MPI_Waitall, as osu_bw",
                       {.setup = true, .needs = any_space()})
        .method<Persistent>("persistent", "the same with persistent requests and MPI_Startall",
                            {.setup = true, .needs = any_space()})
        .method<Staged>(
            "staged", "copy through pinned host memory, while other slices are sent",
            {.idiom = "staging", .with_key = "memory", .setup = true, .needs = staging()});

}  // namespace
}  // namespace mpibench::experiments
