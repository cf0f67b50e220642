#include "experiments/rma/workload.hpp"

#include "experiments/common/window.hpp"
#include "system/mpi/device_pointers.hpp"
#include "system/mpi/harness.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::experiments {
namespace {

constexpr int64_t guard_bytes = 64;
constexpr Ranks added{0, 1}, before{1, 2}, after{0, 2};

Access access_of(const Value& name) {
  return static_cast<Access>(std::ranges::find(access_names(), name.text()) -
                             access_names().begin());
}

/// Skips a known crash. It takes a window, whose name shows Open MPI's component. Collective.
void avoid_crash_in_swap(const Rma& d, MPI_Win window) {
  if (d.element.size != 8 || !mpi::library_is("Open MPI", "4", "4.1.5")) return;
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Win_get_name(window, name.data(), &length);
  if (mpi::Harness(d.comm).node().size() > 1 && std::string_view(name.data()).starts_with("rdma")) {
    throw Skip(
        "MPI_Compare_and_swap of 64 bits crashes Open MPI before 4.1.5 within a node; "
        "use type = \"u32\", or launch with `--mca osc sm`");
  }
}

}  // namespace

const std::vector<std::string>& access_names() {
  static const std::vector<std::string> names{"put",        "get",          "get_accumulate",
                                              "accumulate", "fetch_and_op", "compare_and_swap"};
  return names;
}

RmaData::RmaData(const Context& context) : Rma(context) {
  const bool swaps = operation == Access::compare_and_swap;
  if (swaps && element.name[0] != 'i' && element.name[0] != 'u')
    context.parameters.at("type").fail("MPI_Compare_and_swap takes integers alone");
  bytes = computes() ? *context.size / element.size * element.size : *context.size;
  if (swaps || operation == Access::fetch_and_op) bytes = element.size;
  profile.bytes = bytes;
  profile.operations = alternates ? 2 * accesses : accesses;
  profile.streams = count_directions(context.parameters);
  message = mpi::Bytes(bytes);
  if (computes()) {
    message.count = mpi::to_count(bytes / element.size);
    message.type = element.type;
  }

  const int64_t all = checked_multiply(bytes, accesses);
  const bool fetches = operation != Access::put && operation != Access::accumulate;
  out = memory.add(is_origin && operation != Access::get ? all : 0);
  in = memory.add(is_origin && fetches ? all : 0);
  compared = memory.add(is_origin && swaps ? all : 0);
  require_fixed_buffers();
  const std::string& spaces = context.parameters.at("memory").text();
  if (spaces == "host" && context.parameters.at("creation").is_word("allocate")) {
    memory.expect(checked_multiply(all, std::ssize(context.methods)));  // a window for each
    return;
  }
  if (spaces != "host" && !context.parameters.at("buffers").is_word("reused"))
    throw Skip("takes only reused buffers with this `memory`");
  for (const Space end : spaces_in(spaces)) {
    if (device::is_on_device(end) && device_space != Space::device) device_space = end;
  }
  exposed = memory.add((is_target ? all : 0) + guard_bytes);
}

std::unique_ptr<Rma::Window> RmaData::make_window(Epochs epochs) {
  return std::make_unique<Exposed>(*this, std::move(epochs));
}

mpi::Window Exposed::make_window(std::optional<Array> on_host) {
  const int64_t bytes = exposed_.size() + guard_bytes;
  if (on_host && !d.exposed) throw Skip("needs a `memory` other than host");
  if (on_host) return create_window(d.comm, on_host->data(), bytes);
  if (d.device_space) mpi::require_cuda_aware_in("one-sided calls", *d.device_space);
  return d.exposed ? create_window(d.comm, exposed_.data(), bytes)
                   : allocate_window(d.comm, bytes, &base_);
}

Exposed::Exposed(RmaData& data, Rma::Epochs epochs, std::optional<Array> on_host)
    : d(data),
      epochs_(std::move(epochs)),
      exposed_(
          d.exposed.value_or(Array(&base_, 0, 0)).slice(0, d.is_target ? d.bytes * d.accesses : 0)),
      window_(make_window(on_host)),
      operands_(d.element, Op::sum, 2) {
  if (d.operation == Access::compare_and_swap) avoid_crash_in_swap(d, window_);
  target_.sends(exposed_.slice(exposed_.size(), guard_bytes), {d.rank, 1});
  if (d.adds()) return;
  // Test data: a window starts with its rank's channel 2, and an origin sends its channel 0.
  origin_.sends(d.out, {d.rank});
  origin_.receives(d.in, {d.peer, 2});
  if (d.operation == Access::put) target_.receives(exposed_, {d.peer});
  if (d.operation == Access::get) target_.sends(exposed_, {d.rank, 2});
  if (d.operation != Access::compare_and_swap) return;
  // Every second comparison fails, and must leave the window as it is.
  for (int64_t i = 0, at = 0; i < d.accesses; ++i, at += d.bytes) {
    if (d.is_origin && i % 2 == 0) origin_.sends(d.compared.slice(at, d.bytes), {d.peer, 2, at});
    if (d.is_target)
      target_.receives(exposed_.slice(at, d.bytes),
                       i % 2 == 0 ? Stream{d.peer, 0, at} : Stream{d.rank, 2, at});
  }
}

/// Runs `use` on this rank's own window. With passive synchronisation, that needs a lock and
/// MPI_Win_sync to bring the window's public and private copy together.
template <class Use>
void Exposed::locally(Use use) {
  if (!epochs_.passive) return use();
  PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, d.rank, 0, window_);
  PMPI_Win_sync(window_);
  use();
  PMPI_Win_sync(window_);
  PMPI_Win_unlock(d.rank, window_);
}

void Exposed::write_window(Pass pass) {
  locally([&] {
    target_.write(pass);
    if (d.adds()) operands_.fill(exposed_, before, pass);
    if (d.operation == Access::compare_and_swap)
      fill_stream(exposed_.data(), exposed_.size(), {d.rank, 2}, pass);
  });
}

void Exposed::write(Pass pass) {
  fill_opposite(d.compared.data(), d.compared.size(), {d.peer, 2}, pass);
  origin_.write(pass);
  if (d.adds()) operands_.fill(d.out, added, pass);
  if (!d.in_sample) return write_window(pass);
  if (d.operation == Access::put) return;  // a put reads nothing from the window
  epochs_.close();
  PMPI_Barrier(d.comm);
  write_window(pass);
  PMPI_Barrier(d.comm);
  epochs_.open();
  // A library may put off taking the lock until the first access, which is timed.
  if (epochs_.passive && epochs_.keeps_lock && d.is_origin) PMPI_Win_flush(d.peer, window_);
}

void Exposed::clear(Pass pass) {
  origin_.clear(pass);
  if (d.adds()) operands_.spoil(d.in, before, pass);
  if (d.operation == Access::put) locally([&] { target_.clear(pass); });
}

Fault Exposed::check(Pass pass) {
  Fault fault = origin_.check(pass);
  if (!fault && d.adds()) fault = operands_.check(d.in, before, pass);
  if (!fault && d.adds() && operands_.check(d.out, added, pass))
    fault = "the terms were overwritten";
  locally([&] {
    if (!fault && d.adds()) fault = operands_.check(exposed_, after, pass);
    if (!fault) fault = target_.check(pass);
  });
  return fault;
}

}  // namespace mpibench::experiments

mpibench::Rma::Rma(const Context& context)
    : Paired(context),
      operation(experiments::access_of(context.parameters.at("operation"))),
      element(parse_element(context.parameters.at("type"))),
      accesses(static_cast<int>(context.parameters.at("window").integer())),
      lock(context.parameters.at("lock").is_word("shared") ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE),
      alternates(context.parameters.at("direction").is_word("alternate")),
      is_origin(leads || !context.parameters.at("direction").is_word("one")),
      is_target(!leads || !context.parameters.at("direction").is_word("one")) {}
