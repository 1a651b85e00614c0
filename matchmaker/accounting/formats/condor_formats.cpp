#include "matchmaker/accounting/formats/condor_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/classad/evaluator.hpp"
#include "host/classad/syntax/parser.hpp"
#include "matchmaker/accounting/formats/accountant_log.hpp"

namespace updraft::accounting {
namespace {

constexpr std::string_view kCustomer = "Customer.";
/// A log without a time would have HTCondor decay all priorities since 1970. From a later one, it decays none.
constexpr std::int64_t kNoTime = INT32_MAX;
constexpr const char* kListingRemedy = "give the output of 'condor_userprio -allusers -long', or an Accountantnew.log";

/// The number that an attribute of one record holds, if the record has it.
using NumberOf = std::function<std::optional<double>(const std::string&)>;

std::optional<double> checked(const classad::Value& value, const std::string& what, const base::Location& where) {
  if (value.is_undefined()) return std::nullopt;
  if (std::fabs(value.number_or(NAN)) < 0x1p63) return value.as_real();
  throw base::InputError({where, fmt::format("{} is not a number", what)});
}

std::optional<std::int64_t> whole(std::optional<double> number) {
  return number ? std::optional(classad::truncate(*number)) : std::nullopt;
}

std::map<Field, Lease> leases_from(const NumberOf& number, double usual_factor) {
  std::map<Field, Lease> leases;
  for (const auto& [field, attribute] : kLeasable) {
    const std::int64_t expires = whole(number(fmt::format("{}LeaseExpiration", attribute))).value_or(0);
    if (expires <= 0) continue;
    const double before = number(fmt::format("{}PreLeaseValue", attribute)).value_or(-1);
    leases.emplace(field, Lease{expires, field == Field::kFactor && before < 1 ? usual_factor : before});
  }
  return leases;
}

/// All but the priority, which the log has as real and a listing as effective.
Record record_from(const std::string& name, const NumberOf& number, const FactorFor& factor_for) {
  const auto amount = [&](const std::string& attribute) { return number(attribute).value_or(0); };
  const auto usage = [&](const std::string& of) {
    return Usage{amount(of), number("Weighted" + of).value_or(amount(of))};
  };
  const std::optional<std::int64_t> ceiling = whole(number("Ceiling"));
  return {.is_group = name.find('@') == std::string::npos,
          .factor = amount("PriorityFactor") >= 1 ? amount("PriorityFactor") : factor_for(name),
          .ceiling = ceiling >= 0 ? ceiling : std::nullopt,
          .floor = std::max<std::int64_t>(0, classad::truncate(amount("Floor"))),
          .in_use = usage("ResourcesUsed"),
          .subtree_in_use = amount("HierWeightedResourcesUsed"),
          .uncharged = usage("UnchargedTime"),
          .accumulated = usage("AccumulatedUsage"),
          .usage_began = classad::truncate(amount("BeginUsageTime")),
          .last_used = classad::truncate(amount("LastUsageTime")),
          .leases = leases_from(number, factor_for(name))};
}

Records from_log(LoggedAds ads, const base::InputFile& file, const FactorFor& factor_for) {
  const auto numbers_of = [&](const std::map<std::string, LoggedValue>& ad) {
    return [&](const std::string& attribute) -> std::optional<double> {
      const auto found = ad.find(base::lower(attribute));
      if (found == ad.end()) return std::nullopt;
      const base::Location where(file.name(), found->second.line);
      const classad::Value value = classad::Expression(found->second.source, attribute, where).tree().value;
      return checked(value.is_number() ? value : classad::Value::error(), attribute, where);
    };
  };
  const std::optional<std::int64_t> updated = whole(numbers_of(ads["Accountant."])("LastUpdateTime"));
  Records records;
  for (const auto& [key, ad] : ads) {
    if (!key.starts_with(kCustomer)) continue;
    const std::string name = key.substr(kCustomer.size());
    Record& record = records[name] = record_from(name, numbers_of(ad), factor_for);
    record.real_priority = std::max(kernels::kBestRealPriority, numbers_of(ad)("Priority").value_or(0));
    record.updated = updated > 0 && updated != kNoTime ? updated : std::nullopt;
  }
  return records;
}

/// One ad of `condor_userprio -long`. It has one record, or many whose attributes end in their numbers.
class ListingAd {
 public:
  ListingAd(const ads::AdList& listing, std::uint32_t index)
      : ad_(listing.ad(index)), where_(listing.location(index)) {}

  void add_to(Records& records, const FactorFor& factor_for) {
    bool any = ad_.find("NumSubmittors") != nullptr;
    for (const classad::Name& attribute : ad_.names()) {
      const std::string key = base::lower(attribute.spelling());
      if (!key.starts_with("name") || !std::ranges::all_of(key.substr(4), base::is_digit)) continue;
      add_record(key.substr(4), records, factor_for);
      any = true;
    }
    if (!any) fail("this record has no Name");
  }

 private:
  void add_record(const std::string& suffix, Records& records, const FactorFor& factor_for) {
    const std::string name(get("Name" + suffix).string_or(""));
    if (name.empty()) fail("this record has no Name");
    const NumberOf number = [&](const std::string& attribute) {
      return checked(get(attribute + suffix), fmt::format("the {} of {}", attribute, name), where_);
    };
    const double priority = number("Priority").value_or(0);
    if (priority <= 0) fail(fmt::format("{} has no Priority above 0", name));
    // Without a factor of its own, a record must not get one that puts its priority out of reach.
    const auto reachable = [&](std::string_view of) {
      return std::min(factor_for(of), priority / kernels::kBestRealPriority);
    };
    Record record = record_from(name, number, reachable);
    record.is_group = get("IsAccountingGroup" + suffix).is_true();
    record.real_priority = std::max(kernels::kBestRealPriority, priority / record.factor);
    record.updated = whole(checked(get("LastUpdate"), "LastUpdate", where_));
    if (!records.emplace(name, record).second) fail(fmt::format("{} has a second record", name));
  }

  classad::Value get(std::string_view attribute) {
    const classad::Expr* definition = ad_.find(attribute);
    return definition != nullptr ? evaluator_.evaluate(*definition, ad_, classad::Ad()) : classad::Value::undefined();
  }

  [[noreturn]] void fail(const std::string& cause) const { throw base::InputError({where_, cause, kListingRemedy}); }

  ads::ListedAd ad_;
  base::Location where_;
  classad::Evaluator evaluator_{classad::Epoch{0}};
};

enum class Ending : std::uint8_t { kWhole, kCutOff, kNotKnown };

/// `condor_userprio` does not always end its last ad with an empty line. But it sorts the attributes, so a record is
/// whole if it has the last of them.
Ending ending_of(const classad::Ad& last) {
  const auto is_whole = [&](const std::string& suffix) {
    const classad::Expr* usage = last.find(std::string_view("WeightedResourcesUsed" + suffix));
    return usage != nullptr && usage->value.is(classad::Type::kReal);
  };
  const classad::Expr* count = last.find("NumSubmittors");
  if (count == nullptr) return is_whole("") ? Ending::kWhole : Ending::kNotKnown;
  if (last.find("AccumulatedUsage1") == nullptr) return Ending::kNotKnown;  // Typed.
  for (std::int64_t record = classad::truncate(count->value.number_or(0)); record > 0; --record) {
    if (!is_whole(std::to_string(record))) return Ending::kCutOff;
  }
  return Ending::kWhole;
}

std::string log_entries(const std::string& name, const Record& record) {
  if (name.find_first_of(base::kBlanks) != std::string::npos) {
    throw base::InputError({{"updraft"},
                            fmt::format("the name '{}' has a blank, which HTCondor's log cannot hold", name),
                            "remove its record with -delete"});
  }
  std::string lines = fmt::format("101 {}{} * *\n", kCustomer, name);
  const auto whole_number = [&](std::string_view attribute, std::int64_t number) {
    lines += fmt::format("103 {}{} {} {}\n", kCustomer, name, attribute, number);
  };
  const auto real = [&](std::string_view attribute, double number) {
    lines += fmt::format("103 {}{} {} {:#.17g}\n", kCustomer, name, attribute, number);
  };
  real("Priority", record.real_priority);
  real("PriorityFactor", record.factor);
  if (record.ceiling) whole_number("Ceiling", *record.ceiling);
  if (record.floor > 0) whole_number("Floor", record.floor);
  whole_number("ResourcesUsed", classad::truncate(record.in_use.slots));
  real("WeightedResourcesUsed", record.in_use.weight);
  if (record.is_group) real("HierWeightedResourcesUsed", record.subtree_in_use);
  whole_number("UnchargedTime", classad::truncate(record.uncharged.slots));
  real("WeightedUnchargedTime", record.uncharged.weight);
  real("AccumulatedUsage", record.accumulated.slots);
  real("WeightedAccumulatedUsage", record.accumulated.weight);
  whole_number("BeginUsageTime", record.usage_began);
  whole_number("LastUsageTime", record.last_used);
  for (const auto& [field, attribute] : kLeasable) {
    const auto lease = record.leases.find(field);
    if (lease == record.leases.end()) continue;
    whole_number(fmt::format("{}LeaseExpiration", attribute), lease->second.expires);
    const std::string before = fmt::format("{}PreLeaseValue", attribute);
    field == Field::kFactor ? real(before, lease->second.value_before)
                            : whole_number(before, classad::truncate(lease->second.value_before));
  }
  return lines;
}

}  // namespace

Records read_condor_records(const std::string& path, const FactorFor& factor_for, base::Diagnostics& warnings,
                            ads::Purpose purpose) {
  base::InputFile file(path);
  const auto refuse_as_empty = [&] {
    throw base::InputError(
        {{file.name()}, "there are no records in this file, so it would lift every ceiling", kListingRemedy});
  };
  if (is_accountant_log(file.head())) {
    const std::size_t earlier_warnings = warnings.size();
    Records records = from_log(replay_log(file, warnings, purpose), file, factor_for);
    if (records.empty() && warnings.size() > earlier_warnings) refuse_as_empty();
    return records;
  }
  if (base::trim(file.head()).starts_with("Last Priority Update")) {
    throw base::InputError(
        {{file.name()}, "this is condor_userprio's table, which rounds its figures", kListingRemedy});
  }
  std::optional<base::Diagnostic> open_end;
  const ads::AdList listing(ads::read_ads(file, warnings, open_end));
  if (listing.empty()) refuse_as_empty();
  const Ending ending = ending_of(listing.ad(listing.size() - 1));
  if (ending == Ending::kCutOff && open_end) {
    throw base::InputError({open_end->where, "the file is cut off: some of its records stop short", open_end->remedy});
  }
  if (ending == Ending::kNotKnown && open_end) doubt_end(*open_end, purpose, warnings);
  return records_in(listing, factor_for);
}

Records records_in(const ads::AdList& listing, const FactorFor& factor_for) {
  Records records;
  for (std::uint32_t index = 0; index < listing.size(); ++index) ListingAd(listing, index).add_to(records, factor_for);
  return records;
}

std::string as_accountant_log(const Records& records) {
  const std::int64_t updated = last_update(records).value_or(kNoTime);
  // All in one transaction, so that a copy which is cut off shows it. HTCondor needs the space after 105 and 106.
  std::string log = fmt::format(
      "107 1 CreationTimestamp {0}\n105 \n101 Accountant. * *\n103 Accountant. LastUpdateTime {0}\n", updated);
  for (const auto& [name, record] : records) log += log_entries(name, record);
  return log + "106 \n";
}

}  // namespace updraft::accounting
