#include "bench/pool_generator.hpp"

#include <fmt/os.h>

#include "tests/support/dice.hpp"

namespace updraft::bench {
namespace {

constexpr std::size_t kUsers = 120;
constexpr std::size_t kSites = 40;
constexpr std::size_t kDepartments = 6;
constexpr std::int64_t kNow = 1'800'000'000;

constexpr std::string_view kFits =
    "TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory && TARGET.Disk >= RequestDisk";
constexpr std::string_view kGridStart =
    R"(time() < RetireAt && ifThenElse(TARGET.Length =?= "long", RetireAt - time() > 90000, true) && (isUndefined(Broken) || !Broken))"
    R"( && (Wanted =?= undefined || stringListMember(Site, Wanted)) && (!isString(TARGET.Image) || HasRegistry || substr(TARGET.Image, 0, 7) != "docker:"))";
// A job wants to run near its data, for a fair price. Nothing here rises or falls with any one attribute of a slot.
constexpr std::string_view kNearAndCheap =
    "Distance = (TARGET.East - DataEast) * (TARGET.East - DataEast) + (TARGET.North - DataNorth) * (TARGET.North - "
    "DataNorth)\n"
    "Seconds = real(Work) / TARGET.KFlops + InputMb * Distance / TARGET.Bandwidth\n"
    "Rank = -(Seconds * Haste + Seconds * TARGET.Price)\n"
    "Requirements = Distance < Reach && Seconds * TARGET.Price < Budget && ";

class Writer {
 public:
  Writer(Shape shape, std::uint64_t seed) : shape_(shape), dice_(seed) {}

  void slots(fmt::ostream out, std::size_t count) {
    for (std::size_t slot = 0; slot < count; ++slot) {
      const bool claimed = shape_ == Shape::kGrid && slot % 12 != 0;
      const std::size_t cores = claimed ? 1 : dice_.pick<std::size_t>({8, 16, 32, 64});
      out.print("MyType = \"Machine\"\nName = \"slot1@n{0}.example.org\"\nMachine = \"n{0}.example.org\"\nSlotID = 1\n",
                slot);
      out.print("MyCurrentTime = {}\nCpus = {}\nSlotWeight = Cpus\nRank = 0.0\nCurrentRank = 0.0\n", kNow, cores);
      out.print("Memory = {}\n", cores * dice_.pick<std::size_t>({2000, 4000, 8000}));
      out.print("Disk = {}\n", 100'000'000 + dice_.below(900'000'000));
      out.print("KFlops = {}\nRack = {}\n", 1'000'000 + slot * 7919 % 4'000'037, slot / 32);
      out.print("Release = {}\n", dice_.pick({8, 9, 9}));
      if (claimed) out.print("State = \"Claimed\"\nRemoteUser = \"{}@example.org\"\n", user(dice_.below(kUsers)));
      if (!claimed) out.print("State = \"Unclaimed\"\nPartitionableSlot = true\n");
      slot_policy(out);
      filler(out, shape_ == Shape::kGrid ? 450 : 120, shape_ == Shape::kGrid ? 4 : 40);
    }
  }

  void jobs(fmt::ostream out, std::size_t count) {
    for (std::size_t job = 0, cluster = 1; job < count; ++cluster) {
      const std::size_t owner = dice_.below(1 + dice_.below(kUsers));
      const std::string shared = request();
      for (std::size_t proc = 0, size = 1 + dice_.below(1 + dice_.below(200)); proc < size && job < count;
           ++proc, ++job) {
        out.print("MyType = \"Job\"\nClusterId = {}\nProcId = {}\nJobStatus = 1\nJobUniverse = 5\nJobPrio = 0\n",
                  cluster, proc);
        out.print("Owner = \"u{0}\"\nUser = \"u{0}@example.org\"\nAccountingGroup = \"{1}\"\n", owner, user(owner));
        out.print("GlobalJobId = \"ap.example.org#{}.{}#{}\"\n{}", cluster, proc, kNow, shared);
        if (has_distinct_jobs()) own_request(out);
        filler(out, 60, 1000);
      }
    }
  }

  void priorities(fmt::ostream out) {
    for (std::size_t id = 0; id < kUsers; ++id) {
      out.print("Name = \"{}@example.org\"\nPriority = {}.0\nPriorityFactor = 1000.0\n\n", user(id),
                500 + dice_.below(50'000));
    }
  }

  void configuration(fmt::ostream out) const {
    out.print("UID_DOMAIN = example.org\n");
    if (shape_ == Shape::kGrid) out.print("NEGOTIATOR_CONSIDER_PREEMPTION = false\n");
    if (has_distinct_jobs()) out.print("NEGOTIATOR_PRE_JOB_RANK = 0\n");
    if (shape_ != Shape::kCampus) return;
    out.print("GROUP_ACCEPT_SURPLUS = true\n");
    for (std::size_t d = 0; d < kDepartments; ++d) {
      out.print(
          "GROUP_NAMES = $(GROUP_NAMES) d{0}, d{0}.lab\nGROUP_QUOTA_DYNAMIC_d{0} = 0.15\nGROUP_QUOTA_DYNAMIC_d{0}.lab "
          "= 0.7\n",
          d);
    }
  }

 private:
  [[nodiscard]] bool has_distinct_jobs() const { return shape_ == Shape::kFragmented || shape_ == Shape::kScattered; }

  [[nodiscard]] std::string user(std::size_t id) const {
    return shape_ == Shape::kCampus ? fmt::format("d{}.lab.u{}", id % kDepartments, id) : fmt::format("u{}", id);
  }

  void slot_policy(fmt::ostream& out) {
    out.print("Requirements = Start && TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory\n");
    out.print("Hours = {}\n", dice_.pick({12, 24, 72}));
    if (shape_ == Shape::kCampus) out.print("Start = (TARGET.WantHours ?: 24) <= Hours\n");
    if (shape_ == Shape::kFragmented)
      out.print("Start = TARGET.RequestMemory * Cpus <= 6 * TARGET.RequestCpus * Memory\n");
    if (shape_ == Shape::kScattered) {
      out.print("Start = (TARGET.Home + Rack) % 7 != 0\n");
      for (const char* name : {"East", "North", "Bandwidth", "Price"})
        out.print("{} = {}.5\n", name, dice_.below(1000));
    }
    if (shape_ != Shape::kGrid) return;
    out.print("Start = {}\nSite = \"site{}\"\n", kGridStart, dice_.below(kSites));
    out.print("RetireAt = {}\n", kNow + 3600 * static_cast<std::int64_t>(dice_.below(60)));
    out.print("HasRegistry = {}\n", !dice_.one_in(4));
  }

  std::string request() {
    std::string ad = fmt::format("RequestCpus = {}\n", dice_.pick({1, 1, 1, 4, 16}));
    if (shape_ == Shape::kScattered) return ad + fmt::format("{}{}\n", kNearAndCheap, kFits);
    if (shape_ == Shape::kFragmented) {
      return ad + fmt::format("Requirements = Work / TARGET.KFlops < TARGET.Hours * 3600 && {}\n", kFits) +
             "Rank = -(TARGET.Rack - Home) * (TARGET.Rack - Home) - Work / TARGET.KFlops\n";
    }
    ad += fmt::format("RequestMemory = {}\n", 1024 << dice_.below(7));
    ad += fmt::format("RequestDisk = {}\n", 1'048'576 * (1 + dice_.below(150)));
    ad += fmt::format("WantHours = {}\n", dice_.pick({4, 24, 72}));
    ad += fmt::format("Rank = {}\n", dice_.pick({"0.0", "0.0", "0.0", "KFlops", "Memory"}));
    const std::string avoided = fmt::format(R"(TARGET.Machine =!= "n{}.example.org")", dice_.below(400));
    ad += fmt::format(
        "Requirements = {} && {}\n",
        dice_.pick<std::string>({"true", "TARGET.Release == 9", avoided, R"(regexp("^n[1-6]", TARGET.Machine))"}),
        kFits);
    if (dice_.one_in(4)) ad += fmt::format("Wanted = \"site1,site{0},site{0}0\"\n", dice_.below(kSites));
    return ad + dice_.pick({"", "Image = \"docker://a\"\n", "Image = \"b.sif\"\nLength = \"long\"\n"});
  }

  void own_request(fmt::ostream& out) {
    out.print("RequestMemory = {}\n", 500 + dice_.below(200'000));
    out.print("RequestDisk = {}\n", 1'000'000 + dice_.below(600'000'000));
    out.print("Work = {}\n", 10'000'000'000 + dice_.below(1 + dice_.below(900'000'000'000)));
    out.print("Home = {}\n", dice_.below(600));
    if (shape_ != Shape::kScattered) return;
    for (const char* name : {"DataEast", "DataNorth", "InputMb", "Haste"})
      out.print("{} = {}.25\n", name, dice_.below(1000));
    out.print("Reach = {}\n", 10'000 + dice_.below(500'000));
    out.print("Budget = {}\n", 1'000'000 + dice_.below(200'000'000));
  }

  /// Attributes that nothing reads, of which one in `steadiness` differs from ad to ad. Ends the ad.
  void filler(fmt::ostream& out, std::size_t count, std::size_t steadiness) {
    for (std::size_t i = 1; i <= count; ++i) {
      out.print("MonitoredProperty{} = {}\n", i, 1'000'000 + (i % steadiness == 0 ? dice_.below(2 + i * i) : i));
    }
    out.print("\n");
  }

  Shape shape_;
  testing::Dice dice_;
};

}  // namespace

std::string_view name_of(Shape shape) {
  return std::array{"grid", "campus", "fragmented", "scattered"}[static_cast<std::size_t>(shape)];
}

void write_pool(const std::filesystem::path& folder, Shape shape, std::size_t slots, std::uint64_t seed) {
  std::filesystem::create_directories(folder);
  const auto file = [&](const char* name) { return fmt::output_file((folder / name).string()); };
  Writer writer(shape, seed);
  writer.slots(file("slots.ads"), slots);
  writer.jobs(file("jobs.ads"), 5 * slots);
  writer.priorities(file("userprio.ads"));
  writer.configuration(file("negotiator.conf"));
}

}  // namespace updraft::bench
