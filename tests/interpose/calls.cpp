// The wrappers. Each takes its parameter types from the library's own declaration of PMPI_*.

#include <dlfcn.h>

#include <algorithm>
#include <tuple>

#include "faults.hpp"

namespace {

using interpose::Message;

template <size_t index, class... Parameters>
auto parameter_of(int (*)(Parameters...)) -> std::tuple_element_t<index, std::tuple<Parameters...>>;

void adjust(const char* handles, int change) {
  static const bool keeps_ledger = std::getenv("MPIBENCH_LEDGER") != nullptr;
  if (keeps_ledger) interpose::counter(std::string("live_") + handles) += change;
}

int tag_or_none(int tag) {
  static const bool forgets = std::getenv("MPIBENCH_ONE_TAG") != nullptr;
  return forgets ? 0 : tag;
}

MPI_Datatype signed_or_not(MPI_Datatype type) {
  static const bool confuses = std::getenv("MPIBENCH_SIGNED") != nullptr;
  if (confuses && type == MPI_UINT8_T) return MPI_INT8_T;
  return confuses && type == MPI_UINT64_T ? MPI_INT64_T : type;
}

bool is_cuda_aware() {
  static const bool pretends = std::getenv("MPIBENCH_CUDA_AWARE") != nullptr;
  return pretends;
}

/// For a buffer on the simulated device, the address of its bytes.
template <class Argument>
Argument reachable(Argument argument) {
  if constexpr (std::is_same_v<Argument, void*> || std::is_same_v<Argument, const void*>) {
    static Argument (*translate)(Argument) = nullptr;
    if (translate == nullptr && is_cuda_aware() &&
        std::getenv("MPIBENCH_ONLY_SAYS_SO") == nullptr) {
      if (void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD))
        translate = reinterpret_cast<decltype(translate)>(dlsym(driver, "simulated_host_address"));
    }
    if (translate != nullptr) return translate(argument);
  }
  return argument;
}

int pending(const MPI_Request* requests, int count) {
  return count - static_cast<int>(std::count(requests, requests + count, MPI_REQUEST_NULL));
}

}  // namespace

// The arguments are a0, a1, and so on.
// clang-format off
#define PARAMETER(name, i) decltype(parameter_of<i>(PMPI_##name)) a##i
#define ARGUMENT(name, i) reachable(a##i)
#define LIST1(f, name) f(name, 0)
#define LIST2(f, name) LIST1(f, name), f(name, 1)
#define LIST3(f, name) LIST2(f, name), f(name, 2)
#define LIST4(f, name) LIST3(f, name), f(name, 3)
#define LIST5(f, name) LIST4(f, name), f(name, 4)
#define LIST6(f, name) LIST5(f, name), f(name, 5)
#define LIST7(f, name) LIST6(f, name), f(name, 6)
#define LIST8(f, name) LIST7(f, name), f(name, 7)
#define LIST9(f, name) LIST8(f, name), f(name, 8)
#define LIST10(f, name) LIST9(f, name), f(name, 9)
#define LIST11(f, name) LIST10(f, name), f(name, 10)
#define LIST12(f, name) LIST11(f, name), f(name, 11)

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define WRAP(name, arity, message, before, after)                                         \
  extern "C" int MPI_##name(LIST##arity(PARAMETER, name)) {                               \
    static interpose::Call call("MPI_" #name);                                            \
    before;                                                                               \
    const int result =                                                                    \
        call.run(message, [&] { return PMPI_##name(LIST##arity(ARGUMENT, name)); });      \
    after;                                                                                \
    return result;                                                                        \
  }
#define PLAIN(name, arity, ...) WRAP(name, arity, (Message{__VA_ARGS__}), , )
#define STARTS(name, arity, ...) WRAP(name, arity, (Message{__VA_ARGS__}), , adjust("requests", 1))
#define COMPLETES(name, arity, requests, count)                         \
  WRAP(name, arity, {}, const int earlier = pending(requests, count),   \
       adjust("requests", pending(requests, count) - earlier))
#define MAKES(name, arity, handles, count) WRAP(name, arity, {}, , adjust(handles, count))

PLAIN(Send, 6, a1, a2)
PLAIN(Ssend, 6, a1, a2)
PLAIN(Recv, 7, a1, a2, a0)
PLAIN(Mrecv, 5, a1, a2, a0)
PLAIN(Sendrecv, 12, a6, a7, a5)
PLAIN(Probe, 4, 0)
PLAIN(Mprobe, 5, 0)
WRAP(Improbe, 6, {}, a1 = tag_or_none(a1), )
PLAIN(Get_count, 3, 0)
PLAIN(Start, 1, 0)
PLAIN(Startall, 2, 0)
PLAIN(Cancel, 1, 0)
PLAIN(Pack, 7, a1, a2)
PLAIN(Unpack, 7, a4, a5, a3)
PLAIN(Type_commit, 1, 0)
STARTS(Isend, 7, a1, a2)
WRAP(Issend, 7, (Message{a1, a2}), a4 = tag_or_none(a4), adjust("requests", 1))
STARTS(Irecv, 7, a1, a2)
STARTS(Send_init, 7, a1, a2)
STARTS(Recv_init, 7, a1, a2)
COMPLETES(Wait, 2, a0, 1)
COMPLETES(Waitall, 3, a1, a0)
COMPLETES(Waitany, 4, a1, a0)
COMPLETES(Test, 3, a0, 1)
COMPLETES(Testall, 4, a1, a0)
COMPLETES(Request_free, 1, a0, 1)

PLAIN(Barrier, 1, 0)
PLAIN(Bcast, 5, a1, a2, a0)
WRAP(Reduce, 7, (Message{a2, a3, a1}), a3 = signed_or_not(a3), )
PLAIN(Scan, 6, a2, a3, a1)
PLAIN(Gatherv, 9, 0)
PLAIN(Alltoallw, 9, 0)
PLAIN(Reduce_local, 5, a2, a3, a1)
PLAIN(Allreduce, 6, a2, a3, a1)
PLAIN(Gather, 8, a4, a5, a3)
PLAIN(Scatter, 8, a4, a5, a3)
PLAIN(Scatterv, 9, a5, a6, a4)
PLAIN(Allgather, 7, a4, a5, a3)
PLAIN(Allgatherv, 8, 0)
PLAIN(Alltoall, 7, a4, a5, a3)
PLAIN(Alltoallv, 9, 0)
PLAIN(Neighbor_alltoallv, 9, 0)
PLAIN(Neighbor_alltoallw, 9, 0)
PLAIN(Reduce_scatter, 6, 1, a3, a1)
PLAIN(Reduce_scatter_block, 6, a2, a3, a1)
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
STARTS(Allreduce_init, 8, a2, a3)
#endif
STARTS(Ibarrier, 2, 0)
STARTS(Ibcast, 6, a1, a2)
STARTS(Ireduce, 8, a2, a3)
STARTS(Iallreduce, 7, a2, a3)
STARTS(Igather, 9, a4, a5)
STARTS(Iscatter, 9, a4, a5)
STARTS(Iallgather, 8, a4, a5)
STARTS(Ialltoall, 8, a4, a5)
STARTS(Ireduce_scatter, 7, 0)
STARTS(Ireduce_scatter_block, 7, 0)
STARTS(Iscan, 7, 0)
STARTS(Igatherv, 10, 0)
STARTS(Iscatterv, 10, 0)
STARTS(Iallgatherv, 9, 0)
STARTS(Ialltoallv, 10, 0)
STARTS(Ialltoallw, 10, 0)


PLAIN(Put, 8, a1, a2)
PLAIN(Get, 8, a1, a2, a0)
PLAIN(Get_accumulate, 12, a4, a5, a3)
PLAIN(Accumulate, 9, a1, a2)
PLAIN(Fetch_and_op, 7, 0)
PLAIN(Compare_and_swap, 7, 0)
PLAIN(Win_post, 3, 0)
PLAIN(Win_start, 3, 0)
PLAIN(Win_complete, 1, 0)
PLAIN(Win_wait, 1, 0)
PLAIN(Win_lock, 4, 0)
PLAIN(Win_unlock, 2, 0)
PLAIN(Win_flush, 2, 0)
PLAIN(Win_fence, 2, 0)
MAKES(Win_allocate, 6, "windows", 1)
MAKES(Win_allocate_shared, 6, "windows", 1)
MAKES(Win_create, 6, "windows", 1)
MAKES(Win_free, 1, "windows", -1)

MAKES(Type_contiguous, 3, "datatypes", 1)
MAKES(Type_vector, 5, "datatypes", 1)
MAKES(Type_create_hvector, 5, "datatypes", 1)
MAKES(Type_indexed, 5, "datatypes", 1)
MAKES(Type_create_hindexed, 5, "datatypes", 1)
MAKES(Type_create_indexed_block, 5, "datatypes", 1)
MAKES(Type_create_hindexed_block, 5, "datatypes", 1)
MAKES(Type_create_subarray, 7, "datatypes", 1)
MAKES(Type_create_darray, 10, "datatypes", 1)
MAKES(Type_create_struct, 5, "datatypes", 1)
MAKES(Type_create_resized, 4, "datatypes", 1)
MAKES(Type_dup, 2, "datatypes", 1)
MAKES(Type_free, 1, "datatypes", -1)
MAKES(Comm_dup, 2, "communicators", 1)
MAKES(Comm_split, 4, "communicators", *a3 != MPI_COMM_NULL)
MAKES(Comm_create_group, 4, "communicators", *a3 != MPI_COMM_NULL)
MAKES(Comm_split_type, 5, "communicators", 1)
MAKES(Dist_graph_create_adjacent, 10, "communicators", 1)
MAKES(Comm_free, 1, "communicators", -1)
MAKES(Comm_group, 2, "groups", 1)
MAKES(Win_get_group, 2, "groups", 1)
MAKES(Group_range_incl, 4, "groups", 1)
MAKES(Group_incl, 4, "groups", 1)
MAKES(Group_free, 1, "groups", -1)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
// clang-format on

#ifdef MPICH
extern "C" int MPIX_GPU_query_support(int /*kind*/, int* supported) {
  return *supported = is_cuda_aware() ? 1 : 0, MPI_SUCCESS;
}
extern "C" int MPIX_Query_cuda_support() { std::abort(); }  // as MPICH 3.4 does
#else
extern "C" int MPIX_Query_cuda_support() { return is_cuda_aware() ? 1 : 0; }
#endif

/// MPICH's hook, as before 4.3: without GPU support it crashes, and with it the driver refuses.
extern "C" int cuMemFree_v2(unsigned long long /*address*/) {
  constexpr int invalid_context = 201;
  if (!is_cuda_aware()) std::abort();
  ++interpose::counter("cuMemFree");
  return invalid_context;
}

extern "C" int MPI_Finalize() {
  interpose::write_ledger();
  return interpose::Call("MPI_Finalize").run({}, PMPI_Finalize);
}
