#include "matchmaker/pool/identity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "matchmaker/pool/faults.hpp"

namespace updraft::pool {
namespace {

constexpr const char* kWhichFileIsWhich =
    "are the files swapped? --slots takes the output of condor_status, --jobs that of condor_q, and --submitters that "
    "of condor_status -submitters";

template <class IsWanted>
ads::AdList of_type(const ads::AdList& ads, std::string_view noun, const IsWanted& is_wanted,
                    base::Diagnostics& warnings) {
  const plan::ValueColumn types = plan::evaluate_each(ads, "MyType");
  std::vector<char> wanted;
  for (const classad::Value& type : types.values)
    wanted.push_back(!type.is_string() || is_wanted(base::lower(type.as_string())));
  const auto other = std::ranges::find_if(types.codes, [&](std::uint32_t code) { return wanted[code] == 0; });
  if (other == types.codes.end()) return ads.copy();
  auto kept = ads::indices_where(ads.size(), [&](std::uint32_t index) { return wanted[types.codes[index]] != 0; });
  const base::Location where = ads.location(static_cast<std::uint32_t>(other - types.codes.begin()));
  const std::string_view type = types.values[*other].as_string();
  if (kept.empty()) {
    throw base::InputError(
        {where, fmt::format("expected {} ads, but this one has MyType \"{}\"", noun, type), kWhichFileIsWhich});
  }
  warnings.push_back({where, fmt::format("left out {} ads that are not {}s, such as this one with MyType \"{}\"",
                                         ads.size() - kept.size(), noun, type)});
  return ads.select(kept);
}

[[noreturn]] void refuse_as_swapped(const ads::AdList& ads, const std::string& kind) {
  throw base::InputError({ads.location(0), "these ads look like " + kind, kWhichFileIsWhich});
}

[[noreturn]] void given_twice(const ads::AdList& ads, std::uint32_t one, std::uint32_t other, const std::string& what) {
  const base::Location first = ads.location(std::min(one, other));
  throw base::InputError({ads.location(std::max(one, other)),
                          fmt::format("{} is given twice, first at {}:{}", what, first.file, first.line)});
}

std::string string_of(const ads::AdList& ads, std::uint32_t index, const classad::Name& attribute) {
  const classad::Expr* definition = ads.ad(index).find(attribute);
  return std::string(definition != nullptr ? definition->value.string_or("") : "");
}

/// Such as ads saved with `-attributes`.
void warn_if_no_requirements(const ads::AdList& ads, std::string_view noun, base::Diagnostics& warnings) {
  if (ads.empty() || ads.may_have("Requirements")) return;
  warnings.push_back({ads.location(0), fmt::format("no {} has Requirements, so nothing matches", noun)});
}

/// Slots of one name at two addresses are two slots. Of two ads of one slot, the later counts, as in a collector.
ads::AdList without_repeats(const ads::AdList& slots, base::Diagnostics& warnings) {
  const ads::Column* names = slots.column("Name");
  if (names == nullptr || names->code_count() > slots.size()) return slots.copy();
  plan::EquivalenceClasses alike(slots.size());
  const auto repeats_by = [&](const char* attribute) {
    if (const ads::Column* column = slots.column(attribute)) alike.refine(*column);
    std::vector<std::uint32_t> repeats;
    std::vector<bool> comes_later(alike.size());
    for (std::uint32_t slot = slots.size(); slot-- > 0; comes_later[alike.class_of()[slot]] = true) {
      if (comes_later[alike.class_of()[slot]] && names->codes()[slot] != ads::kAbsent) repeats.push_back(slot);
    }
    return repeats;
  };
  const auto warn = [&](std::span<const std::uint32_t> repeats, std::string_view outcome) {
    warnings.push_back({slots.location(repeats.back()),
                        fmt::format("a later ad has the Name and MyAddress of this {}, {} ({} such in all)",
                                    name_of_ad(slots, repeats.back()), outcome, repeats.size())});
  };
  alike.refine(*names);
  const std::vector<std::uint32_t> namesakes = repeats_by("MyAddress");
  const std::vector<std::uint32_t> repeats = repeats_by("StartdIpAddr");
  std::vector<std::uint32_t> others;
  std::ranges::set_difference(namesakes, repeats, std::back_inserter(others), std::greater());
  if (!others.empty()) warn(others, "but another StartdIpAddr, so both count");
  if (!repeats.empty()) warn(repeats, "and takes its place");
  return slots.select(ads::indices_where(
      slots.size(), [&](std::uint32_t slot) { return !std::ranges::binary_search(repeats, slot, std::greater()); }));
}

}  // namespace

ads::AdList slots_among(const ads::AdList& ads, base::Diagnostics& warnings) {
  const auto is_slot = [](std::string_view type) { return type == "machine" || type == "slot"; };
  ads::AdList slots = of_type(without_unreadable(ads, {"MyType", "Name"}, warnings), "slot", is_slot, warnings);
  if (!slots.empty() && !slots.may_have("Name") && slots.may_have("ProcId")) refuse_as_swapped(slots, "jobs");
  warn_if_no_requirements(slots, "slot", warnings);
  // A slot that is past a limit stays, since its job still counts as usage. Its fault keeps it from being matched.
  bring_faults_to_light(slots, ads::kWholeAd);
  return without_repeats(slots, warnings);
}

ads::AdList jobs_among(const ads::AdList& ads, base::Diagnostics& warnings) {
  const ads::AdList readable = without_unreadable(
      ads, {ads::kWholeAd, "MyType", "ClusterId", "ProcId", "JobStatus", "Owner", "User", "AccountingGroup"}, warnings);
  ads::AdList jobs = of_type(readable, "job", [](std::string_view type) { return type == "job"; }, warnings);
  if (!jobs.empty() && !jobs.may_have("ProcId") && jobs.may_have("Name")) refuse_as_swapped(jobs, "slots");
  warn_if_no_requirements(jobs, "job", warnings);
  return jobs;
}

ads::AdList submitters_among(const ads::AdList& ads, base::Diagnostics& warnings) {
  return of_type(ads, "submitter", [](std::string_view type) { return type == "submitter"; }, warnings);
}

Names::Names(std::span<const std::string> by_class, std::span<const std::uint32_t> classes)
    : distinct(by_class.begin(), by_class.end()), numbers(classes.size()) {
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const auto number_of_class = base::mapped(by_class, [&](const std::string& name) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(distinct, name) - distinct.begin());
  });
  std::ranges::transform(classes, numbers.begin(), [&](std::uint32_t index) { return number_of_class[index]; });
}

Names schedds_of(const ads::AdList& jobs) {
  const std::optional<ads::Column> starts = jobs.column_of_starts("GlobalJobId", '#');
  plan::EquivalenceClasses distinct(jobs.size());
  if (starts) distinct.refine(*starts);
  std::vector<std::string> names;
  for (const std::uint32_t job : distinct.firsts()) {
    const classad::Expr* id = starts ? starts->definition(starts->codes()[job]) : nullptr;
    const std::string_view whole = id != nullptr ? id->value.string_or("") : "";
    const std::size_t end = whole.find('#');
    names.emplace_back(whole.substr(0, end == std::string_view::npos ? 0 : end));
  }
  return {names, distinct.class_of()};
}

NamedSlots sorted_by_name(const ads::AdList& slots, std::span<const std::uint32_t> indices) {
  const plan::ValueColumn names = plan::evaluate_each(slots.select(indices), "Name");
  std::vector<std::uint32_t> order = ads::all_indices(indices.size());
  for (const std::uint32_t i : order) {
    if (!names[i].is_string()) throw base::InputError({slots.location(indices[i]), "this slot has no Name in quotes"});
  }
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    if (names.codes[a] != names.codes[b]) return names[a].as_string() < names[b].as_string();
    const auto addresses = [&](std::uint32_t i) {
      return std::pair(string_of(slots, indices[i], "MyAddress"), string_of(slots, indices[i], "StartdIpAddr"));
    };
    return addresses(a) < addresses(b);
  });
  NamedSlots sorted;
  for (const std::uint32_t i : order) {
    sorted.names.emplace_back(names[i].as_string());
    sorted.origins.push_back(indices[i]);
  }
  sorted.ads = slots.select(sorted.origins);
  return sorted;
}

std::vector<JobId> job_ids(const ads::AdList& jobs) {
  const plan::ValueColumn clusters = plan::evaluate_each(jobs, "ClusterId");
  const plan::ValueColumn procs = plan::evaluate_each(jobs, "ProcId");
  std::vector<JobId> ids(jobs.size());
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (!clusters[job].is(classad::Type::kInteger) || !procs[job].is(classad::Type::kInteger)) {
      throw base::InputError({jobs.location(job), "this job lacks an integer ClusterId or ProcId"});
    }
    ids[job] = {clusters[job].as_integer(), procs[job].as_integer()};
  }
  return ids;
}

void sort_by_id(const ads::AdList& jobs, std::span<const JobId> ids, std::span<std::uint32_t> indices) {
  const auto global_id = [&](std::uint32_t job) { return string_of(jobs, job, "GlobalJobId"); };
  const auto before = [&](std::uint32_t a, std::uint32_t b) {
    return ids[a] != ids[b] ? ids[a] < ids[b] : global_id(a) < global_id(b);
  };
  if (!std::ranges::is_sorted(indices, before)) std::ranges::stable_sort(indices, before);
  const auto twin = std::ranges::adjacent_find(indices, [&](std::uint32_t a, std::uint32_t b) {
    return ids[a] == ids[b] && !global_id(a).empty() && global_id(a) == global_id(b);
  });
  if (twin != indices.end()) given_twice(jobs, twin[0], twin[1], "the job " + global_id(*twin));
}

}  // namespace updraft::pool
