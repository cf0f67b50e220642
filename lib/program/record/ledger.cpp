#include "program/record/ledger.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cmath>
#include <filesystem>

#include "layout/decode.hpp"
#include "layout/write.hpp"
#include "support/random.hpp"

namespace mpibench::record {
namespace {

/// Decoding a datatype is costly, so only one is decoded of all that look alike. Beyond this many
/// shapes, types count as alike if they have about the same size and density.
constexpr size_t exact_shapes = 256;
constexpr std::int64_t most_arguments = 400'000, most_layout_bytes = 3 << 20;

std::string layout_of(MPI_Datatype handle) {
  try {
    std::string text = layout::as_toml(layout::decode_as_written(handle));
    return text.size() <= most_layout_bytes ? text : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

Tally& Ledger::find(const Key& key) { return profile::tally_for(tallies_, key); }

void Ledger::look_up(MPI_Datatype handle) {
  auto found = types_.find(handle);
  if (found == types_.end()) found = types_.emplace(handle, describe(handle)).first;
  last_type_ = &*found;
}

Type Ledger::describe(MPI_Datatype handle) {
  if (handle == MPI_DATATYPE_NULL) return {};  // some libraries allow it beside a count of 0
  const layout::Outline outline = layout::outline(handle);
  MPI_Count size = 0, lower = 0, span = 0;
  PMPI_Type_size_x(handle, &size);
  if (!outline.derived) {
    const std::string name = layout_of(handle);
    return {size, shapes_.try_emplace(stable_hash(name), profile::Shape{name}).first->first};
  }
  std::uint64_t id = outline.hash;
  if (shapes_.size() >= exact_shapes && !shapes_.contains(id)) {
    PMPI_Type_get_true_extent_x(handle, &lower, &span);
    id = mix(64 * std::lround(8 * std::log2(size + 1)) +
             profile::size_class(span / std::max<MPI_Count>(size, 1)));
  }
  if (shapes_.size() < profile::most_shapes && !shapes_.contains(id)) {
    const bool fits = outline.arguments <= most_arguments &&
                      shape_bytes_ + most_layout_bytes <= profile::most_shape_bytes;
    shape_bytes_ += (shapes_[id] = {fits ? layout_of(handle) : "", true}).layout.size();
  }
  return {size, id, true, true};
}

profile::Recording Ledger::recording() const {
  profile::Recording made{.shapes = shapes_};
#define NAME(name, ...) "MPI_" #name,
  for (const char* name : {MPIBENCH_RECORDED_CALLS(NAME, NAME)}) {
    const profile::Timing& total = totals_[made.calls.size()];
    made.calls.push_back({name, total.count, total.seconds});
  }
#undef NAME
  std::error_code ignored;
  made.program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  std::unordered_map<std::uint64_t, link_map*> modules;  // dladdr1 is slow
  std::map<Key, profile::Load> loads;
  for (const auto& [key, tally] : tallies_) {
    loads[key.untagged()].count += static_cast<double>(tally.starting.count);
    loads[key.untagged()].seconds += tally.seconds();
  }
  for (const auto& [raw, tally] : tallies_) {
    const auto [found, is_new] = modules.try_emplace(raw.address);
    Dl_info unused{};
    if (is_new) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      ::dladdr1(reinterpret_cast<void*>(raw.address), &unused,
                reinterpret_cast<void**>(&found->second), RTLD_DL_LINKMAP);
    }
    Key key = raw;
    if (const link_map* module = found->second) {
      const std::string path = module->l_name[0] != '\0' ? module->l_name : made.program;
      key.address -= module->l_addr;
      key.module = static_cast<std::uint32_t>(stable_hash(path));
      made.modules[key.module] = path;
    }
    made.tallies[key].add(tally);
    made.tallies[key].busiest = loads[raw.untagged()];
  }
  return made;
}

}  // namespace mpibench::record
