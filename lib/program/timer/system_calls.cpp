// Linux resumes most system calls after a stop. A few fail with EINTR or return early instead, as
// signal(7) lists. In a race, these wrappers resume them too.

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <span>
#include <vector>

#include "program/preload/inside.hpp"
#include "program/timer/turns.hpp"

#define NEXT(name)                                                                    \
  ([] {                                                                               \
    static auto* const next =                                                         \
        reinterpret_cast<decltype(&::name)>(mpibench::preload::next_function(#name)); \
    return next;                                                                      \
  }())

namespace mpibench::timer {
namespace {

/// When a call times out, if ever.
class Deadline {
 public:
  explicit Deadline(const timespec* timeout) {
    if (timeout != nullptr) end_ = read_clock() + timeout->tv_sec * one_second + timeout->tv_nsec;
  }
  explicit Deadline(Nanoseconds end) : end_(end) {}

  const timespec* left() {
    if (!end_) return nullptr;
    left_ = as_timespec(std::max<Nanoseconds>(*end_ - read_clock(), 0));
    return &left_;
  }

 private:
  std::optional<Nanoseconds> end_;
  timespec left_{};
};

/// Linux does resume ppoll, and still lets the program's own signals interrupt it.
int await(int descriptor, short events, Deadline& deadline, const sigset_t* mask = nullptr) {
  pollfd watched{descriptor, events, 0};
  return ::ppoll(&watched, 1, deadline.left(), mask);
}

int wait_for_events(int epoll, epoll_event* events, int most, int milliseconds,
                    const sigset_t* mask) {
  const timespec timeout = as_timespec(milliseconds * Nanoseconds{1'000'000});
  Deadline deadline(milliseconds < 0 ? nullptr : &timeout);
  while (true) {
    if (const int count = NEXT(epoll_wait)(epoll, events, most, 0); count != 0) return count;
    if (const int ready = await(epoll, POLLIN, deadline, mask); ready <= 0) return ready;
  }
}

/// Repeats a call that a pause has interrupted, with what is left of its timeout.
template <class Call>
int resumed(const timespec* timeout, Call call) {
  if (!place_in_race()) return call(timeout);
  Deadline deadline(timeout);
  while (true) {
    const Nanoseconds start = read_clock();
    const int result = call(deadline.left());
    if (result >= 0 || errno != EINTR || !was_paused_since(start)) return result;
  }
}

/// A stop interrupts a call on a socket only if the socket has a timeout.
template <class Call>
auto on_socket(int socket, short events, Call call) {
  if (!place_in_race()) return call();
  const Nanoseconds start = read_clock();
  auto result = call();
  while (result < 0 && errno == EINTR && was_paused_since(start)) {
    timeval limit{};
    socklen_t size = sizeof limit;
    ::getsockopt(socket, SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &limit, &size);
    errno = EINTR;
    if (limit.tv_sec == 0 && limit.tv_usec == 0) break;
    Deadline deadline(start + limit.tv_sec * one_second + limit.tv_usec * 1000);
    const int ready = await(socket, events, deadline);
    if (ready == 0) errno = EAGAIN;
    if (ready <= 0) break;
    result = call();
  }
  return result;
}

/// Goes on with a blocking transfer that a pause has cut short. `call` takes the bytes done so far.
template <class Call>
ssize_t whole(int descriptor, short events, size_t size, int flags, Call call) {
  if (!place_in_race()) return call(0);
  for (size_t done = 0;;) {
    const Nanoseconds start = read_clock();
    const ssize_t count = on_socket(descriptor, events, [&] { return call(done); });
    if (count <= 0) return done > 0 ? static_cast<ssize_t>(done) : count;
    done += count;
    if (done >= size || (flags & MSG_DONTWAIT) != 0 || !was_paused_since(start) ||
        (::fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0)
      return static_cast<ssize_t>(done);
  }
}

std::vector<iovec> rest_of(std::span<const iovec> parts, size_t done) {
  std::vector<iovec> rest;
  for (const iovec& part : parts) {
    const size_t skipped = std::min(done, part.iov_len);
    rest.push_back({static_cast<char*>(part.iov_base) + skipped, part.iov_len - skipped});
    done -= skipped;
  }
  return rest;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int epoll_wait(int epoll, epoll_event* events, int most, int timeout) {
  if (timeout == 0 || !place_in_race()) return NEXT(epoll_wait)(epoll, events, most, timeout);
  return wait_for_events(epoll, events, most, timeout, nullptr);
}
int epoll_pwait(int epoll, epoll_event* events, int most, int timeout, const sigset_t* mask) {
  if (timeout == 0 || !place_in_race())
    return NEXT(epoll_pwait)(epoll, events, most, timeout, mask);
  return wait_for_events(epoll, events, most, timeout, mask);
}

int sigtimedwait(const sigset_t* set, siginfo_t* info, const timespec* timeout) {
  return resumed(timeout,
                 [&](const timespec* left) { return NEXT(sigtimedwait)(set, info, left); });
}
int sigwaitinfo(const sigset_t* set, siginfo_t* info) {
  return resumed(nullptr, [&](const timespec*) { return NEXT(sigwaitinfo)(set, info); });
}
int semtimedop(int id, sembuf* steps, size_t count, const timespec* timeout) noexcept {
  return resumed(timeout,
                 [&](const timespec* left) { return NEXT(semtimedop)(id, steps, count, left); });
}
int semop(int id, sembuf* steps, size_t count) noexcept {
  return resumed(nullptr, [&](const timespec*) { return NEXT(semop)(id, steps, count); });
}

int accept(int socket, sockaddr* peer, socklen_t* size) {
  return on_socket(socket, POLLIN, [&] { return NEXT(accept)(socket, peer, size); });
}
int accept4(int socket, sockaddr* peer, socklen_t* size, int flags) {
  return on_socket(socket, POLLIN, [&] { return NEXT(accept4)(socket, peer, size, flags); });
}
ssize_t read(int descriptor, void* data, size_t size) {
  return on_socket(descriptor, POLLIN, [&] { return NEXT(read)(descriptor, data, size); });
}
ssize_t recvfrom(int socket, void* data, size_t size, int flags, sockaddr* peer, socklen_t* room) {
  return on_socket(socket, POLLIN,
                   [&] { return NEXT(recvfrom)(socket, data, size, flags, peer, room); });
}
ssize_t recvmsg(int socket, msghdr* message, int flags) {
  return on_socket(socket, POLLIN, [&] { return NEXT(recvmsg)(socket, message, flags); });
}
ssize_t sendmsg(int socket, const msghdr* message, int flags) {
  return on_socket(socket, POLLOUT, [&] { return NEXT(sendmsg)(socket, message, flags); });
}

ssize_t recv(int socket, void* data, size_t size, int flags) {
  const size_t awaited = (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL ? size : 0;
  return whole(socket, POLLIN, awaited, flags, [&](size_t done) {
    return NEXT(recv)(socket, static_cast<char*>(data) + done, size - done, flags);
  });
}
ssize_t write(int descriptor, const void* data, size_t size) {
  return whole(descriptor, POLLOUT, size, 0, [&](size_t done) {
    return NEXT(write)(descriptor, static_cast<const char*>(data) + done, size - done);
  });
}
ssize_t send(int socket, const void* data, size_t size, int flags) {
  return whole(socket, POLLOUT, size, flags, [&](size_t done) {
    return NEXT(send)(socket, static_cast<const char*>(data) + done, size - done, flags);
  });
}
ssize_t sendto(int socket, const void* data, size_t size, int flags, const sockaddr* peer,
               socklen_t length) {
  return whole(socket, POLLOUT, size, flags, [&](size_t done) {
    return NEXT(sendto)(socket, static_cast<const char*>(data) + done, size - done, flags, peer,
                        length);
  });
}
ssize_t writev(int descriptor, const iovec* parts, int count) {
  const std::span all(parts, std::max(count, 0));
  size_t size = 0;
  for (const iovec& part : all) size += part.iov_len;
  return whole(descriptor, POLLOUT, size, 0, [&](size_t done) {
    return NEXT(writev)(descriptor, done == 0 ? parts : rest_of(all, done).data(), count);
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace mpibench::timer
