#include "experiments/fields/workload.hpp"

#include <algorithm>
#include <numeric>

namespace mpibench::experiments {

namespace {

std::vector<Field> describe_fields(const Context& context) {
  std::vector<const Element*> types;
  for (const Value& name : context.parameters.at("types").items())
    types.push_back(&parse_element(name));
  const Value* counts = context.parameters.find("counts");
  const Value* number = context.parameters.find("fields");
  if (counts != nullptr && number != nullptr) number->fail("'counts' gives the arrays already");

  std::vector<int64_t> lengths(number != nullptr ? number->integer() : types.size());
  if (counts != nullptr) lengths = counts->integers();
  if (lengths.size() < types.size())
    (counts != nullptr ? counts : number)->fail("gives fewer arrays than there are types");
  std::vector<Field> fields(lengths.size());
  int64_t bytes_per_index = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].element = types[i % types.size()];
    bytes_per_index += fields[i].element->size;
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].count = mpi::to_count(context.size ? *context.size / bytes_per_index : lengths[i]);
  }
  return fields;
}

}  // namespace

Arena::Arena(Fields& d) : out(d.memory.add(d.profile.bytes)), in(d.memory.add(d.profile.bytes)) {
  const std::vector<Field>& fields = d.fields;
  std::vector<int> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int i) { return fields[i].element->alignment; });
  int64_t offset = 0;
  for (const int i : order) {
    views.sends(out.slice(offset, fields[i].bytes()), {d.rank, i});
    views.receives(in.slice(offset, fields[i].bytes()), {d.peer, i});
    offset += fields[i].bytes();
  }
}

FieldArrays::FieldArrays(const Context& context) : Fields(context) {
  fields = describe_fields(context);
  for (int i = 0; Field & field : fields) {
    field.out = memory.add(field.bytes());
    field.in = memory.add(field.bytes());
    parcels.sends(field.out, {rank, i});
    parcels.receives(field.in, {peer, i++});
    profile.bytes += field.bytes();
  }
}

}  // namespace mpibench::experiments
