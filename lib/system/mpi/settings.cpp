#include "system/mpi/settings.hpp"

#include <fcntl.h>
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <vector>

#include "support/text.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::mpi {
namespace {

using Values = std::map<std::string, std::string>;
constexpr unsigned patience_seconds = 20;

template <class T>
std::string number_at(const std::vector<char>& buffer) {
  T value{};
  std::memcpy(&value, buffer.data(), sizeof value);
  return fmt::to_string(value);
}

std::string text_of(MPI_Datatype type, const std::vector<char>& buffer) {
  if (type == MPI_CHAR) return buffer.data();
  if (type == MPI_DOUBLE) return number_at<double>(buffer);
  // The buffer is zeroed, so this serves a C bool too.
  return type == MPI_INT ? number_at<int>(buffer) : number_at<std::uint64_t>(buffer);
}

std::map<std::string, std::string> choices_of(MPI_T_enum names) {
  std::map<std::string, std::string> choices;
  int count = 0, no_length = 0;
  if (names != MPI_T_ENUM_NULL) PMPI_T_enum_get_info(names, &count, nullptr, &no_length);
  for (int i = 0; i < count; ++i) {
    std::array<char, 256> name{};
    int length = name.size(), value = 0;
    if (PMPI_T_enum_get_item(names, i, &value, name.data(), &length) == MPI_SUCCESS)
      choices[name.data()] = std::to_string(value);
  }
  return choices;
}

std::optional<ControlVariable> read_variable(int index, bool with_choices) {
  std::array<char, 256> name{};
  std::array<char, 4096> description{};
  int name_length = name.size(), description_length = description.size();
  int verbosity = 0, bind = 0, scope = 0, items = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum names = MPI_T_ENUM_NULL;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (PMPI_T_cvar_get_info(index, name.data(), &name_length, &verbosity, &type, &names,
                           description.data(), &description_length, &bind, &scope) != MPI_SUCCESS ||
      bind != MPI_T_BIND_NO_OBJECT ||
      PMPI_T_cvar_handle_alloc(index, nullptr, &handle, &items) != MPI_SUCCESS) {
    return std::nullopt;
  }
  // Open MPI copies a string whole, however long.
  std::vector<char> buffer((1 << 16) + 8 * items);
  const int result = PMPI_T_cvar_read(handle, buffer.data());
  PMPI_T_cvar_handle_free(&handle);
  if (result != MPI_SUCCESS) return std::nullopt;
  return ControlVariable{name.data(), text_of(type, buffer), description.data(),
                         choices_of(with_choices ? names : MPI_T_ENUM_NULL)};
}

/// A line for each: "name=value".
std::string list_variables() {
  int provided = 0, count = 0;
  if (PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS) return {};
  PMPI_T_cvar_get_num(&count);
  std::string lines;
  for (int i = 0; i < count; ++i) {
    if (const auto variable = read_variable(i, false))
      lines += fmt::format("{}={}\n", variable->name, printable(variable->value));
  }
  return lines;
}

void forget_settings() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry)
    names.push_back(split(*entry, '=').at(0));
  for (const std::string& name : names) {
    for (const char* prefix : {"OMPI_MCA_", "MPIR_", "MPICH_", "I_MPI_", "MV2_", "MVP_"}) {
      if (name.starts_with(prefix)) ::unsetenv(name.c_str());
    }
  }
  ::setenv("OMPI_MCA_mca_base_param_files", "none", 1);
}

}  // namespace

ControlVariables::ControlVariables() {
  int provided = 0;
  PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
}

ControlVariables::~ControlVariables() { PMPI_T_finalize(); }

std::optional<ControlVariable> ControlVariables::read(const std::string& name) const {
  int index = 0;
  if (PMPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return std::nullopt;
  return read_variable(index, true);
}

SettingsProbe::Child SettingsProbe::start(bool defaults) {
  std::array<int, 2> ends{};
  if (rank_from_launcher().value_or(0) != 0 || ::pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  const int pid = ::fork();
  if (pid != 0) {
    ::close(ends[1]);
    return {pid, ends[0]};
  }
  ::alarm(patience_seconds);
  ::close(ends[0]);
  // A launcher waits for every process that holds a rank's streams open, so let go of them.
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  if (defaults) forget_settings();
  const std::string lines = list_variables();
  std::ignore = ::write(ends[1], lines.data(), lines.size());
  ::_exit(0);
}

SettingsProbe::SettingsProbe() : actual_(start(false)), defaults_(start(true)) {}

SettingsProbe::~SettingsProbe() {
  for (const Child& child : {actual_, defaults_}) {
    if (child.output >= 0) ::close(child.output);
    if (child.pid <= 0) continue;
    ::kill(child.pid, SIGKILL);  // if unread, it may be stuck on a full pipe
    ::waitpid(child.pid, nullptr, 0);
  }
}

std::optional<Values> SettingsProbe::changed() {
  const auto values_of = [](const Child& child) {
    std::string text;
    std::array<char, 4096> chunk{};
    for (ssize_t size = 0; (size = ::read(child.output, chunk.data(), chunk.size())) > 0;)
      text.append(chunk.data(), size);
    Values values;
    for (const std::string& line : split(trim(text), '\n'))
      values[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    return values;
  };
  Values actual = values_of(actual_);
  const Values& defaults = default_values_ = values_of(defaults_);
  if (actual.empty() || defaults.empty()) return std::nullopt;
  std::erase_if(actual, [&](const auto& variable) {
    return !defaults.contains(variable.first) || defaults.at(variable.first) == variable.second;
  });
  return actual;
}

Values SettingsProbe::defaults_of_changed() {
  Values values = changed().value_or(Values());
  for (auto& [name, value] : values) value = default_values_.at(name);
  return values;
}

}  // namespace mpibench::mpi
