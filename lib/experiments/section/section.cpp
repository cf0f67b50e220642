#include <functional>
#include <memory>

#include "experiments/common/defects.hpp"
#include "experiments/common/described.hpp"
#include "experiments/common/kit.hpp"
#include "experiments/common/placed.hpp"
#include "experiments/section/sectioned.hpp"
#include "experiments/section/trial.hpp"
#include "layout/compose.hpp"
#include "layout/datatype.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/pattern.hpp"

namespace mpibench::experiments {
namespace {

using layout::compose;
using layout::make_datatype;

/// The definition: the layout picks from a copy of the section, element by element.
void walk_definition(const Sectioned& what, const layout::BlockVisitor& visit) {
  const int64_t size = what.element->size;
  layout::walk(what.items, [&](int64_t offset, int64_t bytes) {
    for (int64_t i = offset / size; i < (offset + bytes) / size; ++i) {
      visit(what.section.position(i) * size, size);
    }
  });
}

struct Sections : RoundTrip, Described {
  explicit Sections(const Context& context)
      : RoundTrip(context),
        what(read_sectioned(context.parameters, context.size)),
        whole(what.section.layout(*what.element)),
        elements(mpi::to_count(what.items.size() / what.element->size)),
        array(memory, whole.true_bounds()),
        in(memory, {0, what.items.size()}),
        side_by_side(memory.add(context.runs_any({"contiguous"}) ? what.items.size() : 0)),
        packed(memory.add_scratch(context.runs_any({"packed"}) ? what.items.size() : 0)),
        gathered(rank, peer, {array, std::bind_front(walk_definition, what)},
                 {in, [this](const auto& visit) { visit(0, profile.bytes); }}) {
    profile.bytes = what.items.size();
    parcels.sends(side_by_side, {rank});
    parcels.receives(in.array(), {peer});
    memory.expect(LayoutPayload::window_for(profile.bytes));
    if (context.runs_any({"scratch", "auto"})) memory.expect(whole.size());
    constexpr int64_t per_list_entry = 256;  // in three methods' lists and datatypes
    if (context.runs_any({"composed", "composed_fresh", "auto", "packed"}) &&
        !layout::compose_compactly(what.items, what.section))
      memory.expect(elements * per_list_entry);
  }

  Payload& payload() override { return gathered; }
  std::optional<Defect> defect(std::string_view method) const override {
    if (!method.starts_with("composed") && method != "auto") return std::nullopt;
    return defect_of_datatype(compose(what.items, what.section));
  }
  std::vector<Part> parts() const override { return {{"", compose(what.items, what.section)}}; }

  void receive() const {
    MPI_Recv(in.data(), elements, what.element->type, peer, tag, comm, MPI_STATUS_IGNORE);
  }

  Sectioned what;
  layout::Layout whole;
  int elements;
  Placed array, in;
  Array side_by_side, packed;
  LayoutPayload gathered;
};

struct Scratch {
  Sections& d;
  layout::TunedPacker section{d.whole};
  int count = mpi::to_count(d.what.count);
  mpi::Datatype type = make_datatype(d.what.item);

  void send() const {
    const auto scratch = std::make_unique_for_overwrite<std::byte[]>(d.whole.size());
    section.pack(d.array.data(), scratch.get());
    MPI_Request request;
    MPI_Isend(scratch.get(), count, type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const { d.receive(); }
};

struct Packed {
  Sections& d;
  layout::TunedPacker wanted{compose(d.what.items, d.what.section)};

  explicit Packed(Sections& sections) : d(sections) {
    wanted.tune(d.array.data(), d.packed.data(), d.packed.size());
  }

  void send() const {
    wanted.pack(d.array.data(), d.packed.data());
    MPI_Request request;
    MPI_Isend(d.packed.data(), d.elements, d.what.element->type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const { d.receive(); }
};

struct Composed {
  Sections& d;
  layout::Layout both = compose(d.what.items, d.what.section);
  mpi::Datatype type = make_datatype(both);

  void send() const {
    MPI_Request request;
    MPI_Isend(d.array.data(), 1, type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const { d.receive(); }
  std::string note() const {
    return layout::compose_compactly(d.what.items, d.what.section) ? "" : "an index list";
  }
};

struct ComposedFresh {
  explicit ComposedFresh(Sections& sections) : d(sections) {
    const Composed trial{d};  // skips now, if the type can't be made
  }

  void send() const { Composed{d}.send(); }
  void receive() const { d.receive(); }

  Sections& d;
};

/// Data that is contiguous anyway needs no copy. For the rest, a short race decides.
struct Auto {
  Sections& d;
  Scratch scratch{d};
  Composed composed{d};
  bool composes =
      layout::normalise(composed.both).runs <= 1 ||
      first_is_faster([this] { d.iterate(composed); }, [this] { d.iterate(scratch); }, d.comm);

  void send() const { composes ? composed.send() : scratch.send(); }
  void receive() const { d.receive(); }
  std::string note() const { return composes ? "chose composed" : "chose scratch"; }
};

struct Contiguous {
  Sections& d;

  void send() const {
    MPI_Request request;
    MPI_Isend(d.side_by_side.data(), d.elements, d.what.element->type, d.peer, tag, d.comm,
              &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const { d.receive(); }
  Payload& payload() const { return d.parcels; }
};

std::vector<Parameter> parameters() {
  std::vector<Parameter> all = section_parameters();
  all.push_back(placement_parameter());
  return all;
}

const auto declared =
    Declare<Sections>({.name = "section",
                       .question = "How should a datatype be applied to a strided array section?",
                       .parameters = parameters(),
                       .sizes = "{from=64, to=4MiB, factor=4}",
                       .sized_by = section_sized_by,
                       .timed = round_trip_or_exchange})
        .method<Scratch>("scratch",
                         "copy the section, apply the datatype, free the copy at the wait",
                         {.idiom = "copying", .setup = true})
        .method<Composed>("composed", "one datatype made of both layouts, which is kept",
                          {.idiom = "a composed datatype", .setup = true, .note = &Composed::note})
        .method<ComposedFresh>("composed_fresh", "the same, made and freed each time",
                               {.idiom = "a composed datatype"})
        .method<Auto>("auto", "one of the first two, chosen by the layout and a short calibration",
                      {.setup = true, .note = &Auto::note})
        .method<Packed>("packed", "pack only the wanted elements, into a buffer that is kept",
                        {.idiom = "copying", .setup = true})
        .method<Contiguous>("contiguous", "as many bytes, lying side by side",
                            {.role = Role::reference, .payload = &Contiguous::payload});

}  // namespace
}  // namespace mpibench::experiments
