#include "results/import/jobs.hpp"

#include <algorithm>
#include <charconv>
#include <regex>
#include <set>
#include <utility>

#include "results/import/tests.hpp"
#include "results/settings.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "support/word_list.hpp"

namespace mpibench::results::import {
namespace {

using Words = std::vector<std::string>;

constexpr WordList launcher_names("mpirun mpiexec orterun prterun srun aprun flux");

/// 0 for anything but a number.
std::int64_t count_in(std::string_view word) {
  int count = 0;
  const auto parsed = std::from_chars(word.data(), word.data() + word.size(), count);
  return parsed.ptr == word.data() + word.size() ? std::max(count, 0) : 0;
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool is_benchmark_program(const std::string& word) {
  const std::string name = base_name(word);
  return name.starts_with("osu_") || name.starts_with("IMB-") || name.ends_with("_perf") ||
         name.ends_with("_perf_mpi");
}

/// Keeps only what tunes MPI or NCCL. Logging changes no result, and its files differ by the job.
void add_variable(Pairs& settings, const std::string& name, std::string value) {
  constexpr WordList not_tuning("DEBUG DUMP _LOG VERBOSE HOSTID COMM_ID _HOME _ROOT _DIR _VERSION");
  const bool tunes =
      is_tuning_variable(name) || (name.starts_with("NCCL_") && !names_a_credential(name));
  if (!tunes || not_tuning.has_part_of(name) || name.find_first_of(";=") != name.npos) return;
  std::ranges::replace(value, ';', ',');
  settings[setting_name(name)] = public_value(name, value);
}

void add_assignment(Pairs& settings, const std::string& word) {
  if (const size_t equals = word.find('='); equals != word.npos)
    add_variable(settings, word.substr(0, equals), word.substr(equals + 1));
}

/// "a:22,b:22". Only a list with a slot for each rank says which hosts were used.
void set_hosts(Job& job, const std::string& list) {
  const std::int64_t ranks_per_host = std::max<std::int64_t>(job.ranks_per_node, 1);
  if (list.empty() || list.find_first_of("[/") != list.npos) return;
  Words hosts;
  std::int64_t slots = 0;
  for (const std::string& entry : split(list, ',')) {
    const size_t colon = entry.find(':');
    slots += colon == entry.npos ? ranks_per_host : count_in(entry.substr(colon + 1));
    hosts.push_back(entry.substr(0, colon));
  }
  std::ranges::sort(hosts, {}, natural_key);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  const bool is_one_host = hosts.size() == 1 && job.ranks == 2;
  // With so many ranks on each host, a launcher fills the list, and then starts it again.
  const bool fills_all = job.ranks_per_node > 0 &&
                         (job.ranks == 0 || job.ranks > (std::ssize(hosts) - 1) * ranks_per_host);
  const bool fills_slots = job.ranks_per_node == 0 && (slots == job.ranks || is_one_host);
  if (job.nodes == 0 && (fills_all || fills_slots)) job.nodes = std::ssize(hosts);
  const bool all_used = job.nodes == std::ssize(hosts) || (job.nodes == 0 && job.ranks == 0);
  if (all_used && hosts.size() <= 2) job.hosts = hosts;
}

/// "--flag=value" and "-n8" become two words each.
Words with_values_apart(std::span<const std::string> words) {
  Words apart;
  for (const std::string& word : words) {
    if (const size_t equals = word.find('='); word.starts_with('-') && equals != word.npos) {
      apart.insert(apart.end(), {word.substr(0, equals), word.substr(equals + 1)});
    } else if (word.size() > 2 && word.starts_with('-') && count_in(word.substr(2)) > 0) {
      apart.insert(apart.end(), {word.substr(0, 2), word.substr(2)});
    } else {
      apart.push_back(word);
    }
  }
  return apart;
}

/// From the words before the program.
Job launched_by(const Words& words, bool is_scheduler) {
  Job job;
  std::string hosts;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto after = [&](size_t n) { return i + n < words.size() ? words[i + n] : ""; };
    const auto is = [&](const char* flags) { return WordList(flags).has(words[i]); };
    add_assignment(job.settings, words[i]);
    if (is("-n -np --np --ntasks")) job.ranks = count_in(after(1));
    // To mpirun, -N means the ranks on each node.
    if (is("-N --nodes")) (is_scheduler ? job.nodes : job.ranks_per_node) = count_in(after(1));
    if (is("-ppn --ppn -perhost -npernode --npernode --ntasks-per-node --tasks-per-node"))
      job.ranks_per_node = count_in(after(1));
    if (is("-pernode --pernode")) job.ranks_per_node = 1;
    if (const Words map = split(lower(words[i]), ':');
        map.size() > 2 && map[0] == "ppr" && map[2] == "node")
      job.ranks_per_node = count_in(map[1]);
    if (is("-H -host --host -hosts --hosts -w --nodelist")) hosts = after(1);
    if (is("-mca --mca -gmca --gmca")) add_variable(job.settings, "OMPI_MCA_" + after(1), after(2));
    if (is("-env -genv")) add_variable(job.settings, after(1), after(2));
    if (is("--export")) {
      for (const std::string& part : split(after(1), ',')) add_assignment(job.settings, part);
      ++i;
    } else if (is("-map-by --map-by -bind-to --bind-to --cpu-bind")) {
      const std::string name = words[i].ends_with("map-by") ? "map" : "bind";
      job.settings[name] = public_value(name, join(split(after(1), ';'), ","));
    }
  }
  set_hosts(job, hosts);
  job.derive_size();
  return job;
}

bool is_launcher(const std::string& word) {
  const std::string name = base_name(word);
  return launcher_names.has(name.substr(0, name.find('.')));
}

/// What a traced line runs: not `echo`, say, or a function that is handed the command.
std::string program_run_by(const Words& words) {
  constexpr WordList passes_on("time timeout env exec nohup stdbuf");
  for (const std::string& word : std::span(words).subspan(1)) {
    // `COMMAND=/bin/mpirun ...` only sets a variable.
    if (word.find('=') != word.npos && is_launcher(word.substr(word.find('=') + 1))) break;
    const bool is_argument = word.find('=') != word.npos || word.find_first_of("-0123456789") == 0;
    if (!is_argument && !passes_on.has(base_name(word))) return word;
  }
  return "";
}

std::optional<Job> command_in(const Words& words) {
  const auto launcher = std::ranges::find_if(words, is_launcher);
  const bool has_launcher = launcher != words.end();
  const auto program =
      std::find_if(has_launcher ? launcher : words.begin(), words.end(), is_benchmark_program);
  // nccl-tests needs no launcher on one node.
  if (program == words.end() || !(has_launcher || program->find("_perf") != std::string::npos))
    return std::nullopt;
  // Neither a script's own text nor a command of several programs says what ran where.
  if (std::ranges::any_of(words, [](const std::string& word) {
        return word == ":" || (word.starts_with('$') && word.size() > 1);
      }))
    return std::nullopt;
  const bool is_scheduler = has_launcher && WordList("srun flux").has(base_name(*launcher));
  Job job = launched_by(with_values_apart({words.begin(), program}), is_scheduler);
  job.command = with_values_apart({program, words.end()});
  job.command[0] = base_name(*program);
  return job;
}

/// As in "Testing nodes n01 and n02". The names have to differ in their numbers alone.
Words pair_named_in(const std::string& text) {
  static const std::string host = R"(([a-z][\w.-]*\d[\w-]*))";
  static const std::regex pair(R"((?:nodes|hosts|hostlist|nodelist|between|pair|testing)\W+)" +
                                   host + R"((?: and | to |[ ,]+| ?<?-+> ?))" + host +
                                   R"((?![\w-]|[ ,]+[a-z][\w.-]*\d))",
                               std::regex::icase);
  constexpr size_t longest_line = 1000;
  std::smatch parts;
  if (text.size() > longest_line ||
      !WordList("nodes host nodelist between pair testing").has_part_of(lower(text)) ||
      !std::regex_search(text, parts, pair))
    return {};
  Words stems{parts[1], parts[2]};
  for (std::string& stem : stems) std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
  return stems[0] == stems[1] ? Words{parts[1], parts[2]} : Words();
}

/// Follows a log from line to line.
class JobReader {
 public:
  void read(const Line& line) {
    continued_ += line.text;
    if (continued_.ends_with('\\')) {
      continued_.back() = ' ';
      return;
    }
    std::string text = std::exchange(continued_, "");
    if (Words pair = pair_named_in(text); !pair.empty()) {
      pair_ = std::move(pair);
      tested_on_pair_.clear();
    }
    if (!WordList("= osu_ IMB- _perf unset export").has_part_of(text)) return;
    std::erase_if(text, [](char c) { return c == '\'' || c == '"'; });
    read_words(words_of(text), text.starts_with('+'), line.number);
  }

  /// For the first table of a program's run.
  Job next_job(const Listing& listing) {
    const auto fits = [&](const Job& job) { return is_printed_by(listing, job.command[0]); };
    const bool has_commands = !commands_.empty();
    match_start(listing);
    std::erase_if(commands_, std::not_fn(fits));
    Job job;
    // A shell's trace shows each command just before its output. Several others may be a script.
    if (commands_.size() == 1 || (!commands_.empty() && is_traced_)) {
      job = commands_.back();
    } else if (!has_commands && !last_.command.empty() && fits(last_)) {
      job = {.settings = last_.settings, .command = last_.command};  // a repeat in a loop
    }
    commands_.clear();
    last_ = job;
    job.settings.insert(exported_.begin(), exported_.end());
    // A repeat of a test may well be on another pair.
    if (job.hosts.empty() && tested_on_pair_.insert(listing.test).second) job.named_pair = pair_;
    return job;
  }

  const Words& pair() const { return pair_; }
  Unmatched unmatched() && { return std::move(unmatched_); }

 private:
  /// The table answers the last command since the table before, of those that may have printed it.
  void match_start(const Listing& listing) {
    std::vector<Start>& starts = unmatched_.starts;
    const auto end = starts.rend() - static_cast<std::ptrdiff_t>(earlier_starts_);
    const auto own = std::find_if(starts.rbegin(), end, [&](const Start& start) {
      return listing.test.empty() || is_printed_by(listing, start.job.command[0]);
    });
    if (own != end) {
      starts.erase(std::next(own).base());
    } else {
      unmatched_.tables.push_back({.tool = listing.tool, .test = listing.test});
    }
    earlier_starts_ = starts.size();
  }

  void note_start(Job job, const Words& words, int line) {
    const std::string program = program_run_by(words);
    // A wrapper under a launcher may trace the program again on each rank.
    const bool is_alone =
        is_benchmark_program(program) && unmatched_.starts.size() == earlier_starts_;
    if (!(is_launcher(program) || is_alone) || tables_due_from(job).empty()) return;
    job.settings.insert(exported_.begin(), exported_.end());
    unmatched_.starts.push_back({line, std::move(job)});
  }

  /// The shell traces `NAME=value command` as two lines, so a traced assignment lasts only if its
  /// variable is exported.
  void assign(const std::string& word, bool lasts) {
    const std::string name = setting_name(word.substr(0, word.find('=')));
    if (!lasts && !exported_.contains(name)) return add_assignment(for_next_command_, word);
    if (const auto earlier = for_next_command_.extract(name)) exported_[name] = earlier.mapped();
    add_assignment(exported_, word);
  }

  void read_words(Words words, bool is_traced, int line) {
    if (std::optional<Job> job = command_in(words)) {
      job->settings.merge(std::exchange(for_next_command_, {}));
      if (is_traced) note_start(*job, words, line);
      commands_.push_back(std::move(*job));
      is_traced_ = is_traced;
      return;
    }
    if (words.size() > 1 && (is_traced || words[0] == "$")) words.erase(words.begin());
    for (const std::string& word : words) {
      if (words[0] == "unset") {
        exported_.erase(setting_name(word));
        for_next_command_.erase(setting_name(word));
      } else if (words[0] == "export" || words.size() == 1) {
        assign(word, words.size() > 1 || !is_traced);
      }
    }
  }

  std::string continued_;
  Pairs exported_, for_next_command_;
  /// Those since the last table.
  std::vector<Job> commands_;
  bool is_traced_ = false;
  Unmatched unmatched_;
  /// How many of its starts came before the last table.
  size_t earlier_starts_ = 0;
  Job last_;
  Words pair_;
  std::set<std::string> tested_on_pair_;
};

}  // namespace

Unmatched describe_jobs(std::span<Listing> listings, std::span<const Line> lines) {
  JobReader reader;
  auto line = lines.begin();
  Job job;
  for (int run = 0; Listing & listing : listings) {
    for (; line != lines.end() && line->number < listing.run; ++line) reader.read(*line);
    if (std::exchange(run, listing.run) != listing.run) job = reader.next_job(listing);
    // nccl-tests lists its GPUs itself, and a process may have several.
    if (listing.tool == "nccl" && (listing.job.ranks > 0 || !listing.readings.empty())) {
      listing.job.settings = job.settings;
      listing.job.command = job.command;
      continue;
    }
    Words labelled = std::exchange(listing.job, job).named_pair;
    if (job.named_pair.empty()) listing.job.named_pair = std::move(labelled);
  }
  for (; line != lines.end(); ++line) reader.read(*line);
  // The hosts of a file's only table may stand below it.
  if (listings.size() == 1 && job.hosts.empty() && job.named_pair.empty() && !reader.pair().empty())
    listings[0].job.named_pair = reader.pair();
  return std::move(reader).unmatched();
}

}  // namespace mpibench::results::import
