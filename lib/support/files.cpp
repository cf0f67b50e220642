#include "support/files.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "support/utf8.hpp"

namespace mpibench {

namespace {

using Identity = std::pair<std::uint64_t, std::uint64_t>;

std::optional<Identity> identity_of(const std::filesystem::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Identity{status.st_dev, status.st_ino};
}

std::set<Identity>& inputs() {
  static std::set<Identity> all;
  return all;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::int64_t limit) {
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  const auto refuse_beyond_limit = [&](std::int64_t size) {
    if (size <= limit) return;
    throw InputError(
        fmt::format("{}: is larger than the limit of {}", path.string(), format_bytes(limit)));
  };
  std::error_code no_size;  // as a pipe has none
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, no_size));
  if (!no_size) {
    refuse_beyond_limit(size);
    text.reserve(size);
  }
  std::array<char, 1 << 16> chunk{};
  while (stream) {
    stream.read(chunk.data(), chunk.size());
    refuse_beyond_limit(std::ssize(text) + stream.gcount());
    text.append(chunk.data(), stream.gcount());
  }
  if (!stream.eof()) {
    throw InputError(fmt::format("{}: cannot be read: {}", path.string(), std::strerror(errno)));
  }
  return text;
}

bool has_content(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::file_size(path, absent) > 0 && !absent;
}

bool is_program(const std::filesystem::path& path) {
  std::string magic(4, ' ');
  if (has_content(path)) std::ifstream(path).read(magic.data(), 4);  // a pipe can be read only once
  return magic == "\177ELF";
}

std::filesystem::path find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != std::string::npos) path = ".";
  for (const std::string& folder : split(path, ':')) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    if (::access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file))
      return std::filesystem::absolute(file);
  }
  return {};
}

std::string output_of(const std::string& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(::popen(command.c_str(), "r"), ::pclose);
  std::string text;
  std::array<char, 65536> buffer{};
  while (const size_t count = pipe ? std::fread(buffer.data(), 1, buffer.size(), pipe.get()) : 0)
    text.append(buffer.data(), count);
  return text;
}

std::filesystem::path installed(const char* from_program, const char* from_library) {
  static const char here = 0;
  Dl_info unused{};
  link_map* module = nullptr;
  ::dladdr1(&here, &unused, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  const bool in_library = module != nullptr && module->l_name[0] != '\0';
  std::error_code ignored;
  const auto code =
      std::filesystem::canonical(in_library ? module->l_name : "/proc/self/exe", ignored);
  return (code.parent_path() / (in_library ? from_library : from_program)).lexically_normal();
}

void note_input(const std::filesystem::path& path) {
  if (const auto identity = identity_of(path)) inputs().insert(*identity);
}

std::string read_input(const std::filesystem::path& path, std::int64_t limit) {
  note_input(path);
  return std::string(utf8_text(read_file(path, limit), path.string()));
}

void refuse_if_input(const std::filesystem::path& path) {
  if (const auto identity = identity_of(path); identity && inputs().contains(*identity))
    throw InputError(path.string() + ": is an input of this command; write to another file");
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path target = std::filesystem::weakly_canonical(path);
  const std::filesystem::path draft = fmt::format("{}.{}.new", target.string(), ::getpid());
  try {
    OutputFile file(draft, OutputFile::Mode::overwrite);
    file.write(text);
    file.close();
    std::filesystem::rename(draft, target);
  } catch (const std::exception&) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
}

FileLocks::~FileLocks() {
  for (const auto& lock : held_) ::close(lock.second);
}

void FileLocks::hold(const std::filesystem::path& path) {
  const auto identity = identity_of(path);
  if (!identity || held_.contains(*identity)) return;
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  held_[*identity] = descriptor;
  if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(path.string() + ": another launch is writing to it; give each its own file");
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
