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

#include "program/profile/durations.hpp"

namespace mpibench::profile {

// What the recorder keeps of a program, and hands to `mpibench record`. Both come from one build.

/// A rank writes one of these letters to its listener once MPI has started, and rank 0 the
/// recording at the end. `dismissed` says that the rank has given the cause of a failure itself.
constexpr char first_rank = '0', later_rank = '+', dismissed = '-', opened_session = 's';

constexpr size_t most_tallies = 16384, most_parts = 32;
constexpr size_t most_shapes = 4096, most_shape_bytes = 32 << 20;
/// The edges of the exchanges of all ranks together.
constexpr size_t most_edges = 1 << 21;
/// On more ranks than this, a row and a column of Recording::traffic stand for several.
constexpr int most_traffic_cells = 64;
/// A call that no rank makes more often than this belongs to the program's start or its end.
constexpr std::int64_t most_start_up_calls = 2;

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
  /// A block of a derived type for each of several ranks, as in MPI_Alltoallw.
  blocks,
  // The receiving ends of the kinds above. join_ends() adds their time to the sender's.
  receive,
  unpacking,
  scatter_part,
};

/// A place in compiled code, relative to where its module was loaded.
struct Frame {
  std::uint32_t module = 0;
  std::uint64_t address = 0;

  std::strong_ordering operator<=>(const Frame&) const = default;
};

/// Where MPI is called from, with a few of the callers: the innermost first.
struct Site {
  std::vector<Frame> frames;
  /// In place of those for a call from Python, as "function (file:line)".
  std::vector<std::string> lines;
  /// Whether it sends or receives Python's pickles.
  bool pickles = false;
  /// On the rank that made the most.
  std::int64_t calls = 0;
};

/// One bar of the size histogram of one pattern at one call site.
struct Key {
  /// Identifies the site in Recording::sites. While a rank records, it is that rank's own number.
  std::uint64_t site = 0;
  /// The site of the first post of the exchange that the call is a part of, or 0.
  std::uint64_t opening = 0;
  /// Identifies a derived datatype, or a reduction's element type, in Recording::shapes. For
  /// MPI_MAXLOC and MPI_MINLOC, it is an index into pair_types.
  std::uint64_t shape = 0;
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
  /// Without what only serves to match it with others.
  Key plain() const {
    Key key = *this;
    key.opening = key.tag_class = 0;
    return key;
  }
};

inline constexpr std::array reduction_ops{"sum",  "prod", "min", "max",  "band",   "bor",
                                          "bxor", "land", "lor", "lxor", "maxloc", "minloc"};
constexpr size_t first_locating_op = 10;
inline constexpr std::array pair_types{"MPI_DOUBLE_INT", "MPI_FLOAT_INT", "MPI_LONG_INT",
                                       "MPI_2INT",       "MPI_SHORT_INT", "MPI_LONG_DOUBLE_INT"};

inline std::uint8_t size_class(std::int64_t bytes) {
  return std::bit_width(static_cast<std::uint64_t>(bytes));
}

struct Timing {
  std::int64_t count = 0;
  double seconds = 0, least = 0;
  /// Only on the rank that has made the calls.
  Durations durations;

  void add(double time) {
    least = count++ == 0 ? time : std::min(least, time);
    seconds += time;
    durations.add(time);
  }
  void add(const Timing& more);
};

/// One of several sends in a row, a packed array, a scatter's chunk, or a receive's buffer. For
/// Kind::blocks, a block that is sent and then one that is received.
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

/// The lowest of some time for each operation, and the rank that has it.
struct Lowest {
  int rank = -1;
  double seconds = 0;

  void lower_to(const Lowest& other) {
    if (rank < 0 || (other.rank >= 0 && other.seconds < seconds)) *this = other;
  }
};

struct Tally {
  /// The calls that start an operation, one for each; and those that complete it, such as MPI_Wait.
  Timing starting, finishing;
  /// Polls that found nothing; and the making of datatypes and requests.
  double polling_seconds = 0, set_up_seconds = 0;
  /// The computation between the sends of a run.
  double delay_seconds = 0;
  double bytes = 0;
  /// How many operations overlapped with a receive; how many used a new datatype, or else other
  /// buffers or sizes than the one before; and how many had very unequal counts, or a layout that
  /// was not kept.
  std::int64_t two_way = 0, fresh = 0, uneven = 0;
  /// How many reductions came straight after another that they could be merged with, and how many
  /// of those with no computation between. `previous` is that one's site, unless it is this one's.
  std::int64_t follows = 0, follows_closely = 0;
  std::uint64_t previous = 0;
  /// The parts of the first operation only, as a sample of all.
  std::vector<Part> parts;
  /// What `fresh` compares with. Only on the rank that has made the calls.
  std::uint64_t last_arguments = 0;

  // A rank fills these in at its end.
  int ranks = 0;
  /// The time without waiting, as each rank can tell it from its own calls.
  double moving_seconds = 0;
  Lowest least_moving, least_time;
  Load busiest;

  void add(const Tally& more);
  double seconds() const {
    return starting.seconds + finishing.seconds + polling_seconds + set_up_seconds;
  }
  std::int64_t mean_bytes() const;
};

/// In a full table, a new key counts among the calls that were not understood.
Tally& tally_for(auto& tallies, const Key& key) {
  const bool fits = tallies.size() < most_tallies || tallies.contains(key);
  return tallies[fits ? key : Key{.call = key.call}];
}

/// The bytes that went to or came from a rank of MPI_COMM_WORLD, summed over the operations.
struct Edge {
  int peer = 0;
  double bytes = 0;
};

/// One rank's part in the exchanges that start at one site, and have the same peers and about the
/// same size. Each of their calls is in a Tally too, whose key has this `opening`.
struct Exchange {
  std::uint64_t opening = 0;
  /// The call that sends.
  std::uint16_t call = 0;
  int rank = 0;
  /// An edge for each message that is sent, and for each peer that is received from.
  std::vector<Edge> sends, receives;
  /// Whether its messages are contiguous bytes that the receivers expect.
  bool is_plain = true;
  /// Whether a receive had room for more than came, so that the size may be unknown to it.
  bool has_spare_room = false;
  /// The sends and receives of all operations.
  std::int64_t messages = 0;
  /// As in a Tally.
  Timing time;
  std::int64_t fresh = 0;
  double moving_seconds = 0, delay_seconds = 0;
  /// A program may take turns with a few sets of buffers, and keep requests for each.
  std::array<std::uint64_t, 4> last_arguments{};
};

/// A datatype.
struct Shape {
  /// As TOML; empty if it was too large to keep.
  std::string layout;
  bool derived = false;
  /// Whether its items, one after the other, are one run of bytes.
  bool is_contiguous = true;
};

struct CallTotal {
  std::string call;
  std::int64_t count = 0;
  double seconds = 0;
};

/// From MPI_Init to MPI_Finalize, and the part of that in MPI calls.
struct RankTime {
  double seconds = 0, mpi_seconds = 0;
};

/// What was recorded on one rank, or on several that follow each other.
struct Recording {
  std::string program;
  std::vector<RankTime> ranks;
  /// An MPI_THREAD_* constant.
  int thread_level = 0;
  /// The most threads that called MPI on any one rank.
  int threads = 1;
  /// Why it is incomplete, if it is.
  std::string fault;
  Network network;

  std::vector<CallTotal> calls;
  std::map<Key, Tally> tallies;
  std::vector<Exchange> exchanges;
  /// For each opening, the messages of the exchanges that there was no room for.
  std::map<std::uint64_t, std::int64_t> lost_messages;
  std::map<std::uint64_t, Shape> shapes;
  std::map<std::uint64_t, Site> sites;
  /// The paths of the program and its libraries.
  std::map<std::uint32_t, std::string> modules;
  /// The bytes that were sent, by the sender's cell and the receiver's, without start-up calls.
  std::map<int, std::array<double, most_traffic_cells>> traffic;

  /// Merges the recording of the next ranks in, within the limits above.
  void add(const Recording& more);
};

inline int ranks_per_cell(int ranks) { return (ranks - 1) / most_traffic_cells + 1; }

std::string encode(const Recording& recording);
Recording decode(std::string_view bytes);

}  // namespace mpibench::profile
