#include "program/record/collective.hpp"

namespace mpibench::record {

struct Collective::Side {
  const Blocks& blocks;
  const Members& members;
  const std::vector<int>* listed = nullptr;

  int size() const { return listed != nullptr ? static_cast<int>(listed->size()) : members.size; }
  int peer(int i) const { return listed != nullptr ? (*listed)[i] : i; }
  int world_peer(int i) const { return members.world_rank(peer(i)); }
  std::int64_t bytes(int i) const { return peer(i) == MPI_PROC_NULL ? 0 : blocks.bytes(i); }

  /// The first block that is not empty, from the next rank's on.
  profile::Part sample() const {
    for (int step = 1; step <= size(); ++step) {
      const int i = (members.rank + step) % size();
      if (bytes(i) > 0) return {blocks.type(i).shape, bytes(i)};
    }
    return {};
  }
};

namespace {

/// Whether some rank has far more than the mean, so that equal counts would be another operation.
bool is_uneven(const Blocks& blocks, int ranks, std::int64_t total) {
  for (int i = 0; i < ranks && !blocks.has_one_count(); ++i) {
    if (2 * blocks.bytes(i) * ranks > 3 * total) return true;
  }
  return false;
}

}  // namespace

std::int64_t Blocks::total(int peers) const {
  if (has_one_count()) return peers * bytes(0);
  std::int64_t sum = 0;
  for (int i = 0; i < peers; ++i) sum += bytes(i);
  return sum;
}

bool Collective::check() {
  if (!is_known()) call_.traffic.interrupt(call_.ledger.not_understood(call_), request_);
  return is_known();
}

Tally& Collective::book(Kind kind, std::int64_t bytes, Key key, OpenExchange* exchange) {
  key.site = call_.site;
  key.opening = exchange != nullptr ? call_.site : 0;
  key.call = static_cast<std::uint16_t>(call_.call);
  key.kind = kind;
  key.number = members_->size;
  Tally& tally = call_.ledger.tally(key, bytes);
  tally.fresh +=
      std::exchange(tally.last_arguments, bytes + 1) != bytes + 1ULL && kind != Kind::blocks ? 1
                                                                                             : 0;
  if (is_persistent_) {
    tally.set_up_seconds += call_.seconds;
    call_.traffic.prepare(request_, {.envelope = {.bytes = bytes}, .tally = &tally});
    return tally;
  }
  call_.traffic.interrupt(Ledger::book(tally, bytes, call_.seconds), request_);
  if (exchange != nullptr) exchange->close_if_done(call_.ledger);
  return tally;
}

void Collective::moves(const Blocks& blocks, const Type& far, bool in_place) {
  const int ranks = members_->size;
  const Type& type = blocks.type(0);
  const std::int64_t total = blocks.total(ranks);
  const bool keeps_layout = type.derived && far.shape == type.shape;
  Tally& tally = book(Kind::collective, (total + ranks - 1) / ranks,
                      {.shape = keeps_layout ? type.shape : 0, .in_place = in_place});
  const bool drops_layout = !keeps_layout && !(type.is_contiguous && far.is_contiguous);
  tally.uneven += drops_layout || is_uneven(blocks, ranks, total) ? 1 : 0;
}

Tally& Collective::reduces(std::int64_t bytes, const Type& type, MPI_Datatype handle, MPI_Op op,
                           bool in_place) {
  const std::array ops{MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_BAND,   MPI_BOR,
                       MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_MAXLOC, MPI_MINLOC};
  static_assert(ops.size() == profile::reduction_ops.size());
  Key key{.shape = type.shape,
          .op = static_cast<std::uint8_t>(std::ranges::find(ops, op) - ops.begin()),
          .in_place = in_place};
  if (op == MPI_MAXLOC || op == MPI_MINLOC) {
    const std::array pairs{MPI_DOUBLE_INT, MPI_FLOAT_INT, MPI_LONG_INT,
                           MPI_2INT,       MPI_SHORT_INT, MPI_LONG_DOUBLE_INT};
    static_assert(pairs.size() == profile::pair_types.size());
    key.shape =
        std::ranges::find(pairs, handle == MPI_2INTEGER ? MPI_2INT : handle) - pairs.begin();
  }
  return book(Kind::collective, bytes, key);
}

void Collective::reduces_for_all(const Blocks& result, MPI_Datatype handle, MPI_Op op,
                                 const void* terms) {
  Tally& tally = reduces(result.bytes(0), result.type(0), handle, op, terms == MPI_IN_PLACE);
  if (call_.call == Call::Allreduce && members_->size > 1)
    call_.traffic.note_reduction(call_, {comm_, handle, op, terms, result.buffer}, tally);
}

void Collective::scatters(const Blocks& blocks) {
  const int ranks = members_->size;
  const Type& type = blocks.type(0);
  Tally& tally =
      book(Kind::scatter, blocks.total(ranks) / ranks, {.shape = type.derived ? type.shape : 0});
  for (auto i = static_cast<int>(tally.parts.size()); i < ranks; ++i)
    tally.parts.push_back({type.shape, blocks.bytes((members_->rank + i) % ranks)});
}

OpenExchange* Collective::open_exchange(const Side& to, const Side& from) {
  OpenExchange* const exchange =
      is_persistent_ ? nullptr : call_.traffic.open_collective(call_, request_);
  if (exchange == nullptr) return nullptr;
  exchange->join(call_);
  exchange->is_plain = !call_.pickles;
  for (int i = 0; i < to.size(); ++i) {
    if (to.bytes(i) > 0)
      exchange->add_send(call_.call, to.world_peer(i), to.bytes(i), to.blocks.buffer);
  }
  for (int i = 0; i < from.size(); ++i) {
    if (from.bytes(i) > 0) exchange->add_receive(from.world_peer(i), from.bytes(i));
  }
  exchange->note_arguments(from.blocks.buffer, 0);
  return exchange;
}

/// The size is that of all the blocks that this rank sends.
void Collective::book_layouts(const Side& to, const Side& from, Key key) {
  std::int64_t total = 0;
  bool is_fresh = false;
  for (int i = 0; i < to.size(); ++i) {
    total += to.bytes(i);
    is_fresh |= to.blocks.type(i).fresh;
  }
  Tally& tally = book(Kind::blocks, total, key);
  if (tally.parts.empty()) tally.parts = {to.sample(), from.sample()};
  tally.fresh += is_fresh ? 1 : 0;
  tally.set_up_seconds += call_.traffic.take_making_seconds();
}

void Collective::swaps_with_all(const Blocks& sent, const Blocks& received, bool in_place) {
  const Side to{in_place ? received : sent, *members_}, from{received, *members_};
  for (int i = 0; i < to.size(); ++i) call_.ledger.note_sent(call_, to.world_peer(i), to.bytes(i));
  if (!to.blocks.is_contiguous() || !received.is_contiguous())
    return book_layouts(to, from, {.in_place = in_place});
  const std::int64_t total = received.total(from.size());
  Tally& tally =
      book(Kind::collective, (total + from.size() - 1) / from.size(), {.in_place = in_place},
           received.has_one_count() ? nullptr : open_exchange(to, from));
  tally.uneven += is_uneven(received, from.size(), total) ? 1 : 0;
}

void Collective::swaps_with_neighbours(const Blocks& sent, const Blocks& received) {
  const Side to{sent, *members_, &members_->destinations},
      from{received, *members_, &members_->sources};
  for (int i = 0; i < to.size(); ++i) call_.ledger.note_sent(call_, to.world_peer(i), to.bytes(i));
  if (!sent.is_contiguous() || !received.is_contiguous()) return book_layouts(to, from, {});
  book(Kind::other, 0, {}, open_exchange(to, from));
}

}  // namespace mpibench::record
