// The two sides of each way to authenticate.
#pragma once

#include <variant>

#include "host/cedar/security/authentication.hpp"

namespace updraft::cedar {

/// Why a method has failed. Both sides know that it has, and may try another.
struct Failure {
  std::string cause;
};

using Outcome = std::variant<Proved, Failure>;

/// FS: the client makes a folder that the server names, and is its owner.
[[nodiscard]] Outcome make_folder_for(Channel& channel, const Counterpart& server);
[[nodiscard]] Outcome ask_for_folder(Channel& channel, const Security& security);

/// IDTOKENS: each side shows that it knows the token's signature.
[[nodiscard]] Outcome show_token(Channel& channel, const Token& token);
[[nodiscard]] Outcome ask_for_token(Channel& channel, const Security& security);

}  // namespace updraft::cedar
