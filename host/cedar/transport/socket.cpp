#include "host/cedar/transport/socket.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <optional>

#include "host/cedar/error.hpp"

namespace updraft::cedar {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

namespace {

Endpoint endpoint_of(const tcp::endpoint& endpoint) {
  asio::ip::address ip = endpoint.address();
  if (ip.is_v6() && ip.to_v6().is_v4_mapped()) ip = asio::ip::make_address_v4(asio::ip::v4_mapped, ip.to_v6());
  return {ip.to_string(), endpoint.port()};
}

void check(const error_code& error) {
  if (error) throw WireError(error == asio::error::eof ? "the peer hung up" : error.message());
}

}  // namespace

struct Socket::State {
  explicit State(Timeouts given) : timeouts(given) {}

  /// `start` gets the handler of an operation on the socket, which is closed if that takes too long.
  template <class Start>
  error_code await(const Start& start) {
    std::optional<error_code> outcome;
    start([&](const error_code& error) { outcome = error; });
    context.restart();
    {
      const std::stop_callback on_stop(timeouts.stop != nullptr ? *timeouts.stop : std::stop_token(),
                                       [&] { context.stop(); });
      context.run_until(std::min(timeouts.deadline, Clock::now() + timeouts.each_wait));
    }
    if (outcome) return *outcome;
    error_code ignored;
    socket.close(ignored);  // NOLINT(bugprone-unused-return-value,cert-err33-c)
    context.restart();
    context.run();
    return asio::error::timed_out;
  }

  /// Repeats `attempt`, which does not block, until it has moved some bytes.
  template <class Attempt>
  std::size_t transfer(tcp::socket::wait_type direction, const Attempt& attempt) {
    while (Clock::now() < timeouts.deadline) {
      error_code error;
      const std::size_t count = attempt(error);
      if (error == asio::error::would_block) error = await([&](auto done) { socket.async_wait(direction, done); });
      if (error == asio::error::timed_out) break;
      check(error);
      if (count > 0) return count;
    }
    throw Unresponsive("the peer took too long");
  }

  void settle() try {
    socket.non_blocking(true);
    socket.set_option(tcp::no_delay(true));
    near = endpoint_of(socket.local_endpoint());
    far = endpoint_of(socket.remote_endpoint());
  } catch (const boost::system::system_error& error) {
    check(error.code());
  }

  Timeouts timeouts;
  asio::io_context context{1};
  tcp::socket socket{context};
  Endpoint near;
  Endpoint far;
};

Socket::Socket(const Address& address, Timeouts timeouts) : state_(std::make_unique<State>(timeouts)) {
  error_code error;
  for (const auto& entry : tcp::resolver(state_->context).resolve(address.host, std::to_string(address.port), error)) {
    state_->socket = tcp::socket(state_->context);
    error = state_->await([&](auto done) { state_->socket.async_connect(entry.endpoint(), done); });
    if (!error) break;
  }
  if (error) {
    throw Unresponsive(error.message() +
                       (address.is_behind_broker ? "; the daemon is behind CCB, which Updraft does not speak" : ""));
  }
  state_->settle();
}

Socket::Socket(int descriptor, Timeouts timeouts) : state_(std::make_unique<State>(timeouts)) {
  error_code error;
  // The family only sizes addresses, and this one has room for both.
  check(state_->socket.assign(tcp::v6(), descriptor, error));
  state_->settle();
}

Socket::Socket(Socket&&) noexcept = default;
Socket& Socket::operator=(Socket&&) noexcept = default;
Socket::~Socket() = default;

void Socket::set_timeouts(Timeouts timeouts) { state_->timeouts = timeouts; }

std::size_t Socket::read_some(std::span<char> buffer) {
  return state_->transfer(tcp::socket::wait_read, [&](error_code& error) {
    return state_->socket.read_some(asio::buffer(buffer.data(), buffer.size()), error);
  });
}

void Socket::write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(state_->transfer(tcp::socket::wait_write, [&](error_code& error) {
      return state_->socket.write_some(asio::buffer(bytes), error);
    }));
  }
}

bool Socket::is_quiet() {
  char byte = 0;
  error_code error;
  state_->socket.receive(asio::buffer(&byte, 1), tcp::socket::message_peek, error);
  return error == asio::error::would_block;
}

const Endpoint& Socket::near() const { return state_->near; }
const Endpoint& Socket::far() const { return state_->far; }

bool Socket::is_local() const { return far().ip == near().ip || asio::ip::make_address(far().ip).is_loopback(); }

}  // namespace updraft::cedar
