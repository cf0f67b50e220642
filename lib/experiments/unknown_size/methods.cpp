#include <algorithm>
#include <mutex>

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {
namespace {

using Outgoing = UnknownSize::Outgoing;
using Arrival = UnknownSize::Arrival;

constexpr int max_inline_size = 64 << 10;

struct Header {
  int size;
  int body_tag;
};

/// The header's place: in the spare bytes right before the buffer.
Header* header_of(std::byte* data) { return reinterpret_cast<Header*>(data) - 1; }

int bytes_in(const MPI_Status& status) {
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  return size;
}

/// A plain send, for the methods in which the receiver alone finds out the size.
struct PlainSend {
  UnknownSize& d;

  void send(const Outgoing& m) const { MPI_Send(m.data, m.size, MPI_BYTE, m.to, tag, d.comm); }
  void start(const Outgoing& m, MPI_Request* requests) const {
    MPI_Isend(m.data, m.size, MPI_BYTE, m.to, tag, d.comm, requests);
  }
};

struct Fixed : PlainSend {
  Arrival receive(std::byte* buffer) const {
    MPI_Status status;
    MPI_Recv(buffer, d.max_size, MPI_BYTE, d.source, tag, d.comm, &status);
    return {bytes_in(status), status.MPI_SOURCE};
  }
};

/// Always sends the whole buffer and then the size, like `struct { char data[MAX]; int size; }`.
struct Padded {
  UnknownSize& d;

  int sent_bytes() const { return d.max_size + sizeof(int); }
  void send(const Outgoing& m) const {
    std::memcpy(m.data + d.max_size, &m.size, sizeof(int));
    MPI_Send(m.data, sent_bytes(), MPI_BYTE, m.to, tag, d.comm);
  }
  void start(const Outgoing& m, MPI_Request* requests) const {
    std::memcpy(m.data + d.max_size, &m.size, sizeof(int));
    MPI_Isend(m.data, sent_bytes(), MPI_BYTE, m.to, tag, d.comm, requests);
  }
  Arrival receive(std::byte* buffer) const {
    MPI_Status status;
    MPI_Recv(buffer, sent_bytes(), MPI_BYTE, d.source, tag, d.comm, &status);
    int size = 0;
    std::memcpy(&size, buffer + d.max_size, sizeof(int));
    return {size, status.MPI_SOURCE};
  }
};

struct HeaderBody {
  UnknownSize& d;

  void send(const Outgoing& m) const {
    const Header header{m.size, m.body_tag};
    MPI_Send(&header, 2, MPI_INT, m.to, tag, d.comm);
    MPI_Send(m.data, m.size, MPI_BYTE, m.to, m.body_tag, d.comm);
  }
  void start(const Outgoing& m, MPI_Request* requests) const {
    *header_of(m.data) = {m.size, m.body_tag};
    MPI_Isend(header_of(m.data), 2, MPI_INT, m.to, tag, d.comm, &requests[0]);
    MPI_Isend(m.data, m.size, MPI_BYTE, m.to, m.body_tag, d.comm, &requests[1]);
  }
  Arrival receive(std::byte* buffer) const {
    Header header{};
    MPI_Status status;
    MPI_Recv(&header, 2, MPI_INT, d.source, tag, d.comm, &status);
    MPI_Recv(buffer, header.size, MPI_BYTE, status.MPI_SOURCE, header.body_tag, d.comm,
             MPI_STATUS_IGNORE);
    return {header.size, status.MPI_SOURCE};
  }
  double sent_bytes() const { return *d.profile.mean_bytes + sizeof(Header); }
};

/// The header lies right before the data, so neither end copies.
struct InlineRest {
  UnknownSize& d;

  void send(const Outgoing& m) const {
    *header_of(m.data) = {m.size, m.body_tag};
    const int inlined = std::min(m.size, d.inline_size);
    MPI_Send(header_of(m.data), sizeof(Header) + inlined, MPI_BYTE, m.to, tag, d.comm);
    if (m.size == inlined) return;
    MPI_Send(m.data + inlined, m.size - inlined, MPI_BYTE, m.to, m.body_tag, d.comm);
  }
  void start(const Outgoing& m, MPI_Request* requests) const {
    *header_of(m.data) = {m.size, m.body_tag};
    const int inlined = std::min(m.size, d.inline_size);
    MPI_Isend(header_of(m.data), sizeof(Header) + inlined, MPI_BYTE, m.to, tag, d.comm,
              &requests[0]);
    if (m.size == inlined) return;
    MPI_Isend(m.data + inlined, m.size - inlined, MPI_BYTE, m.to, m.body_tag, d.comm, &requests[1]);
  }
  Arrival receive(std::byte* buffer) const {
    const int inlined = std::min(d.max_size, d.inline_size);
    MPI_Status status;
    MPI_Recv(header_of(buffer), sizeof(Header) + inlined, MPI_BYTE, d.source, tag, d.comm, &status);
    const auto [size, body_tag] = *header_of(buffer);
    if (size > inlined) {
      MPI_Recv(buffer + inlined, size - inlined, MPI_BYTE, status.MPI_SOURCE, body_tag, d.comm,
               MPI_STATUS_IGNORE);
    }
    return {size, status.MPI_SOURCE};
  }
  double sent_bytes() const { return *d.profile.mean_bytes + sizeof(Header); }
};

struct Probe : PlainSend {
  std::mutex mutex{};

  Arrival receive(std::byte* buffer) {
    // Without the lock, another thread could take the message between the two calls.
    std::unique_lock lock(mutex, std::defer_lock);
    if (d.threads > 1) lock.lock();
    MPI_Status status;
    MPI_Probe(d.source, tag, d.comm, &status);
    const int size = bytes_in(status);
    MPI_Recv(buffer, size, MPI_BYTE, status.MPI_SOURCE, tag, d.comm, MPI_STATUS_IGNORE);
    return {size, status.MPI_SOURCE};
  }
};

struct Mprobe : PlainSend {
  Arrival receive(std::byte* buffer) const {
    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(d.source, tag, d.comm, &message, &status);
    const int size = bytes_in(status);
    MPI_Mrecv(buffer, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    return {size, status.MPI_SOURCE};
  }
};

struct Improbe : PlainSend {
  Arrival receive(std::byte* buffer) const {
    MPI_Message message;
    MPI_Status status;
    for (int found = 0; found == 0;) MPI_Improbe(d.source, tag, d.comm, &found, &message, &status);
    const int size = bytes_in(status);
    MPI_Mrecv(buffer, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    return {size, status.MPI_SOURCE};
  }
};

struct Known : PlainSend {
  Arrival receive(std::byte* buffer) const {
    MPI_Status status;
    MPI_Recv(buffer, d.true_size(), MPI_BYTE, d.source, tag, d.comm, &status);
    return {d.true_size(), status.MPI_SOURCE};
  }
};

TeamRequest team(const Value& parameters) {
  TeamRequest request = pair_team(parameters);
  request.kind = TeamRequest::Kind::fan_in;
  request.count = static_cast<int>(parameters.at("senders").integer());
  return request;
}

Parameter exchange_with_one_sender() {
  Parameter key = exchange_parameter();
  key.allows_preferred = [](const Value& keys) { return keys.at("senders").integer() == 1; };
  return key;
}

const auto declared_unknown_size =
    Declare<UnknownSize>(
        {.name = "unknown_size",
         .question = "How should a message of unknown size be received?",
         .parameters =
             {job_parameter(choice("distribution", {"fixed", "uniform", "log_uniform"},
                                   "how message sizes vary, up to the size of the point")),
              {"max_size", "", "the most that a receiver must expect; by default 4 times the size",
               size()},
              {.name = "inline_size",
               .fallback = "1KiB",
               .help = "the payload in inline_rest's first message",
               .canonical = integer(0, max_inline_size),
               .method = "inline_rest"},
              job_parameter(
                  {"senders", "1", "how many ranks send to the receiver", integer(1, 100'000)}),
              job_parameter({"threads", "1", "how many threads receive", integer(1, 256)}),
              seed_parameter("the sequence of sizes"),
              exchange_with_one_sender(),
              placement_parameter()},
         .sizes = "{from=8, to=512KiB, factor=4}",
         .team = team,
         .timed = round_trip_or_exchange,
         .ways = {{"a buffer of a fixed size", {"fixed"}}, {"MPI_Mprobe", {"mprobe"}}}})
        .method<Fixed>("fixed", "post a receive for the largest size, then MPI_Get_count")
        .method<Padded>("padded", "always send the largest size",
                        {.sent_bytes = &Padded::sent_bytes})
        .method<HeaderBody>("header_body", "one message with the size, another with the data",
                            {.sent_bytes = &HeaderBody::sent_bytes})
        .method<InlineRest>("inline_rest",
                            "size and first bytes in one message; a second for any rest",
                            {.sent_bytes = &InlineRest::sent_bytes})
        .method<Probe>("probe", "MPI_Probe, then MPI_Recv; under a lock if there are threads",
                       {.idiom = "probing"})
        .method<Mprobe>("mprobe", "MPI_Mprobe, then MPI_Mrecv", {.idiom = "probing"})
        .method<Improbe>("improbe", "poll with MPI_Improbe, then MPI_Mrecv", {.idiom = "probing"})
        .method<Known>("known", "the receiver knows the size", {.role = Role::reference});

}  // namespace
}  // namespace mpibench::experiments
