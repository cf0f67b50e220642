// The benchmarks that stand for collective calls.

#include <fmt/format.h>

#include <numeric>

#include "layout/overlap.hpp"
#include "layout/signature.hpp"
#include "layout/write.hpp"
#include "program/recognise/asking.hpp"
#include "program/recognise/transposes.hpp"
#include "support/text.hpp"
#include "system/mpi/newer_calls.hpp"

namespace mpibench::recognise {
namespace {

Words with_persistent(Words methods) {
  // Naming this method would make it run where it is known to deliver wrong data.
  if (mpi::has_persistent_collectives() && mpi::library_with_persistent_defects().empty())
    methods.emplace_back("persistent");
  return methods;
}

class CollectiveAsker {
  using Layout = layout::Layout;

 public:
  CollectiveAsker(const Joined& entry, const std::string& call, int ranks, Shapes& shapes)
      : key_(entry.key),
        tally_(entry.tally),
        calls_in_a_row_(entry.calls_in_a_row),
        form_(call.starts_with('i')     ? "nonblocking"
              : call.ends_with("_init") ? "persistent"
              : key_.in_place           ? "in_place"
                                        : "blocking"),
        operation_(call.substr(0, call.rfind("_init")).substr(form_ == "nonblocking" ? 1 : 0)),
        ranks_(ranks),
        shapes_(shapes) {}

  Question ask() {
    if (key_.number == 1) return copy();
    if (key_.kind == profile::Kind::scatter) return scatter();
    if (key_.kind == profile::Kind::blocks) return blocks();
    return calls_in_a_row_ > 1 ? reductions() : collective();
  }

 private:
  /// How many communicators of this size make the call. They are taken to do so at once.
  int groups() const {
    return key_.number == 1 ? 1 : std::clamp(tally_.ranks, key_.number, ranks_) / key_.number;
  }

  Question among_many(const std::string& experiment, Words methods, int at_once) const {
    Question question{.experiment = experiment,
                      .methods = std::move(methods),
                      .operations = static_cast<double>(tally_.starting.count)};
    if (at_once * key_.number != ranks_)
      question.keys.push_back(fmt::format("ranks = {}", at_once * key_.number));
    if (at_once > 1) question.keys.push_back(fmt::format("groups = {}", at_once));
    return question;
  }

  void add_operator(Question& question) {
    const bool locates =
        key_.op >= profile::first_locating_op && key_.op < profile::reduction_ops.size();
    std::string type;
    if (locates && key_.shape < profile::pair_types.size()) type = profile::pair_types[key_.shape];
    const Element* element =
        key_.op < profile::first_locating_op ? shapes_.element(key_.shape) : nullptr;
    if (element != nullptr) type = element->name;
    question.is_stand_in = type.empty();
    if (type.empty())
      question.remark = "A maximum of as many bytes stands in for the program's operator.";
    question.keys.push_back("type = " + toml_string(!type.empty()     ? type
                                                    : bytes_ % 4 == 0 ? "i32"
                                                                      : "u8"));
    question.keys.push_back("op = " +
                            toml_string(type.empty() ? "max" : profile::reduction_ops[key_.op]));
  }

  Question reductions() {
    Question question =
        among_many("reductions", with_persistent({"separate", "merged", "nonblocking"}), groups());
    question.keys.push_back(fmt::format("calls = {}", calls_in_a_row_));
    add_operator(question);
    question.size = bytes_;
    question.operations /= calls_in_a_row_;
    question.advice =
        fmt::format("These {} reductions can go together only if none needs the result of another.",
                    calls_in_a_row_);
    return question;
  }

  Question copy() {
    if (key_.kind != profile::Kind::collective) throw InputError("its communicator has one rank");
    Question question = collective();
    question.remark += " Its communicator has one rank, so the call only copies.";
    question.remark = trim(question.remark);
    return question;
  }

  Question collective() {
    Words methods{"blocking", "nonblocking"};
    if (operation_ == "allreduce" || operation_ == "scan" || operation_.starts_with("allgather"))
      methods.emplace_back("in_place");
    Question question = among_many("collective", led_by(form_, with_persistent(methods)), groups());
    question.keys.push_back("operation = " + toml_string(operation_));
    if (operation_ != "barrier") question.size = bytes_;
    if (operation_.find("reduce") != std::string::npos || operation_ == "scan") {
      add_operator(question);
    } else if (key_.shape != 0) {
      const Layout& item = shapes_.item(key_.shape);
      const bool once = operation_ == "bcast" && bytes_ <= item.size();
      question.keys.push_back("layout = " +
                              shapes_.toml(once ? shapes_.message(key_.shape, bytes_) : item));
      question.methods.emplace_back("packed");
    }
    if (2 * tally_.uneven >= std::max<std::int64_t>(tally_.starting.count, 1)) {
      question.is_stand_in = true;
      question.remark = "Equal, contiguous blocks stand in for the program's.";
    }
    return question;
  }

  Question transpose(const Matrices& found) const {
    Question question{"transpose", {"alltoallw", "alltoallv", "pairwise", "pipelined"}};
    question.operations = static_cast<double>(tally_.starting.count);
    if (found.planes == 1 && key_.number == ranks_) {
      question.keys.push_back("shape = " + layout::inline_list({found.rows, found.columns}));
    } else {
      question.keys.push_back(
          "shape = " + layout::inline_list({found.planes * groups(), found.rows, found.columns}));
      question.keys.push_back("process_grid = " + layout::inline_list({groups(), key_.number}));
    }
    question.keys.push_back("type = " + toml_string(std::string(found.element->name)));
    question.keys.push_back(fmt::format("reorder = {}", found.reorder));
    return question;
  }

  /// If it is no transpose, one block goes between two ranks, with the layouts of both ends.
  Question blocks() {
    const profile::Part &out = tally_.parts.at(0), &in = tally_.parts.at(1);
    if (out.bytes == 0 || in.bytes == 0)
      throw InputError("it sends or receives nothing on some ranks");
    const Layout sent = shapes_.message(out.shape, out.bytes),
                 received = shapes_.message(in.shape, in.bytes);
    const bool reaches_all =
        !operation_.starts_with("neighbor") && 4 * bytes_ >= 3 * out.bytes * key_.number;
    if (const auto found = reaches_all ? as_transpose(sent, received, key_.number) : std::nullopt)
      return transpose(*found);

    const bool is_fresh = tally_.fresh > 2 && 2 * tally_.fresh > tally_.starting.count;
    const bool fit = same_signature(sent, received);
    return {.experiment = "datatype",
            .methods = led_by(is_fresh ? "datatype_fresh" : "datatype",
                              {"datatype", "mpi_pack", "manual", "manual_tuned"}),
            .keys = {R"(exchange = "both")", "layout = " + shapes_.toml(sent),
                     "receive_layout = " + shapes_.toml(fit              ? received
                                                        : overlaps(sent) ? without_gaps(sent)
                                                                         : sent)},
            .operations = tally_.bytes / static_cast<double>(sent.size()),
            .remark = "This is one of the call's blocks, between two ranks."};
  }

  Question scatter() {
    const char* used = operation_.ends_with('v') ? "scatterv" : "subcomm_scatter";
    Question question = among_many(
        "scatter", led_by(used, {"scatterv", "subcomm_scatter", "isend_loop", "send_loop"}), 1);
    question.operations *= key_.number;
    // The mean was rounded down, so counts that never change must not be scaled by it.
    std::vector<std::int64_t> counts;
    for (const profile::Part& part : tally_.parts) counts.push_back(part.bytes);
    if (std::accumulate(counts.begin(), counts.end(), std::int64_t{0}) / key_.number != bytes_)
      counts = part_sizes(tally_, bytes_ * key_.number);
    if (key_.shape != 0) {
      const Layout& item = shapes_.item(key_.shape);
      for (std::int64_t& size : counts) size /= std::max<std::int64_t>(item.size(), 1);
      question.keys.push_back("layout = " + shapes_.toml(item));
      question.methods.emplace_back("pack_scatterv");
    }
    while (counts.size() > 1 && counts.back() == 0) counts.pop_back();  // no receivers
    question.keys.push_back("counts = " + layout::inline_list(counts));
    return question;
  }

  const profile::Key& key_;
  const profile::Tally& tally_;
  int calls_in_a_row_;
  /// The method that the call's form is, and its name without that.
  std::string form_, operation_;
  int ranks_;
  Shapes& shapes_;
  std::int64_t bytes_ = tally_.mean_bytes();
};

}  // namespace

Question collective_question(const Joined& entry, const std::string& call, int ranks,
                             Shapes& shapes) {
  return CollectiveAsker(entry, call, ranks, shapes).ask();
}

}  // namespace mpibench::recognise
