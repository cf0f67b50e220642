#include "show/scenario_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "experiments/common/described.hpp"
#include "show/c_code.hpp"
#include "support/text.hpp"

namespace mpibench::show {

namespace {

using experiments::Described;
using scenario::PlannedSeries;

enum class Form { datatype, loops, packer, both };

Form form_for(const std::string& method) {
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, method) > 0;
  };
  if (among({"manual_tuned", "pipelined", "tuned", "packed", "pack_scatterv", "isend_copy"}))
    return Form::packer;
  if (among({"manual", "pack_isend", "pack_waitany", "phases", "neighbor_alltoallv", "put",
             "shared_window", "overlap", "overlap_polling"}))
    return Form::loops;
  // These have another idiom in each experiment, or layouts of their own.
  return among({"", "persistent", "per_block", "scratch", "auto"}) ? Form::both : Form::datatype;
}

/// A C identifier that is not among the others.
std::string identifier(std::string name, std::set<std::string>& taken) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  if (std::isalpha(static_cast<unsigned char>(name.front())) == 0 || lower(name).starts_with("mpi"))
    name.insert(0, "layout_");
  std::string unique = name;
  for (int n = 2; !taken.insert(unique).second; ++n) unique = fmt::format("{}{}", name, n);
  return unique;
}

/// A C comment. Characters with which a user's text could end or extend it are replaced.
std::string comment(const std::string& text) {
  std::string safe = printable(text);
  std::ranges::replace_if(
      safe, [](char c) { return c == '/' || c == '\\' || c == '?'; }, '_');
  return wrap("/* " + safe + " */", 3) + '\n';
}

std::string packer_code(const std::string& name) {
  return fmt::format(R"(
mpibench_packer* {0}_packer(void) {{
  MPI_Datatype type = {0}_datatype();
  mpibench_packer* packer;
  mpibench_packer_create(1, type, &packer);
  MPI_Type_free(&type);
  return packer;
}}
)",
                     name);
}

std::string part_code(const Described::Part& part, const std::string& name, Form form) {
  std::string text = fmt::format("\n#define {}_BYTES {}\n", name, part.layout.size());
  if (form != Form::loops) text += '\n' + datatype_code(part.layout, name);
  if (form == Form::packer) text += packer_code(name);
  if (form == Form::loops || form == Form::both) text += '\n' + loop_code(part.layout, name);
  return text;
}

/// The C code for a series' layouts, at its largest size.
std::string series_code(const PlannedSeries& series, const std::string& method,
                        std::set<std::string>& taken) {
  const auto memory = memory_for(series, 0);
  const int ranks = std::max(series.ranks, series.team.min_ranks);
  const auto workload = series.experiment->make(
      {series.parameters, series.points.back().size, 0, ranks, MPI_COMM_NULL, *memory, {method}});
  const auto* described = dynamic_cast<const Described*>(workload.get());
  if (described == nullptr || described->parts().empty()) return "";
  std::string about =
      series.benchmark +
      (series.params.empty() ? "" : ": " + join(split(series.params.text(), ';'), " "));
  if (series.points.size() > 1) about += ". This is its largest size; --set sizes=N gives another.";
  std::string text = '\n' + comment(about);
  for (const Described::Part& part : described->parts()) {
    text += part_code(
        part, identifier(series.benchmark + (part.name.empty() ? "" : '_' + part.name), taken),
        form_for(method));
  }
  return text;
}

}  // namespace

std::string code_for(const scenario::Request& request, const std::string& method) {
  scenario::Files files;
  const scenario::Plan plan = make_plan(request, {system::Machine::even(2, 1)}, files);
  std::set<std::string> names, taken;
  for (const PlannedSeries& series : plan.series) {
    for (const scenario::MethodEntry& entry : series.experiment->methods) names.insert(entry.name);
  }
  const std::string chosen =
      method.empty() ? "" : Value(method, "--method").choice({names.begin(), names.end()});
  const Form form = form_for(chosen);

  std::string text, elsewhere;
  for (const PlannedSeries& series : plan.series) {
    if (!chosen.empty() &&
        std::ranges::count(series.experiment->methods, chosen, &scenario::MethodEntry::name) == 0)
      continue;
    const bool runs_it =
        std::ranges::count(series.methods, chosen, &scenario::ChosenMethod::name) > 0;
    if (runs_it || elsewhere.empty())
      elsewhere = series.experiment->name + '/' + (chosen.empty() ? "METHOD" : chosen);
    if (chosen.starts_with("kernel")) {
      throw InputError(
          fmt::format("one kernel serves every layout; `mpibench show {}` prints it", elsewhere));
    }
    try {
      text += series_code(series, chosen, taken);
    } catch (const Skip& skip) {
      series.parameters.fail(skip.what());
    }
  }
  if (text.empty())
    throw InputError(
        fmt::format("C code is written only for benchmarks with a layout, and there is none here; "
                    "`mpibench show {}` prints the method itself",
                    elsewhere));
  return fmt::format(
      "#include <mpi.h>\n{}#include <stddef.h>\n#include <string.h>\n{}",
      form == Form::packer
          ? "#include <mpibench/pack.h> /* link to mpibench::pack, or -lmpibench_pack */\n"
          : "",
      text);
}

}  // namespace mpibench::show
