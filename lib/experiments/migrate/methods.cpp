#include <algorithm>
#include <numeric>
#include <vector>

#include "experiments/migrate/particles.hpp"

namespace mpibench::experiments {

namespace {

int bytes_in(const MPI_Status& status) {
  int bytes = 0;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  return bytes;
}

struct Sender {
  Particles& d;
  std::vector<MPI_Request> sends = std::vector<MPI_Request>(d.neighbors, MPI_REQUEST_NULL);

  /// Empty messages are needed only if the receiver waits for a message from every neighbour.
  void gather_and_send(bool even_if_empty) {
    for (int i = 0; i < d.neighbors; ++i) {
      const int bytes = d.gather(i, d.out(i));
      if (bytes > 0 || even_if_empty)
        MPI_Isend(d.out(i), bytes, MPI_BYTE, d.targets[i], tag, d.comm, &sends[i]);
    }
  }
  void wait_for_sends() { MPI_Waitall(d.neighbors, sends.data(), MPI_STATUSES_IGNORE); }
};

struct CountsFirst : Sender {
  static constexpr int count_tag = tag + 1;
  std::vector<int> out = std::vector<int>(d.neighbors), in = out;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * out.size());

  void run() {
    const int n = d.neighbors;
    for (int i = 0; i < n; ++i) {
      out[i] = static_cast<int>(d.leaving(i).size()) * d.particle_bytes;
      MPI_Irecv(&in[i], 1, MPI_INT, d.sources[i], count_tag, d.comm, &requests[i]);
      MPI_Isend(&out[i], 1, MPI_INT, d.targets[i], count_tag, d.comm, &requests[n + i]);
    }
    gather_and_send(false);  // while the counts travel
    MPI_Waitall(2 * n, requests.data(), MPI_STATUSES_IGNORE);
    for (int i = 0; i < n; ++i) {
      if (in[i] > 0) MPI_Irecv(d.in(i), in[i], MPI_BYTE, d.sources[i], tag, d.comm, &requests[i]);
    }
    MPI_Waitall(n, requests.data(), MPI_STATUSES_IGNORE);
    for (int i = 0; i < n; ++i) d.unpack(d.sources[i], d.in(i), in[i]);
    wait_for_sends();
  }
};

/// Receives into a buffer and unpacks. A struct datatype over the arrays can't be posted for the
/// largest count: the second member's data would land in the first.
struct Fixed : Sender {
  std::vector<MPI_Request> receives = std::vector<MPI_Request>(d.neighbors);

  void run() {
    for (int i = 0; i < d.neighbors; ++i)
      MPI_Irecv(d.in(i), d.most_bytes, MPI_BYTE, d.sources[i], tag, d.comm, &receives[i]);
    gather_and_send(true);
    for (int left = d.neighbors; left > 0; --left) {
      int i = 0;
      MPI_Status status;
      MPI_Waitany(d.neighbors, receives.data(), &i, &status);
      d.unpack(d.sources[i], d.in(i), bytes_in(status));
    }
    wait_for_sends();
  }
};

void receive_and_unpack(Particles& d, MPI_Message& message, const MPI_Status& status) {
  const int bytes = bytes_in(status);
  MPI_Mrecv(d.in(0), bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  d.unpack(status.MPI_SOURCE, d.in(0), bytes);
}

struct Mprobe : Sender {
  void run() {
    gather_and_send(true);
    // Not MPI_ANY_SOURCE, which could match a message from a quick neighbour's next step.
    for (const int source : d.sources) {
      MPI_Message message;
      MPI_Status status;
      MPI_Mprobe(source, tag, d.comm, &message, &status);
      receive_and_unpack(d, message, status);
    }
    wait_for_sends();
  }
};

struct StructMprobe : Sender {
  std::vector<int> lengths = std::vector<int>(d.members.size());
  std::vector<MPI_Aint> addresses = std::vector<MPI_Aint>(d.members.size());
  std::vector<MPI_Datatype> types = std::vector<MPI_Datatype>(d.members.size(), MPI_BYTE);

  void run() {
    gather_and_send(true);
    for (const int source : d.sources) {
      MPI_Message message;
      MPI_Status status;
      MPI_Mprobe(source, tag, d.comm, &message, &status);
      const int particles = bytes_in(status) / d.particle_bytes;
      const int64_t first = d.admit_from(source, particles);
      for (size_t m = 0; m < d.members.size(); ++m) {
        lengths[m] = particles * d.members[m].size;
        MPI_Get_address(d.members[m].arrived.data() + first * d.members[m].size, &addresses[m]);
      }
      mpi::Datatype ends;
      MPI_Type_create_struct(static_cast<int>(types.size()), lengths.data(), addresses.data(),
                             types.data(), ends.out());
      MPI_Type_commit(ends.out());
      MPI_Mrecv(MPI_BOTTOM, particles > 0 ? 1 : 0, ends, &message, MPI_STATUS_IGNORE);
    }
    wait_for_sends();
  }
};

struct Alltoallv {
  Particles& d;
  std::vector<int> out = std::vector<int>(d.ranks), in = out, out_starts = out, in_starts = out;

  void run() {
    for (int i = 0; i < d.neighbors; ++i) {
      out_starts[d.targets[i]] = i * d.most_bytes;
      out[d.targets[i]] = d.gather(i, d.out(i));
    }
    MPI_Alltoall(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, d.comm);
    std::exclusive_scan(in.begin(), in.end(), in_starts.begin(), 0);
    MPI_Alltoallv(d.out(0), out.data(), out_starts.data(), MPI_BYTE, d.in(0), in.data(),
                  in_starts.data(), MPI_BYTE, d.comm);
    for (int source = 0; source < d.ranks; ++source) {
      if (in[source] > 0) d.unpack(source, d.in(0) + in_starts[source], in[source]);
    }
  }
};

struct ReduceScatter : Sender {
  std::vector<int> sends_to = std::vector<int>(d.ranks);

  void run() {
    for (int i = 0; i < d.neighbors; ++i) sends_to[d.targets[i]] = d.leaving(i).empty() ? 0 : 1;
    int senders = 0;
    MPI_Reduce_scatter_block(sends_to.data(), &senders, 1, MPI_INT, MPI_SUM, d.comm);
    gather_and_send(false);  // not earlier: a rank might still be receiving the previous step
    for (; senders > 0; --senders) {
      MPI_Message message;
      MPI_Status status;
      MPI_Mprobe(MPI_ANY_SOURCE, tag, d.comm, &message, &status);
      receive_and_unpack(d, message, status);
    }
    wait_for_sends();
  }
};

/// Hoefler, Siebert and Lumsdaine's nonblocking consensus. A rank may see the barrier end after
/// another has begun its next step, so the tags alternate.
struct Nbx : Sender {
  int step_tag = 0;

  void run() {
    step_tag ^= 1;
    for (int i = 0; i < d.neighbors; ++i) {
      const int bytes = d.gather(i, d.out(i));
      if (bytes > 0)
        MPI_Issend(d.out(i), bytes, MPI_BYTE, d.targets[i], step_tag, d.comm, &sends[i]);
    }
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (int delivered = 0, done = 0; done == 0;) {
      int found = 0;
      MPI_Message message;
      MPI_Status status;
      MPI_Improbe(MPI_ANY_SOURCE, step_tag, d.comm, &found, &message, &status);
      if (found != 0) receive_and_unpack(d, message, status);
      if (delivered != 0) {
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
      } else {
        MPI_Testall(d.neighbors, sends.data(), &delivered, MPI_STATUSES_IGNORE);
        if (delivered != 0) MPI_Ibarrier(d.comm, &barrier);
      }
    }
  }
};

TeamRequest team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  request.min_ranks = 2;
  return request;
}

constexpr auto unknown_senders = "not knowing who sends";

const auto declared_migrate =
    Declare<Particles>(
        {.name = "migrate",
         .question = "How should particles move to neighbours that don't know how many will come?",
         .parameters = {{"types", "[i64,f64,f64,f64,f64,f64,f64]",
                         "a particle's members, each in its own array", list_of(element()), true},
                        job_parameter({"neighbors", "6",
                                       "how many ranks each sends to, at most all others",
                                       integer(1, 1000)}),
                        job_parameter(choice(
                            "distribution", {"uniform", "log_uniform"},
                            "how message sizes vary over the steps; `sizes` gives the mean")),
                        seed_parameter("the neighbours, the counts and the particles"),
                        ranks_parameter(),
                        ranks_per_node_parameter(),
                        spread_parameter(),
                        nodes_parameter()},
         .sizes = "{from=256, to=256KiB, factor=4}",
         .team = team,
         .timed = [](const Value&) { return "a whole step"; }})
        .method<CountsFirst>("counts_first", "a message with the count, another with the particles")
        .method<Fixed>("fixed", "post a receive for the largest size, then MPI_Get_count")
        .method<Mprobe>("mprobe", "MPI_Mprobe, MPI_Mrecv and unpacking", {.idiom = "probing"})
        .method<StructMprobe>(
            "struct_mprobe", "MPI_Mprobe, then a new struct datatype that receives into the arrays",
            {.idiom = "probing"})
        .method<Alltoallv>("alltoallv",
                           "senders unknown: MPI_Alltoall for the counts, then MPI_Alltoallv",
                           {.idiom = unknown_senders})
        .method<ReduceScatter>("reduce_scatter",
                               "senders unknown: MPI_Reduce_scatter_block gives their number",
                               {.idiom = unknown_senders})
        .method<Nbx>("nbx", "senders unknown: MPI_Issend, MPI_Improbe and MPI_Ibarrier",
                     {.idiom = unknown_senders});

}  // namespace

}  // namespace mpibench::experiments
