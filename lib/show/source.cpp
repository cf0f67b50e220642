#include "show/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <filesystem>
#include <functional>
#include <map>
#include <regex>
#include <set>
#include <vector>

#include "support/text.hpp"

namespace mpibench::show {

namespace {

using Names = std::set<std::string>;

/// A struct or a function, with the comment above it.
struct Declaration {
  std::string name;
  std::string text;
  /// The workload that it is a member of, if it is one.
  std::string owner = {};
};

Names matches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

Names words_in(const std::string& text) {
  static const std::regex word(R"((\w+))");
  return matches(text, word);
}

std::string without_comments(const std::string& text) {
  static const std::regex comment("//.*");
  return std::regex_replace(text, comment, "");
}

std::string name_declared_by(const std::string& text) {
  static const std::regex type(R"(^(?:template <.*>\s)?\s*(?:struct|class) (?:alignas\S+ )?(\w+))"),
      function(R"(^[^=;{(]*?([\w:]+)\()");
  const std::string head(trim(without_comments(text.substr(0, 600))));
  std::smatch found;
  return std::regex_search(head, found, type) || std::regex_search(head, found, function)
             ? found.str(1)
             : "";
}

/// Those that start at this depth of braces. The sources are formatted, so lines suffice.
std::vector<Declaration> declarations_in(std::string_view source, int depth) {
  std::vector<Declaration> found;
  std::string text;
  std::int64_t open = 0;
  for (const std::string& line : split(source, '\n')) {
    if (line.starts_with("namespace") || line.starts_with("}  // namespace")) continue;
    const std::string code(trim(without_comments(line)));
    const bool was_inside = open >= depth;
    open += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    if (!was_inside || (open <= depth && (line.empty() || line.starts_with('#')))) {
      text.clear();
      continue;
    }
    text += line + '\n';
    if (open == depth && (code.ends_with('}') || code.ends_with(';'))) {
      if (code.ends_with('}') || depth == 0) found.push_back({name_declared_by(text), text});
      text.clear();
    }
  }
  return found;
}

/// The method's own file, the others of its experiment's folder, and the common ones.
std::vector<Declaration> declarations_near(std::string_view origin, const std::string& workload) {
  const auto files = embedded_sources();
  const auto own = std::ranges::find_if(
      files, [&](const SourceFile& file) { return origin.ends_with(file.path); });
  if (own == files.end()) return {};
  const auto folder = std::filesystem::path(own->path).parent_path();
  std::vector<Declaration> all;
  for (const SourceFile& file : files) {
    const std::string beside = std::filesystem::path(file.path).parent_path().filename();
    const bool near =
        beside == "common" || (beside != "experiments" && beside == folder.filename());
    if (&file != &*own && !near) continue;
    for (Declaration& each : declarations_in(file.text, 0)) {
      if (const size_t colons = each.name.find("::"); colons != std::string::npos) {
        all.push_back({each.name.substr(colons + 2), each.text, each.name.substr(0, colons)});
      } else if (each.name != workload) {
        all.push_back(std::move(each));
      } else {
        for (const Declaration& member : declarations_in(each.text, 1))
          all.push_back({member.name, member.text, workload});
      }
    }
  }
  return all;
}

/// The GPU kernels that code with these words launches, with all that they use.
std::string kernels_for(const Names& words) {
  const std::multimap<std::string, std::string> launched{{"CopyKernel", "copy_boxes"},
                                                         {"DevicePacker", "copy_boxes"},
                                                         {"DevicePacker", "copy_runs"},
                                                         {"TurnKernel", "turn_8"},
                                                         {"sweep_in", "sweep_8"}};
  Names wanted;
  for (const auto& [word, kernel] : launched) {
    if (words.contains(word)) wanted.insert(kernel);
  }
  if (wanted.empty()) return "";
  std::vector<Declaration> all;
  for (const SourceFile& file : embedded_sources()) {
    if (file.path.starts_with("lib/device/"))
      std::ranges::move(declarations_in(file.text, 0), std::back_inserter(all));
  }
  // Each comes after what it uses, so one pass from the end finds them all.
  std::string text;
  std::ranges::reverse(all);
  for (const Declaration& each : all) {
    const bool is_constant = each.name.empty();
    if (!is_constant && !wanted.contains(each.name)) continue;
    wanted.merge(words_in(without_comments(each.text)));
    text.insert(0, '\n' + each.text);
  }
  return "\n// The kernels that it launches, in CUDA:\n" + text;
}

std::string plain_name(const std::type_info& type) {
  const std::string name = boost::core::demangle(type.name());
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

std::string source_of(const scenario::Experiment& experiment, const scenario::MethodEntry& method) {
  const std::string workload = plain_name(*method.workload);
  const std::vector<Declaration> known = declarations_near(method.origin.file, workload);
  if (known.empty()) {
    throw InputError(fmt::format("{}/{} was compiled outside mpibench; it is declared at {}:{}",
                                 experiment.name, method.name, method.origin.file,
                                 method.origin.line));
  }

  static const std::regex scopes(R"((?:\w+|\(anonymous namespace\))::)"),
      member_call(R"(\b[dm]\.(\w+)\()");
  const std::string code =
      std::regex_replace(boost::core::demangle(method.code->name()), scopes, "");
  std::string members, structs;
  std::set<const Declaration*> shown;
  const std::function<void(const std::string&, bool)> add_used_by = [&](const std::string& text,
                                                                        bool is_member) {
    const Names words = words_in(text), called = is_member ? words : matches(text, member_call);
    for (const Declaration& each : known) {
      const bool used = each.owner.empty() ? words.contains(each.name)
                                           : called.contains(each.name) && each.name != each.owner;
      if (!used || !shown.insert(&each).second) continue;
      add_used_by(without_comments(each.text), !each.owner.empty());
      (each.owner.empty() && !is_member ? structs : members) += '\n' + each.text;
    }
  };
  add_used_by(code, false);

  std::string text = fmt::format(
      "// {}/{}: {}.\n// It is {}, built once on each rank.\n// `d` holds the buffers, the peers "
      "and the communicator; a type in mpi:: frees its handle.\n{}",
      experiment.name, method.name, method.summary, code, structs);
  if (!members.empty()) text += "\n// What it calls of `d`:\n" + members;
  const Names used = words_in(code + structs);
  if (const std::string kernels = kernels_for(used); !kernels.empty()) return text + kernels;
  if (used.contains("TunedPacker")) {
    text +=
        "\n// In a program, TunedPacker is mpibench::Packer from <mpibench/pack.hpp>: link to "
        "mpibench::pack.\n";
  }
  if (std::ranges::any_of(Names{"layout_of", "make_datatype", "make_datatype_to_pack",
                                "PlainPacker", "TunedPacker"},
                          [&](const std::string& name) { return used.contains(name); })) {
    text += fmt::format(
        "\n// For the C code of your own layout: mpibench show --scenario FILE --method {}\n",
        method.name);
  }
  return text;
}

}  // namespace mpibench::show
