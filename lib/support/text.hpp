#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mpibench {

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
/// Empty text has no parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "a", "a or b", "a, b or c". Needs at least one name.
std::string listed(std::vector<std::string> names, std::string_view conjunction);

/// A sort key by which n2 comes before n10.
std::string natural_key(const std::string& name);
/// "1 rank", "2 ranks".
std::string plural(std::int64_t count, std::string_view noun);

/// "unknown method 'pakced'; did you mean 'packed'? (valid: ...)". It suggests only what is close.
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& valid);

/// The text on one line, with no character that a terminal would act on.
std::string printable(std::string_view text);
/// The columns that UTF-8 text takes on a terminal.
int display_width(std::string_view text);
/// Breaks text at spaces into lines of `width`. Lines after the first are indented.
std::string wrap(std::string_view text, int indent = 0, int width = 100);
/// Printable, wrapped lines that start at `indent`, the later ones two columns further in.
std::string paragraph(std::string_view text, int indent = 0);

/// Text that Markdown shows as it is.
std::string markdown_text(std::string_view text);

/// A regular expression that matches just this text.
std::string regex_literal(std::string_view text);

/// One word that a POSIX shell reads as it is.
std::string shell_word(std::string_view text);

}  // namespace mpibench
