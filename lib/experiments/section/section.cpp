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

/// The expected bytes, for validation: what the layout would pick from a copy of the section.
void walk_definition(const Sectioned& what, const layout::BlockVisitor& visit) {
  const int64_t size = what.element->size;
  layout::walk(what.items, [&](int64_t offset, int64_t bytes) {
    for (int64_t i = offset / size; i < (offset + bytes) / size; ++i) {
      visit(what.section.position(i) * size, size);
    }
  });
}

struct Sections : ArraySection, Described, KnownDefects {
  explicit Sections(const Context& context)
      : ArraySection(context),
        what(read_sectioned(context.parameters, context.size)),
        whole(what.section.layout(*what.element)),
        source(memory, whole.true_bounds()),
        destination(memory, {0, what.items.size()}),
        gathered(rank, peer, {source, std::bind_front(walk_definition, what)},
                 {destination, [this](const auto& visit) { visit(0, profile.bytes); }}) {
    profile.bytes = what.items.size();
    array = source.origin();
    in = destination.origin();
    count = mpi::to_count(profile.bytes / what.element->size);
    type = what.element->type;
    memory.expect(LayoutPayload::window_for(profile.bytes));
  }

  Payload& payload() override { return gathered; }
  std::optional<Defect> defect(std::string_view method) const override {
    if (!method.starts_with("composed") && method != "auto") return std::nullopt;
    return defect_of_datatype(compose(what.items, what.section));
  }
  std::vector<Part> parts() const override { return {{"", compose(what.items, what.section)}}; }

  std::vector<Block> blocks() const override {
    return block_list(normalise(compose(what.items, what.section)));
  }

  Sectioned what;
  layout::Layout whole;
  Placed source, destination;
  LayoutPayload gathered;
};

/// Counts the memory for the index lists of a composed layout, where it has no compact form.
struct IndexLists {
  explicit IndexLists(Sections& d) {
    constexpr int64_t per_entry = 256;  // in three methods' lists and datatypes
    if (!layout::compose_compactly(d.what.items, d.what.section))
      d.memory.expect(d.count * per_entry);
  }
};

struct Scratch {
  struct Buffers {
    explicit Buffers(Sections& d) { d.memory.expect(d.whole.size()); }
  };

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
  struct Buffers {
    explicit Buffers(Sections& d) : packed(d.memory.add_scratch(d.profile.bytes)) {
      buffers<IndexLists>(d);
    }
    Array packed;
  };

  Sections& d;
  Array packed = buffers<Buffers>(d).packed;
  layout::TunedPacker wanted{compose(d.what.items, d.what.section)};

  explicit Packed(Sections& sections) : d(sections) {
    wanted.tune(d.array.data(), packed.data(), packed.size());
  }

  void send() const {
    wanted.pack(d.array.data(), packed.data());
    MPI_Request request;
    MPI_Isend(packed.data(), d.count, d.type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const { d.receive(); }
};

struct Composed {
  using Buffers = IndexLists;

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
  using Buffers = IndexLists;

  explicit ComposedFresh(Sections& sections) : d(sections) {
    const Composed trial{d};  // skips now, if the type can't be made
  }

  void send() const { Composed{d}.send(); }
  void receive() const { d.receive(); }

  Sections& d;
};

/// Uses the composed datatype if the data is contiguous. Otherwise it times both ways briefly.
struct Auto {
  struct Buffers {
    explicit Buffers(Sections& d) {
      buffers<Scratch::Buffers>(d);
      buffers<Composed::Buffers>(d);
    }
  };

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
  struct Buffers {
    explicit Buffers(Sections& d) : side_by_side(d.memory.add(d.profile.bytes)) {
      parcels.sends(side_by_side, {d.rank});
      parcels.receives(d.in, {d.peer});
    }
    Array side_by_side;
    Parcels parcels;
  };

  Sections& d;
  Buffers& own = buffers<Buffers>(d);

  void send() const {
    MPI_Request request;
    MPI_Isend(own.side_by_side.data(), d.count, d.type, d.peer, tag, d.comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  void receive() const { d.receive(); }
  Payload& payload() const { return own.parcels; }
};

std::vector<Parameter> parameters() {
  std::vector<Parameter> all = section_parameters();
  all.push_back(placement_parameter());
  return all;
}

const auto declared_section =
    Declare<Sections>({.name = "section",
                       .question = "How should a datatype be applied to a strided array section?",
                       .parameters = parameters(),
                       .sizes = "{from=64, to=4MiB, factor=4}",
                       .sized_by = section_sized_by,
                       .timed = round_trip_or_exchange})
        .method<Scratch>("scratch",
                         "copy the section to a temporary, and send that with the datatype",
                         {.idiom = "copying", .setup = true})
        .method<Composed>("composed", "one datatype made of both layouts, which is kept",
                          {.idiom = "a composed datatype", .setup = true, .note = &Composed::note})
        .method<ComposedFresh>("composed_fresh", "the same, made and freed each time",
                               {.idiom = "a composed datatype"})
        .method<Auto>("auto", "scratch or composed, chosen by the layout and a short timing trial",
                      {.setup = true, .note = &Auto::note})
        .method<Packed>("packed", "pack only the wanted elements, into a buffer that is kept",
                        {.idiom = "copying", .setup = true})
        .method<Contiguous>("contiguous", "the same number of bytes, from a contiguous buffer",
                            {.role = Role::reference, .payload = &Contiguous::payload});

}  // namespace
}  // namespace mpibench::experiments
