#include "bench/pools/machines.hpp"

namespace updraft::bench {
namespace {

void resize(Ad& slot, Resources size) {
  slot.set({{"Cpus", size.cores}, {"Memory", size.memory}, {"Disk", size.disk}});
}

Ad dynamic_slot(Ad slot, std::size_t number, const Child& child) {
  std::string name = slot["Name"];
  name.insert(name.find('@'), fmt::format("_{}", number));
  slot.erase("PartitionableSlot");
  slot.set({{"Name", name}, {"DynamicSlot", true}, {"SlotType", quoted("Dynamic")}, {"DSlotId", number}});
  resize(slot, child.size);
  slot.take(child.claim);
  return slot;
}

void list_children(Ad& parent, const std::vector<Ad>& children) {
  parent.set("NumDynamicSlots", children.size());
  for (const std::string name : {"Name", "Cpus", "Memory", "Disk", "State", "RemoteUser", "CurrentRank"}) {
    std::vector<std::string> values;
    for (const Ad& child : children) values.push_back(child[name]);
    parent.set("Child" + name, list_of(values));
  }
}

}  // namespace

Resources server_size(Draws& dice) {
  const auto cores = dice.pick<std::size_t>({16, 32, 48, 64, 128});
  return {cores, cores * dice.pick<std::size_t>({2000, 4000, 8000}), dice.between(100, 2000) * kKbInGb};
}

Ad static_slot(Writer& pool, std::size_t number, Resources size) {
  Ad slot = {{"MyType", quoted("Machine")},
             {"TargetType", quoted("Job")},
             {"Name", quoted("slot1@node{}.example.org", number)},
             {"Machine", quoted("node{}.example.org", number)},
             {"SlotID", 1},
             {"SlotType", quoted("Static")},
             {"State", quoted("Unclaimed")},
             {"Activity", quoted("Idle")},
             {"MyCurrentTime", pool.now()},
             {"Arch", quoted("X86_64")},
             {"OpSys", quoted("LINUX")},
             {"OpSysMajorVer", pool.dice().pick({8, 9, 9, 9})},
             {"HasFileTransfer", true},
             {"KFlops", 1'000'000 + number * 611'953 % 4'999'999},  // No two alike, so that few ranks tie.
             {"TotalCpus", size.cores},
             {"TotalMemory", size.memory},
             {"SlotWeight", "Cpus"},
             {"Rank", 0.0},
             {"CurrentRank", 0.0},
             {"Start", true},
             {"Requirements", "START && (WithinResourceLimits)"},
             {"WithinResourceLimits",
              "(MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && TARGET.RequestMemory <= MY.Memory && "
              "MY.Disk > 0 && TARGET.RequestDisk <= MY.Disk)"}};
  resize(slot, size);
  return slot;
}

Ad partitionable_slot(Writer& pool, std::size_t number, Resources size) {
  Ad slot = static_slot(pool, number, size);
  slot.set({{"PartitionableSlot", true},
            {"SlotType", quoted("Partitionable")},
            {"NumDynamicSlots", 0},
            {"MachineResources", quoted("Cpus Memory Disk Swap")}});
  return slot;
}

void add_consumption_policy(Ad& slot, std::size_t memory_step) {
  slot.set({{"ConsumptionPolicy", true},
            {"ConsumptionCpus", "quantize(TARGET.RequestCpus,{ 1 })"},
            {"ConsumptionMemory", fmt::format("quantize(TARGET.RequestMemory,{{ {} }})", memory_step)},
            {"ConsumptionDisk", "quantize(TARGET.RequestDisk,{ 1024 })"}});
}

Ad claim_of(Writer& pool, const Submitter& holder) {
  const std::size_t seconds = pool.dice().below(172'800);
  const std::string user = quoted("{}@example.org", holder.owner);
  Ad claim = {{"State", quoted("Claimed")}, {"Activity", quoted("Busy")}, {"RemoteUser", user},
              {"RemoteOwner", user},        {"TotalJobRunTime", seconds}, {"JobStart", pool.now() - seconds}};
  if (!holder.group.empty()) {
    claim.set(
        {{"AccountingGroup", quoted("{}@example.org", holder.name())}, {"RemoteGroup", quoted("{}", holder.group)}});
  }
  return claim;
}

void add_family(Writer& pool, Ad parent, Resources whole, const std::vector<Child>& children) {
  Resources left = whole;
  std::vector<Ad> slots;
  for (const Child& child : children) {
    const auto [cores, memory, disk] = child.size;
    if (slots.size() + 1 >= pool.slots_left() || cores > left.cores || memory > left.memory || disk > left.disk)
      continue;
    left = {left.cores - cores, left.memory - memory, left.disk - disk};
    slots.push_back(dynamic_slot(parent, slots.size() + 1, child));
  }
  resize(parent, left);
  list_children(parent, slots);
  pool.add_slot(parent.lines());
  for (const Ad& slot : slots) pool.add_slot(slot.lines());
}

}  // namespace updraft::bench
