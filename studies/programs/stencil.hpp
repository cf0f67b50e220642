#pragma once

// A periodic seven-point stencil and its halo exchanges, written out for one grid. It uses nothing
// of mpibench's, whose `halo` is held against it.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace stencil {

/// Faces are numbered z low, z high, y low, y high, x low, x high. What is sent from face f arrives
/// at face f ^ 1 of the neighbour there, with tag f.
template <int Z, int Y, int X>
class Grid {
 public:
  static constexpr std::array<int, 3> cells{Z, Y, X};
  static constexpr int row = X + 2, plane = (Y + 2) * row, size = (Z + 2) * plane;
  static constexpr std::array<int, 6> count{Y * X, Y* X, Z* X, Z* X, Z* Y, Z* Y};
  static constexpr int total = 2 * (Y * X + Z * X + Z * Y);

  explicit Grid(MPI_Comm world) {
    int ranks = 0, dims[3] = {}, periodic[3] = {1, 1, 1};
    MPI_Comm_size(world, &ranks);
    MPI_Dims_create(ranks, 3, dims);
    MPI_Cart_create(world, 3, dims, periodic, 0, &comm_);
    for (int f = 0; f < 6; f += 2) MPI_Cart_shift(comm_, f / 2, 1, &to_[f], &to_[f + 1]);
    for (int f = 1; f < 6; ++f) at_[f] = at_[f - 1] + count[f - 1];
    for (int f = 0; f < 6; ++f) {
      border_[f] = subarray(f, f % 2 == 0 ? 1 : cells[f / 2]);
      ghost_[f] = subarray(f, f % 2 == 0 ? 0 : cells[f / 2] + 1);
      MPI_Recv_init(in(f), count[f], MPI_DOUBLE, to_[f], f ^ 1, comm_, &kept_[f]);
      MPI_Send_init(out(f), count[f], MPI_DOUBLE, to_[f], f, comm_, &kept_[6 + f]);
    }
    MPI_Win_allocate(total * sizeof(double), sizeof(double), MPI_INFO_NULL, comm_, &exposed_,
                     &window_);
    MPI_Win_allocate_shared(2 * total * sizeof(double), sizeof(double), MPI_INFO_NULL, comm_, &own_,
                            &shared_);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, shared_);
    for (int f = 0; f < 6; ++f) {
      MPI_Aint bytes = 0;
      int unit = 0;
      MPI_Win_shared_query(shared_, to_[f], &bytes, &unit, &theirs_[f]);
    }
    make_graph();
  }

  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  ~Grid() {
    MPI_Win_unlock_all(shared_);
    for (MPI_Win* window : {&window_, &shared_}) MPI_Win_free(window);
    for (MPI_Request& request : kept_) MPI_Request_free(&request);
    for (int f = 0; f < 6; ++f) MPI_Type_free(&border_[f]), MPI_Type_free(&ghost_[f]);
    for (auto* types : {&sent_, &received_}) {
      for (MPI_Datatype& type : *types) MPI_Type_free(&type);
    }
    MPI_Group_free(&neighbours_);
    for (MPI_Comm* comm : {&graph_, &comm_}) MPI_Comm_free(comm);
  }

  /// Cells from `first` to `last` in each dimension.
  static void sweep(const double* __restrict u, double* __restrict v,
                    std::array<int, 3> first = {1, 1, 1}, std::array<int, 3> last = cells) {
    for (int z = first[0]; z <= last[0]; ++z) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int i = z * plane + y * row + first[2]; i <= z * plane + y * row + last[2]; ++i) {
          v[i] =
              (u[i] + u[i - plane] + u[i - row] + u[i - 1] + u[i + 1] + u[i + row] + u[i + plane]) *
              (1.0 / 7);
        }
      }
    }
  }

  void pack_isend(double* u) { post(u, 0, 6), complete(u, 0, 6); }

  void pack_waitany(double* u) {
    post(u, 0, 6);
    for (int left = 6, f = 0; left > 0; --left) {
      MPI_Waitany(6, requests_.data(), &f, MPI_STATUS_IGNORE);
      unpack(u, f, in(f));
    }
    MPI_Waitall(6, &requests_[6], MPI_STATUSES_IGNORE);
  }

  void subarray(double* u) {
    for (int f = 0; f < 6; ++f) MPI_Irecv(u, 1, ghost_[f], to_[f], f ^ 1, comm_, &requests_[f]);
    for (int f = 0; f < 6; ++f) MPI_Isend(u, 1, border_[f], to_[f], f, comm_, &requests_[6 + f]);
    MPI_Waitall(12, requests_.data(), MPI_STATUSES_IGNORE);
  }

  void persistent(double* u) {
    MPI_Startall(6, kept_.data());
    for (int f = 0; f < 6; ++f) pack(u, f, out(f)), MPI_Start(&kept_[6 + f]);
    MPI_Waitall(12, kept_.data(), MPI_STATUSES_IGNORE);
    for (int f = 0; f < 6; ++f) unpack(u, f, in(f));
  }

  void phases(double* u) {
    for (int f = 0; f < 6; f += 2) post(u, f, 2), complete(u, f, 2);
  }

  void neighbor_alltoallv(double* u) {
    for (int f = 0; f < 6; ++f) pack(u, f, &out_[out_at_[f]]);
    MPI_Neighbor_alltoallv(out_.data(), counts_.data(), starts_.data(), MPI_DOUBLE, in_.data(),
                           counts_.data(), starts_.data(), MPI_DOUBLE, graph_);
    for (int f = 0; f < 6; ++f) unpack(u, f, &in_[in_at_[f]]);
  }

  void neighbor_alltoallw(double* u) {
    constexpr int ones[6] = {1, 1, 1, 1, 1, 1};
    constexpr MPI_Aint zeros[6] = {};
    MPI_Neighbor_alltoallw(u, ones, zeros, sent_.data(), u, ones, zeros, received_.data(), graph_);
  }

  void put(double* u) {
    MPI_Win_post(neighbours_, 0, window_);
    MPI_Win_start(neighbours_, 0, window_);
    for (int f = 0; f < 6; ++f) {
      pack(u, f, out(f));
      MPI_Put(out(f), count[f], MPI_DOUBLE, to_[f], at_[f ^ 1], count[f], MPI_DOUBLE, window_);
    }
    MPI_Win_complete(window_);
    MPI_Win_wait(window_);
    for (int f = 0; f < 6; ++f) unpack(u, f, exposed_ + at_[f]);
  }

  /// For one node.
  void shared_window(double* u) {
    turn_ = total - turn_;
    for (int f = 0; f < 6; ++f) MPI_Irecv(u, 0, MPI_DOUBLE, to_[f], f ^ 1, comm_, &requests_[f]);
    for (int f = 0; f < 6; ++f) {
      pack(u, f, own_ + turn_ + at_[f]);
      MPI_Win_sync(shared_);
      MPI_Isend(u, 0, MPI_DOUBLE, to_[f], f, comm_, &requests_[6 + f]);
    }
    MPI_Waitall(12, requests_.data(), MPI_STATUSES_IGNORE);
    MPI_Win_sync(shared_);
    for (int f = 0; f < 6; ++f) unpack(u, f, theirs_[f] + turn_ + at_[f ^ 1]);
  }

  /// A whole step. `work(first, last)` sweeps those cells.
  template <class Work>
  void overlap(double* u, bool polls, Work work) {
    post(u, 0, 6);
    for (int z = 2, done = 0, planes = polls ? (Z + 15) / 16 : Z; z < Z; z += planes) {
      work({z, 2, 2}, {z + planes < Z ? z + planes - 1 : Z - 1, Y - 1, X - 1});
      if (polls && done == 0) MPI_Testall(12, requests_.data(), &done, MPI_STATUSES_IGNORE);
    }
    complete(u, 0, 6);
    for (const int z : {1, Z}) work({z, 1, 1}, {z, Y, X});
    for (const int y : {1, Y}) work({2, y, 1}, {Z - 1, y, X});
    for (const int x : {1, X}) work({2, 2, x}, {Z - 1, Y - 1, x});
  }

 private:
  double* out(int f) { return &out_[at_[f]]; }
  double* in(int f) { return &in_[at_[f]]; }

  template <class Copy>
  static void each_cell(int f, int layer, Copy copy) {
    int n = 0;
    if (f < 2) {
      for (int y = 1; y <= Y; ++y)
        for (int x = 1; x <= X; ++x) copy(layer * plane + y * row + x, n++);
    } else if (f < 4) {
      for (int z = 1; z <= Z; ++z)
        for (int x = 1; x <= X; ++x) copy(z * plane + layer * row + x, n++);
    } else {
      for (int z = 1; z <= Z; ++z)
        for (int y = 1; y <= Y; ++y) copy(z * plane + y * row + layer, n++);
    }
  }

  static void pack(const double* __restrict u, int f, double* __restrict face) {
    each_cell(f, f % 2 == 0 ? 1 : cells[f / 2], [=](int i, int n) { face[n] = u[i]; });
  }
  static void unpack(double* __restrict u, int f, const double* __restrict face) {
    each_cell(f, f % 2 == 0 ? 0 : cells[f / 2] + 1, [=](int i, int n) { u[i] = face[n]; });
  }

  void post(const double* u, int first, int faces) {
    for (int i = 0, f = first; i < faces; ++i, ++f)
      MPI_Irecv(in(f), count[f], MPI_DOUBLE, to_[f], f ^ 1, comm_, &requests_[i]);
    for (int i = 0, f = first; i < faces; ++i, ++f) {
      pack(u, f, out(f));
      MPI_Isend(out(f), count[f], MPI_DOUBLE, to_[f], f, comm_, &requests_[faces + i]);
    }
  }
  void complete(double* u, int first, int faces) {
    MPI_Waitall(2 * faces, requests_.data(), MPI_STATUSES_IGNORE);
    for (int f = first; f < first + faces; ++f) unpack(u, f, in(f));
  }

  static MPI_Datatype subarray(int f, int layer) {
    int shape[3] = {Z + 2, Y + 2, X + 2}, part[3] = {Z, Y, X}, start[3] = {1, 1, 1};
    part[f / 2] = 1;
    start[f / 2] = layer;
    MPI_Datatype type;
    MPI_Type_create_subarray(3, shape, part, start, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
  }

  static MPI_Datatype joined(const std::vector<MPI_Datatype>& types) {
    constexpr int ones[6] = {1, 1, 1, 1, 1, 1};
    constexpr MPI_Aint zeros[6] = {};
    MPI_Datatype type;
    MPI_Type_create_struct(static_cast<int>(types.size()), ones, zeros, types.data(), &type);
    MPI_Type_commit(&type);
    return type;
  }

  /// One edge to each rank, for all the faces that go there.
  void make_graph() {
    std::vector<int> ranks(to_.begin(), to_.end());
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    for (int out_end = 0, in_end = 0; const int rank : ranks) {
      std::vector<MPI_Datatype> borders, ghosts;
      starts_.push_back(out_end);
      for (int f = 0; f < 6; ++f) {
        if (to_[f] == rank)
          out_at_[f] = out_end, out_end += count[f], borders.push_back(border_[f]);
        if (to_[f ^ 1] == rank)
          in_at_[f ^ 1] = in_end, in_end += count[f], ghosts.push_back(ghost_[f ^ 1]);
      }
      counts_.push_back(out_end - starts_.back());
      sent_.push_back(joined(borders));
      received_.push_back(joined(ghosts));
    }
    const auto edges = static_cast<int>(ranks.size());
    MPI_Dist_graph_create_adjacent(comm_, edges, ranks.data(), counts_.data(), edges, ranks.data(),
                                   counts_.data(), MPI_INFO_NULL, 0, &graph_);
    MPI_Group all;
    MPI_Comm_group(comm_, &all);
    MPI_Group_incl(all, edges, ranks.data(), &neighbours_);
    MPI_Group_free(&all);
  }

  MPI_Comm comm_, graph_;
  MPI_Group neighbours_;
  MPI_Win window_, shared_;
  std::array<int, 6> to_{}, at_{}, out_at_{}, in_at_{};
  std::array<MPI_Datatype, 6> border_{}, ghost_{};
  std::array<MPI_Request, 12> requests_{}, kept_{};
  std::vector<double> out_ = std::vector<double>(total), in_ = out_;
  std::vector<int> counts_, starts_;
  std::vector<MPI_Datatype> sent_, received_;
  double *exposed_ = nullptr, *own_ = nullptr;
  std::array<double*, 6> theirs_{};
  int turn_ = 0;
};

using Small = Grid<12, 12, 12>;
using Medium = Grid<40, 40, 40>;
using Flat = Grid<8, 160, 160>;

}  // namespace stencil
