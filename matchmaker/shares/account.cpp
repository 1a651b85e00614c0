#include "matchmaker/shares/account.hpp"

namespace updraft::shares {
namespace {

std::string_view without_domain(std::string_view name) { return name.substr(0, name.rfind('@')); }

/// A user's name may have dots of its own.
std::string_view group_before(std::string_view user, std::string_view accounting_group) {
  if (accounting_group == user) return "";
  if (accounting_group.ends_with('.' + std::string(user)))
    return accounting_group.substr(0, accounting_group.size() - user.size() - 1);
  const std::size_t dot = accounting_group.rfind('.');
  return accounting_group.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace

Account account_of(const std::string& submitter, const OwnerTexts& texts) {
  std::string_view user = without_domain(texts.user.empty() ? submitter : texts.user);
  if (texts.user.empty() && !texts.accounting_group.empty()) user.remove_prefix(user.rfind('.') + 1);
  const std::string_view group =
      texts.group.empty() ? group_before(user, without_domain(texts.accounting_group)) : texts.group;
  return {submitter, std::string(user), std::string(texts.project), std::string(group)};
}

}  // namespace updraft::shares
