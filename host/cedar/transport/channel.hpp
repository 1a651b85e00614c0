#pragma once

#include <optional>

#include "host/cedar/commands.hpp"
#include "host/cedar/security/crypto.hpp"
#include "host/cedar/transport/socket.hpp"

namespace updraft::cedar {

/// CEDAR's messages of values, in packets, over a socket. Every failure is a `WireError`.
class Channel {
 public:
  static constexpr std::size_t kMaxPacketBytes = std::size_t{1} << 20U;
  static constexpr std::size_t kMaxStringBytes = std::size_t{16} << 20U;

  explicit Channel(Socket socket) : socket_(std::move(socket)) {}

  [[nodiscard]] Socket& socket() { return socket_; }

  /// The most that the peer may send from now on. At first it is enough for a handshake or a command.
  void allow_bytes(std::size_t count) { allowance_ = count; }

  Channel& put(std::int64_t number);
  Channel& put(Command command) { return put(number_of(command)); }
  /// Up to its first NUL.
  Channel& put(std::string_view text);

  Channel& put_blob(std::string_view bytes);
  /// Ends the message.
  void send();

  [[nodiscard]] std::int64_t get_integer();
  /// It lives until the next value is read.
  [[nodiscard]] std::string_view get_string();
  [[nodiscard]] double get_real();
  [[nodiscard]] std::string get_blob();
  /// Whether the message that has been begun has more values.
  [[nodiscard]] bool has_more();
  /// Ends the message, all of which must have been read.
  void finish_reading();

  /// What is said in the clear from here on counts as the handshake, which encryption will vouch for.
  void begin_handshake() { transcript_.emplace(); }
  /// With a key, all that follows is encrypted.
  void end_handshake(std::string_view key);

 private:
  struct Transcript {
    std::string sent;
    std::string received;
  };

  void send_packet(std::string_view content, bool is_last);
  void receive_packet();
  std::string_view receive(std::size_t count);
  std::string_view take(std::size_t count);
  [[nodiscard]] std::string_view unread() const { return std::string_view(incoming_).substr(read_); }

  Socket socket_;
  std::size_t allowance_ = std::size_t{256} << 10U;
  std::optional<Transcript> transcript_;
  std::optional<Cipher> sealer_;
  std::optional<Cipher> opener_;
  std::string outgoing_;  // Of the message in hand.
  std::string arrived_;   // A buffer for the socket, of which `[first_, end_)` is still in packets.
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::string incoming_;  // Of the message in hand.
  std::size_t read_ = 0;
  bool has_last_packet_ = false;
};

}  // namespace updraft::cedar
