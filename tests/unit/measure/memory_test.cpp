#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <set>

#include "measure/mapping.hpp"
#include "mpibench/payload.hpp"
#include "system/host.hpp"

namespace mpibench::measure {
namespace {

TEST(Memory, ArraysArePageAlignedAndGuarded) {
  measure::Mapping memory;
  const Array first = memory.add(3), second = memory.add(4096);
  ASSERT_TRUE(memory.allocate(3));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(second.data()) % 4096, 0);
  for (std::byte* stray : {first.data() + 3, second.data() - 1, second.data() + 4096}) {
    memory.set_guards();
    EXPECT_FALSE(memory.check_guards());
    *stray = std::byte{0};
    EXPECT_TRUE(memory.check_guards());
  }
}

TEST(Memory, ColdBuffersTouchMoreThanTheCacheBeforeTheyComeRound) {
  constexpr int64_t cache = 1 << 20;
  for (const int64_t bytes : {8, 5000, 3 << 20}) {
    measure::Mapping memory(cache);
    const Array array = memory.add(bytes);
    ASSERT_TRUE(memory.allocate(bytes));
    std::set<std::byte*> places;
    while (places.insert(array.data()).second) memory.rotate();
    EXPECT_GE(places.size(), 2);
    EXPECT_GE(std::ssize(places) * std::max<int64_t>(bytes, 64), 2 * cache);
  }
}

TEST(Memory, ScratchStaysPut) {
  measure::Mapping memory(1 << 20);
  memory.add(1 << 16);
  const Array scratch = memory.add_scratch(100);
  ASSERT_TRUE(memory.allocate(8));
  const std::byte* before = scratch.data();
  memory.rotate();
  EXPECT_EQ(scratch.data(), before);
}

TEST(Memory, AFaceOfALargeGridIsColdToo) {
  constexpr int64_t cache = 1 << 20, line = 64, plane = 64 << 10, planes = 64, row = 512;
  measure::Mapping memory(cache);
  const Array grid = memory.add(plane * planes);
  ASSERT_TRUE(memory.allocate(row * planes));
  EXPECT_LE(memory.bytes_needed(row * planes), 8 * cache + 2 * grid.size());
  // A line counts as cached until as many others have been touched as the cache holds.
  std::map<const std::byte*, int64_t> last_touch;
  int64_t touches = 0, hits = 0;
  for (int operation = 0; operation < 200; ++operation, memory.rotate()) {
    for (int64_t at = 0; at < row * planes; at += line) {
      int64_t& last = last_touch[grid.data() + at / row * plane + at % row];
      hits += last > 0 && touches - last < cache / line;
      last = ++touches;
    }
  }
  EXPECT_LT(hits, touches / 5);
}

TEST(Stream, StaleShiftedForeignAndMissingDataAllFail) {
  std::vector<std::byte> data(5003);
  fill_stream(data.data(), 5003, {1, 2, 5}, 9);
  EXPECT_FALSE(first_mismatch(data.data(), 5003, {1, 2, 5}, 9));
  EXPECT_FALSE(first_mismatch(data.data() + 14, 11, {1, 2, 19}, 9));
  EXPECT_TRUE(first_mismatch(data.data(), 5003, {1, 2, 5}, 10));
  for (const Stream other : {Stream{0, 2, 5}, Stream{1, 1, 5}, Stream{1, 2, 13}}) {
    EXPECT_TRUE(first_mismatch(data.data(), 5003, other, 9));
  }
  fill_opposite(data.data() + 5002, 1, {1, 2, 5007}, 9);
  EXPECT_EQ(first_mismatch(data.data(), 5003, {1, 2, 5}, 9), 5002);
}

TEST(AvailableMemory, IsTheLeastOfTheNodeAndEveryCgroupAbove) {
  const std::filesystem::path root = testing::TempDir() + "mpibench-" + std::to_string(::getpid());
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   800 kB\n");
  EXPECT_EQ(system::available_memory(root), 800 << 10);

  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "50000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 10000\nfile 30000\n");
  EXPECT_EQ(system::available_memory(root), 40000);

  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(system::available_memory(root), 7000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace mpibench::measure
