#pragma once

#include <mpi.h>

#include <utility>

namespace mpibench::mpi {

/// The move-only owner of an MPI handle. Create one with `MPI_Comm_dup(comm, owner.out())`.
template <class Traits>
class Owner {
 public:
  using Handle = decltype(Traits::null());

  Owner() = default;
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, Traits::null())) {}
  Owner& operator=(Owner&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() {
    if (!is_null()) Traits::free(&handle_);
  }

  operator Handle() const { return handle_; }
  /// For the calls that create the handle, or take it by address.
  Handle* out() { return &handle_; }
  bool is_null() const { return handle_ == Traits::null(); }

 private:
  Handle handle_ = Traits::null();
};

#define MPIBENCH_OWNER(Name, Handle, null_handle, free_call) \
  struct Name##Traits {                                      \
    using Type = Handle;                                     \
    static Type null() { return null_handle; }               \
    static void free(Type* handle) { free_call(handle); }    \
  };                                                         \
  using Name = Owner<Name##Traits>  // NOLINT(bugprone-macro-parentheses)

// A method's handles, which a profiler should see.
MPIBENCH_OWNER(Datatype, MPI_Datatype, MPI_DATATYPE_NULL, MPI_Type_free);
MPIBENCH_OWNER(Comm, MPI_Comm, MPI_COMM_NULL, MPI_Comm_free);
MPIBENCH_OWNER(Group, MPI_Group, MPI_GROUP_NULL, MPI_Group_free);
MPIBENCH_OWNER(Window, MPI_Win, MPI_WIN_NULL, MPI_Win_free);
MPIBENCH_OWNER(PersistentRequest, MPI_Request, MPI_REQUEST_NULL, MPI_Request_free);

// The harness's own, which it should not.
MPIBENCH_OWNER(HarnessComm, MPI_Comm, MPI_COMM_NULL, PMPI_Comm_free);
MPIBENCH_OWNER(HarnessWindow, MPI_Win, MPI_WIN_NULL, PMPI_Win_free);

#undef MPIBENCH_OWNER

}  // namespace mpibench::mpi
