// A GPU lab. Some nodes were bought by a project, whose jobs push others out. Half of the devices are in use.
#include <array>

#include "bench/pools/machines.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

struct Card {
  const char* name;
  double capability;
  std::size_t memory;
};

constexpr auto kCards = std::to_array<Card>({{"Tesla T4", 7.5, 14'930},
                                             {"NVIDIA A100-40GB", 8.0, 40'440},
                                             {"NVIDIA A100-80GB", 8.0, 81'050},
                                             {"NVIDIA L40S", 8.9, 45'490},
                                             {"NVIDIA H100", 9.0, 81'090}});

constexpr const char* kLabPolicy = R"(CONCURRENCY_LIMIT_DEFAULT_gpu_brief = 40
CONCURRENCY_LIMIT_DEFAULT_gpu_day = 16
CONCURRENCY_LIMIT_DEFAULT_gpu_week = 4
CONCURRENCY_LIMIT_DEFAULT_gpu_any = 48
NEGOTIATOR_PRE_JOB_RANK = 1000 * MY.Rank + 100 * (RemoteOwner =?= undefined) - 10 * (TARGET.RequestGPUs =?= undefined) * MY.GPUs
NEGOTIATOR_POST_JOB_RANK = -(MY.GPUs - (TARGET.RequestGPUs ?: 0)) * 1e6 - MY.GPUs_GlobalMemoryMb + MY.KFlops / 1e7)";

// Guests of an owned node must be brief or able to resume, and jobs without a GPU must leave enough for each free one.
constexpr const char* kLabStart =
    R"((IsBuyers || BoughtBy =?= undefined || TARGET.Term =?= "brief" || TARGET.CanResume =?= true) && )"
    R"((time() + 3600 * ifThenElse(TARGET.Term =?= "week",168,ifThenElse(TARGET.Term =?= "day",24,6)) < ServiceAt) && )"
    "((TARGET.RequestGPUs ?: 0) > 0 || (Cpus - TARGET.RequestCpus >= 4 * GPUs && Memory - TARGET.RequestMemory >= "
    "24000 * GPUs))";

constexpr const char* kEnoughDevices =
    "(TARGET.RequestGPUs =?= undefined || ifThenElse(TARGET.RequireGPUs =?= undefined,MY.GPUs,"
    "countMatches(TARGET.RequireGPUs,MY.AvailableGPUs)) >= TARGET.RequestGPUs)";

Ad devices_on_offer(const std::vector<std::string>& devices) {
  return {{"GPUs", devices.size()}, {"AvailableGPUs", list_of(devices)}};
}

/// Describes each device in an ad of its own, and returns the names of those attributes.
std::vector<std::string> install_devices(Draws& dice, Ad& slot) {
  const Card& card = kCards.at(dice.below(kCards.size()));
  const double driver = dice.pick({11.8, 12.2, 12.4, 12.8});
  std::vector<std::string> devices;
  for (auto left = dice.pick<std::size_t>({2, 4, 4, 8}); left > 0; --left) {
    const std::size_t id = dice.below(std::size_t{1} << 28U) * 16 + left;
    devices.push_back(fmt::format("GPUs_GPU_{:08x}", id));
    slot.set(
        devices.back(),
        fmt::format(
            R"([ Id = "GPU-{:08x}"; DeviceName = "{}"; Capability = {:.1f}; GlobalMemoryMb = {}; DriverVersion = {:.1f}; ECCEnabled = {} ])",
            id, card.name, card.capability, card.memory, driver, !dice.one_in(10)));
  }
  slot.set({{"TotalGPUs", devices.size()},
            {"GPUs_Capability", card.capability},
            {"GPUs_GlobalMemoryMb", card.memory},
            {"MachineResources", quoted("Cpus Memory Disk Swap GPUs")},
            {"WithinResourceLimits", fmt::format("{} && {}", slot["WithinResourceLimits"], kEnoughDevices)}});
  return devices;
}

std::string limits_of(const Submitter& user, const char* term, std::size_t devices) {
  return quoted("gpu_{0}.{1}:{2},gpu_any.{1}:{2}", term, user.owner, devices);
}

void add_gpu_node(Writer& pool, std::size_t number, const std::vector<Submitter>& users,
                  const std::vector<std::string>& projects) {
  Draws& dice = pool.dice();
  const Resources size = {dice.pick<std::size_t>({48, 64, 128}), dice.pick<std::size_t>({384'000, 512'000, 1'024'000}),
                          3000 * kKbInGb};
  Ad slot = partitionable_slot(pool, number, size);
  slot.set({{"Start", kLabStart},
            {"Rank", "IsBuyers ? 10 : 0"},
            {"HasDatasets", !dice.one_in(4)},
            {"IsBuyers", "BoughtBy =!= undefined && stringListIMember(BoughtBy,TARGET.Projects ?: \"\")"},
            {"ServiceAt", pool.now() + 3600 * dice.between(2, 900)}});
  const bool bought = dice.percent(40);
  if (bought) slot.set("BoughtBy", quoted("{}", dice.any_of(projects)));
  std::vector<std::string> devices = install_devices(dice, slot);
  std::vector<Child> children;
  for (std::size_t busy = std::min(dice.between(0, devices.size()), pool.slots_left() - 1); busy > 0; --busy) {
    const Submitter& holder = dice.any_of(users);
    Ad claim = claim_of(pool, holder);
    claim.take(devices_on_offer({devices.back()}));
    claim.set(
        {{"CurrentRank", bought && dice.one_in(3) ? 10.0 : 0.0}, {"ConcurrencyLimits", limits_of(holder, "day", 1)}});
    children.push_back({{4, dice.pick<std::size_t>({16'384, 32'768}), 100 * kKbInGb}, claim});
    devices.pop_back();
  }
  slot.take(devices_on_offer(devices));
  add_family(pool, slot, size, children);
}

Ad lab_request(Draws& dice, const Submitter& user, const std::vector<std::string>& projects) {
  const char* term = dice.pick({"brief", "brief", "day", "day", "week"});
  Ad job = {{"Term", quoted("{}", term)},
            {"CanResume", dice.one_in(4)},
            {"RequestCpus", dice.pick({1, 2, 4, 4, 8})},
            {"RequestMemory", 4096 * dice.between(1, 16)},
            {"RequestDisk", dice.between(5, 150) * kKbInGb}};
  if (dice.one_in(2)) job.set("Projects", quoted("{}", joined(dice.some_of(projects, 1, 2), ",")));
  std::vector<std::string> wishes = dice.some_of({"(TARGET.HasDatasets)", "(TARGET.OpSysMajorVer >= 9)"}, 0, 1);
  if (!dice.one_in(6)) {
    const auto devices = dice.pick<std::size_t>({1, 1, 1, 1, 2, 4, 8});
    const std::vector<std::string> needs = {fmt::format("Capability >= {:.1f}", dice.pick({7.5, 8.0, 8.6, 9.0})),
                                            fmt::format("GlobalMemoryMb >= {}", 2000 * dice.between(4, 40)),
                                            fmt::format("DriverVersion >= {:.1f}", dice.pick({12.0, 12.4})),
                                            "ECCEnabled", R"(!regexp("T4|L40",DeviceName))"};
    job.set({{"RequestGPUs", devices},
             {"RequireGPUs", joined(dice.some_of(needs, 1, 3), " && ")},
             {"ConcurrencyLimits", limits_of(user, term, devices)},
             {"Rank", dice.pick({"0.0", "0.0", "TARGET.GPUs_Capability", "-TARGET.GPUs_GlobalMemoryMb"})}});
    wishes.emplace_back("(countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs)");
  }
  job.set("Requirements", requirements(wishes));
  return job;
}

}  // namespace

void write_gpus(Writer& pool) {
  pool.configure(kLabPolicy);
  const std::vector<std::string> projects = numbered("project", 4 + pool.per_thousand(6));
  const std::vector<Submitter> users = add_submitters(pool, pool.per_thousand(80));
  for (std::size_t number = 0; pool.slots_left() > 0; ++number) add_gpu_node(pool, number, users, projects);
  add_queue(pool, users, {pool.per_thousand(600), pool.per_thousand(5000), [&](const Submitter& user) {
                            return lab_request(pool.dice(), user, projects);
                          }});
}

}  // namespace updraft::bench
