#include "matchmaker/pool/faults.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace updraft::pool {

std::string name_of_ad(const ads::AdList& ads, std::uint32_t index) {
  const auto literal = [ad = ads.ad(index)](const char* attribute) {
    return ad.find(attribute) != nullptr ? ad.find(attribute)->value : classad::Value::undefined();
  };
  if (literal("ClusterId").is_number() && literal("ProcId").is_number())
    return fmt::format("job {:.0f}.{:.0f}", literal("ClusterId").as_real(), literal("ProcId").as_real());
  return literal("Name").is_string() ? fmt::format("slot {}", literal("Name").as_string()) : "this ad";
}

base::Diagnostic warning_of(const ads::AdFault& fault, const ads::AdList& ads) {
  base::Diagnostic warning = fault.fault->diagnostic;
  const classad::Name& attribute = fault.fault->attribute;
  warning.cause =
      fmt::format("{} is left out{}: {}", name_of_ad(ads, fault.index),
                  attribute == ads::kWholeAd ? "" : fmt::format(" for its {}", attribute.spelling()), warning.cause);
  return warning;
}

base::Diagnostics warnings_of(std::span<const ads::AdFault> faults, const ads::AdList& ads) {
  constexpr std::size_t kMostNamed = 5;
  const auto named = faults.first(std::min(faults.size(), kMostNamed));
  auto warnings = base::mapped(named, [&](const ads::AdFault& fault) { return warning_of(fault, ads); });
  if (faults.size() > kMostNamed) {
    warnings.push_back(
        {ads.location(faults[kMostNamed].index),
         fmt::format("{} more are left out for such faults, from this one on", faults.size() - kMostNamed)});
  }
  return warnings;
}

void bring_faults_to_light(const ads::AdList& ads, const classad::Name& attribute) {
  if (const ads::Column* column = ads.column(attribute)) static_cast<void>(column->definitions());
}

ads::AdList without_unreadable(const ads::AdList& ads, std::initializer_list<classad::Name> attributes,
                               base::Diagnostics& warnings) {
  for (const classad::Name& attribute : attributes) bring_faults_to_light(ads, attribute);
  const std::vector<ads::AdFault> faults = ads.faults();
  if (faults.empty()) return ads.copy();
  std::ranges::move(warnings_of(faults, ads), std::back_inserter(warnings));
  return ads.select(ads::indices_where(ads.size(), [&](std::uint32_t index) {
    return !std::ranges::binary_search(faults, index, {}, &ads::AdFault::index);
  }));
}

ads::AdList with_unmatchable(const ads::AdList& ads, std::span<const ads::AdFault> faults) {
  ads::AdList copy = ads.copy();
  const ads::Column* requirements = faults.empty() ? nullptr : ads.column("Requirements");
  if (requirements == nullptr) return copy;
  std::vector<ads::Code> codes = requirements->codes().expanded();
  for (const ads::AdFault& fault : faults) codes[fault.index] = ads::kAbsent;
  copy.add("Requirements", std::move(codes), requirements->definitions());
  copy.keep_added();
  return copy;
}

}  // namespace updraft::pool
