#include "experiments/common/reduction.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <span>

#include "support/text.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::experiments {
namespace {

constexpr std::array op_names{"sum",  "prod", "min", "max",  "band",   "bor",
                              "bxor", "land", "lor", "lxor", "maxloc", "minloc"};

struct PairType {
  Element pair;
  std::string_view value;
};

const std::array<PairType, 6>& pair_types() {
  constexpr int long_double = sizeof(long double);
  static const std::array<PairType, 6> all{
      {{{"double_int", 12, 8, MPI_DOUBLE_INT}, "f64"},
       {{"float_int", 8, 4, MPI_FLOAT_INT}, "f32"},
       {{"long_int", 12, 8, MPI_LONG_INT}, "i64"},
       {{"2int", 8, 4, MPI_2INT}, "i32"},
       {{"short_int", 6, 4, MPI_SHORT_INT}, "i16"},
       {{"long_double_int", long_double + 4, alignof(long double), MPI_LONG_DOUBLE_INT},
        "long_double"}}};
  return all;
}

/// By MPI's name alone: without the prefix, C's `long int` and `short int` are no pairs.
const PairType* find_pair_type(std::string_view name) {
  const auto found = std::ranges::find_if(pair_types(), [&](const PairType& type) {
    return lower(trim(name)) == "mpi_" + std::string(type.pair.name);
  });
  return found == pair_types().end() ? nullptr : &*found;
}

/// The type of a pair's value. Null for an element that is no pair.
const Element* value_of(const Element& element) {
  for (const auto& [pair, value] : pair_types()) {
    if (&pair == &element) return &parse_element(Value(std::string(value)));
  }
  return nullptr;
}

bool locates(Op op) { return op == Op::maxloc || op == Op::minloc; }
bool is_logical(Op op) { return op == Op::land || op == Op::lor || op == Op::lxor; }
bool is_complex(const Element& element) { return element.size != element.alignment; }
bool is_integer(const Element& element) { return element.name[0] == 'i' || element.name[0] == 'u'; }

template <class Use>
void with_scalar_type(const Element& element, Use use) {
  const bool is_signed = element.name[0] == 'i';
  if (element.name == "f32" || element.name == "c64") return use(float{});
  if (element.name == "f64" || element.name == "c128") return use(double{});
  if (element.name.starts_with("long_double")) return use(0.0L);
  if (element.size == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (element.size == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (element.size == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(int64_t{}) : use(uint64_t{});
}

/// Except in a sum, only this many ranks give a value to each element. The rest give a neutral one.
constexpr int voices = 3;

template <class T>
T neutral(Op op) {
  using Limits = std::numeric_limits<T>;
  if (op == Op::min) return Limits::max();
  if (op == Op::max) return Limits::lowest();
  if (op == Op::band) return static_cast<T>(-1);
  return op == Op::prod || op == Op::land ? 1 : 0;
}

/// The first voice has the sign or top bit set and the second has not, so that a comparison with
/// the wrong signedness fails in every element.
template <class T>
T operand(Op op, uint64_t bits, int voice) {
  const bool high = voice == 0 || (voice == 2 && (bits >> 40 & 1) != 0);
  if (is_logical(op) && (bits >> 41 & 3) == 0) return 0;
  if constexpr (std::is_integral_v<T>) {
    constexpr uint64_t top = uint64_t{1} << (8 * sizeof(T) - 1);
    if (op != Op::prod || std::is_unsigned_v<T>)
      return static_cast<T>((bits & (top - 1)) | (high ? top : 0) | (op == Op::prod ? 1 : 0));
  }
  const auto magnitude = static_cast<int>(2 + (bits & (op == Op::prod ? 3 : 0xffff)));
  return static_cast<T>(high ? -magnitude : magnitude);
}

template <class T>
T combine(Op op, T a, T b) {
  if (op == Op::min) return std::min(a, b);
  if (op == Op::max) return std::max(a, b);
  if constexpr (std::is_integral_v<T>) {
    if (op == Op::band) return a & b;
    if (op == Op::bor) return a | b;
    if (op == Op::bxor) return a ^ b;
    if (op == Op::land) return a != 0 && b != 0;
    if (op == Op::lor) return a != 0 || b != 0;
    if (op == Op::lxor) return (a != 0) != (b != 0);
    return static_cast<T>(static_cast<uint64_t>(+a) * static_cast<uint64_t>(+b));
  }
  return a * b;
}

}  // namespace

Parameter op_parameter() {
  return choice("op", {op_names.begin(), op_names.end()}, "a reduction's operator");
}

Op read_op(const Value& name, const Element& element) {
  const auto op = static_cast<Op>(std::ranges::find(op_names, name.text()) - op_names.begin());
  if (locates(op) && value_of(element) == nullptr)
    name.fail(fmt::format("'{}' needs a pair as its `type`, such as MPI_DOUBLE_INT", name.text()));
  if (locates(op)) return op;
  if (value_of(element) != nullptr) name.fail("a pair type takes only 'maxloc' and 'minloc'");
  if ((op > Op::max && !is_integer(element)) || (op > Op::prod && is_complex(element)))
    name.fail(fmt::format("MPI does not define '{}' on {}", name.text(), element.name));
  return op;
}

MPI_Op handle_of(Op op) {
  const std::array handles{MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_BAND,   MPI_BOR,
                           MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_MAXLOC, MPI_MINLOC};
  return handles[static_cast<size_t>(op)];
}

std::optional<Defect> defect_of_reduction(Op op, const Element& element) {
  const bool orders_unsigned = (op == Op::min || op == Op::max) && element.name[0] == 'u';
  if (!orders_unsigned || !mpi::library_is("MPICH", "4.0", "4.1")) return std::nullopt;
  return Defect{Defect::Effect::wrong_data, "MPICH 4.0 compares unsigned numbers as signed"};
}

Parameter::Check summable() {
  return [](const Value& name) {
    const Element& element = parse_element(name);
    for (const char* opaque : {"f16", "c32", "i128", "f128", "c256"}) {
      if (element.name == opaque) name.fail("MPI's C interface has no arithmetic on this type");
    }
    return name.with(std::string(element.name));
  };
}

Parameter::Check reducible() {
  return [](const Value& name) {
    const PairType* type = find_pair_type(name.text());
    return type != nullptr ? name.with("mpi_" + std::string(type->pair.name)) : summable()(name);
  };
}

const Element& reduced_element(const Value& name) {
  const PairType* type = find_pair_type(name.text());
  return type != nullptr ? type->pair : parse_element(name);
}

Operands::Operands(const Element& element, Op op, int ranks)
    : element_(locates(op) ? value_of(element) : &element), op_(op), ranks_(ranks) {
  // The small terms add up to 96 in a byte, 24,000 in an i16, and 15 million, which a float holds.
  const bool narrow = element.size <= 2;
  contributors_ = std::min(ranks, element.size == 1 ? 8 : narrow ? 2000 : 80'000);
  weights_ = narrow ? 2 : 16;
  biases_ = narrow ? 4 : 128;
}

/// A rank's term is `slope` times its weight, plus `bias`. One rank may add the top bit as well.
template <class T>
T Operands::sum(uint64_t bits, int64_t index, Ranks over) const {
  const auto slope = static_cast<int64_t>(1 + (bits & 3));
  const auto bias = static_cast<int64_t>(bits >> 2) & (biases_ - 1);
  const auto terms_before = [&](int64_t turn) {
    const int64_t n = std::min<int64_t>(turn, contributors_), rest = n & (weights_ - 1);
    return slope * (n + ((n - rest) * (weights_ - 1) + rest * (rest - 1)) / 2) + bias * n;
  };
  const int64_t from = contributors_ == ranks_ ? over.first : (over.first + index) % ranks_;
  const int64_t to = from + (over.end - over.first);
  const int64_t small =
      terms_before(to) - terms_before(from) + (to > ranks_ ? terms_before(to - ranks_) : 0);
  const bool far = (bits >> 20 & 1) != 0, has_first_turn = from == 0 || to > ranks_;
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(far ? -small : small);
  } else if constexpr (std::is_unsigned_v<T> && sizeof(T) >= 4) {
    return static_cast<T>(small + bits * (over.end - over.first));
  } else {
    // Only one rank adds the top bit, so the sum never overflows. C leaves signed overflow
    // undefined, and vector kernels may saturate narrow sums, which MPI does not forbid.
    constexpr uint64_t top = uint64_t{1} << (8 * sizeof(T) - 1);
    return static_cast<T>(small + (far && has_first_turn ? top : 0));
  }
}

template <class T>
T Operands::folded(uint64_t bits, int64_t index, Ranks over) const {
  const bool imaginary = is_complex(*element_) && index % 2 == 1;
  T result = imaginary ? 0 : neutral<T>(op_);
  for (int voice = 0; voice < std::min(voices, ranks_) && !imaginary; ++voice) {
    const auto rank = static_cast<int>(((bits >> 32) + voice) % ranks_);
    if (rank < over.first || rank >= over.end) continue;
    const T own = operand<T>(op_, mix(bits + voice), voice);
    result = over.end - over.first == 1 ? own : combine(op_, result, own);
  }
  return result;
}

/// The extreme value, and the lowest rank that has it.
template <class T>
std::pair<T, int> Operands::located(uint64_t bits, Ranks over) const {
  const Op order = op_ == Op::maxloc ? Op::max : Op::min;
  std::pair<T, int> best{neutral<T>(order), over.first};
  for (int voice = 0; voice < std::min(voices, ranks_); ++voice) {
    const auto rank = static_cast<int>(((bits >> 32) + voice) % ranks_);
    if (rank < over.first || rank >= over.end) continue;
    const T own = operand<T>(order, mix(bits + voice), voice);
    if (own == best.first ? rank < best.second : combine(order, own, best.first) == own)
      best = {own, rank};
  }
  return best;
}

template <class Use>
void Operands::for_each(Array array, Ranks over, Pass pass, int64_t first, Use use) const {
  with_scalar_type(*element_, [&]<class T>(T /*type*/) {
    if (locates(op_)) {
      struct Pair {
        T value;
        int rank;
      };
      int64_t index = first;
      for (Pair& pair : std::span(array.as<Pair>(), array.size() / sizeof(Pair))) {
        const auto [value, rank] = located<T>(mix(index + (pass << 40)), over);
        use(pair.value, value, index);
        use(pair.rank, rank, index++);
      }
      return;
    }
    int64_t index = first * (is_complex(*element_) ? 2 : 1);
    for (T& value : std::span(array.as<T>(), array.size() / sizeof(T))) {
      const uint64_t bits = mix(index + (pass << 40));
      use(value, op_ == Op::sum ? sum<T>(bits, index, over) : folded<T>(bits, index, over), index);
      ++index;
    }
  });
}

void Operands::fill(Array array, Ranks over, Pass pass, int64_t first) const {
  for_each(array, over, pass, first, [](auto& value, auto expected, int64_t) { value = expected; });
}

void Operands::spoil(Array array, Ranks over, Pass pass, int64_t first) const {
  if (op_ == Op::sum) {
    std::memset(array.data(), 0xff, array.size());  // never a valid sum; NaN as a float
    return;
  }
  for_each(array, over, pass, first,
           [](auto& value, auto expected, int64_t) { value = expected == 0; });
}

Fault Operands::check(Array array, Ranks over, Pass pass, int64_t first) const {
  Fault fault;
  for_each(array, over, pass, first, [&](auto value, auto expected, int64_t index) {
    if (value == expected || fault || (is_logical(op_) && (value != 0) == (expected != 0))) return;
    fault = fmt::format("{} {} is {}, not {}", op_names[static_cast<size_t>(op_)], index, +value,
                        +expected);
  });
  return fault;
}

void Reduction::clear(Pass pass) {
  if (!in_place()) operands_.spoil(result_, over_, pass, first_);
}

Fault Reduction::check(Pass pass) {
  Fault fault = operands_.check(result_, over_, pass, first_);
  if (in_place()) {
    // Zeros stay zeros. Other values, reduced again and again, reach infinity, which can be slow.
    std::memset(terms_.data(), 0, terms_.size());
  } else if (!fault && operands_.check(terms_, own_, pass)) {
    fault = "the terms were overwritten";
  }
  return fault;
}

}  // namespace mpibench::experiments
