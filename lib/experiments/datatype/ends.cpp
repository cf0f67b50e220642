#include "experiments/datatype/ends.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "layout/overlap.hpp"
#include "layout/parse.hpp"
#include "layout/pattern.hpp"
#include "layout/signature.hpp"

namespace mpibench::experiments {
namespace {

/// Layouts without a count get the largest size, up to `bytes`, that is whole blocks of both.
Ends fit(const Value& sent, const Value& received, int64_t bytes) {
  constexpr int most_attempts = 64;
  for (int attempt = 1;; ++attempt) {
    Ends ends{layout::parse(sent, bytes), layout::parse(received, bytes)};
    if (ends.sent.size() == ends.received.size() || attempt == most_attempts ||
        !layout::is_open(sent) || !layout::is_open(received)) {
      return ends;
    }
    bytes = std::min(ends.sent.size(), ends.received.size());
  }
}

void refuse_overlap(const layout::Layout& received, const Value& written, const char* remedy) {
  if (written.blame([&] { return layout::overlaps(received); })) {
    written.fail(fmt::format("its blocks overlap, which MPI forbids in a receive{}", remedy));
  }
}

}  // namespace

const Value* complete_layout(const Value& parameters) {
  for (const char* key : {"layout", "receive_layout"}) {
    const Value* value = parameters.find(key);
    if (value != nullptr && !layout::is_open(*value)) return value;
  }
  return nullptr;
}

Ends read_ends(const Value& parameters, std::optional<int64_t> size) {
  const Value& sent = parameters.at("layout");
  const Value* received = parameters.find("receive_layout");
  if (received == nullptr) {
    const layout::Layout both = layout::parse(sent, size);
    refuse_overlap(both, sent, "; change it, or add a 'receive_layout'");
    return {both, both, true};
  }
  Ends ends =
      fit(sent, *received, size ? *size : layout::parse(*complete_layout(parameters)).size());
  if (ends.sent.size() != ends.received.size()) {
    received->fail(fmt::format("holds {} bytes, and 'layout' sends {}", ends.received.size(),
                               ends.sent.size()));
  }
  if (!layout::same_signature(ends.sent, ends.received)) {
    received->fail("must have the element types of 'layout', in the same order");
  }
  refuse_overlap(ends.received, *received, "");
  return ends;
}

std::vector<Piece> common_pieces(const Ends& ends) {
  constexpr int64_t most_messages = 16384;
  const layout::Pattern sent = layout::normalise(ends.sent);
  const layout::Pattern received = layout::normalise(ends.received);
  if (std::max(sent.runs, received.runs) > most_messages) {
    throw Skip(fmt::format("would send more than {} messages", most_messages));
  }
  if (sent.size == 0) return {Piece{}};  // a round trip still takes a message
  std::vector<Block> targets = layout::block_list(received);
  auto target = targets.begin();
  std::vector<Piece> pieces;
  for (Block source : layout::block_list(sent)) {
    while (source.bytes > 0) {
      const int64_t bytes = std::min({source.bytes, target->bytes, int64_t{1} << 30});
      pieces.push_back({source.offset, target->offset, static_cast<int>(bytes)});
      source = {source.offset + bytes, source.bytes - bytes};
      *target = {target->offset + bytes, target->bytes - bytes};
      if (target->bytes == 0) ++target;
    }
  }
  return pieces;
}

}  // namespace mpibench::experiments
