#include "program/preload/fit.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "support/error.hpp"
#include "support/files.hpp"

namespace mpibench::preload {
namespace {

template <class T>
std::span<T> table_at(std::string& image, size_t offset, size_t count) {
  return {reinterpret_cast<T*>(&image.at(offset)), count};
}

void hide_wrappers_of_missing_calls(std::string& image) {
  const Elf64_Ehdr& header = table_at<Elf64_Ehdr>(image, 0, 1).front();
  const auto sections = table_at<Elf64_Shdr>(image, header.e_shoff, header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const char* names = &image.at(sections[section.sh_link].sh_offset);
    for (Elf64_Sym& symbol :
         table_at<Elf64_Sym>(image, section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
      if (symbol.st_shndx != SHN_UNDEF && ::dlsym(RTLD_DEFAULT, names + symbol.st_name) == nullptr)
        symbol.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    }
  }
}

}  // namespace

std::filesystem::path fitted_copy(const std::filesystem::path& library,
                                  const std::filesystem::path& mpi_library) {
  std::string image = read_file(library, 1 << 26);
  const std::string placeholder = "mpi" + std::string(1024, '@'),
                    name = mpi_library.string() + '\0';
  const size_t place = image.find(placeholder);
  if (place == std::string::npos || name.size() > placeholder.size())
    throw RunError(
        fmt::format("{}: cannot be fitted to {}", library.string(), mpi_library.string()));
  image.replace(place, name.size(), name);
  hide_wrappers_of_missing_calls(image);

  const int file = ::memfd_create(library.filename().c_str(), MFD_CLOEXEC);
  const bool is_written = ::write(file, image.data(), image.size()) == std::ssize(image);
  const int kept = is_written ? ::fcntl(file, F_DUPFD, 700) : -1;  // scripts lock with 200
  if (kept < 0)
    throw RunError(fmt::format("{}: cannot be copied: {}", library.string(), std::strerror(errno)));
  // This process becomes the program. Its children find the copy even if they close their files.
  return fmt::format("/proc/{}/fd/{}", ::getpid(), kept);
}

}  // namespace mpibench::preload
