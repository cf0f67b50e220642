#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "layout/overlap.hpp"
#include "layout/pack/kernels.hpp"
#include "layout/pack/plain.hpp"
#include "layout/pack/tuned.hpp"
#include "samples.hpp"

namespace mpibench::layout {
namespace {

using Bytes = std::vector<std::byte>;

/// Bytes that touch an inaccessible page, before them or behind them.
class Guarded {
 public:
  Guarded(const Bytes& content, bool at_end)
      : size_(content.size()), mapped_(round_up(std::ssize(content), page) + 2 * page) {
    base_ = static_cast<std::byte*>(
        mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(base_ + page, mapped_ - 2 * page, PROT_READ | PROT_WRITE);
    data_ = at_end ? base_ + mapped_ - page - size_ : base_ + page;
    std::ranges::copy(content, data_);
  }
  Guarded(const Guarded&) = delete;
  ~Guarded() { munmap(base_, mapped_); }

  std::byte* data() const { return data_; }
  bool holds(const Bytes& content) const {
    return size_ == 0 || std::memcmp(data_, content.data(), size_) == 0;
  }

 private:
  static inline const int64_t page = sysconf(_SC_PAGESIZE);
  size_t size_;
  size_t mapped_;
  std::byte* base_;
  std::byte* data_;
};

/// A layout, and what the reference walker says that packing and unpacking it give.
struct Case {
  Case(const std::string& layout_text, Random& random)
      : text(layout_text),
        layout(parsed(text)),
        lower(layout.true_bounds().lower),
        source(layout.true_bounds().span()),
        blank(source.size(), std::byte{0xff}),
        unpacked(blank) {
    for (std::byte& byte : source) byte = static_cast<std::byte>(random.below(0xff));
    for (const int64_t offset : byte_offsets(layout)) {
      packed.push_back(unpacked[offset - lower] = source[offset - lower]);
    }
  }

  template <class Packer>
  void check(const Packer& packer) const {
    for (const bool at_end : {false, true}) {
      const Guarded from(source, at_end);
      const Guarded message(Bytes(packed.size()), at_end);
      packer.pack(from.data() - lower, message.data());
      ASSERT_TRUE(message.holds(packed)) << text;
      ASSERT_TRUE(from.holds(source)) << text;
      if (overlaps(layout)) continue;
      const Guarded to(blank, at_end);
      packer.unpack(message.data(), to.data() - lower);
      ASSERT_TRUE(to.holds(unpacked)) << text;
    }
  }

  std::string text;
  Layout layout;
  int64_t lower;
  Bytes source;
  Bytes blank;
  Bytes unpacked;
  Bytes packed;
};

/// Random nests, and regular layouts that reach each kernel with each kind of remainder.
const std::vector<Case>& cases() {
  static const std::vector<Case> all = [] {
    Random random(4);
    std::vector<Case> made;
    const auto bytes = [&](int64_t count, int64_t block, int64_t stride) {
      made.emplace_back(
          fmt::format("{{kind=vector,count={},block={},stride={},of=i8}}", count, block, stride),
          random);
    };
    for (int64_t block = 1; block <= 132; ++block) {
      bytes(9, block, block + 3);
      made.emplace_back(fmt::format("{{kind=indexed,count=7,block={},of=i8}}", block), random);
    }
    for (const int64_t block : {255, 512, 513}) bytes(3, block, -2 * block);
    for (const int64_t block : {1, 2, 3, 4, 8}) {
      for (const int64_t step : {2, 3, 4, 5, 6, 7, 9}) {
        for (const int64_t count : {2, 16, 17, 64, 65, 130}) bytes(count, block, step * block);
      }
    }
    for (const char* text :
         {"{kind=indexed,count=300,max_block=99,of=i8}",
          "{kind=indexed,count=4,max_block=600,spread=1}",
          "{kind=indexed,count=99,among=130,of=f32}", "{kind=indexed,count=99,among=300,of=f64}",
          "{kind=indexed,count=99,among=130,block=3,of=f32}",
          "{kind=vector,count=99,block=3,stride=6,of=f32}",
          "{kind=hvector,count=37,stride=4,of={kind=vector,count=35,stride=40,of=f32}}",
          "{kind=indexed,count=300,of={kind=struct,members=[i8,f64,i16]}}",
          "{kind=contiguous,count=300,of={kind=struct,members=[i32,f64]}}",
          "{kind=contiguous,count=300,of={kind=struct,members=[i8,f64,i16,c128]}}",
          "{kind=hvector,count=19,stride=16,of={kind=vector,count=21,stride=19,of=c128}}"}) {
      made.emplace_back(text, random);
    }
    for (int i = 0; i < 600; ++i) made.emplace_back(random_layout(random, 3), random);
    return made;
  }();
  return all;
}

/// Goes through the message in chunks, last to first, so that none can lean on the next to mend it.
struct Chunked {
  void pack(const std::byte* buffer, std::byte* packed) const {
    for (int64_t end = size; end > 0; end -= chunk) {
      const int64_t begin = std::max<int64_t>(end - chunk, 0);
      packer.pack(buffer, packed + begin, begin, end);
    }
  }

  void unpack(const std::byte* packed, std::byte* buffer) const {
    for (int64_t begin = 0; begin < size; begin += chunk) {
      packer.unpack(packed + begin, buffer, begin, std::min(begin + chunk, size));
    }
  }

  TunedPacker packer;
  int64_t size;
  int64_t chunk;
};

TEST(PlainPacker, AgreesWithTheWalker) {
  for (const Case& one : cases()) ASSERT_NO_FATAL_FAILURE(one.check(PlainPacker(one.layout)));
}

TEST(PlainPacker, FallsBackBeyondThreeLevelsOrAListOfStrides) {
  const auto around = [](const std::string& stride, const std::string& of) {
    return "{kind=vector,count=2,stride=" + stride + ",of=" + of + '}';
  };
  const std::string three = around("3", around("5", around("7", "f64")));
  EXPECT_FALSE(PlainPacker::needs_block_list(parsed(three)));
  EXPECT_FALSE(PlainPacker::needs_block_list(parsed(around("2", "{kind=indexed,count=9}"))));
  EXPECT_FALSE(
      PlainPacker::needs_block_list(parsed("{kind=struct,blocks=[2],members=[" + three + "]}")));
  EXPECT_TRUE(PlainPacker::needs_block_list(parsed(around("2", three))));
  EXPECT_TRUE(PlainPacker::needs_block_list(
      parsed("{kind=indexed,count=9,of=" + around("2", "f64") + '}')));
}

class EachInstructionSet : public testing::TestWithParam<std::string> {
  void SetUp() override {
    use_instruction_set(GetParam());
    ASSERT_EQ(instruction_set(), GetParam());
  }
  void TearDown() override { use_instruction_set(instruction_sets().front()); }
};

TEST_P(EachInstructionSet, GivesWhatThePlainLoopGives) {
  for (const Case& one : cases()) ASSERT_NO_FATAL_FAILURE(one.check(TunedPacker(one.layout)));
}

TEST_P(EachInstructionSet, ChunksMayCutAnywhere) {
  Random random(5);
  for (const Case& one : cases()) {
    const int64_t size = one.layout.size();
    ASSERT_NO_FATAL_FAILURE(
        one.check(Chunked{TunedPacker(one.layout), size, 1 + random.below(size / 2 + 1)}));
  }
}

TEST_P(EachInstructionSet, EveryStyleGivesTheSame) {
  for (const Case& one : cases()) {
    TunedPacker packer(one.layout);
    for (const Style style : std::span(all_styles).subspan(1)) {
      packer.adopt(style);
      ASSERT_NO_FATAL_FAILURE(one.check(packer));
      if (style != Style::gathering) continue;
      ASSERT_NO_FATAL_FAILURE(one.check(Chunked{packer, one.layout.size(), 100}));
    }
  }
}

TEST(TunedPacker, TuningLeavesTheBufferAsItWas) {
  for (size_t i = 0; i < cases().size(); i += 7) {
    const Case& one = cases()[i];
    const int64_t room = i % 2 == 0 ? one.layout.size() : one.layout.size() / 3;
    const Guarded buffer(one.source, true), packed(Bytes(room), true);
    TunedPacker packer(one.layout);
    packer.tune(buffer.data() - one.lower, packed.data(), room);
    ASSERT_TRUE(buffer.holds(one.source)) << one.text;
    ASSERT_NO_FATAL_FAILURE(one.check(packer));
  }
}

INSTANTIATE_TEST_SUITE_P(TunedPacker, EachInstructionSet, testing::ValuesIn(instruction_sets()),
                         [](const auto& named) { return named.param; });

TEST(Packers, ReachOffsetsBeyondFourGibibytes) {
  constexpr int64_t far = int64_t{5} << 30;
  const Layout layout = parsed(fmt::format("{{kind=hindexed,offsets=[8,{},1],of=i8}}", far));
  auto* buffer = static_cast<std::byte*>(mmap(nullptr, far + 1, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (buffer == MAP_FAILED) GTEST_SKIP() << "no address space for the gap";
  const Bytes message{std::byte{1}, std::byte{2}, std::byte{3}};
  TunedPacker(layout).unpack(message.data(), buffer);
  EXPECT_EQ(buffer[far], message[1]);
  Bytes packed(3);
  PlainPacker(layout).pack(buffer, packed.data());
  EXPECT_EQ(packed, message);
  munmap(buffer, far + 1);
}

// Far more blocks than could be listed, so this finishes only if nothing lists them.
TEST(Packers, PlanARegularLayoutWithoutListingIt) {
  const Layout layout = parsed("{kind=vector,count=1e12,stride=2,of=i8}");
  EXPECT_FALSE(PlainPacker(layout).uses_block_list());
  const Bytes buffer{std::byte{1}, std::byte{2}, std::byte{3}};
  Bytes chunk(2);
  TunedPacker(layout).pack(buffer.data(), chunk.data(), 0, 2);
  EXPECT_EQ(chunk, (Bytes{buffer[0], buffer[2]}));
}

}  // namespace
}  // namespace mpibench::layout
