#include "experiments/tagged/messages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "layout/parse.hpp"

namespace mpibench::experiments {
namespace {

constexpr int max_kinds = 32;

/// A kind's layout: its table without `tail`, and a struct unless it says otherwise.
Value fixed_part(const Value& kind) {
  if (!kind.is_table()) return kind;
  Value fixed = kind.with(Value::Members{});
  fixed.set("kind", kind.with(std::string("struct")));
  for (const Value& member : kind.members()) {
    if (member.key() != "tail") fixed.set(member.key(), member);
  }
  return fixed;
}

const Value* tail_of(const Value& kind) { return kind.is_table() ? kind.find("tail") : nullptr; }

/// What `sizeof` would give.
int64_t size_in_memory(const Value& written) {
  const layout::Layout parsed = layout::parse(written);
  if (parsed.true_bounds().lower < 0) written.fail("a kind has no negative offsets");
  return std::max(parsed.bounds().upper, parsed.true_bounds().upper);
}

Value canonical_kind(const Value& kind) {
  Value canonical = layout::canonical(fixed_part(kind));
  if (const Value* tail = tail_of(kind)) {
    if (size_in_memory(*tail) == 0) tail->fail("is empty");
    canonical.set("tail", layout::canonical(*tail));
  }
  return canonical;
}

struct Kind {
  Kind(const Value& written, int64_t tail_bytes) : fixed(size_in_memory(fixed_part(written))) {
    if (const Value* tail = tail_of(written)) {
      fixed = round_up(fixed, layout::parse(*tail).alignment());
      item = size_in_memory(*tail);
      most_items = tail_bytes / item;
    }
  }
  int size(int64_t items) const {
    return mpi::to_count(fixed + items * item + sizeof(Header)) - sizeof(Header);
  }

  int64_t fixed;
  int64_t item = 0;
  int64_t most_items = 0;
};

}  // namespace

Parameter kinds_parameter() {
  return {"kinds",
          "[{members=[i32,i32]}, {members=[i64,f64,f64,f64]}, {members=[i32,f64], tail=f64}]",
          "struct layouts; `tail` adds an array of any length up to the size",
          list_of(canonical_kind), true};
}

const Value* sized_by_kinds(const Value& parameters) {
  const Value& kinds = parameters.at("kinds");
  return std::ranges::any_of(kinds.items(), tail_of) ? nullptr : &kinds;
}

}  // namespace mpibench::experiments

namespace mpibench {

using experiments::Kind;
using experiments::max_kinds;

TaggedMessages::TaggedMessages(const Context& context, Workload& workload,
                               std::optional<int> sender)
    : workload_(workload), sender_(sender) {
  const Value& written = context.parameters.at("kinds");
  if (written.items().size() > max_kinds) written.fail(fmt::format("has more than {}", max_kinds));
  std::vector<Kind> all;
  for (const Value& item : written.items()) {
    const Kind& kind = all.emplace_back(item, context.size.value_or(0));
    capacities.push_back(kind.size(kind.most_items));
  }
  largest = std::ranges::max(capacities);

  // Each kind comes equally often, and its tails are spread evenly from none to the longest.
  Random random(context.parameters.at("seed").integer());
  double total = 0;
  for (int i = 0; i < sequence_length; ++i) {
    const Kind& kind = all[i % kinds()];
    const int turn = i / kinds();
    const int turns = (sequence_length - 1 - i % kinds()) / kinds() + 1;
    const double share = (turn + random.uniform()) / turns;
    sequence_.push_back({i % kinds(), kind.size(share * static_cast<double>(kind.most_items + 1))});
    total += sequence_.back().size;
  }
  random.shuffle(sequence_);

  out = {workload.memory.add(sizeof(Header) + largest)};
  for (int i = 0; sender && i < kinds(); ++i) in.push_back({workload.memory.add(out.bytes.size())});
  workload.profile.bytes = context.size.value_or(largest);
  workload.profile.mean_bytes = total / sequence_length;
  workload.profile.sequence = sequence_length;
}

double TaggedMessages::mean_capacity() const {
  double total = 0;
  for (const Header& header : sequence_) total += capacities[header.kind];
  return total / sequence_length;
}

void TaggedMessages::write(Pass pass) {
  fill_stream(out.body(), next().size, {workload_.rank, next().kind}, pass);
}

void TaggedMessages::clear(Pass pass) {
  delivered_ = {-1, -1};
  for (const Envelope& envelope : in) {
    const Header due = sent_by(*sender_);
    *envelope.header() = {-1, -1};
    fill_opposite(envelope.body(), due.size, {*sender_, due.kind}, pass);
  }
}

Fault TaggedMessages::check(Pass pass) {
  if (!sender_) return std::nullopt;
  const Header due = sent_by(*sender_);
  if (delivered_.kind != due.kind || delivered_.size != due.size) {
    return fmt::format("kind {} with {} bytes was taken for kind {} with {}", due.kind, due.size,
                       delivered_.kind, delivered_.size);
  }
  return check_received(delivered_in_.bytes.slice(sizeof(Header), due.size), {*sender_, due.kind},
                        pass);
}

}  // namespace mpibench
