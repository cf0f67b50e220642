#include "program/record/call_sites.hpp"

#include <link.h>
#include <unwind.h>

#include <filesystem>
#include <span>

#include "support/random.hpp"

namespace mpibench::record {
namespace {

/// A site has its innermost frames. If they lie in one library, it has that library's caller too.
constexpr size_t inner_frames = 3, deepest_frame = 16;
/// Beyond these, a site is the innermost frame alone.
constexpr size_t most_stacks = 16384, most_stacks_of_a_caller = 256;

struct RawFrame {
  std::uintptr_t return_address;
  /// The stack pointer at the call.
  const std::uintptr_t* stack;
};

/// From the frame with that return address outwards.
std::vector<RawFrame> raw_frames(std::uintptr_t innermost) {
  struct Walk {
    std::uintptr_t innermost;
    std::array<RawFrame, deepest_frame> frames{};
    size_t count = 0;
  } walk{innermost};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* state) {
        Walk& own = *static_cast<Walk*>(state);
        const std::uintptr_t address = _Unwind_GetIP(context);
        if (address != 0 && (own.count > 0 || address == own.innermost)) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          const auto* stack = reinterpret_cast<std::uintptr_t*>(_Unwind_GetCFA(context));
          own.frames[own.count++] = {address, stack};
        }
        return own.count < deepest_frame ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  if (walk.count == 0) return {{innermost, nullptr}};
  return {walk.frames.begin(), walk.frames.begin() + walk.count};
}

/// Where the function that `outer` has called keeps its return address: at the top of its frame on
/// x86, and near the bottom on other processors. Null if it is not found.
const std::uintptr_t* place_of_return(const RawFrame& inner, const RawFrame& outer) {
  constexpr std::ptrdiff_t near = 64;
  if (outer.stack <= inner.stack) return nullptr;
  if (outer.stack[-1] == outer.return_address) return outer.stack - 1;
  const std::uintptr_t* end = inner.stack + std::min(outer.stack - inner.stack, near);
  const std::uintptr_t* found = std::find(inner.stack, end, outer.return_address);
  return found != end ? found : nullptr;
}

}  // namespace

const std::string& program_path() {
  std::error_code ignored;
  static const std::string& path =
      *new std::string(std::filesystem::read_symlink("/proc/self/exe", ignored));
  return path;
}

profile::Frame CallSites::frame_at(std::uintptr_t return_address) {
  if (const auto known = frames_.find(return_address); known != frames_.end()) return known->second;
  struct Search {
    std::uintptr_t address, base = 0;
    const char* name = nullptr;
  } search{return_address - 1};  // within the call
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* state) {
        Search& own = *static_cast<Search*>(state);
        for (const auto& part : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (part.p_type == PT_LOAD &&
              own.address - module->dlpi_addr - part.p_vaddr < part.p_memsz)
            own = {own.address, module->dlpi_addr, module->dlpi_name};
        }
        return own.name != nullptr ? 1 : 0;
      },
      &search);
  const std::string path = search.name == nullptr ? "generated code"
                           : *search.name != 0    ? search.name
                                                  : program_path();
  const auto module = static_cast<std::uint32_t>(stable_hash(path));
  modules_.try_emplace(module, path);
  return frames_[return_address] = {module,
                                    search.name != nullptr ? search.address - search.base : 0};
}

CallSites::Stack CallSites::unwind(Caller caller) {
  const std::vector<RawFrame> raw =
      raw_frames(reinterpret_cast<std::uintptr_t>(caller.return_address));
  Stack stack;
  size_t needed_returns = 0;
  std::vector<profile::Frame> frames;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (i > 0) {
      const std::uintptr_t* place = place_of_return(raw[i - 1], raw[i]);
      if (place == nullptr) break;
      stack.returns.emplace_back(place, raw[i].return_address);
    }
    const profile::Frame frame = frame_at(raw[i].return_address);
    const std::string& path = modules_.at(frame.module);
    const std::string_view file = std::string_view(path).substr(path.rfind('/') + 1);
    if (frames.empty() && file.starts_with("libmpi")) continue;  // a binding, such as Fortran's
    if (file.starts_with("libc.so") || file.starts_with("libpthread.so")) break;
    if (frames.size() >= inner_frames && frame.module == frames[0].module) continue;
    frames.push_back(frame);
    needed_returns = i;
    if (path.find("/mpi4py/") != std::string::npos) break;
    if (frames.size() >= inner_frames &&
        (frame.module != frames[0].module || path == program_path()))
      break;
  }
  stack.returns.resize(needed_returns);
  stack.entry = &entry_for(frames);
  return stack;
}

CallSites::Entry& CallSites::look_up(Caller caller) {
  const std::uint64_t key = key_of(caller);
  if (stack_count_ < most_stacks || stacks_.contains(key)) {
    std::vector<Stack>& stacks = stacks_[key];
    recent_[key >> 55] = {key, &stacks};
    const auto found = std::ranges::find_if(stacks, &Stack::is_current);
    if (found != stacks.end()) return *found->entry;
    if (stack_count_ < most_stacks && stacks.size() < most_stacks_of_a_caller) {
      ++stack_count_;
      return *stacks.emplace_back(unwind(caller)).entry;
    }
  }
  return entry_for({frame_at(reinterpret_cast<std::uintptr_t>(caller.return_address))});
}

CallSites::Entry& CallSites::add(profile::Site site) {
  return entries_.emplace_back(
      Entry{static_cast<std::uint32_t>(entries_.size() + 1), std::move(site)});
}

CallSites::Entry& CallSites::entry_for(const std::vector<profile::Frame>& frames) {
  Entry*& entry = by_frames_[frames];
  if (entry != nullptr) return *entry;
  entry = &add({.frames = frames});
  entry->is_mpi4py =
      !frames.empty() && modules_.at(frames[0].module).find("/mpi4py/") != std::string::npos;
  return *entry;
}

CallSites::Entry& CallSites::find(const std::vector<std::string>& lines) {
  Entry*& entry = by_lines_[&lines];
  if (entry == nullptr) entry = &add({.lines = lines});
  return *entry;
}

std::vector<std::uint64_t> CallSites::add_to(profile::Recording& recording) const {
  recording.modules = modules_;
  std::vector<std::uint64_t> identifiers{0};
  for (const Entry& entry : entries_) {
    std::uint64_t id = 1;
    for (const auto& [module, address] : entry.site.frames) id = mix(mix(id + module) + address);
    for (const std::string& line : entry.site.lines) id = mix(id + stable_hash(line));
    identifiers.push_back(id);
    const auto [same, is_new] = recording.sites.try_emplace(id, entry.site);
    if (!is_new) same->second.calls += entry.site.calls;
    same->second.pickles |= entry.site.pickles;
  }
  return identifiers;
}

}  // namespace mpibench::record
