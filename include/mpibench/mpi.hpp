#pragma once

#include <mpi.h>

#include <cstdint>
#include <string_view>
#include <utility>

#include "mpibench/value.hpp"

namespace mpibench {

/// One of the predefined element types. There is one object for each, so compare addresses.
struct Element {
  std::string_view name;
  int size;
  int alignment;
  MPI_Datatype type;
};

/// By its own name ("f64"), or its C or MPI spelling, in any letter case.
const Element& parse_element(const Value& name);

namespace mpi {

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

MPIBENCH_OWNER(Datatype, MPI_Datatype, MPI_DATATYPE_NULL, MPI_Type_free);
MPIBENCH_OWNER(Comm, MPI_Comm, MPI_COMM_NULL, MPI_Comm_free);
MPIBENCH_OWNER(Group, MPI_Group, MPI_GROUP_NULL, MPI_Group_free);
MPIBENCH_OWNER(Window, MPI_Win, MPI_WIN_NULL, MPI_Win_free);
MPIBENCH_OWNER(PersistentRequest, MPI_Request, MPI_REQUEST_NULL, MPI_Request_free);

#undef MPIBENCH_OWNER

/// The value as MPI-3.1's `int`. Throws Skip if it doesn't fit, so that no count ever wraps.
int to_count(std::int64_t value);

/// A predefined type that moves raw bytes, and its size.
struct Unit {
  MPI_Datatype type;
  int bytes;
};

/// MPI_BYTE if `largest` bytes fit a count, else the widest type that divides `granularity`.
Unit unit_for(std::int64_t largest, std::int64_t granularity);

/// A number of raw bytes, as an MPI count and type. Throws Skip if MPI can't express it.
struct Bytes {
  explicit Bytes(std::int64_t bytes = 0);

  int count;
  MPI_Datatype type;
};

/// MPI_TAG_UB.
int largest_tag();

/// The address of a call that not every library has, or null. Cast it to the call's type.
void* find_call(const char* name);

}  // namespace mpi

}  // namespace mpibench
