// What CEDAR needs of OpenSSL. Bytes are held in strings, and every failure is a `WireError`.
#pragma once

#include <openssl/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace updraft::cedar {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

[[nodiscard]] std::string random_bytes(std::size_t count);
[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::string sha256(std::string_view bytes);
/// `digest` is OpenSSL's name, such as "SHA1".
[[nodiscard]] std::string hmac(const char* digest, std::string_view key, std::string_view bytes);
/// 32 bytes of HKDF-SHA256.
[[nodiscard]] std::string derive_key(std::string_view secret, std::string_view salt, std::string_view purpose);
[[nodiscard]] inline std::string session_key(std::string_view secret) {
  return derive_key(secret, "htcondor", "keygen");
}
/// In a time that does not tell where they differ.
[[nodiscard]] bool same_secret(std::string_view left, std::string_view right);

enum class Alphabet : bool { kPlain, kForUrls };

[[nodiscard]] std::string to_base64(std::string_view bytes, Alphabet alphabet = Alphabet::kPlain);
/// In either alphabet, with or without padding.
[[nodiscard]] std::string from_base64(std::string_view text);

/// One side of a Diffie-Hellman exchange on P-256.
class KeyExchange {
 public:
  KeyExchange();

  /// In base64, as is the peer's.
  [[nodiscard]] std::string public_key() const;
  [[nodiscard]] std::string session_key_with(std::string_view peer_key) const;

 private:
  Owned<EVP_PKEY> key_;
};

/// AES-256-GCM for the packets of one direction of a connection.
class Cipher {
 public:
  enum class Direction : bool { kOpens, kSeals };

  /// The first packet also vouches for `transcript`, the digests of what was said in the clear.
  Cipher(Direction direction, std::string_view key, std::string transcript);

  /// What the next packet's body has beside its content.
  [[nodiscard]] std::size_t overhead() const;

  /// Each appends to `out`.
  void seal(std::string_view header, std::string_view content, std::string& out);
  void open(std::string_view header, std::string_view body, std::string& out);

 private:
  void run(std::string_view header, std::string_view in, std::string& out);

  Owned<EVP_CIPHER_CTX> context_;
  std::string transcript_;
  std::string base_iv_;
  std::uint32_t packets_ = 0;
};

}  // namespace updraft::cedar
