#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>

#include "experiments/common/kit.hpp"

namespace mpibench {
namespace {

constexpr int sequence_length = 32;

int largest_expected(const Context& context) {
  const Value* given = context.parameters.find("max_size");
  if (given != nullptr && given->integer() < *context.size) {
    given->fail(fmt::format("is below the size {}", *context.size));
  }
  const int64_t largest = given != nullptr ? given->integer() : checked_multiply(*context.size, 4);
  return mpi::to_count(largest + sizeof(int)) - sizeof(int);
}

/// One size from each of many equally likely ranges, so that a short sequence is representative.
std::vector<int> draw_sizes(const Context& context) {
  const auto largest = static_cast<double>(*context.size);
  const Value& distribution = context.parameters.at("distribution");
  if (distribution.is_word("fixed")) return {static_cast<int>(largest)};
  Random random(context.parameters.at("seed").integer());
  std::vector<int> sizes(sequence_length);
  for (int band = 0; band < sequence_length; ++band) {
    const double share = (band + random.uniform()) / sequence_length;
    const double size =
        distribution.is_word("uniform") ? share * largest : std::pow(largest, share);
    sizes[band] = static_cast<int>(std::min(std::ceil(size), largest));
  }
  random.shuffle(sizes);
  return sizes;
}

}  // namespace

UnknownSize::UnknownSize(const Context& context)
    : Workload(context),
      both_ways(goes_both_ways(context.parameters)),
      threads(static_cast<int>(context.parameters.at("threads").integer())),
      max_size(largest_expected(context)),
      inline_size(static_cast<int>(context.parameters.at("inline_size").integer())),
      source(rank == 0 && ranks > 2 ? MPI_ANY_SOURCE : first_peer()),
      peers_(rank == 0 ? ranks - 1 : 1),
      sizes_(draw_sizes(context)),
      out_(both_ways ? threads : 1),
      requests_(2 * out_.size(), MPI_REQUEST_NULL),
      slots_(static_cast<size_t>(peers_) * threads) {
  if (both_ways && context.parameters.at("senders").integer() > 1) {
    context.parameters.at("exchange").fail("\"both\" is for one sender; `migrate` has many");
  }
  const auto add_buffer = [&, room = max_size + int64_t{sizeof(int)}] {
    constexpr int64_t page = 4096;
    const int64_t front = room < page ? headroom : page;  // so that a long message starts a page
    return memory.add(front + room).slice(front, room);
  };
  std::ranges::generate(out_, add_buffer);
  for (Slot& slot : slots_) slot.buffer = add_buffer();
  profile = {.bytes = *context.size,
             .mean_bytes = std::accumulate(sizes_.begin(), sizes_.end(), 0.0) /
                           static_cast<double>(sizes_.size()),
             .operations = both_ways ? 1 : 2,
             .streams = mpi::to_count(int64_t{both_ways ? 2 : ranks - 1} * threads),
             .sequence = static_cast<int>(sizes_.size()),
             .threads = threads,
             .keeps_time = rank != 0 || both_ways};
}

void UnknownSize::write(Pass pass) {
  for (const Array& out : out_) fill_stream(out.data(), true_size(), {rank}, pass);
}

void UnknownSize::clear(Pass pass) {
  for (Slot& slot : slots_) {
    fill_opposite(slot.buffer.data(), true_size(), {first_peer()}, pass);
    slot.arrival = {-1, -1};
  }
}

Fault UnknownSize::check(Pass pass) {
  std::map<int, int> messages_from;
  for (const auto& [buffer, arrival] : slots_) {
    if (arrival.size != true_size()) {
      return fmt::format("a message of {} bytes was taken for {}", true_size(), arrival.size);
    }
    if (++messages_from[arrival.source] > threads) return "a sender's message is missing";
    if (Fault fault = check_received(buffer.slice(0, arrival.size), {arrival.source}, pass)) {
      return fault;
    }
  }
  return std::nullopt;
}

}  // namespace mpibench
