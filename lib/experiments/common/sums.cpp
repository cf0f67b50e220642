#include "experiments/common/sums.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace mpibench::experiments {
namespace {

/// Calls `use` with the array as the element's scalar type.
template <class Use>
auto with_scalars(const Element& element, Array array, Use use) {
  const auto as = [&]<class T>(T /*type*/) {
    return use(std::span(array.as<T>(), array.size() / sizeof(T)));
  };
  if (element.name == "f32" || element.name == "c64") return as(float{});
  if (element.name == "f64" || element.name == "c128") return as(double{});
  if (element.name.starts_with("long_double")) return as(0.0L);
  if (element.size == 1) return as(std::uint8_t{});
  if (element.size == 2) return as(std::int16_t{});
  if (element.size == 4) return as(std::int32_t{});
  return as(int64_t{});
}

/// A term is `slope` times the rank's weight, plus `bias`.
struct Line {
  Line(int64_t index, Pass pass, int biases) {
    const uint64_t bits = mix(index + (pass << 40));
    slope = 1 + static_cast<int64_t>(bits & 3);
    bias = static_cast<int64_t>(bits >> 2) & (biases - 1);
  }

  int64_t slope, bias;
};

}  // namespace

Parameter::Check summable() {
  return [](const Value& name) {
    const Element& element = parse_element(name);
    for (const char* opaque : {"f16", "c32", "i128", "f128", "c256"}) {
      if (element.name == opaque) name.fail("MPI's C interface has no arithmetic on this type");
    }
    return name.with(std::string(element.name));
  };
}

Sums::Sums(const Workload& workload, const Element& element, Array terms, Array result,
           int64_t first)
    : element_(&element),
      terms_(terms),
      result_(result),
      first_(first * (element.size / element.alignment)),
      rank_(workload.rank),
      ranks_(workload.ranks) {
  // The largest sums are 96 in a byte, 24,000 in an i16, and 15 million, which a float holds.
  const bool narrow = element.size <= 2;
  contributors_ = std::min(ranks_, element.size == 1 ? 8 : narrow ? 2000 : 80'000);
  weights_ = narrow ? 2 : 16;
  biases_ = narrow ? 4 : 128;
  for (int turn = 0; turn < contributors_; ++turn) weight_sum_ += 1 + (turn & (weights_ - 1));
}

int64_t Sums::term(int64_t index, Pass pass) const {
  const int64_t turn = contributors_ == ranks_ ? rank_ : (rank_ + index) % ranks_;
  if (turn >= contributors_) return 0;
  const Line line(index, pass, biases_);
  return line.slope * (1 + (turn & (weights_ - 1))) + line.bias;
}

int64_t Sums::total(int64_t index, Pass pass) const {
  const Line line(index, pass, biases_);
  return line.slope * weight_sum_ + line.bias * contributors_;
}

void Sums::write(Pass pass) {
  with_scalars(*element_, terms_, [&]<class T>(std::span<T> values) {
    for (int64_t i = 0; T & value : values) value = static_cast<T>(term(i++, pass));
  });
}

void Sums::clear(Pass /*pass*/) {
  std::memset(result_.data(), 0xff, result_.size());  // no sum; and NaN, if it is added to one
}

Fault Sums::check(Pass pass) {
  Fault fault = with_scalars(*element_, result_, [&]<class T>(std::span<T> values) -> Fault {
    for (int64_t i = first_; const T value : values) {
      if (value != static_cast<T>(total(i, pass))) {
        return fmt::format("sum {} is {}, not {}", i, +value, total(i, pass));
      }
      ++i;
    }
    return std::nullopt;
  });
  if (fault) return fault;
  return with_scalars(*element_, terms_, [&]<class T>(std::span<T> values) -> Fault {
    for (int64_t i = 0; const T value : values) {
      if (value != static_cast<T>(term(i++, pass))) return "the terms were overwritten";
    }
    return std::nullopt;
  });
}

}  // namespace mpibench::experiments
