// A frontend's glideins at many sites. Each has its own deadline, and each workflow says where its data and software
// are.
#include "bench/pools/machines.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

constexpr const char* kFrontendPolicy = R"(NEGOTIATOR_CONSIDER_PREEMPTION = false
NEGOTIATOR_SLOT_CONSTRAINT = KFlops > 1100000 && versioncmp(split(PilotBanner)[1], "3.9") >= 0 && !regexp("-test$", PilotEntry)
NEGOTIATOR_PRE_JOB_RANK = stringListsIntersect(MY.NearStorage, TARGET.InputStorage ?: "")
NEGOTIATOR_POST_JOB_RANK = TARGET.ExpectedMinutes * 60 - (MY.PilotEnds - time()))";

constexpr const char* kPilotStart =
    "(time() < PilotStopsTaking) && (time() + 60 * (TARGET.ExpectedMinutes ?: 1200) < PilotEnds) && "
    R"((TARGET.RunAt =?= undefined || stringListMember(PilotSite,TARGET.RunAt,",") || )"
    R"((TARGET.MayOverflow =?= true && time() - TARGET.QDate > 21600 && stringListsIntersect(Neighbours,TARGET.RunAt))) && )"
    R"(!stringListIMember(PilotSite,TARGET.NeverAt ?: "") && )"
    R"((Communities == "any" || stringListMember(split(TARGET.Credential,"/")[0],Communities)) && )"
    R"((KeptFor =?= undefined || regexp(KeptFor,TARGET.Credential,"i")) && )"
    R"(ifThenElse(isString(TARGET.Container),HasApptainer && (regexp("^/cvmfs/",TARGET.Container) || Disk > 20000000),)"
    R"(TARGET.WantSystem =?= "any" || TARGET.WantSystem =?= strcat("el",string(OpSysMajorVer))))";

struct Names {
  std::vector<std::string> sites;
  std::vector<std::string> stores = numbered("store", 50);
  std::vector<std::string> repositories = numbered("sw", 12);
  std::vector<std::string> communities = numbered("collab", 8);
};

std::string comma_list(Draws& dice, const std::vector<std::string>& names, std::size_t least, std::size_t most) {
  return quoted("{}", joined(dice.some_of(names, least, most), ","));
}

/// What all the glideins of one site have in common.
Ad entry_at(Draws& dice, const std::string& site, const Names& names) {
  Ad entry = {{"PilotSite", quoted("{}", site)},
              {"PilotEntry", quoted("{}-{}", site, dice.one_in(25) ? "test" : "ce")},
              {"Neighbours", comma_list(dice, names.sites, 0, 5)},
              {"NearStorage", comma_list(dice, names.stores, 1, 3)},
              {"Communities", dice.one_in(2) ? quoted("any") : comma_list(dice, names.communities, 1, 5)},
              {"HasApptainer", !dice.one_in(8)},
              {"Start", kPilotStart}};
  if (dice.one_in(8)) entry.set("KeptFor", quoted("/role=(production|calibration)/"));
  return entry;
}

void add_pilot(Writer& pool, std::size_t number, const Ad& entry, const Names& names,
               const std::vector<Submitter>& users) {
  Draws& dice = pool.dice();
  const auto cores = dice.pick<std::size_t>({4, 8, 8, 8, 16});
  const Resources size = {cores, cores * dice.pick<std::size_t>({2000, 2500, 4000}),
                          dice.between(10'000'000, 400'000'000)};
  const std::size_t ends = pool.now() + dice.between(600, 172'800);
  Ad slot = partitionable_slot(pool, number, size);
  slot.take(entry);
  slot.set({{"PilotEnds", ends},
            {"PilotStopsTaking", ends - 7200},
            {"PilotBanner", quoted("pilot 3.{} build {}", dice.pick({8, 9, 10, 10, 11, 11, 11}), 100 + number % 7)},
            {"Mounted", comma_list(dice, names.repositories, 9, 12)},
            {"CpuFlags", quoted("sse4_2 {}", dice.pick({"avx", "avx avx2 fma", "avx avx2 fma avx512f"}))}});
  std::vector<Child> children;
  for (std::size_t busy = dice.below(4); busy > 0; --busy)
    children.push_back(
        {{dice.pick<std::size_t>({1, 1, 4}), 2000, 2 * kKbInGb}, claim_of(pool, dice.favourite_of(users))});
  add_family(pool, slot, size, children);
}

Ad workflow(Draws& dice, const Submitter& user, const Names& names) {
  const std::vector<std::string> wishes = {
      "stringListSubsetMatch(Software,TARGET.Mounted)", R"(member("avx2",split(TARGET.CpuFlags)))",
      R"((versioncmp(split(TARGET.PilotBanner)[1],"3.10") >= 0))",
      fmt::format(R"(!regexp("^(US|DE)_Site{}[0-9]*-",TARGET.PilotEntry))", dice.between(1, 9)),
      "(stringListsIntersect(InputStorage,TARGET.NearStorage) || time() - QDate > 43200)"};
  const std::string& community = dice.favourite_of(names.communities);
  const auto cores = dice.pick<std::size_t>({1, 1, 1, 4, 8});
  Ad job = {
      {"Requirements", requirements(dice.some_of(wishes, 1, 4))},
      {"RequestCpus", cores},
      {"RequestMemory", cores * 500 * dice.between(2, 6)},
      {"RequestDisk", dice.between(1, 30) * kKbInGb},
      {"Credential", quoted("{}/Role={}/{}", community, dice.pick({"Production", "Analysis", "Analysis"}), user.owner)},
      {"Software", comma_list(dice, names.repositories, 1, 3)},
      {"InputStorage", comma_list(dice, names.stores, 1, 6)},
      {"WantSystem", quoted("{}", dice.pick({"any", "el8", "el9"}))},
      {"MayOverflow", dice.one_in(3)}};
  if (dice.percent(80)) job.set("RunAt", comma_list(dice, names.sites, 1, 40));
  if (dice.percent(30)) job.set("NeverAt", comma_list(dice, names.sites, 1, 8));
  if (dice.percent(60))
    job.set("Container", quoted("{}/{}.sif", dice.pick({"/cvmfs/images", "https://example.org"}), user.owner));
  return job;
}

}  // namespace

void write_pilots(Writer& pool) {
  Draws& dice = pool.dice();
  pool.configure(kFrontendPolicy);
  Names names;
  for (const std::string& site : numbered("_Site", 90))
    names.sites.push_back(dice.pick({"US", "DE", "IT", "UK"}) + site);
  std::vector<Ad> entries;
  for (const std::string& site : names.sites) entries.push_back(entry_at(dice, site, names));
  const std::vector<Submitter> users = add_submitters(pool, 30 + pool.per_thousand(20));
  for (std::size_t number = 0; pool.slots_left() > 0; ++number)
    add_pilot(pool, number, dice.favourite_of(entries), names, users);
  add_queue(pool, users,
            {pool.per_thousand(250), pool.per_thousand(6000),
             [&](const Submitter& user) { return workflow(dice, user, names); },
             [&] { return Ad{{"ExpectedMinutes", 240 * dice.between(1, 6)}}; }});
}

}  // namespace updraft::bench
