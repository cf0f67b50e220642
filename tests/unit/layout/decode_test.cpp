#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "layout/datatype.hpp"
#include "layout/decode.hpp"
#include "layout/pack/tuned.hpp"
#include "samples.hpp"

namespace mpibench::layout {

namespace {

void expect_bytes_of_mpi_pack(MPI_Datatype type, const void* buffer) {
  const Layout two(Contiguous{2, decode(type)});
  std::vector<std::byte> ours(two.size()), theirs(two.size());
  int position = 0;
  MPI_Pack(buffer, 2, type, theirs.data(), static_cast<int>(two.size()), &position, MPI_COMM_SELF);
  TunedPacker(two).pack(static_cast<const std::byte*>(buffer), ours.data());
  EXPECT_EQ(position, two.size());
  EXPECT_EQ(ours, theirs);
}

std::vector<std::byte> noise(int64_t size) {
  Random random(3);
  std::vector<std::byte> bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.next());
  return bytes;
}

TEST(Decode, RandomDatatypesComeBackAsTheyWere) {
  Random random(11);
  for (int i = 0; i < 1000; ++i) {
    const std::string text = random_layout(random, 3);
    const Layout layout = parsed(text), decoded = decode(make_datatype(layout));
    ASSERT_EQ(byte_offsets(decoded), byte_offsets(layout)) << text;
    if (layout.size() == 0) continue;
    ASSERT_EQ(decoded.extent(), layout.extent()) << text;
  }
}

TEST(Decode, TakesPairsFortranKindsDuplicatesAndDarrays) {
  const std::vector<std::byte> buffer = noise(4096);
  for (const MPI_Datatype named :
       {MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_LONG_DOUBLE_INT, MPI_2INT, MPI_WCHAR}) {
    expect_bytes_of_mpi_pack(named, buffer.data());
    mpi::Datatype vector, copy;
    MPI_Type_vector(3, 2, 5, named, vector.out());
    MPI_Type_dup(vector, copy.out());
    MPI_Type_commit(copy.out());
    expect_bytes_of_mpi_pack(copy, buffer.data());
  }
  MPI_Datatype real = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(10, MPI_UNDEFINED, &real);
  mpi::Datatype reals;
  MPI_Type_vector(3, 1, 2, real, reals.out());
  MPI_Type_commit(reals.out());
  expect_bytes_of_mpi_pack(reals, buffer.data());
  expect_bytes_of_mpi_pack(
      make_datatype(
          parsed("{kind=darray,shape=[7,9],distribution=[block,cyclic],grid=[2,2],rank=3}")),
      buffer.data());
}

TEST(Decode, TakesAbsoluteAddresses) {
  const std::vector<std::byte> far = noise(64);
  const std::array<int, 2> lengths{3, 8};
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(lengths.data(), &addresses[0]);
  MPI_Get_address(far.data(), &addresses[1]);
  mpi::Datatype type;
  MPI_Type_create_hindexed(2, lengths.data(), addresses.data(), MPI_BYTE, type.out());
  MPI_Type_commit(type.out());
  const std::vector<int64_t> offsets = byte_offsets(decode(type));
  EXPECT_EQ(offsets.front(), addresses[0]);
  EXPECT_EQ(offsets.back(), addresses[1] + 7);
}

#if MPI_VERSION >= 4
TEST(Decode, TakesLargeCounts) {
  const std::vector<std::byte> buffer = noise(1 << 16);
  const MPI_Count shape[] = {4, 5}, part[] = {2, 3}, start[] = {1, 2}, offsets[] = {2000, 8};
  mpi::Datatype vector, subarray, list;
  MPI_Type_create_hvector_c(3, 2, 20, MPI_INT, vector.out());
  MPI_Type_create_subarray_c(2, shape, part, start, MPI_ORDER_FORTRAN, vector, subarray.out());
  MPI_Type_create_hindexed_c(2, start, offsets, subarray, list.out());
  MPI_Type_commit(list.out());
  expect_bytes_of_mpi_pack(list, buffer.data());
}
#endif

}  // namespace

}  // namespace mpibench::layout
