#pragma once

#include <string_view>

// What the libraries that `record` and `time` load into a program have in common.
namespace mpibench::preload {

/// Holds "DESCRIPTOR:INODE" of the socket to the listener.
constexpr const char* channel_variable = "MPIBENCH_CHANNEL";

constexpr const char* remedy_for_another_mpi =
    "build mpibench with the program's library, or use the archive and set MPIBENCH_MPI to it";

/// The function behind a wrapper.
void* next_function(const char* name);

/// Our library brings its MPI with it, and a program that has another would get a mix of the two.
/// Such a program is started again without ours, with these arguments.
void step_aside_for_another_mpi(char** arguments);

/// Call it as MPI starts. An interpreter has loaded its own MPI by now, and is ended if that is
/// another. Processes that the program starts from now on don't get our library.
void prepare_for_mpi();

/// The socket to the listener, or -1.
int find_channel();
bool send_all(int channel, std::string_view bytes);

}  // namespace mpibench::preload
