#pragma once

#include <map>
#include <string>

namespace updraft::shares {

/// Whose a job is, in every sense that some policy goes by. A project or a group may be empty.
struct Account {
  std::string submitter;
  std::string user;
  std::string project{};
  std::string group{};

  friend auto operator<=>(const Account&, const Account&) = default;
};

/// What a job or a claimed slot says of its owner.
struct OwnerTexts {
  std::string_view user;              ///< With or without a domain.
  std::string_view project;           ///< `ProjectName`
  std::string_view group;             ///< `AcctGroup`
  std::string_view accounting_group;  ///< `[GROUP.]USER[@DOMAIN]`
};

/// Without a user, the submitter tells.
[[nodiscard]] Account account_of(const std::string& submitter, const OwnerTexts& texts);

/// Slots, by their weight and by their memory in GiB. Over time, the same in seconds.
struct Amount {
  double weight = 0;
  double memory = 0;

  Amount& operator+=(const Amount& more) {
    weight += more.weight;
    memory += more.memory;
    return *this;
  }
  friend bool operator==(const Amount&, const Amount&) = default;
};

using Holdings = std::map<Account, Amount>;

}  // namespace updraft::shares
