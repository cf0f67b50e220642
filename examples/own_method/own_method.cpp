// Adds a method to the experiment `fields`: pack the arrays with the application's own C function.

#include <mpibench/mpibench.hpp>
#include <vector>

extern "C" {
#include "my_pack.h"
}

namespace {

using namespace mpibench;

struct MyPack {
  Fields& d;  // the arrays, the peer and the communicator
  int bytes = mpi::to_count(d.profile.bytes);
  // One buffer for each direction, as the built-in methods have.
  std::vector<char> outgoing = std::vector<char>(bytes), incoming = outgoing;

  void pack() {
    char* next = outgoing.data();
    for (const Field& f : d.fields) next = my_pack(next, f.out.data(), f.bytes());
  }
  void unpack() {
    const char* next = incoming.data();
    for (const Field& f : d.fields) next = my_unpack(next, f.in.data(), f.bytes());
  }

  void send() {
    pack();
    MPI_Send(outgoing.data(), bytes, MPI_BYTE, d.peer, tag, d.comm);
  }
  void receive() {
    MPI_Recv(incoming.data(), bytes, MPI_BYTE, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }

  // Both ranks send at once, as they do by default. send() and receive() are for a ping-pong.
  void exchange() {
    pack();
    MPI_Sendrecv(outgoing.data(), bytes, MPI_BYTE, d.peer, tag, incoming.data(), bytes, MPI_BYTE,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

const auto added = Extend<Fields>().method<MyPack>(
    "my_pack", "the application's own packing; one message", {.idiom = "packing", .setup = true});

}  // namespace
