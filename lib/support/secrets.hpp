#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// What may stand in a file or a message, which a CI job may publish. Only what is known to be
// harmless is kept, and `hidden_text` stands for the rest.

namespace mpibench {

constexpr const char* hidden_text = "[hidden]";

/// A setting's name in MPI_T: Open MPI's have a prefix only in the environment.
std::string setting_name(const std::string& variable);
/// Whether a variable is named like a password or a token.
bool names_a_credential(std::string_view name);
/// Whether an environment variable tunes MPI, and is neither a credential nor a launcher's own.
bool is_tuning_variable(std::string_view name);
/// The value of a setting, which goes by its name in the environment or in MPI_T. `value_names`
/// has the names that the library gives to its numbers.
std::string public_value(std::string_view name, std::string_view value,
                         const std::map<std::string, std::string>& value_names = {});
/// Text that is meant to be published, such as a tag, without the logins and queries of its URLs.
std::string without_logins(std::string_view text);

/// A shell command, reduced to its programs, the launcher's known flags, MPI's settings and
/// mpibench's own flags.
std::string public_command(std::string_view command);
/// The same for the words that mpibench itself was started with.
std::vector<std::string> public_command(const std::vector<std::string>& words);

}  // namespace mpibench
