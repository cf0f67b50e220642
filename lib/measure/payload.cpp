#include "mpibench/payload.hpp"

#include <fmt/format.h>

namespace mpibench {

Array Parcels::Parcel::block(int i) const {
  const int64_t size = array.size() / blocks;
  return array.slice(i * size, size);
}

void Parcels::write(Pass pass) {
  for (const Parcel& source : sources_) {
    fill_stream(source.array.data(), source.array.size(), source.stream, pass);
  }
}

void Parcels::clear(Pass pass) {
  for (const Parcel& parcel : destinations_) {
    for (int i = 0; i < parcel.blocks; ++i) {
      fill_opposite(parcel.block(i).data(), parcel.block(i).size(), parcel.stream_of(i), pass);
    }
  }
}

Fault Parcels::check(Pass pass) {
  for (const Parcel& parcel : destinations_) {
    for (int i = 0; i < parcel.blocks; ++i) {
      if (Fault fault = check_received(parcel.block(i), parcel.stream_of(i), pass)) return fault;
    }
  }
  for (const Parcel& source : sources_) {
    if (check_received(source.array, source.stream, pass)) {
      return "memory that receives nothing was written";
    }
  }
  return std::nullopt;
}

Fault check_received(Array array, Stream stream, Pass pass) {
  const auto wrong = first_mismatch(array.data(), array.size(), stream, pass);
  if (!wrong) return std::nullopt;
  return fmt::format("byte {} of {} from rank {} is wrong", *wrong, array.size(), stream.rank);
}

}  // namespace mpibench
