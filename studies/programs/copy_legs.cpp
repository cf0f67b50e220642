// Prints the MB/s of one copy of 64 MiB from the device to pinned memory, and of one back.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "device/device.hpp"

int main() try {
  using namespace mpibench;
  using Clock = std::chrono::steady_clock;
  constexpr int64_t bytes = 64 << 20;
  device::open(0);
  if (const auto& cause = device::local().lacking) throw std::runtime_error(*cause);

  const device::Buffer pinned(Space::pinned, bytes), on_device(Space::device, bytes);
  const device::Stream stream(Space::device);
  for (const auto& [to, from] :
       {std::pair(pinned.data(), on_device.data()), {on_device.data(), pinned.data()}}) {
    std::vector<double> us(11);
    for (double& time : us) {
      const auto start = Clock::now();
      stream.copy(to, from, bytes);
      stream.synchronize();
      time = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
    }
    std::ranges::sort(us);
    std::printf("%.0f\n", bytes / us[us.size() / 2]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 4;
}
