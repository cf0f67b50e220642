#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "program/profile/recording.hpp"

namespace mpibench::record {

/// What a wrapper knows of its caller.
struct Caller {
  const void* return_address;
  const void* stack;
};

/// Numbers the places that call MPI, from 1 on.
///
/// Unwinding a stack takes microseconds. So it is done once, and notes where on the stack the
/// return addresses lie. A later call from the same place only has to compare those.
class CallSites {
 public:
  struct Entry {
    std::uint32_t number = 0;
    profile::Site site;
    /// Whether it lies in mpi4py, so that Python's own stack says more.
    bool is_mpi4py = false;
  };

  [[gnu::always_inline]] Entry& find(Caller caller) {
    const std::uint64_t key = key_of(caller);
    auto& [known, stacks] = recent_[key >> 55];
    if (known == key && stacks != nullptr) {
      for (const Stack& stack : *stacks) {
        if (stack.is_current()) return *stack.entry;
      }
    }
    return look_up(caller);
  }
  /// The entry for these lines of Python, which have to stay where they are.
  Entry& find(const std::vector<std::string>& lines);

  /// Adds the sites to a recording. Returns the identifier that each number has there.
  std::vector<std::uint64_t> add_to(profile::Recording& recording) const;

 private:
  struct Stack {
    /// Where each outer return address lies, and what it is.
    std::vector<std::pair<const std::uintptr_t*, std::uintptr_t>> returns;
    Entry* entry = nullptr;

    /// It stops at the first difference, beyond which there may be no stack.
    bool is_current() const {
      return std::ranges::all_of(returns, [](const auto& one) { return *one.first == one.second; });
    }
  };

  static std::uint64_t key_of(Caller caller) {
    return (reinterpret_cast<std::uint64_t>(caller.return_address) * 0xd6e8feb86659fd93 +
            reinterpret_cast<std::uint64_t>(caller.stack)) *
           0x9e3779b97f4a7c15;
  }
  Entry& look_up(Caller caller);
  Stack unwind(Caller caller);
  profile::Frame frame_at(std::uintptr_t return_address);
  Entry& entry_for(const std::vector<profile::Frame>& frames);
  Entry& add(profile::Site site);

  std::array<std::pair<std::uint64_t, const std::vector<Stack>*>, 512> recent_{};
  std::unordered_map<std::uint64_t, std::vector<Stack>> stacks_;
  size_t stack_count_ = 0;
  std::deque<Entry> entries_;
  std::map<std::vector<profile::Frame>, Entry*> by_frames_;
  std::unordered_map<const void*, Entry*> by_lines_;
  std::unordered_map<std::uintptr_t, profile::Frame> frames_;
  std::map<std::uint32_t, std::string> modules_;
};

/// The path of the running program.
const std::string& program_path();

}  // namespace mpibench::record
