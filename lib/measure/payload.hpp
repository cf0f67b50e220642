#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/memory.hpp"
#include "measure/pattern.hpp"

namespace mpibench::measure {

/// What went wrong, if anything.
using Fault = std::optional<std::string>;

/// What one rank sends in the next operation, and what it must receive. Never timed.
class Payload {
 public:
  virtual ~Payload() = default;

  /// Fills the sources. With `written` buffers this runs before every operation.
  virtual void write(Pass pass) = 0;
  /// Makes every destination wrong.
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

}  // namespace mpibench::measure
