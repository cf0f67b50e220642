#include <gmock/gmock.h>

#include <algorithm>

#include "layout/datatype.hpp"
#include "layout/overlap.hpp"
#include "layout/parse.hpp"
#include "layout/pattern.hpp"
#include "layout/signature.hpp"
#include "samples.hpp"

namespace mpibench::layout {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Language, MeasuresFollowMpiAndC) {
  const std::tuple<const char*, int64_t, int64_t, int64_t> cases[] = {
      // size, extent, first byte
      {"MPI_DOUBLE", 8, 8, 0},
      {"{kind=vector,count=4,block=3,stride=8}", 96, 216, 0},
      {"{kind=vector,count=3,stride=-2,of=i32}", 12, 20, -16},
      {"{kind=hvector,count=2,stride=1k,of=i8}", 2, 1025, 0},
      {"{kind=struct,members=[i32,f64]}", 12, 16, 0},
      {"{kind=struct,members=[i64,i64,bool]}", 17, 24, 0},
      {"{kind=indexed,offsets=[5,2],blocks=[1,2]}", 24, 32, 16},
      {"{kind=subarray,shape=[4,6],subshape=[2,3],start=[1,1],of=i8}", 6, 24, 7},
      {"{kind=subarray,shape=[4,6],subshape=[2,3],start=[1,1],of=i8,order=Fortran}", 6, 24, 5},
      {"{kind=resized,extent=4,of=c128}", 16, 4, 0},
      {"{kind=contiguous,count=0}", 0, 0, 0}};
  for (const auto& [text, size, extent, first] : cases) {
    const Layout layout = parsed(text);
    EXPECT_EQ(layout.size(), size) << text;
    EXPECT_EQ(layout.extent(), extent) << text;
    EXPECT_EQ(layout.true_bounds().lower, first) << text;
  }
}

TEST(Language, AnOpenLayoutTakesTheBlocksThatFit) {
  const Value open = written("{kind=vector,block=3,stride=8}");
  EXPECT_TRUE(is_open(open));
  EXPECT_EQ(parse(open, 100).size(), 96);
  EXPECT_EQ(parse(open, 23).size(), 0);
  EXPECT_FALSE(is_open(written("{kind=indexed,offsets=[1]}")));
  EXPECT_FALSE(is_open(written("f64")));
  const int64_t ragged = parse(written("{kind=indexed,max_block=9}"), 4096).size();
  EXPECT_LE(ragged, 4096);
  EXPECT_GT(ragged, 4096 - 9 * 8);
}

TEST(Language, ASeedMeansOneListForever) {
  EXPECT_THAT(byte_offsets(parsed("{kind=indexed,count=5,among=100,seed=7,of=i8}")),
              ElementsAre(43, 89, 49, 59, 86));
  const Layout all = parsed("{kind=indexed,count=1000,among=1000,of=i8}");
  std::vector<int64_t> offsets = byte_offsets(all);
  EXPECT_FALSE(std::ranges::is_sorted(offsets));
  std::ranges::sort(offsets);
  EXPECT_EQ(offsets, byte_offsets(parsed("{kind=contiguous,count=1000,of=i8}")));
  EXPECT_TRUE(std::ranges::is_sorted(byte_offsets(parsed("{kind=indexed,count=99,sorted=true}"))));
}

TEST(Language, CanonicalFormHasNoDefaultsAndOneSpelling) {
  const std::pair<const char*, const char*> cases[] = {
      {"{kind=Vector,block=1,stride=1k,of=double}", "{kind=vector,stride=1024}"},
      {"{kind=struct,members=[MPI_INT,float],blocks=[1,1]}", "{kind=struct,members=[i32,f32]}"},
      {"{kind=subarray,shape=[4],subshape=[2],start=[0],order=C}",
       "{kind=subarray,shape=[4],subshape=[2]}"},
      {"{kind=indexed,spread=4,seed=1,sorted=false}", "{kind=indexed}"}};
  for (const auto& [text, form] : cases) EXPECT_EQ(canonical(written(text)).compact(), form);
}

TEST(Language, BadLayoutsNameTheCause) {
  std::string deep = "f64";
  for (int i = 0; i <= max_depth; ++i) deep.insert(0, "{kind=contiguous,count=1,of=") += '}';
  const std::pair<std::string, const char*> cases[] = {
      {"{kind=vectr}", "did you mean 'vector'"},
      {"{knd=vector}", "did you mean 'kind'"},
      {"{kind=vector,count=1,strde=2}", "did you mean 'stride'"},
      {"{kind=vector,count=1}", "'stride' is missing"},
      {"{kind=vector,count=-1,stride=1}", "at least 0"},
      {"{kind=vector,count=1,stride=two}", "a whole number"},
      {"{kind=contiguous,count=1,of={kind=contiguous}}", "only the outermost"},
      {"{kind=contiguous,count=1,of=3}", "expected an element type"},
      {"{kind=contiguous,count=4000000000000000000}", "overflows"},
      {"{kind=hvector,count=1e9,stride=1e15}", "overflows"},
      {"{kind=indexed,count=1e12}", "at most 16777216 blocks"},
      {"{kind=indexed,count=9,among=8}", "at least 9"},
      {"{kind=indexed,offsets=[1,2],blocks=[1]}", "has 1 number for 2 offsets"},
      {"{kind=indexed,offsets=[1],seed=2}", "cannot stand beside 'offsets'"},
      {"{kind=subarray,shape=[4],subshape=[3],start=[2]}", "pass the shape's 4"},
      {"{kind=struct,members=[]}", "at least one member"},
      {deep, "nest at most"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parsed(bad.first); }, ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
}

TEST(Language, MangledTextIsALayoutOrAnInputError) {
  const std::vector<std::string> pieces{"",  "0", "-", "9999999999", "9223372036854775807",
                                        "7", "[", "]", ",of=i8",     "e17"};
  Random random(1);
  int accepted = 0;
  for (int i = 0; i < 4000; ++i) {
    const std::string text = mutated(random_layout(random, 2), pieces, random);
    try {
      const Layout layout = parse(written(text), 1000);
      EXPECT_EQ(normalise(layout).size, layout.size()) << text;
      EXPECT_EQ(parse(canonical(written(text)), 1000).extent(), layout.extent()) << text;
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("test")) << text;
    }
  }
  EXPECT_GT(accepted, 50);
}

TEST(Datatype, RandomLayoutsAgreeWithMpiPack) {
  Random random(2);
  for (int i = 0; i < 1500; ++i) {
    const std::string text = random_layout(random, 3);
    const Layout layout = parsed(text);
    const std::vector<int64_t> offsets = byte_offsets(layout);
    ASSERT_EQ(std::ssize(offsets), layout.size()) << text;
    ASSERT_EQ(byte_offsets(parse(canonical(written(text)))), offsets) << text;
    const mpi::Datatype type = make_datatype(layout);
    if (offsets.empty() || meets_a_library_bug(text)) continue;

    const Bounds bounds = layout.true_bounds();
    ASSERT_EQ(std::ranges::min(offsets), bounds.lower) << text;
    ASSERT_EQ(std::ranges::max(offsets), bounds.upper - 1) << text;
    std::vector<char> memory(bounds.span());
    for (char& byte : memory) byte = static_cast<char>(random.next());
    std::vector<char> expected;
    expected.reserve(offsets.size());
    for (const int64_t offset : offsets) expected.push_back(memory[offset - bounds.lower]);
    std::vector<char> packed(expected.size());
    int position = 0;
    MPI_Pack(memory.data() - bounds.lower, 1, type, packed.data(), static_cast<int>(packed.size()),
             &position, MPI_COMM_SELF);
    EXPECT_TRUE(packed == expected) << text;
  }
}

TEST(Datatype, ACountBeyondIntIsSkippedNotWrapped) {
  EXPECT_THROW(make_datatype(parsed("{kind=vector,count=3e9,stride=2,of=i8}")), Skip);
}

TEST(Overlap, IsExactOnRandomLayouts) {
  Random random(3);
  int overlapping = 0;
  for (int i = 0; i < 1500; ++i) {
    const std::string text = random_layout(random, 3);
    std::vector<int64_t> offsets = byte_offsets(parsed(text));
    std::ranges::sort(offsets);
    const bool repeats = std::ranges::adjacent_find(offsets) != offsets.end();
    ASSERT_EQ(overlaps(parsed(text)), repeats) << text;
    overlapping += repeats ? 1 : 0;
  }
  EXPECT_GT(overlapping, 300);
  EXPECT_LT(overlapping, 1200);
}

// Far more blocks than could be listed, so these finish only if nothing lists them.
TEST(Overlap, RegularLayoutsAreNotListed) {
  const auto transpose = [](const std::string& columns) {
    return parsed("{kind=contiguous,count=" + columns +
                  ",of={kind=resized,extent=16,of={kind=vector,count=1e6,stride=1e6,of=c128}}}");
  };
  const auto woven = [](const std::string& offsets) {
    const std::string member = "{kind=vector,count=1e12,stride=3}";
    return parsed("{kind=struct,offsets=" + offsets + ",members=[" + member + ',' + member + "]}");
  };
  EXPECT_FALSE(overlaps(parsed("{kind=vector,count=1e12,block=3,stride=8}")));
  EXPECT_FALSE(overlaps(transpose("1000000")));
  EXPECT_TRUE(overlaps(transpose("1000001")));
  EXPECT_FALSE(overlaps(woven("[0,8]")));
  EXPECT_TRUE(overlaps(woven("[0,24]")));
}

TEST(Signature, ComparesElementTypesInOrder) {
  const auto pairs = [](const std::string& members) {
    return parsed("{kind=contiguous,count=1e12,of={kind=struct,members=" + members + "}}");
  };
  EXPECT_TRUE(same_signature(pairs("[f64,f64]"), parsed("{kind=vector,count=2e12,stride=5}")));
  EXPECT_FALSE(same_signature(pairs("[i32,f32]"), pairs("[f32,i32]")));
  EXPECT_FALSE(same_signature(pairs("[f64]"), pairs("[i64]")));
  EXPECT_TRUE(same_signature(pairs("[i32,f32]"),
                             parsed("{kind=struct,blocks=[1,999999999999,1],"
                                    "members=[i32,{kind=struct,members=[f32,i32]},f32]}")));
}

TEST(Normalise, MergesBlocksAndFlattensNests) {
  const std::tuple<const char*, Pattern::Kind, int64_t> cases[] = {
      {"{kind=vector,count=9,block=4,stride=4}", Pattern::Kind::run, 1},
      {"{kind=struct,members=[i64,i64,bool]}", Pattern::Kind::run, 1},
      {"{kind=indexed,offsets=[3,6,9,12]}", Pattern::Kind::strided, 4},
      {"{kind=indexed,offsets=[0,2,9],blocks=[2,1,3]}", Pattern::Kind::strided, 2},
      {"{kind=subarray,shape=[1e5,1e5,8],subshape=[1e5,1e5,2]}", Pattern::Kind::strided, 1e10}};
  for (const auto& [text, kind, runs] : cases) {
    const Pattern pattern = normalise(parsed(text));
    EXPECT_EQ(pattern.kind, kind) << text;
    EXPECT_EQ(pattern.runs, runs) << text;
    EXPECT_TRUE(pattern.parts.empty() || pattern.item().kind == Pattern::Kind::run) << text;
  }
}

}  // namespace
}  // namespace mpibench::layout
