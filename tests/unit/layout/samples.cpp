#include "samples.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>

#include "layout/parse.hpp"
#include "layout/walk.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::layout {
namespace {

/// MPI as a single process, with no launcher.
class Singleton : public testing::Environment {
  void SetUp() override {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("UCX_TLS", "self", 0);
    MPI_Init(nullptr, nullptr);
  }
  void TearDown() override { MPI_Finalize(); }
};

[[maybe_unused]] const auto* const singleton = testing::AddGlobalTestEnvironment(new Singleton);

std::string list_of(int64_t length, const std::function<std::string()>& item) {
  std::vector<std::string> items(length);
  for (std::string& text : items) text = item();
  return '[' + join(items, ",") + ']';
}

}  // namespace

Value written(const std::string& text) { return parse_flag_value(text, "layout", "test"); }

Layout parsed(const std::string& text) { return parse(written(text)); }

std::string random_layout(Random& random, int depth, const std::string& element) {
  static const std::vector<std::string> types{"i8", "i16", "i32", "f32", "f64", "c64", "c128"};
  if (depth == 0) return element.empty() ? types[random.below(std::ssize(types))] : element;

  const auto number = [&](int64_t low, int64_t high, int64_t unit = 1) {
    return std::to_string((low + random.below(high - low + 1)) * unit);
  };
  const auto count = [&](int64_t high) { return number(random.below(25) == 0 ? 0 : 1, high); };
  const auto inner = [&] {
    return random_layout(random, depth - 1 - random.below(depth), element);
  };
  const int64_t grid = element.empty() ? 1 : parsed(element).size();
  const int64_t length = 1 + random.below(5);
  const int64_t back = random.below(4) == 0 ? -1 : 0;
  std::string text = "{kind=";
  const auto add = [&](const char* key, const std::string& value) {
    text += fmt::format(",{}={}", key, value);
  };
  const std::vector<std::string> kinds{"contiguous", "vector",   "hvector", "indexed", "hindexed",
                                       "drawn",      "subarray", "struct",  "resized"};
  const std::string& kind = kinds[random.below(std::ssize(kinds))];
  text += kind == "drawn" ? "indexed" : kind;
  const int64_t unit = kind[0] == 'h' || kind == "struct" ? grid : 1;
  const int64_t reach = kind[0] == 'h' || kind == "struct" ? 80 / grid : 8;

  if (kind == "contiguous" || kind == "drawn" || kind.ends_with("vector")) {
    add("count", count(random.below(3) == 0 ? 24 : 4));
  }
  if (kind.ends_with("vector")) {
    add("block", count(3));
    add("stride", number(back * reach, reach, unit));
  } else if (kind == "drawn") {
    add("max_block", number(1, 3));
    add("seed", number(1, 99));
  } else if (kind == "subarray") {
    add("shape", "[4,5,3]");
    add("subshape", list_of(3, [&] { return number(1, 2); }));
    add("start", list_of(3, [&] { return number(0, 1); }));
    add("order", random.below(2) == 0 ? "c" : "fortran");
  } else if (kind == "resized") {
    add("lower", number(back * 4, 2, grid));
    add("extent", number(0, 40 / grid, grid));
  } else if (kind != "contiguous") {
    if (random.below(2) == 0) add("blocks", list_of(length, [&] { return count(3); }));
    if (kind != "struct" || random.below(2) == 0) {
      add("offsets", list_of(length, [&] { return number(back * reach, 3 * reach, unit); }));
    }
  }
  add(kind == "struct" ? "members" : "of", kind == "struct" ? list_of(length, inner) : inner());
  return text + '}';
}

std::vector<int64_t> byte_offsets(const Layout& layout) {
  std::vector<int64_t> offsets;
  walk(layout, [&](int64_t offset, int64_t bytes) {
    for (int64_t i = 0; i < bytes; ++i) offsets.push_back(offset + i);
  });
  return offsets;
}

bool meets_a_library_bug(const std::string& layout) {
  const auto has = [&](const char* part) { return layout.find(part) != std::string::npos; };
  const bool may_have_an_empty_part =
      has("count=0") || has("block=0") || has("[0") || has(",0,") || has(",0]");
  return has("stride=-1,") || (mpi::library_is("MPICH", "0", "4.1") && may_have_an_empty_part);
}

std::string mutated(std::string text, const std::vector<std::string>& pieces, Random& random) {
  for (int64_t edits = 1 + random.below(3); edits > 0; --edits) {
    const int64_t at = random.below(std::ssize(text) + 1);
    const int64_t dropped = random.below(3);
    text.replace(at, dropped, pieces[random.below(std::ssize(pieces))]);
  }
  return text;
}

}  // namespace mpibench::layout
