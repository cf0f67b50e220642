#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <tuple>
#include <utility>

#include "support/error.hpp"
#include "support/units.hpp"

namespace mpibench {

std::string read_file(const std::filesystem::path& path, std::int64_t limit) {
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  std::error_code no_size;  // as a pipe has none
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, no_size));
  if (!no_size && size <= limit) text.reserve(size);
  std::array<char, 1 << 16> chunk{};
  while (stream) {
    stream.read(chunk.data(), chunk.size());
    text.append(chunk.data(), stream.gcount());
    if (std::ssize(text) > limit) {
      throw InputError(
          fmt::format("{}: is larger than the limit of {}", path.string(), format_bytes(limit)));
    }
  }
  if (!stream.eof()) {
    throw InputError(fmt::format("{}: cannot be read: {}", path.string(), std::strerror(errno)));
  }
  return text;
}

OutputFile::OutputFile(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  std::error_code error;
  if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), error);
  if (error) fail(error.value());
  int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  if (mode == Mode::create) flags |= O_EXCL;
  if (mode == Mode::overwrite) flags |= O_TRUNC;
  descriptor_ = ::open(path_.c_str(), flags, 0666);
  if (descriptor_ < 0 && errno == EEXIST) {
    throw FileExists(fmt::format("{}: exists already; --force overwrites it", path_.string()));
  }
  if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::write(std::string_view text) {
  const off_t start = ::lseek(descriptor_, 0, SEEK_END);
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (const int error = errno; error != EINTR) {
      std::ignore = ::ftruncate(descriptor_, start);
      fail(error);
    }
  }
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

void OutputFile::fail(int error) const {
  throw RunError(fmt::format("{}: cannot be written: {}", path_.string(), std::strerror(error)));
}

}  // namespace mpibench
