#pragma once

#include <functional>

#include "host/cedar/transport/socket.hpp"

namespace updraft::cedar {

/// Accepts connections and gives each a thread, up to a bound in all and one for each address.
class Listener {
 public:
  static constexpr std::size_t kMostConnections = 128;
  static constexpr std::size_t kMostPerAddress = 32;
  static constexpr std::chrono::seconds kLongestCall{20};

  /// A listening Unix socket, over which `condor_shared_port` passes on its connections.
  struct SharedPort {
    int descriptor;
  };

  /// Must not throw.
  using Handler = std::function<void(Socket)>;

  /// Port 0 is any. Throws `std::system_error` or the like if it cannot listen.
  explicit Listener(const Endpoint& where);
  explicit Listener(SharedPort inherited);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  /// Waits for the calls in progress.
  ~Listener();

  /// Of a listener with a port of its own.
  [[nodiscard]] std::uint16_t port() const;

  void start(Handler handler);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace updraft::cedar
