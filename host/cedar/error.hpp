#pragma once

#include <stdexcept>

namespace updraft::cedar {

/// A conversation has failed, and its connection is of no more use. The text holds no secret.
class WireError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// No method has worked. Both sides know that, and may go on if neither requires one.
class NotAuthenticated : public WireError {
 public:
  using WireError::WireError;
};

/// The peer could not be reached, or did not answer in time. Trying again at once would not help.
class Unresponsive : public WireError {
 public:
  using WireError::WireError;
};

}  // namespace updraft::cedar
