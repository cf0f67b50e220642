#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>

#include "faults.hpp"

namespace interpose {
namespace {

using Action = Fault::Action;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void spin_until(double time) {
  while (now() < time) {
  }
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// From the launcher, since a fault may strike before MPI has started.
std::string world_rank() {
  const std::string rank = variable("OMPI_COMM_WORLD_RANK");
  return rank.empty() ? variable("PMI_RANK") : rank;
}

Action action_named(const std::string& name) {
  constexpr std::array names{"delay", "poll", "moody", "background", "slow",   "corrupt", "drop",
                             "omit",  "hang", "crash", "error",      "signal", "skew"};
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw std::invalid_argument("MPIBENCH_FAULT: no action " + name);
  return static_cast<Action>(found - names.begin());
}

std::map<std::string, std::atomic<std::int64_t>>& ledger() {
  static std::map<std::string, std::atomic<std::int64_t>> lines;
  return lines;
}

}  // namespace

std::vector<Fault> faults_in(const std::string& call) {
  std::vector<Fault> faults;
  std::istringstream all(variable("MPIBENCH_FAULT"));
  for (std::string text; std::getline(all, text, ';');) {
    std::map<std::string, std::string> keys;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
      keys[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    if ((',' + keys["call"] + ',').find(',' + call + ',') == std::string::npos) continue;
    if (keys.contains("rank") && keys["rank"] != world_rank()) continue;
    const auto number = [&](const char* key) { return std::atof(keys[key].c_str()); };
    faults.push_back({action_named(keys["action"]), number("us"), number("fraction"),
                      number("min_bytes"), number("after"), number("offset"), number("number"),
                      number("times")});
  }
  return faults;
}

std::atomic<std::int64_t>& counter(const std::string& name) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return ledger()[name];
}

void write_ledger() {
  if (variable("MPIBENCH_LEDGER").empty()) return;
  std::ofstream file(variable("MPIBENCH_LEDGER") + '.' + world_rank());
  for (const auto& [name, count] : ledger()) file << name << ' ' << count << '\n';
}

Call::Call(const char* name)
    : calls_(variable("MPIBENCH_LEDGER").empty() ? nullptr : &counter(name)),
      faults_(faults_in(name)) {}

Fault* Call::striking(const Message& message) {
  for (Fault& fault : faults_) {
    int size = 0;
    if (fault.min_bytes > 0 && message.count > 0) PMPI_Type_size(message.type, &size);
    if (1.0 * size * message.count < fault.min_bytes || --fault.after >= 0) continue;
    if (fault.times == 0 || -fault.after <= fault.times) return &fault;
  }
  return nullptr;
}

Call::Before Call::prepare(const Fault& fault, const Message& message) {
  Before before;
  if (fault.action == Action::slow) before.time = now();
  if (fault.action == Action::drop && message.received != nullptr) {
    MPI_Aint lower = 0, extent = 0;
    PMPI_Type_get_extent(message.type, &lower, &extent);
    const char* buffer = static_cast<char*>(message.received);
    before.buffer.assign(buffer, buffer + extent * message.count);
  }
  while (fault.action == Action::hang) ::pause();
  if (fault.action == Action::crash) std::raise(SIGSEGV);
  if (fault.action == Action::signal) std::raise(static_cast<int>(fault.number));
  if (fault.action == Action::error) PMPI_Send(nullptr, -1, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  return before;
}

void Call::strike(const Fault& fault, const Message& message, const Before& before) {
  auto* buffer = static_cast<char*>(message.received);
  if (fault.action == Action::delay) spin_until(now() + fault.us * 1e-6);
  if (fault.action == Action::poll) {
    int found = 0;
    for (const double end = now() + fault.us * 1e-6; now() < end;)
      PMPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
  if (fault.action == Action::moody) {
    const double start = now();
    const auto draw = static_cast<double>(std::hash<double>()(std::floor(start * 1e3)) % 1001);
    spin_until(start + fault.us * 1e-6 * (1 + fault.fraction * (draw / 500 - 1)));
  }
  if (fault.action == Action::background) {
    static std::optional<double> due;
    if (due) spin_until(*due);
    due = due ? std::nullopt : std::optional(now() + fault.us * 1e-6);
  }
  if (fault.action == Action::slow) {
    const double end = now();
    spin_until(end + fault.fraction * (end - before.time));
  }
  if (fault.action == Action::corrupt && buffer != nullptr)
    ++buffer[static_cast<long>(fault.offset)];
  if (fault.action == Action::drop) std::ranges::copy(before.buffer, buffer);
}

}  // namespace interpose
