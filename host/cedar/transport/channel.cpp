#include "host/cedar/transport/channel.hpp"

#include <algorithm>
#include <boost/endian/buffers.hpp>
#include <cmath>
#include <cstring>
#include <utility>

#include "host/cedar/error.hpp"

namespace updraft::cedar {
namespace {

constexpr std::size_t kHeaderBytes = 5;
constexpr std::size_t kUsualPacketBytes = std::size_t{64} << 10U;
constexpr double kMantissaScale = INT32_MAX;

template <class BigEndian>
std::string bytes_of(BigEndian number) {
  return {reinterpret_cast<const char*>(number.data()), sizeof(number)};
}

template <class BigEndian>
auto number_in(std::string_view bytes) {
  BigEndian number{};
  std::memcpy(number.data(), bytes.data(), sizeof(number));
  return number.value();
}

std::string digest_of(std::string_view clear) { return clear.empty() ? std::string(32, '\0') : sha256(clear); }

}  // namespace

Channel& Channel::put(std::int64_t number) {
  outgoing_ += bytes_of(boost::endian::big_int64_buf_t(number));
  return *this;
}

Channel& Channel::put(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  if (sealer_) put(std::ssize(text) + 1);
  outgoing_.append(text).push_back('\0');
  return *this;
}

Channel& Channel::put_blob(std::string_view bytes) {
  put(std::ssize(bytes));
  outgoing_ += bytes;
  return *this;
}

void Channel::send() {
  for (std::size_t start = 0; start < outgoing_.size(); start += kUsualPacketBytes) {
    send_packet(std::string_view(outgoing_).substr(start, kUsualPacketBytes),
                start + kUsualPacketBytes >= outgoing_.size());
  }
  outgoing_.clear();
}

void Channel::send_packet(std::string_view content, bool is_last) {
  const auto size = static_cast<std::uint32_t>(content.size() + (sealer_ ? sealer_->overhead() : 0));
  const std::string header = (is_last ? '\1' : '\0') + bytes_of(boost::endian::big_uint32_buf_t(size));
  std::string packet = header;
  sealer_ ? sealer_->seal(header, content, packet) : static_cast<void>(packet += content);
  if (transcript_) transcript_->sent += packet;
  socket_.write(packet);
}

std::string_view Channel::receive(std::size_t count) {
  if (count > allowance_) throw WireError("the peer sent more than this exchange allows");
  allowance_ -= count;
  if (end_ - first_ < count) {
    std::memmove(arrived_.data(), arrived_.data() + first_, end_ - first_);
    end_ -= std::exchange(first_, 0);
    arrived_.resize(std::max({arrived_.size(), count, kUsualPacketBytes}));
    while (end_ < count) end_ += socket_.read_some(std::span(arrived_).subspan(end_));
  }
  const std::string_view bytes = std::string_view(arrived_).substr(std::exchange(first_, first_ + count), count);
  if (transcript_) transcript_->received += bytes;
  return bytes;
}

void Channel::receive_packet() {
  if (has_last_packet_) throw WireError("a message ended too soon");
  incoming_.erase(0, std::exchange(read_, 0));
  const std::string header(receive(kHeaderBytes));
  const std::size_t size = number_in<boost::endian::big_uint32_buf_t>(std::string_view(header).substr(1));
  if ((header[0] != '\0' && header[0] != '\1') || size > kMaxPacketBytes) {
    throw WireError("the peer does not speak HTCondor's protocol");
  }
  opener_ ? opener_->open(header, receive(size), incoming_) : static_cast<void>(incoming_ += receive(size));
  has_last_packet_ = header[0] == '\1';
}

std::string_view Channel::take(std::size_t count) {
  if (count > kMaxStringBytes) throw WireError("the peer sent a value that is too long");
  while (unread().size() < count) receive_packet();
  return std::string_view(incoming_).substr(std::exchange(read_, read_ + count), count);
}

std::int64_t Channel::get_integer() { return number_in<boost::endian::big_int64_buf_t>(take(sizeof(std::int64_t))); }

std::string_view Channel::get_string() {
  if (opener_) {
    const std::string_view bytes = take(static_cast<std::size_t>(get_integer()));
    return bytes.substr(0, bytes.find('\0'));
  }
  std::size_t end = unread().find('\0');
  for (std::size_t searched = 0; end == std::string_view::npos && searched <= kMaxStringBytes;) {
    searched = unread().size();
    receive_packet();
    end = unread().find('\0', searched);
  }
  return take(std::min(end, kMaxStringBytes) + 1).substr(0, end);
}

double Channel::get_real() {
  const double mantissa = static_cast<double>(get_integer()) / kMantissaScale;
  return std::ldexp(mantissa, static_cast<int>(std::clamp<std::int64_t>(get_integer(), INT16_MIN, INT16_MAX)));
}

std::string Channel::get_blob() { return std::string(take(static_cast<std::size_t>(get_integer()))); }

bool Channel::has_more() {
  while (unread().empty() && !has_last_packet_) receive_packet();
  return !unread().empty();
}

void Channel::finish_reading() {
  if (has_more()) throw WireError("a message has more than was expected");
  has_last_packet_ = false;
}

void Channel::end_handshake(std::string_view key) {
  const Transcript clear = std::exchange(transcript_, std::nullopt).value_or(Transcript());
  if (key.empty()) return;
  sealer_.emplace(Cipher::Direction::kSeals, key, digest_of(clear.sent) + digest_of(clear.received));
  opener_.emplace(Cipher::Direction::kOpens, key, digest_of(clear.received) + digest_of(clear.sent));
}

}  // namespace updraft::cedar
