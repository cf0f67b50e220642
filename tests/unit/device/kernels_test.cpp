// The kernels, in the simulated driver of tests/cuda.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "../layout/samples.hpp"
#include "device/cuda.hpp"
#include "layout/datatype.hpp"
#include "layout/overlap.hpp"
#include "layout/pack/device.hpp"
#include "layout/prefix.hpp"
#include "support/error.hpp"

extern "C" int cuDevicePrimaryCtxRetain(mpibench::device::cuda::Context* context, int device);

namespace mpibench::layout {
namespace {

using device::Stream;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Bytes = std::vector<std::byte>;

Bytes random_bytes(int64_t count, Random& random) {
  Bytes bytes(count);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.below(256));
  return bytes;
}

struct OnDevice {
  explicit OnDevice(const Bytes& content) : size(std::ssize(content)) {
    stream.copy(buffer.data(), content.data(), size);
    stream.synchronize();
  }
  Bytes read() const {
    Bytes content(size);
    stream.copy(content.data(), buffer.data(), size);
    stream.synchronize();
    return content;
  }

  int64_t size;
  device::Buffer buffer{Space::device, size};
  Stream stream{Space::device};
};

void expect_as_mpi_packs(const std::string& text, Random& random) {
  constexpr int64_t margin = 64;
  const Layout layout = parsed(text);
  const int64_t origin = margin - (layout.true_bounds().lower & -16);
  const auto size = static_cast<int>(layout.size());
  const Bytes source = random_bytes(origin + layout.true_bounds().upper + margin, random);
  Bytes packed = random_bytes(size + margin, random);
  Bytes unpacked = random_bytes(std::ssize(source), random);
  const OnDevice from(source), message(packed), to(unpacked);

  const mpi::Datatype type = make_datatype(layout);
  int position = 0;
  if (size > 0)
    MPI_Pack(source.data() + origin, 1, type, packed.data(), size, &position, MPI_COMM_SELF);

  const Stream stream(Space::device);
  const DevicePacker packer(layout, Space::device);
  packer.pack(stream, from.buffer.data() + origin, message.buffer.data());
  stream.synchronize();
  ASSERT_TRUE(message.read() == packed) << text;
  ASSERT_TRUE(from.read() == source) << text;
  if (overlaps(layout) || size == 0) return;
  position = 0;
  MPI_Unpack(packed.data(), size, &position, unpacked.data() + origin, 1, type, MPI_COMM_SELF);
  packer.unpack(stream, message.buffer.data(), to.buffer.data() + origin);
  stream.synchronize();
  ASSERT_TRUE(to.read() == unpacked) << text;
}

TEST(DevicePacker, GivesTheBytesOfMpiPackForRandomLayouts) {
  Random random(26);
  for (int i = 0; i < 1500 && !HasFatalFailure(); ++i) {
    const std::string element = std::array{"", "f64", "c128", "i16"}[i % 4];
    const std::string text = random_layout(random, 1 + i % 4, element);
    if (!meets_a_library_bug(text)) expect_as_mpi_packs(text, random);
  }
}

TEST(DevicePacker, GivesThemForLongLayoutsInEveryWidth) {
  Random random(1);
  for (const std::string type : {"i8", "i16", "f32", "f64", "c128"}) {
    for (const std::string keys :
         {"vector,count=40,block=67,stride=-71", "vector,count=700,block=3,stride=1",
          "contiguous,count=2501", "indexed,count=900,among=5000",
          "subarray,shape=[3,4,5,6],subshape=[2,3,3,5],start=[1,0,2,1]",
          "subarray,shape=[3,3,3,3,3],subshape=[2,2,2,2,2],start=[1,0,1,0,1]"})
      expect_as_mpi_packs(fmt::format("{{kind={},of={}}}", keys, type), random);
    for (const std::string keys : {"count=50,max_block=300", "count=600,max_block=20"}) {
      const std::string text = fmt::format("{{kind=indexed,{},of={}}}", keys, type);
      EXPECT_FALSE(nest_of(parsed(text))) << "is meant for the kernel of runs: " << text;
      expect_as_mpi_packs(text, random);
    }
  }
}

TEST(DevicePacker, NeedsNoListForLoopsAndAShortOneForAnArrayOfStructs) {
  EXPECT_THAT(nest_of(parsed("{kind=vector,count=100000000,stride=2}"))->index, testing::IsEmpty());
  const auto structs = "{kind=contiguous,count=100000000,of={kind=struct,members=[i32,f64]}}";
  EXPECT_THAT(nest_of(parsed(structs))->index, testing::ElementsAre(0, 2, 3));
}

TEST(DevicePacker, SkipsWhatItsKernelsCannotCount) {
  const Layout huge = parsed("{kind=vector,count=3000000000,stride=2,of=i8}");
  EXPECT_THROW(DevicePacker(huge, Space::device), Skip);
}

TEST(Prefix, IsTheStartOfTheMessage) {
  Random random(3);
  for (int i = 0; i < 400; ++i) {
    const std::string text = random_layout(random, 1 + i % 4);
    const double share = static_cast<double>(random.below(100)) / 100;
    const auto whole = byte_offsets(parsed(text)),
               part = byte_offsets(prefix_of(parsed(text), share));
    ASSERT_LE(part.size(), std::max(16.0, share * static_cast<double>(whole.size()))) << text;
    ASSERT_LE(part.size(), whole.size()) << text;
    ASSERT_TRUE(std::equal(part.begin(), part.end(), whole.begin())) << text;
    ASSERT_EQ(part.empty(), whole.empty()) << text;
  }
  EXPECT_EQ(prefix_of(parsed("{kind=vector,count=4096,stride=2}"), 0.25).size(), 8192);
}

TEST(SimulatedDriver, RunsAKernelOnlyWhenItsStreamIsSynchronised) {
  const Bytes ones(8, std::byte{1}), zeros(8);
  const OnDevice from(ones), to(zeros);
  const Stream stream(Space::device);
  const device::CopyKernel kernel({device::Nest{.row_bytes = 8}});
  kernel.pack(stream, from.buffer.data(), to.buffer.data());
  EXPECT_EQ(to.read(), zeros);
  stream.synchronize();
  EXPECT_EQ(to.read(), ones);
}

/// In a child, since the fault lasts.
void expect_fault(int64_t bytes, int64_t shift, bool from_the_host, const char* error) {
  const auto copy = [&] {
    const Bytes pageable(16384);
    const OnDevice from(Bytes(64)), to(pageable);
    const device::CopyKernel kernel({device::Nest{.row_bytes = bytes}});
    kernel.pack(from.stream, (from_the_host ? pageable.data() : from.buffer.data()) + shift,
                to.buffer.data());
    try {
      from.stream.synchronize();
    } catch (const RunError& fault) {
      std::fputs(fault.what(), stderr);
      std::_Exit(1);
    }
  };
  EXPECT_EXIT(copy(), testing::ExitedWithCode(1), error);
}

TEST(SimulatedDriver, RefusesWhatARealOneWould) {
  expect_fault(32, 8, false, "MISALIGNED_ADDRESS");
  expect_fault(8192, 0, false, "ILLEGAL_ADDRESS");
  expect_fault(32, 0, true, "ILLEGAL_ADDRESS");
  const auto too_large = [] {
    Stream(Space::device).launch(device::find_kernel("turn_8"), {1, 65536, 32}, 0L, 0L, 0L);
  };
  EXPECT_THAT(too_large, ThrowsMessage<RunError>(HasSubstr("INVALID_VALUE")));
}

TEST(SimulatedDriver, MakesNoContextOnceMpiHasStarted) {
  device::cuda::Context context = nullptr;
  EXPECT_NE(cuDevicePrimaryCtxRetain(&context, 0), device::cuda::success);
}

}  // namespace
}  // namespace mpibench::layout

int main(int count, char** arguments) {
  mpibench::device::open(0);  // before the tests' environment starts MPI
  testing::InitGoogleMock(&count, arguments);
  return RUN_ALL_TESTS();
}
