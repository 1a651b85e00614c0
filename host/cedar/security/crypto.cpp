#include "host/cedar/security/crypto.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>

#include "host/cedar/error.hpp"

namespace updraft::cedar {
namespace {

constexpr std::size_t kKeyBytes = 32;
constexpr std::size_t kIvBytes = 16;
constexpr std::size_t kTagBytes = 16;

const unsigned char* raw(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* writable(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
int length(std::string_view bytes) { return static_cast<int>(bytes.size()); }

void require(bool holds, const char* otherwise = "OpenSSL refused a step") {
  if (!holds) throw WireError(otherwise);
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  require(RAND_bytes(writable(bytes), length(bytes)) == 1);
  return bytes;
}

std::string sha256(std::string_view bytes) {
  std::string digest(kKeyBytes, '\0');
  require(EVP_Digest(bytes.data(), bytes.size(), writable(digest), nullptr, EVP_sha256(), nullptr) == 1);
  return digest;
}

std::string hmac(const char* digest, std::string_view key, std::string_view bytes) {
  std::string code(EVP_MAX_MD_SIZE, '\0');
  std::size_t size = 0;
  require(EVP_Q_mac(nullptr, "HMAC", nullptr, digest, nullptr, key.data(), key.size(), raw(bytes), bytes.size(),
                    writable(code), code.size(), &size) != nullptr);
  return code.substr(0, size);
}

std::string derive_key(std::string_view secret, std::string_view salt, std::string_view purpose) {
  const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr), EVP_PKEY_CTX_free);
  std::string key(kKeyBytes, '\0');
  std::size_t size = key.size();
  require(!secret.empty() && EVP_PKEY_derive_init(context.get()) == 1 &&
          EVP_PKEY_CTX_set_hkdf_md(context.get(), EVP_sha256()) == 1 &&
          EVP_PKEY_CTX_set1_hkdf_salt(context.get(), raw(salt), length(salt)) == 1 &&
          EVP_PKEY_CTX_set1_hkdf_key(context.get(), raw(secret), length(secret)) == 1 &&
          EVP_PKEY_CTX_add1_hkdf_info(context.get(), raw(purpose), length(purpose)) == 1 &&
          EVP_PKEY_derive(context.get(), writable(key), &size) == 1);
  return key;
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string to_base64(std::string_view bytes, Alphabet alphabet) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(static_cast<std::size_t>(EVP_EncodeBlock(writable(text), raw(bytes), length(bytes))));
  if (alphabet == Alphabet::kPlain) return text;
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text.substr(0, text.find('='));
}

std::string from_base64(std::string_view text) {
  std::string padded(text.substr(0, text.find('=')));
  const std::size_t size = padded.size() * 3 / 4;
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.resize((padded.size() + 3) / 4 * 4, '=');
  std::string bytes(padded.size(), '\0');
  require(EVP_DecodeBlock(writable(bytes), raw(padded), length(padded)) >= 0, "a key or a token is not in base64");
  return bytes.substr(0, size);
}

KeyExchange::KeyExchange() : key_(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free) {
  require(key_ != nullptr);
}

std::string KeyExchange::public_key() const {
  unsigned char* point = nullptr;
  const std::size_t size = EVP_PKEY_get1_encoded_public_key(key_.get(), &point);
  const Owned<unsigned char> owner(point, [](unsigned char* bytes) { OPENSSL_free(bytes); });
  return to_base64({reinterpret_cast<const char*>(point), size});
}

std::string KeyExchange::session_key_with(std::string_view peer_key) const {
  const std::string point = from_base64(peer_key);
  const Owned<EVP_PKEY> peer(EVP_PKEY_new(), EVP_PKEY_free);
  const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free);
  std::string secret(kKeyBytes, '\0');
  std::size_t size = secret.size();
  require(EVP_PKEY_copy_parameters(peer.get(), key_.get()) == 1 &&
              EVP_PKEY_set1_encoded_public_key(peer.get(), raw(point), point.size()) == 1 &&
              EVP_PKEY_derive_init(context.get()) == 1 && EVP_PKEY_derive_set_peer(context.get(), peer.get()) == 1 &&
              EVP_PKEY_derive(context.get(), writable(secret), &size) == 1,
          "the peer sent no valid key for ECDH");
  return session_key(secret);
}

Cipher::Cipher(Direction direction, std::string_view key, std::string transcript)
    : context_(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free), transcript_(std::move(transcript)) {
  const int seals = direction == Direction::kSeals ? 1 : 0;
  require(key.size() == kKeyBytes &&
          EVP_CipherInit_ex(context_.get(), EVP_aes_256_gcm(), nullptr, raw(key), nullptr, seals) == 1 &&
          EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_GCM_SET_IVLEN, kIvBytes, nullptr) == 1);
}

std::size_t Cipher::overhead() const { return kTagBytes + (packets_ == 0 ? kIvBytes : 0); }

void Cipher::run(std::string_view header, std::string_view in, std::string& out) {
  require(packets_ < UINT32_MAX, "a connection has run out of nonces");
  std::array<unsigned char, kIvBytes> iv{};
  std::ranges::copy(base_iv_, iv.begin());
  boost::endian::store_big_u32(iv.data(), boost::endian::load_big_u32(iv.data()) + packets_);
  const std::string associated = (packets_++ == 0 ? transcript_ : "") + std::string(header);
  const std::size_t start = out.size();
  out.resize(start + in.size());
  int size = 0;
  require(EVP_CipherInit_ex(context_.get(), nullptr, nullptr, nullptr, iv.data(), -1) == 1 &&
          EVP_CipherUpdate(context_.get(), nullptr, &size, raw(associated), length(associated)) == 1 &&
          EVP_CipherUpdate(context_.get(), writable(out) + start, &size, raw(in), length(in)) == 1);
}

void Cipher::seal(std::string_view header, std::string_view content, std::string& out) {
  if (packets_ == 0) out += base_iv_ = random_bytes(kIvBytes);
  run(header, content, out);
  std::string tag(kTagBytes, '\0');
  int size = 0;
  require(EVP_CipherFinal_ex(context_.get(), writable(tag), &size) == 1 &&
          EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag.data()) == 1);
  out += tag;
}

void Cipher::open(std::string_view header, std::string_view body, std::string& out) {
  require(body.size() >= overhead(), "an encrypted packet is too short");
  if (packets_ == 0) {
    base_iv_ = body.substr(0, kIvBytes);
    body.remove_prefix(kIvBytes);
  }
  std::string tag(body.substr(body.size() - kTagBytes));
  run(header, body.substr(0, body.size() - kTagBytes), out);
  int size = 0;
  require(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1 &&
              EVP_CipherFinal_ex(context_.get(), writable(tag), &size) == 1,
          "a packet was changed on its way, or the peer has another key");
}

}  // namespace updraft::cedar
