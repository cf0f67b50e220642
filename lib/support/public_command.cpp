#include <algorithm>
#include <cctype>
#include <deque>

#include "support/secrets.hpp"
#include "support/text.hpp"
#include "support/word_list.hpp"

namespace mpibench {
namespace {

/// These start the program that follows their flags.
constexpr WordList launchers(
    "mpirun mpiexec orterun prterun srun salloc aprun jsrun flux env export exec nice taskset "
    "numactl time");
constexpr WordList takes_paths("cd . source module");
constexpr WordList launcher_switches(
    "--allow-run-as-root --exact --exclusive --label --oversubscribe --overlap --report-bindings "
    "--tag-output --unbuffered --use-hwthread-cpus -l");
constexpr WordList launcher_flags_with_number(
    "-n -np --np -N -c -ppn --ppn -npernode --npernode --ntasks --nodes --ntasks-per-node "
    "--cpus-per-task --gpus-per-task --gpus-per-node --cpunodebind --membind --physcpubind");
constexpr WordList launcher_flags_with_name(
    "--bind-to -bind-to --map-by -map-by --rank-by --cpu-bind --cpu-set --cpu-list --distribution "
    "--mpi --host -host -hosts -H --nodelist --hostfile -hostfile --machinefile -machinefile "
    "--rankfile --partition --tune -tune --wdir -wdir --prefix");
constexpr WordList mca_flags("--mca -mca --gmca -gmca --omca --prtemca --pmixmca");
constexpr WordList variable_flags("-x --export --env -env -genv");
/// Besides the tuning variables.
constexpr WordList explaining_prefixes(
    "OMPI_ PRTE_MCA_ PMIX_MCA_ OMP_ GOMP_ KMP_ NCCL_ HWLOC_ MALLOC_ CUDA_VISIBLE_DEVICES "
    "LD_LIBRARY_PATH LD_PRELOAD MPIBENCH_MPI PATH");

constexpr WordList own_words(
    "time record settings -q --quiet --force --resume --dry-run --defaults");
constexpr WordList own_flags_with_value(
    "--scenario --experiment --set --filter -o --output --system --tag --launch --samples --seed "
    "--thread-level --cuda-aware --timeout --max-memory --expect-ranks --expect-nodes --turns "
    "--device --take-turns --ranks --nodes --name");

bool is_made_of(std::string_view text, std::string_view signs) {
  return std::ranges::all_of(text, [&](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || signs.find(c) != signs.npos;
  });
}

bool is_path(std::string_view text) { return is_made_of(text, "_-+./~@${}"); }

std::string public_variable(const std::string& name, const std::string& value) {
  const bool explains = is_tuning_variable(name) || explaining_prefixes.has_start_of(name);
  // Further variables may follow in the value, as in Slurm's --export=A=1,B=2.
  return explains && value.find('=') == value.npos ? public_value(name, value) : hidden_text;
}

/// "NAME=value", or a variable's name alone.
std::string public_assignment(const std::string& text) {
  const size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const bool is_name =
      is_made_of(name, "_") && (name.starts_with("OMPI_") || std::ranges::none_of(name, ::islower));
  if (!is_name) return hidden_text;
  return name == text ? name : name + '=' + public_variable(name, text.substr(equals + 1));
}

/// Goes through the words of one simple command, and knows which program each is meant for.
class CommandFilter {
 public:
  enum class Reader { launcher, mpibench, path_taker, unknown };

  CommandFilter(const std::vector<std::string>& words, Reader first)
      : words_(words.begin(), words.end()), reader_(first) {}

  std::vector<std::string> kept() && {
    while (!words_.empty()) {
      const std::string word = take();
      word.starts_with('-') ? add_flag(word) : add_word(word);
    }
    return std::move(kept_);
  }

 private:
  std::string take() {
    if (words_.empty()) return "";
    std::string word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  void keep(const std::string& word) {
    if (word != hidden_text || kept_.empty() || kept_.back() != word) kept_.push_back(word);
  }

  /// What follows something unknown may be its value.
  void hide() {
    keep(hidden_text);
    expects_program_ = false;
  }

  void add_word(const std::string& word) {
    const std::string file = word.substr(word.rfind('/') + 1);
    if (reader_ == Reader::mpibench) return own_words.has(word) ? keep(word) : hide();
    if (word.find('=') != word.npos && expects_program_) return keep(public_assignment(word));
    if (!is_path(word)) return hide();
    // With a suffix, as in mpirun.openmpi.
    const std::string program = file.substr(0, file.find('.', 1));
    if (program == "mpibench") {
      reader_ = Reader::mpibench;
    } else if (launchers.has(program) && (expects_program_ || program != "time")) {
      reader_ = Reader::launcher;
      expects_program_ = true;
      if (program == "flux" && !words_.empty() && words_.front() == "run") {
        keep(word);
        return keep(take());
      }
    } else if (expects_program_) {
      reader_ = takes_paths.has(word) ? Reader::path_taker : Reader::unknown;
      expects_program_ = false;
    } else if (reader_ != Reader::path_taker) {
      return hide();
    }
    keep(word);
  }

  void add_flag(const std::string& word) {
    const size_t equals = word.find('=');
    const std::string flag = word.substr(0, equals);
    const auto keep_with = [&](const auto& filter) {
      if (equals != word.npos) return keep(flag + '=' + filter(word.substr(equals + 1)));
      keep(flag);
      if (!words_.empty()) keep(filter(take()));
    };
    // A program with methods of its own has any name.
    if (flag == "--scenario" || flag == "--experiment") reader_ = Reader::mpibench;
    const bool is_ours = reader_ == Reader::mpibench, is_launchers = reader_ == Reader::launcher;
    if (word == "--" && !is_launchers) {
      add_program();
    } else if (is_ours ? own_words.has(word) : is_launchers && is_launcher_switch(word)) {
      keep(word);
    } else if (is_ours && own_flags_with_value.has(flag)) {
      keep_with(without_logins);
    } else if (flag == "-np" || (is_launchers && launcher_flags_with_number.has(flag))) {
      keep_with([](const std::string& value) { return public_value("", value); });
    } else if (is_launchers && launcher_flags_with_name.has(flag)) {
      keep_with([](const std::string& value) {
        return is_made_of(value, "_-+./~${}:,=[]") ? without_logins(value) : hidden_text;
      });
    } else if (is_launchers && words_.size() >= 2 && mca_flags.has(word)) {
      add_setting(word,
                  [](const auto& name, const auto& value) { return public_value(name, value); });
    } else if (is_launchers && words_.size() >= 2 && (word == "-env" || word == "-genv") &&
               words_.front().find('=') == word.npos) {
      add_setting(word, public_variable);
    } else if (is_launchers && variable_flags.has(flag)) {
      keep_with(public_assignment);
    } else {
      hide();
      if (reader_ == Reader::path_taker) reader_ = Reader::unknown;
    }
  }

  /// Also a count that is written onto its flag, as in -n8.
  static bool is_launcher_switch(const std::string& word) {
    return word == "--" || launcher_switches.has(word) ||
           (launcher_flags_with_number.has(word.substr(0, 2)) && word.size() > 2 &&
            word.find_first_not_of("0123456789", 2) == word.npos);
  }

  template <class Filter>
  void add_setting(const std::string& flag, Filter filter) {
    const std::string name = take(), value = take();
    keep(flag);
    keep(is_made_of(name, "_") ? name : hidden_text);
    keep(filter(name, value));
  }

  /// Nothing is known of a program's own arguments.
  void add_program() {
    keep("--");
    if (const std::string program = take(); !program.empty())
      keep(reader_ == Reader::mpibench && is_path(program) ? program : hidden_text);
    if (!words_.empty()) hide();
    words_.clear();
  }

  std::deque<std::string> words_;
  std::vector<std::string> kept_;
  Reader reader_;
  bool expects_program_ = reader_ == Reader::launcher;
};

/// Removes one word from the front of `text`, and returns it without its quotes. A substitution
/// stays within its word.
std::string take_shell_word(std::string_view& text) {
  std::string word, closers;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front(), closer = closers.empty() ? '\0' : closers.back();
    const std::string_view ends = word.ends_with('>') ? " \t\n;)" : " \t\n;&|)";  // as in 2>&1
    if (closer == '\0' && ends.find(c) != ends.npos) break;
    const bool is_quote = c == '\'' || c == '"';
    if (c == closer) {
      closers.pop_back();
      if (!is_quote) word += c;
    } else if (closer != '\'' && c == '\\' && text.size() > 1) {
      text.remove_prefix(1);
      if (text.front() != '\n') word += text.front();
    } else if (closer != '\'' &&
               (c == '`' || (c == '(' && (closer != '"' || word.ends_with('$'))))) {
      closers += c == '(' ? ')' : c;
      word += c;
    } else if (is_quote && closer != '\'' && closer != '"') {
      closers += c;
    } else {
      word += c;
    }
  }
  return word;
}

}  // namespace

std::string public_command(std::string_view command) {
  std::vector<std::string> shown, words;
  const auto finish_command = [&] {
    for (const std::string& word : CommandFilter(words, CommandFilter::Reader::launcher).kept()) {
      const bool needs_no_quotes = is_made_of(word, "_-+=.,/:%@^~${}[]") && !word.empty();
      shown.push_back(needs_no_quotes ? word : shell_word(word));
    }
    words.clear();
  };
  while (!(command = command.substr(std::min(command.find_first_not_of(" \t"), command.size())))
              .empty()) {
    if (const size_t signs = std::min(command.find_first_not_of("\n;&|()"), command.size());
        signs > 0) {
      finish_command();
      shown.emplace_back(command.substr(0, signs));
      std::ranges::replace(shown.back(), '\n', ';');
      command.remove_prefix(signs);
      continue;
    }
    const std::string_view before = command;
    const std::string word = take_shell_word(command);
    if (!word.empty() || !before.starts_with('\\')) words.push_back(word);
    // The text of a here-document or a comment is no command.
    if (word.find("<<") != word.npos || before.starts_with('#')) break;
  }
  finish_command();
  return printable(join(shown, " "));
}

std::vector<std::string> public_command(const std::vector<std::string>& words) {
  if (words.empty()) return {};
  std::vector<std::string> kept =
      CommandFilter({words.begin() + 1, words.end()}, CommandFilter::Reader::mpibench).kept();
  kept.insert(kept.begin(), words.front());
  return kept;
}

}  // namespace mpibench
