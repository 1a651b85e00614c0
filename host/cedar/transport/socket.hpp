#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "host/cedar/transport/address.hpp"

namespace updraft::cedar {

using Clock = std::chrono::steady_clock;

/// How long a peer may keep us waiting.
struct Timeouts {
  Clock::duration each_wait;
  Clock::time_point deadline = Clock::time_point::max();
  const std::stop_token* stop = nullptr;  ///< Ends a wait at once. It is borrowed.
};

/// One end of a connection.
struct Endpoint {
  std::string ip;
  std::uint16_t port = 0;
};

/// A TCP connection whose calls block, but no longer than its timeouts allow. Every failure is a `WireError`.
class Socket {
 public:
  Socket(const Address& address, Timeouts timeouts);
  /// Takes over a connected descriptor.
  Socket(int descriptor, Timeouts timeouts);
  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  void set_timeouts(Timeouts timeouts);

  /// At least one byte.
  [[nodiscard]] std::size_t read_some(std::span<char> buffer);
  void write(std::string_view bytes);
  /// False if the peer has hung up, or has sent something. It does not wait.
  [[nodiscard]] bool is_quiet();

  [[nodiscard]] const Endpoint& near() const;
  [[nodiscard]] const Endpoint& far() const;
  /// Whether both ends are on this machine.
  [[nodiscard]] bool is_local() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace updraft::cedar
