#include "host/cedar/transport/listener.hpp"

#include <sys/socket.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <future>
#include <list>
#include <map>
#include <thread>

namespace updraft::cedar {
namespace {

namespace asio = boost::asio;
using Protocol = asio::generic::stream_protocol;

/// The shared port sends one short message, and then one byte with the caller's socket attached. Closes `link`.
int passed_descriptor(int link) {
  constexpr std::size_t kMessageBytes = 5 + 8;
  const timeval timeouts{Listener::kLongestCall.count(), 0};
  ::setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &timeouts, sizeof(timeouts));
  std::array<char, kMessageBytes> bytes{};
  iovec last_byte{bytes.data(), 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &last_byte, 1, control.data(), CMSG_LEN(sizeof(int)), 0};
  int descriptor = -1;
  if (::recv(link, bytes.data(), bytes.size(), MSG_WAITALL) == kMessageBytes &&
      ::recvmsg(link, &message, MSG_CMSG_CLOEXEC) == 1) {
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header != nullptr && header->cmsg_type == SCM_RIGHTS) std::memcpy(&descriptor, CMSG_DATA(header), sizeof(int));
  }
  ::close(link);
  return descriptor;
}

}  // namespace

class Listener::State {
 public:
  explicit State(const Endpoint& where) {
    const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(where.ip), where.port);
    asio::ip::tcp::acceptor bound(context_, endpoint);
    port_ = bound.local_endpoint().port();
    acceptor_.assign(endpoint.protocol(), bound.release());
  }

  explicit State(SharedPort inherited) : is_shared_(true) { acceptor_.assign({AF_UNIX, 0}, inherited.descriptor); }

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { context_.stop(); }

  [[nodiscard]] std::uint16_t port() const { return port_; }

  void start(Handler handler) {
    handler_ = std::move(handler);
    accept_next();
    accepting_ = std::jthread([this] { context_.run(); });
  }

 private:
  void accept_next() {
    acceptor_.async_accept([this](const boost::system::error_code& error, Protocol::socket socket) {
      calls_.remove_if([](const auto& call) { return call.wait_for(Clock::duration()) == std::future_status::ready; });
      if (error) std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Such as for want of descriptors.
      if (!error && calls_.size() < kMostConnections) {
        calls_.push_back(std::async(std::launch::async, [this, accepted = socket.release()] { take(accepted); }));
      }
      accept_next();
    });
  }

  /// A caller that is gone at once ends here, with an exception that nobody asks for.
  void take(int accepted) {
    Socket socket(is_shared_ ? passed_descriptor(accepted) : accepted, {kLongestCall, Clock::now() + kLongestCall});
    const std::string ip = socket.far().ip;
    if (count(ip, 1) <= kMostPerAddress) handler_(std::move(socket));
    count(ip, -1);
  }

  std::size_t count(const std::string& ip, int change) {
    const std::scoped_lock lock(mutex_);
    const int calls = calls_from_[ip] += change;
    if (calls == 0) calls_from_.erase(ip);
    return static_cast<std::size_t>(calls);
  }

  asio::io_context context_{1};
  asio::basic_socket_acceptor<Protocol> acceptor_{context_};
  bool is_shared_ = false;
  std::uint16_t port_ = 0;
  Handler handler_;
  std::mutex mutex_;
  std::map<std::string, int> calls_from_;
  std::list<std::future<void>> calls_;
  std::jthread accepting_;
};

Listener::Listener(const Endpoint& where) : state_(std::make_unique<State>(where)) {}
Listener::Listener(SharedPort inherited) : state_(std::make_unique<State>(inherited)) {}
Listener::~Listener() = default;

std::uint16_t Listener::port() const { return state_->port(); }
void Listener::start(Handler handler) { state_->start(std::move(handler)); }

}  // namespace updraft::cedar
