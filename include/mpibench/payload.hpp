#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpibench/memory.hpp"

namespace mpibench {

/// Counts how often a point's test data has been written. Each pass writes different data.
using Pass = std::uint64_t;

/// A place in an endless sequence of test bytes that depends on rank, channel and pass. A sender
/// fills its buffer from a stream, and the receiver computes the same stream for itself.
struct Stream {
  int rank = 0;
  int channel = 0;
  std::int64_t offset = 0;
};

void fill_stream(std::byte* data, std::int64_t bytes, Stream stream, Pass pass);
/// Writes the opposite of the stream, so that every byte that is not delivered is wrong.
void fill_opposite(std::byte* data, std::int64_t bytes, Stream stream, Pass pass);
/// The offset of the first byte that is not the stream's.
std::optional<std::int64_t> first_mismatch(const std::byte* data, std::int64_t bytes, Stream stream,
                                           Pass pass);

/// What went wrong, if anything.
using Fault = std::optional<std::string>;

/// What one rank sends in the next operation, and what it must receive. Never timed, and
/// free to touch the arrays from the host, whatever their space.
class Payload {
 public:
  virtual ~Payload() = default;

  /// Fills the sources. With `written` buffers this runs before every operation.
  virtual void write(Pass pass) = 0;
  /// Fills every destination with wrong data, so that check() notices what was not delivered.
  virtual void clear(Pass pass) = 0;
  virtual Fault check(Pass pass) = 0;
};

/// The payload of an operation that moves whole arrays unchanged.
class Parcels : public Payload {
 public:
  /// The array holds this stream, and must still hold it afterwards.
  void sends(Array array, Stream stream) { sources_.push_back({array, stream, 1}); }
  void receives(Array array, Stream stream) { destinations_.push_back({array, stream, 1}); }
  /// The array is one equal block from each rank, taken from `offset` of its stream.
  void receives_from_each(Array array, int ranks, int64_t offset = 0) {
    destinations_.push_back({array, {0, 0, offset}, ranks});
  }

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  struct Parcel {
    Array array;
    Stream stream;
    int blocks;

    Array block(int i) const;
    Stream stream_of(int i) const { return {stream.rank + i, stream.channel, stream.offset}; }
  };

  std::vector<Parcel> sources_;
  std::vector<Parcel> destinations_;
};

/// Says which byte of the array is not the stream's, if any.
Fault check_received(Array array, Stream stream, Pass pass);

}  // namespace mpibench
