#include "program/recognise/questions.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "layout/overlap.hpp"
#include "layout/signature.hpp"
#include "layout/write.hpp"
#include "support/text.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::recognise {
namespace {

using layout::Layout;
using profile::Kind;
using Words = std::vector<std::string>;

Words led_by(const std::string& used, Words methods) {
  std::erase(methods, used);
  methods.insert(methods.begin(), used);
  return methods;
}

class Asker {
 public:
  Asker(const Joined& entry, const std::string& call, int ranks, Shapes& shapes)
      : key_(entry.key),
        tally_(entry.tally),
        received_(entry.received),
        call_(lower(call.substr(4))),
        ranks_(ranks),
        shapes_(shapes) {}

  Question ask() {
    switch (key_.kind) {
      case Kind::message:
      case Kind::stream:
        return key_.shape != 0 || received_.value_or(0) != 0 ? sent_datatype() : plain();
      case Kind::fields:
        return fields(is_persistent()    ? "persistent"
                      : is_nonblocking() ? "multi_isend"
                                         : "multi_send");
      case Kind::packing:
        return packing();
      case Kind::unknown_size:
        return unknown_size();
      case Kind::collective:
        return collective();
      case Kind::scatter:
        return scatter();
      case Kind::other:
        throw InputError("");
      default:
        throw InputError("no send was found for it");
    }
  }

 private:
  bool is_nonblocking() const { return call_.starts_with('i'); }
  bool is_persistent() const { return call_.starts_with("start"); }
  bool is_two_way() const { return 2 * tally_.two_way > tally_.starting.count; }
  double count() const { return static_cast<double>(tally_.starting.count); }

  /// A one-way message counts for two ranks. In an exchange, each rank has counted its own send.
  Question between_two(const std::string& experiment, Words methods, Words keys) const {
    if (is_two_way())
      return {experiment, std::move(methods), std::move(keys), {}, "both ways", count()};
    return {experiment, std::move(methods), std::move(keys), {}, "one way", 2 * count()};
  }

  Question between_two(const std::string& experiment, Words methods) const {
    return between_two(experiment, std::move(methods),
                       {"exchange = " + toml_string(is_two_way() ? "both" : "ping_pong")});
  }

  Question among_many(const std::string& experiment, Words methods, double operations) const {
    Question question{
        .experiment = experiment, .methods = std::move(methods), .operations = operations};
    if (key_.number != ranks_) question.keys.push_back(fmt::format("ranks = {}", key_.number));
    return question;
  }

  Question plain() const {
    Question question;
    if (is_two_way() || (key_.kind == Kind::stream && (is_nonblocking() || is_persistent()))) {
      question = between_two(
          "bandwidth", led_by(is_persistent() ? "persistent" : "isend", {"isend", "persistent"}),
          {"direction = " + toml_string(is_two_way() ? "both" : "one"),
           R"(receive_buffers = "separate")"});
      // Each message of the window has buffers of its own.
      const int window = key_.kind != Kind::stream || bytes_ > 16 << 20 ? 1
                         : bytes_ > 1 << 20                             ? 4
                                                                        : 64;
      question.keys.push_back(fmt::format("window = {}", window));
    } else {
      const char* used = is_persistent()                         ? "persistent"
                         : call_ == "ssend" || call_ == "issend" ? "ssend"
                         : is_nonblocking()                      ? "isend"
                                                                 : "send";
      question = between_two("latency", led_by(used, {"send", "isend", "persistent"}), {});
    }
    question.size = bytes_;
    return question;
  }

  Question datatype(const char* used) const {
    return between_two(
        "datatype", led_by(used, {"datatype", "mpi_pack", "manual", "manual_tuned", "pipelined"}));
  }

  Question sent_datatype() {
    const bool is_fresh = tally_.fresh > 2 && 2 * tally_.fresh > tally_.starting.count;
    Question question = datatype(is_persistent() ? "persistent"
                                 : is_fresh      ? "datatype_fresh"
                                                 : "datatype");
    const std::uint64_t far = received_.value_or(key_.shape);
    if (far == key_.shape && bytes_ >= 2 * shapes_.item(far).size()) {
      question.keys.push_back(fmt::format(R"(layout = {{ kind = "contiguous", of = {} }})",
                                          shapes_.toml(shapes_.item(far))));
      question.size = bytes_;
      return question;
    }
    const Layout sent = key_.shape != 0 ? shapes_.message(key_.shape, bytes_)
                                        : without_gaps(shapes_.message(far, bytes_));
    question.keys.push_back("layout = " + shapes_.toml(sent));
    if (far == key_.shape && !overlaps(sent)) return question;
    // A shorter message fills only a part of its receive's type, which no layout can say.
    const bool fits =
        far != 0 && far != key_.shape && same_signature(sent, shapes_.message(far, sent.size()));
    question.keys.push_back(
        "receive_layout = " +
        shapes_.toml(fits ? shapes_.message(far, sent.size()) : without_gaps(sent)));
    return question;
  }

  /// The first operation's parts, scaled to the mean size.
  std::vector<std::int64_t> part_sizes(std::int64_t total) const {
    double sampled = 0;
    for (const profile::Part& part : tally_.parts) sampled += static_cast<double>(part.bytes);
    std::vector<std::int64_t> sizes;
    sizes.reserve(tally_.parts.size());
    for (const profile::Part& part : tally_.parts)
      sizes.push_back(sampled > 0 ? std::llround(part.bytes * (total / sampled)) : 0);
    return sizes;
  }

  Question fields(const char* used) {
    Question question = between_two(
        "fields", led_by(used, {"multi_send", "multi_isend", "packed", "mpi_pack", "struct_type"}));
    std::vector<std::int64_t> counts = part_sizes(bytes_);
    Words types;
    for (const profile::Part& part : tally_.parts) {
      const Element* element = shapes_.element(part.shape);
      const int size = element != nullptr ? element->size : 1;
      counts[types.size()] = (counts[types.size()] + size / 2) / size;
      types.push_back(toml_string(element != nullptr ? std::string(element->name) : "u8"));
    }
    if (std::ranges::count(types, types.front()) == std::ssize(types)) types.resize(1);
    if (key_.number > std::ssize(counts)) {
      const int pieces = (key_.number - 1) / 10'000 + 1;  // `fields` takes no more
      if (pieces > 1)
        question.remark = fmt::format("One of the program's operations is {} of these.", pieces);
      question.keys.insert(question.keys.end(), {"types = [" + types.front() + ']',
                                                 fmt::format("fields = {}", key_.number / pieces)});
      question.size = bytes_ / pieces;
      question.operations *= pieces;
    } else {
      question.keys.insert(question.keys.end(), {"types = [" + join(types, ", ") + ']',
                                                 "counts = " + layout::inline_list(counts)});
    }
    return question;
  }

  Question packing() {
    if (std::ranges::none_of(tally_.parts, [&](const profile::Part& part) {
          return shapes_.is_derived(part.shape);
        }))
      return fields("mpi_pack");
    if (key_.number > std::ssize(tally_.parts))
      throw InputError("it packs too many derived types in a row");
    layout::Struct all;
    const std::vector<std::int64_t> sizes = part_sizes(bytes_);
    for (size_t i = 0; i < sizes.size(); ++i)
      all.append(shapes_.message(tally_.parts[i].shape, sizes[i]));
    Question question = datatype("mpi_pack");
    question.keys.push_back("layout = " +
                            shapes_.toml(sizes.size() == 1 ? all.members[0].of : Layout(all)));
    return question;
  }

  Question unknown_size() const {
    const std::string used = !call_.ends_with("probe") ? "fixed"
                             : call_ == "iprobe"       ? "probe"
                                                       : call_;
    Question question = between_two(
        "unknown_size", led_by(used, {"fixed", "header_body", "inline_rest", "probe", "mprobe"}));
    constexpr std::int64_t ample = 64 << 20;  // more room costs memory, and no time
    if (!tally_.parts.empty())
      question.keys.push_back(
          fmt::format("max_size = {}", std::max(bytes_, std::min(tally_.parts[0].bytes, ample))));
    question.size = bytes_;
    return question;
  }

  Question collective() {
    const std::string operation = call_.substr(is_nonblocking() ? 1 : 0);
    Words methods{"blocking", "nonblocking"};
    if (operation == "allreduce" || operation == "scan" || operation.starts_with("allgather"))
      methods.emplace_back("in_place");
    // Naming this method would make it run on MPICH 4.0, where it is known to deliver wrong data.
    if (MPI_VERSION >= 4 && !mpi::library_is("MPICH", "4.0", "4.1"))
      methods.emplace_back("persistent");
    Question question = among_many("collective",
                                   led_by(is_nonblocking() ? "nonblocking"
                                          : key_.in_place  ? "in_place"
                                                           : "blocking",
                                          methods),
                                   count());
    question.keys.push_back("operation = " + toml_string(operation));
    if (operation != "barrier") question.size = bytes_;

    if (operation.find("reduce") != std::string::npos || operation == "scan") {
      const Element* element = shapes_.element(key_.shape);
      const bool is_own = element != nullptr && key_.op < profile::reduction_ops.size();
      if (!is_own)
        question.remark = "A maximum of as many bytes stands in for the program's operator.";
      const char* word = bytes_ % 4 == 0 ? "i32" : "u8";
      question.keys.push_back("type = " + toml_string(is_own ? std::string(element->name) : word));
      question.keys.push_back("op = " +
                              toml_string(is_own ? profile::reduction_ops[key_.op] : "max"));
    } else if (key_.shape != 0) {
      const Layout& item = shapes_.item(key_.shape);
      const bool once = operation == "bcast" && bytes_ <= item.size();
      question.keys.push_back("layout = " +
                              shapes_.toml(once ? shapes_.message(key_.shape, bytes_) : item));
      question.methods.emplace_back("packed");
    }
    return question;
  }

  Question scatter() {
    const char* used = call_.ends_with('v') ? "scatterv" : "subcomm_scatter";
    Question question = among_many(
        "scatter", led_by(used, {"scatterv", "subcomm_scatter", "isend_loop", "send_loop"}),
        count() * key_.number);
    // The mean was rounded down, so counts that never change must not be scaled by it.
    std::vector<std::int64_t> counts;
    for (const profile::Part& part : tally_.parts) counts.push_back(part.bytes);
    if (std::accumulate(counts.begin(), counts.end(), std::int64_t{0}) / key_.number != bytes_)
      counts = part_sizes(bytes_ * key_.number);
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
  std::optional<std::uint64_t> received_;
  /// In lower case, without "MPI_".
  std::string call_;
  int ranks_;
  Shapes& shapes_;
  std::int64_t bytes_ = tally_.mean_bytes();
};

}  // namespace

Question question_for(const Joined& entry, const std::string& call, int ranks, Shapes& shapes) {
  return Asker(entry, call, ranks, shapes).ask();
}

}  // namespace mpibench::recognise
