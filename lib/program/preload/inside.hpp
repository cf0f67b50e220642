#pragma once

#include <string_view>

// What the libraries that `record` and `time` load into a program have in common.
namespace mpibench::preload {

/// Holds "DESCRIPTOR:INODE" of the socket to the listener.
constexpr const char* channel_variable = "MPIBENCH_CHANNEL";

/// The function behind a wrapper, as the code at `caller` would have found it.
void* next_function(const char* name, const void* caller = nullptr);

/// Ends the process if it has two MPI libraries. Ours brings its MPI with it, and a program that
/// has another would get a mix of the two.
void refuse_another_mpi();

/// The socket to the listener, or -1.
int find_channel();
bool send_all(int channel, std::string_view bytes);

}  // namespace mpibench::preload

/// Defines the calls that start and end MPI, with a prefix of MPI_ or PMPI_. Fortran's bindings
/// call either, depending on the library.
#define MPIBENCH_WRAP_SESSION(prefix, begin, end)                                         \
  extern "C" int prefix##Init(int* count, char*** words) {                                \
    return begin(#prefix "Init", count, words);                                           \
  }                                                                                       \
  extern "C" int prefix##Init_thread(int* count, char*** words, int wanted, int* given) { \
    return begin(#prefix "Init_thread", count, words, wanted, given);                     \
  }                                                                                       \
  extern "C" int prefix##Finalize() { return end(#prefix "Finalize"); }
