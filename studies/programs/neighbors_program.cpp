// A program in which two ranks send each other some messages of 8-byte integers in each step. A
// pair of arguments is one message.
//
//   mpirun -np 2 neighbors_program SENDER BYTES [SENDER BYTES ...]

#include <array>
#include <string>

#include "steps.hpp"

namespace {

using steps::world;

struct Ghosts : steps::Ranks {
  static constexpr bool times_reading = true;
  /// The length of each message, by its sender.
  std::array<std::vector<int>, 2> lengths;
  int peer = 1 - rank;
  int n_out = std::reduce(lengths[rank].begin(), lengths[rank].end());
  int n_in = std::reduce(lengths[peer].begin(), lengths[peer].end());
  std::vector<long> out = std::vector<long>(n_out), in = std::vector<long>(n_in);
  std::vector<MPI_Request> requests =
                               std::vector<MPI_Request>(lengths[0].size() + lengths[1].size()),
                           kept = requests;

  void write(std::span<long> own, int step) const {
    std::iota(own.begin(), own.end(), 2L * step + rank);
  }
  bool is_right(std::span<long> arrived, int step) const {
    long next = 2L * step + peer;
    return std::ranges::all_of(arrived, [&](long value) { return value == next++; });
  }

  void post_all(decltype(MPI_Irecv) receive, decltype(MPI_Isend) send, MPI_Request* request) {
    for (int at = 0, tag = 0; const int n : lengths[peer]) {
      receive(&in[at], n, MPI_LONG, peer, tag++, world, request++);
      at += n;
    }
    for (int at = 0, tag = 0; const int n : lengths[rank]) {
      send(&out[at], n, MPI_LONG, peer, tag++, world, request++);
      at += n;
    }
  }

  std::vector<steps::Way<long>> ways() {
    const int posts = static_cast<int>(requests.size());
    const auto isend = [=, this] {
      post_all(MPI_Irecv, MPI_Isend, requests.data());
      MPI_Waitall(posts, requests.data(), MPI_STATUSES_IGNORE);
    };
    post_all(MPI_Recv_init, MPI_Send_init, kept.data());
    const auto persistent = [=, this] {
      MPI_Startall(posts, kept.data());
      MPI_Waitall(posts, kept.data(), MPI_STATUSES_IGNORE);
    };

    MPI_Comm graph{};
    MPI_Dist_graph_create_adjacent(world, 1, &peer, &n_in, 1, &peer, &n_out, MPI_INFO_NULL, 0,
                                   &graph);
    std::array<int, 2> zeros{}, sent{}, received{};
    sent[peer] = n_out;
    received[peer] = n_in;
    const auto neighbor_alltoallv = [=, this] {
      MPI_Neighbor_alltoallv(out.data(), &n_out, zeros.data(), MPI_LONG, in.data(), &n_in,
                             zeros.data(), MPI_LONG, graph);
    };
    const auto alltoallv = [=, this] {
      MPI_Alltoallv(out.data(), sent.data(), zeros.data(), MPI_LONG, in.data(), received.data(),
                    zeros.data(), MPI_LONG, world);
    };

    long *exposed = nullptr, *shared = nullptr, *theirs = nullptr;
    MPI_Win inbox{}, outbox{};
    MPI_Group all{}, other{};
    MPI_Win_allocate(8L * n_in, 8, MPI_INFO_NULL, world, &exposed, &inbox);
    MPI_Comm_group(world, &all);
    MPI_Group_incl(all, 1, &peer, &other);
    const auto put = [=, this] {
      MPI_Win_post(other, 0, inbox);
      MPI_Win_start(other, 0, inbox);
      MPI_Put(out.data(), n_out, MPI_LONG, peer, 0, n_out, MPI_LONG, inbox);
      MPI_Win_complete(inbox);
      MPI_Win_wait(inbox);
    };

    MPI_Aint bytes = 0;
    int unit = 0;
    MPI_Win_allocate_shared(8L * n_out, 8, MPI_INFO_NULL, world, &shared, &outbox);
    MPI_Win_shared_query(outbox, peer, &bytes, &unit, &theirs);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, outbox);
    const auto meet = [=, this] {
      MPI_Win_sync(outbox);
      MPI_Sendrecv(nullptr, 0, MPI_BYTE, peer, 0, nullptr, 0, MPI_BYTE, peer, 0, world,
                   MPI_STATUS_IGNORE);
      MPI_Win_sync(outbox);
    };
    const auto shared_window = [=, this] {
      meet();
      std::copy_n(theirs, n_in, in.data());
      meet();
    };
    return {{"isend", out, in, isend},
            {"persistent", out, in, persistent},
            {"neighbor_alltoallv", out, in, neighbor_alltoallv},
            {"alltoallv", out, in, alltoallv},
            {"put", out, {exposed, in.size()}, put},
            {"shared_window", {shared, out.size()}, in, shared_window}};
  }
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::array<std::vector<int>, 2> lengths;
  for (int i = 1; i + 1 < argc; i += 2)
    lengths.at(std::stoi(argv[i])).push_back(std::stoi(argv[i + 1]) / 8);
  steps::run(Ghosts{{}, lengths});
  MPI_Finalize();
}
