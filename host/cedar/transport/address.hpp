#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace updraft::cedar {

inline constexpr std::uint16_t kUsualPort = 9618;

/// Where a daemon listens.
struct Address {
  /// Takes `<127.0.0.1:9618?sock=schedd>` or `HOST[:PORT][?sock=NAME]`. Anything else is a `WireError`.
  [[nodiscard]] static Address parse(std::string_view text);

  /// As an ad has it, for a daemon that takes no UDP.
  [[nodiscard]] std::string advertised() const;

  std::string text;  ///< As it was given.
  std::string host;
  std::uint16_t port = kUsualPort;
  std::string shared_port_name{};
  bool is_behind_broker = false;
};

}  // namespace updraft::cedar
