#pragma once

#include <boost/container/small_vector.hpp>

#include "program/record/recorder.hpp"

namespace mpibench::record {

/// What one side of a collective call has for each peer: a count of items, and their type.
class Blocks {
 public:
  Blocks() = default;
  Blocks(const void* start, std::int64_t count, Type type)
      : buffer(start), count_(count), types_{type} {}
  Blocks(const void* start, const int* counts, Type type)
      : buffer(start), small_(counts), types_{type} {}
  Blocks(const void* start, const MPI_Count* counts, Type type)
      : buffer(start), large_(counts), types_{type} {}
  /// With a type for each of `peers`. That of an empty block may be anything.
  template <class Count>
  Blocks(const void* start, const Count* counts, const MPI_Datatype* handles, size_t peers,
         Types& known)
      : Blocks(start, counts, Type()) {
    types_.resize(std::max<size_t>(peers, 1));
    for (size_t i = 0; i < peers && counts != nullptr && handles != nullptr; ++i) {
      if (counts[i] > 0) types_[i] = known.of(handles[i], true);
    }
  }

  const Type& type(int peer) const { return types_[types_.size() > 1 ? peer : 0]; }
  std::int64_t bytes(int peer) const {
    return type(peer).size * (small_ != nullptr   ? small_[peer]
                              : large_ != nullptr ? large_[peer]
                                                  : count_);
  }
  std::int64_t total(int peers) const;
  bool has_one_count() const { return small_ == nullptr && large_ == nullptr; }
  bool is_contiguous() const { return std::ranges::all_of(types_, &Type::is_contiguous); }

  const void* buffer = nullptr;

 private:
  std::int64_t count_ = 0;
  const int* small_ = nullptr;
  const MPI_Count* large_ = nullptr;
  boost::container::small_vector<Type, 1> types_{Type()};
};

/// A collective call. It is built before the call, and reads only the arguments that count on this
/// rank. After the call, its functions book it.
class Collective {
 public:
  Collective(Booking& call, MPI_Comm comm)
      : call_(call), comm_(comm), members_(call.ledger.communicators.of(comm)) {}

  const Members& members() const { return *members_; }
  bool is_root(int root) const { return is_known() && members_->rank == root; }
  Type type(MPI_Datatype handle, bool counts = true) const {
    return counts && members_->size > 0 ? call_.ledger.types.of(handle, true) : Type();
  }

  /// Takes the arguments after the communicator, which tell the call's three forms apart. False,
  /// with the call booked, if it is not understood.
  bool has_returned() { return check(); }
  bool has_returned(const MPI_Request* request) {
    request_ = *request;
    return check();
  }
  bool has_returned(MPI_Info /*unused*/, const MPI_Request* request) {
    is_persistent_ = true;
    return has_returned(request);
  }

  void synchronises() { book(Kind::collective, 0); }
  /// The mean block goes from each rank to another. `far` is its type at the other end, if known.
  void moves(const Blocks& blocks, const Type& far, bool in_place = false);
  Tally& reduces(std::int64_t bytes, const Type& type, MPI_Datatype handle, MPI_Op op,
                 bool in_place);
  /// An allreduce or a scan.
  void reduces_for_all(const Blocks& result, MPI_Datatype handle, MPI_Op op, const void* terms);
  void scatters(const Blocks& blocks);
  void takes_chunk(const Blocks& chunk) { book(Kind::scatter_part, chunk.bytes(0)); }
  void swaps_with_all(const Blocks& sent, const Blocks& received, bool in_place);
  void swaps_with_neighbours(const Blocks& sent, const Blocks& received);

 private:
  /// The peers of one side: a list, or else all ranks.
  struct Side;

  bool is_known() const { return members_->size > 0; }
  bool check();
  Tally& book(Kind kind, std::int64_t bytes, Key key = {}, OpenExchange* exchange = nullptr);
  OpenExchange* open_exchange(const Side& to, const Side& from);
  void book_layouts(const Side& to, const Side& from, Key key);

  Booking& call_;
  MPI_Comm comm_;
  Communicators::Shared members_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  bool is_persistent_ = false;
};

}  // namespace mpibench::record
