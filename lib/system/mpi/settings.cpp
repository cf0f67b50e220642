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

#include "mpibench/mpi.hpp"
#include "support/text.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/session.hpp"
#include "system/mpi/ucx_settings.hpp"

namespace mpibench::mpi {
namespace {

using Variables = std::map<std::string, ControlVariable>;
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

std::optional<Variables::value_type> read_variable(int index) {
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
  return {{name.data(), {text_of(type, buffer), description.data(), choices_of(names)}}};
}

/// Open MPI 5 keeps a few variables on the stack of a function that has returned. Here they read as
/// `filler`.
[[gnu::noinline]] Variables read_over_stack_of(char filler) {
  std::array<volatile char, 1 << 18> stack;  // NOLINT(*-member-init)
  for (volatile char& byte : stack) byte = filler;
  int count = 0;
  PMPI_T_cvar_get_num(&count);
  Variables variables;
  for (int i = 0; i < count; ++i) {
    if (auto variable = read_variable(i)) variables.insert(std::move(*variable));
  }
  stack[0] = filler;  // keeps it alive until here
  return variables;
}

/// A line for each, with tabs between its name, its value, and each choice and its number. A value
/// that is garbage is left empty.
std::string list_variables() {
  if (int provided = 0; PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS) return {};
  Variables again = read_over_stack_of(1);
  std::string lines;
  for (const auto& [name, variable] : read_over_stack_of(0)) {
    lines += name + '\t' + (variable.value == again[name].value ? printable(variable.value) : "");
    for (const auto& [choice, number] : variable.choices)
      lines += fmt::format("\t{}\t{}", choice, number);
    lines += '\n';
  }
  return lines;
}

/// Without values, which UCX doesn't give to MPI_T.
std::string list_ucx_variables() {
  bool is_any_set = false;
  for (char** entry = environ; *entry != nullptr; ++entry)
    is_any_set |= std::string_view(*entry).starts_with("UCX_");
  if (!is_any_set) return {};  // listing them loads all of UCX's transports
  std::string lines;
  for (const std::string& name : ucx_setting_names()) lines += name + "\t\n";
  return lines;
}

Variables receive_variables(int pipe) {
  std::string text;
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0; (size = ::read(pipe, chunk.data(), chunk.size())) > 0;)
    text.append(chunk.data(), size);
  Variables variables;
  for (const std::string& line : split(text, '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() < 2) continue;
    ControlVariable& variable = variables[fields[0]] = {fields[1]};
    for (size_t i = 2; i + 1 < fields.size(); i += 2) variable.choices[fields[i]] = fields[i + 1];
  }
  return variables;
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

/// Nothing in a library other than Open MPI.
std::optional<bool> has_component(const std::string& component) {
  // MPI_T would tell too, but starting it loads more libraries into a process that is to be timed.
  const auto find =
      reinterpret_cast<int (*)(const char*, int*)>(find_call("mca_base_var_find_by_name"));
  if (find == nullptr) return std::nullopt;
  int index = 0;
  return find((component + "_major_version").c_str(), &index) == 0;
}

}  // namespace

std::string ControlVariable::as_number(const std::string& text) const {
  return choices.contains(text) ? choices.at(text) : text;
}

std::string ControlVariable::as_name(const std::string& number) const {
  for (const auto& [name, own] : choices) {
    if (own == number) return name;
  }
  return number;
}

std::optional<std::string> why_not_taken(const std::string& variable, const std::string& wanted,
                                         const ControlVariable* now,
                                         const std::optional<std::string>& before) {
  if (now == nullptr && (variable.starts_with("OMPI_MCA_") || variable.starts_with("MPIR_CVAR_")))
    return "the library has no such setting, or does not use it here";
  // MPI_T may spell a value otherwise, as with 32k. Then it is enough that it has moved.
  if (now != nullptr && now->value != now->as_number(wanted) && now->value == before)
    return "it still reads " + now->as_name(now->value);
  return std::nullopt;
}

bool is_component_open(const std::string& component) { return has_component(component) == true; }

std::string closed_components() {
  std::vector<std::string> closed;
  for (const std::string component :
       {"pml_ob1",  "pml_ucx",    "pml_cm",   "btl_vader", "btl_sm",     "btl_tcp",  "btl_openib",
        "btl_ofi",  "btl_uct",    "osc_sm",   "osc_rdma",  "osc_pt2pt",  "osc_ucx",  "coll_tuned",
        "coll_han", "coll_hcoll", "coll_ucc", "smsc_cma",  "smsc_xpmem", "smsc_knem"}) {
    if (has_component(component) == false) closed.push_back(component);
  }
  return join(closed, " ");
}

ControlVariables::ControlVariables() {
  int provided = 0;
  PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
}

ControlVariables::~ControlVariables() { PMPI_T_finalize(); }

std::optional<ControlVariable> ControlVariables::read(const std::string& name) const {
  int index = 0;
  if (PMPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return std::nullopt;
  const auto found = read_variable(index);
  return found ? std::optional(found->second) : std::nullopt;
}

SettingsProbe::Child SettingsProbe::start(bool defaults) {
  prepare_to_start();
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
  const auto send = [&](const std::string& lines) {
    ::alarm(0);  // the lines may fill the pipe, and are read only when MPI has started
    std::ignore = ::write(ends[1], lines.data(), lines.size());
    ::alarm(patience_seconds);
  };
  send(list_variables());
  if (!defaults) send(list_ucx_variables());  // apart, so that a crash in UCX loses only these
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

std::optional<LibrarySettings> SettingsProbe::read(std::string closed) const {
  LibrarySettings settings{receive_variables(actual_.output), {}, std::move(closed)};
  const Variables defaults = receive_variables(defaults_.output);
  if (settings.variables.empty() || defaults.empty()) return std::nullopt;
  for (const auto& [name, variable] : settings.variables) {
    if (defaults.contains(name) && defaults.at(name).value != variable.value)
      settings.defaults_of_changed[name] = defaults.at(name).value;
  }
  return settings;
}

}  // namespace mpibench::mpi
