#include "matchmaker/accounting/userprio.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/classad/evaluator.hpp"
#include "kernels/decay.hpp"

namespace updraft::accounting {
namespace {

/// The attributes of one record, which all end in `suffix`.
class Record {
 public:
  Record(const ads::AdList& listing, std::uint32_t index, std::string suffix)
      : ad_(listing.ad(index)), where_(listing.location(index)), suffix_(std::move(suffix)) {}

  [[nodiscard]] bool exists() { return !get("Name").is_undefined(); }

  void add_to(Ledger& ledger) {
    const std::string name(get("Name").string_or(""));
    if (name.empty()) fail("this record has no Name");
    if (get("IsAccountingGroup").is_true()) return;
    const std::optional<double> priority = number("Priority", name);
    if (!priority || *priority <= 0) fail(fmt::format("{} has no Priority above 0", name));
    const double ceiling = number("Ceiling", name).value_or(-1);
    const Standing standing{
        .priority = std::max(*priority, kernels::kBestRealPriority * number("PriorityFactor", name).value_or(0)),
        .ceiling = ceiling >= 0 ? std::optional(std::floor(ceiling)) : std::nullopt,
        .floor = std::floor(number("Floor", name).value_or(0))};
    if (!ledger.emplace(name, standing).second) fail(fmt::format("{} has a second record", name));
  }

 private:
  classad::Value get(const std::string& attribute) {
    const classad::Expr* definition = ad_.find(std::string_view(attribute + suffix_));
    return definition != nullptr ? evaluator_.evaluate(*definition, ad_, classad::Ad()) : classad::Value::undefined();
  }

  std::optional<double> number(const std::string& attribute, const std::string& name) {
    const classad::Value value = get(attribute);
    if (value.is_undefined()) return std::nullopt;
    if (!std::isfinite(value.number_or(NAN))) fail(fmt::format("the {} of {} is not a number", attribute, name));
    return value.as_real();
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw text::InputError({where_, cause, "give the output of 'condor_userprio -allusers -long'"});
  }

  ads::ListedAd ad_;
  text::Location where_;
  std::string suffix_;
  classad::Evaluator evaluator_{classad::Epoch{0}};
};

}  // namespace

Ledger ledger_from_userprio(const ads::AdList& listing) {
  Ledger ledger;
  for (std::uint32_t index = 0; index < listing.size(); ++index) {
    const ads::ListedAd ad = listing.ad(index);
    if (ad.find("NumSubmittors") == nullptr && ad.find("Name1") == nullptr) Record(listing, index, "").add_to(ledger);
    for (std::size_t number = 1;; ++number) {
      Record record(listing, index, std::to_string(number));
      if (!record.exists()) break;
      record.add_to(ledger);
    }
  }
  return ledger;
}

}  // namespace updraft::accounting
