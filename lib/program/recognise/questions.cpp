#include "program/recognise/questions.hpp"

#include <fmt/format.h>

#include <cmath>

#include "layout/overlap.hpp"
#include "layout/signature.hpp"
#include "layout/write.hpp"
#include "program/recognise/asking.hpp"
#include "support/text.hpp"

namespace mpibench::recognise {
namespace {

using layout::Layout;
using profile::Kind;

class Asker {
 public:
  Asker(const Joined& entry, const std::string& call, Shapes& shapes)
      : key_(entry.key),
        tally_(entry.tally),
        received_(entry.received),
        call_(lower(call.substr(4))),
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
      case Kind::other:
        throw InputError("");
      default:
        throw InputError("no send was found for it");
    }
  }

  Question pickled() const {
    Question question = between_two("latency", {"pickled", "send"}, {"objects = true"});
    question.size = bytes_;
    question.advice = "Send the array's own buffer, with upper-case calls such as Send and Recv.";
    return question;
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

  Question fields(const char* used) {
    Question question = between_two(
        "fields", led_by(used, {"multi_send", "multi_isend", "packed", "mpi_pack", "struct_type"}));
    question.advice =
        "Sends can be merged only if the receiver needs none before it posts the next.";
    std::vector<std::int64_t> counts = part_sizes(tally_, bytes_);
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
    const std::vector<std::int64_t> sizes = part_sizes(tally_, bytes_);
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

  const profile::Key& key_;
  const profile::Tally& tally_;
  std::optional<std::uint64_t> received_;
  /// In lower case, without "MPI_".
  std::string call_;
  Shapes& shapes_;
  std::int64_t bytes_ = tally_.mean_bytes();
};

}  // namespace

Words led_by(const std::string& used, Words methods) {
  std::erase(methods, used);
  methods.insert(methods.begin(), used);
  return methods;
}

std::vector<std::int64_t> part_sizes(const profile::Tally& tally, std::int64_t total) {
  double sampled = 0;
  for (const profile::Part& part : tally.parts) sampled += static_cast<double>(part.bytes);
  std::vector<std::int64_t> sizes;
  sizes.reserve(tally.parts.size());
  for (const profile::Part& part : tally.parts)
    sizes.push_back(sampled > 0 ? std::llround(part.bytes * (total / sampled)) : 0);
  return sizes;
}

Question question_for(const Joined& entry, const std::string& call, bool pickles, int ranks,
                      Shapes& shapes) {
  const Kind kind = entry.key.kind;
  if (kind == Kind::collective || kind == Kind::scatter || kind == Kind::blocks) {
    Question question = collective_question(entry, lower(call.substr(4)), ranks, shapes);
    question.is_stand_in |= pickles;
    return question;
  }
  Asker asker(entry, call, shapes);
  return pickles && kind == Kind::message ? asker.pickled() : asker.ask();
}

Question question_for(const WholeExchange& whole, const std::string& call, Shapes& shapes) {
  const auto has = [name = lower(call)](const char* word) {
    return name.find(word) != std::string::npos;
  };
  const char* used = has("neighbor")   ? "neighbor_alltoallv"
                     : has("alltoall") ? "alltoallv"
                     : has("start")    ? "persistent"
                                       : "isend";
  Words methods{"isend", "persistent"};
  // A collective call has to know the sizes that come.
  if (std::ranges::none_of(whole.parts, &profile::Exchange::has_spare_room))
    methods.insert(methods.end(), {"neighbor_alltoallv", "alltoallv"});
  constexpr size_t most_inline = 8;
  const bool is_short = whole.messages.size() <= most_inline;
  Words rows;
  for (const auto& [from, to, bytes] : whole.messages)
    rows.push_back(is_short ? layout::inline_list({from, to, bytes})
                            : fmt::format("{} {} {}", from, to, bytes));
  return {"neighbors",
          led_by(used, methods),
          {"messages = " + (is_short
                                ? '[' + join(rows, ", ") + ']'
                                : shapes.add_file("# from to bytes\n" + join(rows, "\n") + '\n'))}};
}

}  // namespace mpibench::recognise
