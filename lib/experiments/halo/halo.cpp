#include "experiments/halo/collectives.hpp"
#include "experiments/halo/device.hpp"
#include "experiments/halo/kernels.hpp"
#include "experiments/halo/messages.hpp"
#include "experiments/halo/windows.hpp"

namespace mpibench::experiments {

namespace {

bool has_work(const Value& parameters) {
  const Value* work = parameters.find("work");
  return work != nullptr && work->is_word("stencil");
}

const char* timed(const Value& parameters) {
  return has_work(parameters) ? "a whole exchange and a sweep" : "a whole exchange";
}

constexpr auto packing = "packed messages", datatypes = "datatypes", overlapping = "overlapping",
               by_kernel = "a kernel";

const auto declared_halo =
    Declare<Grid>(
        {.name = "halo",
         .question = "How should the ghost cells of a grid be filled?",
         .parameters =
             {{"grid", "[32,32,32]",
               "one rank's interior, the last dimension fastest; sizes scale it",
               list_of(integer(1)), true},
              {"ghost", "1", "the ghost cells on each side", integer(1, 1000)},
              {.name = "ghost_widths",
               .help = "the same for each dimension, where they differ; 0 for none",
               .canonical = list_of(integer(0, 1000)),
               .is_list = true,
               .changes_the_job = true,
               .replaces = {"ghost"}},
              {"variables", "1", "how many such arrays are exchanged together", integer(1, 1000)},
              {"type", "f64", "the cells' type", element()},
              choice("stencil", {"star", "box"},
                     "star exchanges faces; box adds edges and corners"),
              job_parameter({"periodic", "true", "whether the grid wraps round", true_or_false()}),
              {"process_grid", "", "the ranks in each dimension; by default from MPI_Dims_create",
               list_of(integer(1, max_ranks)), true},
              job_parameter(choice("work", {"none", "stencil"},
                                   "a sweep over the grid, as part of each operation")),
              ranks_parameter(),
              ranks_per_node_parameter(),
              spread_parameter(),
              nodes_parameter(),
              memory_parameter(false)},
         .sizes = "",
         .team = halo_team,
         .timed = timed,
         .ways = {{"packing each face", {"pack_isend"}},
                  {"a subarray datatype", {"subarray"}},
                  {"packing with a kernel", {"kernel", "kernel_pinned", "kernel_staged"}}}})
        .method<PackIsend<>>(
            "pack_isend", "pack each face with plain loops and send it; unpack when all have come",
            {.idiom = packing, .setup = true})
        .method<PackWaitany>("pack_waitany", "the same, but unpack each face as it comes",
                             {.idiom = packing, .setup = true})
        .method<Tuned>("tuned", "pack_isend, with vector kernels for this CPU",
                       {.idiom = packing, .setup = true})
        .method<Subarrays>("subarray", "a subarray datatype for each face",
                           {.idiom = datatypes, .setup = true, .needs = any_space()})
        .method<PersistentFaces>("persistent", "pack_isend, with persistent requests",
                                 {.idiom = packing, .setup = true})
        .method<Phases>("phases",
                        "one dimension after the other, with faces that carry the corners",
                        {.idiom = packing, .setup = true})
        .method<NeighborAlltoallv>("neighbor_alltoallv", "pack, then one collective on a graph",
                                   {.setup = true})
        .method<NeighborAlltoallw>("neighbor_alltoallw",
                                   "one collective on a graph, with subarray datatypes",
                                   {.idiom = datatypes, .setup = true})
        .method<Put>("put", "pack, and MPI_Put between MPI_Win_start and MPI_Win_complete",
                     {.setup = true})
        .method<SharedWindow>(
            "shared_window", "neighbours on a node unpack straight from shared memory",
            {.setup = true, .begin = &SharedWindow::begin, .end = &SharedWindow::end})
        .method<Overlap>("overlap", "pack_isend, with the inner cells swept while the faces travel",
                         {.idiom = overlapping, .with_key = "work", .setup = true})
        .method<OverlapPolling>("overlap_polling",
                                "the same, with MPI_Testall between slabs of the sweep",
                                {.idiom = overlapping, .with_key = "work", .setup = true})
        .method<StagedFaces>(
            "staged", "2-D copies of each face to pinned memory; it is sent as it gets there",
            {.idiom = "2-D copies", .with_key = "memory", .setup = true, .needs = staging()})
        .method<FacesOnDevice>(
            "copy_2d_device", "2-D copies to a buffer on the device, which MPI is given",
            {.idiom = "2-D copies", .with_key = "memory", .setup = true, .needs = any_space()})
        .method<KernelFaces<DeviceBuffers, DeviceBuffers>>(
            "kernel", "one kernel packs all faces on the device, where MPI is given them",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(false)})
        .method<KernelFaces<PackedBuffers, PackedBuffers>>(
            "kernel_pinned", "one kernel packs all faces straight into pinned memory",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(true)})
        .method<KernelFaces<DeviceBuffers, PackedBuffers>>(
            "kernel_staged", "one kernel packs all faces on the device; one copy to pinned memory",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(true)})
        .method<KernelForEachFace>(
            "kernel_each", "a kernel for each face, which is sent as soon as it is packed",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = on_device(false)})
        .method<KernelOverlap<DeviceBuffers>>(
            "kernel_overlap", "kernel, with the inner cells swept while the faces travel",
            {.idiom = overlapping,
             .with_key = "memory",
             .setup = true,
             .needs = on_device(false),
             .applies = has_work})
        .method<KernelOverlap<PackedBuffers>>("kernel_pinned_overlap", "the same for kernel_pinned",
                                              {.idiom = overlapping,
                                               .with_key = "memory",
                                               .setup = true,
                                               .needs = on_device(true),
                                               .applies = has_work});

}  // namespace

}  // namespace mpibench::experiments
