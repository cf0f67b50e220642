#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mpibench::profile {

// What the recorder keeps of a program, and hands to `mpibench record`. Both come from one build.

/// A rank writes one of these letters to its listener once MPI has started, and rank 0 the
/// recording at the end.
constexpr char first_rank = '0', later_rank = '+';

constexpr size_t most_tallies = 16384, most_parts = 32;
constexpr size_t most_shapes = 4096, most_shape_bytes = 32 << 20;

enum class Kind : std::uint8_t {
  other,
  /// One send; one of many large sends in a row; several sends in a row; MPI_Pack calls in a row.
  message,
  stream,
  fields,
  packing,
  /// A receive after a probe, or with much room to spare.
  unknown_size,
  collective,
  scatter,
  // The receiving ends of the kinds above. join_ends() adds their time to the sender's.
  receive,
  unpacking,
  scatter_part,
};

/// One bar of the size histogram of one pattern at one call site.
struct Key {
  /// The call's address. Once `module` is set, it is relative to where that module was loaded.
  std::uint64_t address = 0;
  /// Identifies a derived datatype, or a reduction's element type, in Recording::shapes.
  std::uint64_t shape = 0;
  std::uint32_t module = 0;
  /// By kind: a collective's ranks, the calls in a row, or the size class of a receive's buffer.
  std::int32_t number = 0;
  /// An index into Recording::calls.
  std::uint16_t call = 0;
  Kind kind = Kind::other;
  std::uint8_t size_class = 0;
  /// The low bits of the tag, which help to match a receive with its send.
  std::uint8_t tag_class = 0;
  /// An index into reduction_ops.
  std::uint8_t op = 0;
  bool in_place = false;

  std::strong_ordering operator<=>(const Key&) const = default;
  Key untagged() const {
    Key key = *this;
    key.tag_class = 0;
    return key;
  }
};

inline constexpr std::array reduction_ops{"sum", "prod", "min",  "max", "band",
                                          "bor", "bxor", "land", "lor", "lxor"};

inline std::uint8_t size_class(std::int64_t bytes) {
  return std::bit_width(static_cast<std::uint64_t>(bytes));
}

struct Timing {
  std::int64_t count = 0;
  double seconds = 0, least = 0;

  void add(double time) {
    least = count++ == 0 ? time : std::min(least, time);
    seconds += time;
  }
  void add(const Timing& more);
};

/// One of several sends in a row, a packed array, a scatter's chunk, or a receive's buffer.
struct Part {
  std::uint64_t shape = 0;
  std::int64_t bytes = 0;
  std::uint8_t tag_class = 0;
};

/// The operations and time of a single rank, summed over all tags.
struct Load {
  double count = 0, seconds = 0;

  void raise_to(const Load& other, double share = 1) {
    count = std::max(count, share * other.count);
    seconds = std::max(seconds, share * other.seconds);
  }
};

struct Tally {
  /// The calls that start an operation, one for each; and those that complete it, such as MPI_Wait.
  Timing starting, finishing;
  /// Polls that found nothing, and the making of datatypes.
  double seconds_besides = 0;
  double bytes = 0;
  /// How many operations overlapped with a receive, and how many used a newly made datatype.
  std::int64_t two_way = 0, fresh = 0;
  Load busiest;
  /// The parts of the first operation only, as a sample of all.
  std::vector<Part> parts;

  void add(const Tally& more);
  double seconds() const { return starting.seconds + finishing.seconds + seconds_besides; }
  /// The time without waiting, estimated as if every call had been as quick as the quickest.
  double busy_seconds() const {
    return starting.count * starting.least + finishing.count * finishing.least;
  }
  std::int64_t mean_bytes() const;
};

/// In a full table, a new key counts among the calls that were not understood.
Tally& tally_for(auto& tallies, const Key& key) {
  const bool fits = tallies.size() < most_tallies || tallies.contains(key);
  return tallies[fits ? key : Key{.call = key.call}];
}

/// A datatype.
struct Shape {
  /// As TOML; empty if it was too large to keep.
  std::string layout;
  bool derived = false;
};

struct CallTotal {
  std::string call;
  std::int64_t count = 0;
  double seconds = 0;
};

/// What was recorded on one rank, or the sum over several ranks.
struct Recording {
  std::string program;
  int ranks = 1;
  /// From MPI_Init to MPI_Finalize.
  double seconds = 0;
  /// An MPI_THREAD_* constant.
  int thread_level = 0;
  /// The most threads that called MPI on any one rank.
  int threads = 1;
  /// Why it is incomplete, if it is.
  std::string fault;
  std::vector<CallTotal> calls;
  std::map<Key, Tally> tallies;
  std::map<std::uint64_t, Shape> shapes;
  /// The paths of the program and its libraries.
  std::map<std::uint32_t, std::string> modules;

  /// Merges another recording in, within the limits above (`most_tallies` and the like).
  void add(const Recording& more);
};

std::string encode(const Recording& recording);
Recording decode(std::string_view bytes);

}  // namespace mpibench::profile
