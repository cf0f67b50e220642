#include "scenario/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "layout/parse.hpp"

namespace mpibench::scenario {
namespace {

using std::int64_t;

bool holds_a_list(const Value& value) {
  return value.is_list() || std::holds_alternative<Value::Integers>(value.content());
}

void add_range(const Value& range, std::vector<int64_t>& sizes) {
  range.allow_only({"from", "to", "factor", "step"});
  const int64_t from = range.at("from").size();
  const int64_t to = range.at("to").size();
  if (to < from) range.at("to").fail("is below 'from'");
  const Value* factor = range.find("factor");
  const Value* step = range.find("step");
  if (factor != nullptr && step != nullptr) step->fail("give either 'factor' or 'step'");
  if (factor != nullptr && factor->number() <= 1) factor->fail("must be above 1");
  if (step != nullptr && step->size() == 0) step->fail("must be above 0");

  const double times = step != nullptr ? 1 : factor != nullptr ? factor->number() : 2;
  const double plus = step != nullptr ? static_cast<double>(step->size()) : 0;
  for (auto size = static_cast<double>(from); size < static_cast<double>(to) + 0.5;) {
    if (std::ssize(sizes) > max_points) {
      range.fail(fmt::format("has more than the limit of {} points", max_points));
    }
    sizes.push_back(std::llround(size));
    size = std::max(size * times + plus, 1.0);
  }
}

}  // namespace

Sweep::Sweep(const Value& value, bool is_list) {
  if (value.is_table()) {
    shell_ = value.with(Value::Members{});
    for (const Value& member : value.members()) {
      parts_.emplace_back(member, layout::takes_a_list(value, member.key()));
    }
  } else if (!value.is_list()) {
    shell_ = value;
  } else {
    const auto& items = std::get<Value::List>(value.content());
    if (items.empty() && !is_list) value.fail("the list is empty");
    alternatives_ = !is_list || (!items.empty() && std::ranges::all_of(items, holds_a_list));
    // In a list that is one value, only a table can hold a sweep.
    const bool plain = !alternatives_ && std::ranges::none_of(items, &Value::is_table);
    shell_ = plain ? value : value.with(Value::List{});
    if (plain) return;
    for (const Value& item : items) parts_.emplace_back(item, is_list && !item.is_table());
  }
  count_ = alternatives_ ? 0 : 1;
  for (const Sweep& part : parts_) {
    count_ = std::min(alternatives_ ? count_ + part.count_ : count_ * part.count_, max_points + 1);
  }
}

Value Sweep::at(int64_t index) const {
  if (parts_.empty()) return shell_;
  if (alternatives_) {
    auto part = parts_.begin();
    for (; index >= part->count_; ++part) index -= part->count_;
    return part->at(index);
  }
  // The last part varies fastest, as in nested loops.
  std::vector<Value> values(parts_.size());
  for (size_t i = parts_.size(); i-- > 0; index /= parts_[i].count_) {
    values[i] = parts_[i].at(index % parts_[i].count_);
  }
  if (shell_.is_table()) return shell_.with(Value::Members{std::move(values)});
  return shell_.with(std::move(values));
}

std::vector<int64_t> expand_sizes(const Value& sizes) {
  std::vector<int64_t> all;
  for (const Value& item : sizes.items()) {
    if (item.is_table()) {
      add_range(item, all);
    } else {
      all.push_back(item.size());
    }
  }
  if (all.empty()) sizes.fail("the list is empty");
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace mpibench::scenario
