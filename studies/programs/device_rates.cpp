// Prints the MB/s of copies and of the pack kernels on one GPU, as lines of "name<TAB>rate".
//
//   device_rates BYTES

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <vector>

#include "layout/pack/device.hpp"

namespace {

using namespace mpibench;

/// Several in a row, so that the device never waits for a launch.
void print_rate(const std::string& name, int64_t bytes, const device::Stream& stream,
                const std::function<void()>& queue) {
  using Clock = std::chrono::steady_clock;
  constexpr int in_a_row = 8;
  std::vector<double> us(7);
  for (double& time : us) {
    const auto start = Clock::now();
    for (int i = 0; i < in_a_row; ++i) queue();
    stream.synchronize();
    time = std::chrono::duration<double, std::micro>(Clock::now() - start).count() / in_a_row;
  }
  std::ranges::sort(us);
  fmt::print("{}\t{:.1f}\n", name, static_cast<double>(bytes) / us[us.size() / 2]);
}

std::vector<std::pair<std::string, layout::Layout>> layouts_of(int64_t bytes) {
  using layout::Layout;
  const Layout doubles(parse_element(Value(std::string("f64"))));
  const auto vector = [&](int64_t block, int64_t stride) {
    return Layout(layout::Vector{bytes / 8 / block, block, stride, layout::Unit::extents, doubles});
  };
  // Blocks of 32 doubles and up to `more`, at uneven distances that are multiples of `step`.
  const auto list = [&](int64_t more, int64_t step) {
    layout::Indexed all{{}, {}, layout::Unit::extents, doubles};
    for (int64_t i = 0, at = 0, taken = 0; taken < bytes / 8; ++i) {
      all.offsets.push_back(at);
      taken += all.blocks.emplace_back(32 + i * 7 % (more + 1));
      at += all.blocks.back() + (1 + i % (48 / step + 1)) * step;
    }
    return Layout(all);
  };
  return {{"blocks of 256 B", vector(32, 64)},
          {"blocks of 256 B, aligned to 8 B", vector(32, 65)},
          {"blocks of 1 KiB", vector(128, 256)},
          {"blocks of 64 KiB", vector(8192, 16384)},
          {"a list of blocks of 256 B", list(0, 32)},
          {"a list of blocks of 256 to 768 B", list(64, 1)}};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: device_rates BYTES");
  const int64_t bytes = std::stoll(arguments[1]);
  device::open(0);
  if (const auto& cause = device::local().lacking) throw std::runtime_error(*cause);

  const device::Buffer pinned(Space::pinned, bytes), array(Space::device, 3 * bytes),
      packed(Space::device, 2 * bytes);
  const device::Stream stream(Space::device);
  const auto copy = [&](const char* name, const device::Buffer& to, const device::Buffer& from) {
    print_rate(name, bytes, stream, [&] { stream.copy(to.data(), from.data(), bytes); });
  };
  copy("from the device", pinned, array);
  copy("to the device", array, pinned);
  copy("plain copy", packed, array);
  for (const auto& named : layouts_of(bytes)) {
    const layout::Layout& layout = named.second;
    const layout::DevicePacker packer(layout, Space::device);
    print_rate("packing " + named.first, layout.size(), stream,
               [&] { packer.pack(stream, array.data(), packed.data()); });
    print_rate("unpacking " + named.first, layout.size(), stream,
               [&] { packer.unpack(stream, packed.data(), array.data()); });
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 4;
}
