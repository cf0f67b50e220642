#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "experiments/halo/messages.hpp"

namespace mpibench::experiments {

/// The neighbours as a distributed graph, with one edge for all the faces that go to one rank.
/// Libraries mismatch two edges between the same ranks, which small periodic grids have, and a
/// Cartesian communicator has no edges for corners.
struct Graph {
  explicit Graph(const Grid& d) {
    for (const Face& face : d.sends) ranks.push_back(face.rank);
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    const auto edges = static_cast<int>(ranks.size());
    const std::vector<int> weights(edges, 1);
    MPI_Dist_graph_create_adjacent(d.comm, edges, ranks.data(), weights.data(), edges, ranks.data(),
                                   weights.data(), MPI_INFO_NULL, 0, comm.out());
  }

  std::vector<int> ranks;
  mpi::Comm comm;
};

/// Lays the faces out in one packed buffer, grouped by neighbour, with a count and start for each.
struct Bundles {
  Bundles(const Grid& d, const Graph& graph, const std::vector<Face>& all) {
    int elements = 0;
    for (const int rank : graph.ranks) {
      starts.push_back(elements);
      for (Face face : all) {
        if (face.rank != rank) continue;
        face.offset = int64_t{elements} * d.element.size;
        elements += face.count;
        faces.push_back(face);
      }
      counts.push_back(elements - starts.back());
    }
  }

  std::vector<Face> faces;
  std::vector<int> counts, starts;
};

struct NeighborAlltoallv {
  Grid& d;
  Graph graph{d};
  Bundles out{d, graph, d.sends}, in{d, graph, d.receives};
  PackedFaces<> packed{d, out.faces, in.faces};

  void run() const {
    for (int i = 0; i < packed.faces; ++i) packed.pack(i);
    MPI_Neighbor_alltoallv(d.packed_out.data(), out.counts.data(), out.starts.data(), packed.type,
                           d.packed_in.data(), in.counts.data(), in.starts.data(), packed.type,
                           graph.comm);
    for (int i = 0; i < packed.faces; ++i) packed.unpack(i);
  }
};

struct NeighborAlltoallw {
  Grid& d;
  Graph graph{d};
  std::vector<mpi::Datatype> owners = {};
  std::vector<MPI_Datatype> sent = types_of(d.sends), received = types_of(d.receives);
  std::vector<int> ones = std::vector<int>(graph.ranks.size(), 1);
  std::vector<MPI_Aint> zeros = std::vector<MPI_Aint>(graph.ranks.size());

  void run() const {
    MPI_Neighbor_alltoallw(d.grid(), ones.data(), zeros.data(), sent.data(), d.grid(), ones.data(),
                           zeros.data(), received.data(), graph.comm);
  }

  std::vector<MPI_Datatype> types_of(const std::vector<Face>& faces) {
    std::vector<MPI_Datatype> types;
    for (const int rank : graph.ranks) {
      layout::Struct bundle;
      for (const Face& face : faces) {
        if (face.rank == rank) bundle.members.push_back({d.layout_of(face.box)});
      }
      types.push_back(owners.emplace_back(layout::make_datatype(
          bundle.members.size() == 1 ? bundle.members[0].of : layout::Layout(bundle))));
    }
    return types;
  }
};

}  // namespace mpibench::experiments
