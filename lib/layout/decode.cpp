#include "layout/decode.hpp"

#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include "support/random.hpp"
#include "system/mpi/newer_calls.hpp"

namespace mpibench::layout {

namespace {

bool is_predefined(int combiner) {
#ifdef MPI_COMBINER_VALUE_INDEX
  if (combiner == MPI_COMBINER_VALUE_INDEX) return true;
#endif
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

/// The arguments that a datatype was made with, to be taken in their order.
class Contents {
 public:
  explicit Contents(MPI_Datatype type) {
    MPI_Count integers = 0, addresses = 0, counts = 0, types = 0;
    // A library with large counts refuses the older calls for a type that was made with them.
    if (mpi::has_large_counts()) {
      PMPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &types, &combiner);
    } else {
      int few_integers = 0, few_addresses = 0, few_types = 0;
      PMPI_Type_get_envelope(type, &few_integers, &few_addresses, &few_types, &combiner);
      std::tie(integers, addresses, types) = std::tie(few_integers, few_addresses, few_types);
    }
    if (is_predefined(combiner)) return;
    integers_.resize(integers);
    addresses_.resize(addresses);
    counts_.resize(counts);
    types_.resize(types);
    if (mpi::has_large_counts()) {
      PMPI_Type_get_contents_c(type, integers, addresses, counts, types, integers_.data(),
                               addresses_.data(), counts_.data(), types_.data());
    } else {
      PMPI_Type_get_contents(type, static_cast<int>(integers), static_cast<int>(addresses),
                             static_cast<int>(types), integers_.data(), addresses_.data(),
                             types_.data());
    }
  }

  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;

  int integer() { return integers_.at(next_integer_++); }
  /// The constructors for large counts keep counts and addresses in one list.
  int64_t count() { return counts_.empty() ? integer() : counts_.at(next_count_++); }
  int64_t address() { return counts_.empty() ? addresses_.at(next_address_++) : count(); }
  int64_t displacement(Unit unit) { return unit == Unit::bytes ? address() : count(); }
  std::span<MPI_Datatype> types() { return types_; }

  void add_to(Outline& outline) {
    outline.arguments += std::ssize(integers_) + std::ssize(addresses_) + std::ssize(counts_);
    if (combiner == MPI_COMBINER_SUBARRAY && counts_.empty())
      std::fill_n(integers_.end() - 1 - integers_[0], integers_[0], 0);  // the starts
    const bool are_places = combiner != MPI_COMBINER_HVECTOR && combiner != MPI_COMBINER_RESIZED;
    const auto add = [&](int64_t number) { outline.hash = mix(outline.hash + number + 1); };
    constexpr MPI_Aint far = 16 << 20;
    add(combiner);
    for (const int number : integers_) add(number);
    for (const MPI_Count number : counts_) add(number);
    for (const MPI_Aint place : addresses_)
      add(are_places ? std::clamp(place - addresses_[0], -far, far) : place);
  }

  int combiner = MPI_COMBINER_NAMED;

 private:
  std::vector<int> integers_;
  std::vector<MPI_Aint> addresses_;
  std::vector<MPI_Count> counts_;
  std::vector<MPI_Datatype> types_;
  size_t next_integer_ = 0, next_address_ = 0, next_count_ = 0;
};

Layout bytes(int64_t count) {
  static const Element byte{"u8", 1, 1, MPI_BYTE};
  return Layout(Contiguous{count, Layout(byte)});
}

Layout predefined(MPI_Datatype type) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  if (type != MPI_SHORT_INT) return bytes(size);
  // The one named type with a gap inside.
  return Layout(Struct{{{bytes(sizeof(short))}, {bytes(sizeof(int)), 1, sizeof(int)}}});
}

Layout named(MPI_Datatype type) {
  Layout raw = predefined(type);
  std::string name(MPI_MAX_OBJECT_NAME, ' ');
  int length = 0;
  PMPI_Type_get_name(type, name.data(), &length);
  try {
    const Value word(name.substr(0, length));
    const Element& element = parse_element(word);
    if (element.size == raw.size()) return Layout(element);
  } catch (const InputError&) {  // a pair, or a type that the program has renamed
  }
  return raw;
}

Layout vector(Contents& contents, Unit unit, const Layout& of) {
  const int64_t count = contents.count(), block = contents.count();
  return Layout(Vector{count, block, contents.displacement(unit), unit, of});
}

Layout indexed(Contents& contents, Unit unit, bool uniform, const Layout& of) {
  const int64_t count = contents.count();
  if (count == 0) return bytes(0);
  Indexed list{std::vector<int64_t>(uniform ? 1 : count), std::vector<int64_t>(count), unit, of};
  for (int64_t& block : list.blocks) block = contents.count();
  for (int64_t& offset : list.offsets) offset = contents.displacement(unit);
  return Layout(std::move(list));
}

Layout structure(Contents& contents, const std::vector<Layout>& parts) {
  Struct node;
  if (contents.count() == 0) return bytes(0);
  for (const Layout& part : parts) node.members.push_back({part, contents.count()});
  for (Struct::Member& member : node.members) member.offset = contents.address();
  return Layout(std::move(node));
}

Subarray::Order order_from(Contents& contents) {
  return contents.integer() == MPI_ORDER_C ? Subarray::Order::c : Subarray::Order::fortran;
}

Layout subarray(Contents& contents, const Layout& of) {
  std::vector<Subarray::Axis> axes(contents.integer());
  for (Subarray::Axis& axis : axes) axis.length = contents.count();
  for (Subarray::Axis& axis : axes) axis.taken = contents.count();
  for (Subarray::Axis& axis : axes) axis.start = contents.count();
  return Layout(Subarray{std::move(axes), order_from(contents), of});
}

Layout darray(Contents& contents, const Layout& of) {
  using enum Darray::Distribution;
  contents.integer();  // the number of processes, which the grid gives too
  const int rank = contents.integer();
  std::vector<Darray::Axis> axes(contents.integer());
  for (Darray::Axis& axis : axes) axis.length = contents.count();
  for (Darray::Axis& axis : axes) {
    const int kind = contents.integer();
    axis.distribution = kind == MPI_DISTRIBUTE_BLOCK    ? block
                        : kind == MPI_DISTRIBUTE_CYCLIC ? cyclic
                                                        : none;
  }
  for (Darray::Axis& axis : axes) {
    const int argument = contents.integer();
    axis.block = argument == MPI_DISTRIBUTE_DFLT_DARG || axis.distribution == none ? 0 : argument;
  }
  for (Darray::Axis& axis : axes) axis.processes = contents.integer();
  return Layout(Darray{std::move(axes), rank, order_from(contents), of});
}

Layout derived(Contents& contents, const std::vector<Layout>& parts) {
  if (contents.combiner == MPI_COMBINER_STRUCT) return structure(contents, parts);
  const Layout& of = parts.at(0);
  switch (contents.combiner) {  // clang-format off
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:        return of;
    case MPI_COMBINER_CONTIGUOUS:     return Layout(Contiguous{contents.count(), of});
    case MPI_COMBINER_VECTOR:         return vector(contents, Unit::extents, of);
    case MPI_COMBINER_HVECTOR:        return vector(contents, Unit::bytes, of);
    case MPI_COMBINER_INDEXED:        return indexed(contents, Unit::extents, false, of);
    case MPI_COMBINER_HINDEXED:       return indexed(contents, Unit::bytes, false, of);
    case MPI_COMBINER_INDEXED_BLOCK:  return indexed(contents, Unit::extents, true, of);
    case MPI_COMBINER_HINDEXED_BLOCK: return indexed(contents, Unit::bytes, true, of);
    case MPI_COMBINER_SUBARRAY:       return subarray(contents, of);
    case MPI_COMBINER_DARRAY:         return darray(contents, of);
    default:                          throw InputError("the datatype has an unknown constructor");
  }  // clang-format on
}

/// MPI_Type_get_contents hands out new handles of derived types, for the caller to free.
Layout decode_and_free(MPI_Datatype type, bool is_ours, bool as_written) {
  Contents contents(type);
  std::vector<Layout> parts;
  for (const MPI_Datatype part : contents.types())
    parts.push_back(decode_and_free(part, true, as_written));
  Layout inner = !is_predefined(contents.combiner) ? derived(contents, parts)
                 : as_written                      ? named(type)
                                                   : predefined(type);
  MPI_Count lower = 0, extent = 0;
  PMPI_Type_get_extent_x(type, &lower, &extent);
  if (is_ours && !is_predefined(contents.combiner)) PMPI_Type_free(&type);
  if (as_written && lower == inner.bounds().lower && extent == inner.extent()) return inner;
  return Layout(Resized{lower, extent, inner});
}

/// False for a predefined type.
bool add_outline(MPI_Datatype type, Outline& outline) {
  Contents contents(type);
  if (is_predefined(contents.combiner)) {
    int size = 0;
    PMPI_Type_size(type, &size);
    outline.hash = mix(outline.hash + size);
    return false;
  }
  contents.add_to(outline);
  for (MPI_Datatype part : contents.types()) {
    if (add_outline(part, outline)) PMPI_Type_free(&part);
  }
  return true;
}

}  // namespace

Outline outline(MPI_Datatype type) {
  Outline made;
  made.derived = add_outline(type, made);
  return made;
}

Layout decode(MPI_Datatype type) { return decode_and_free(type, false, false); }

Layout decode_as_written(MPI_Datatype type) { return decode_and_free(type, false, true); }

}  // namespace mpibench::layout
