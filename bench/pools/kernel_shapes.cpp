// The four shapes that try the kernels, with five jobs for each slot. Published figures rest on their exact text, and
// so on the order in which the dice are thrown.
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

constexpr std::size_t kUsers = 120;
constexpr std::size_t kSites = 40;
constexpr std::size_t kDepartments = 6;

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

enum class Kind : std::uint8_t { kGrid, kCampus, kFragmented, kScattered };

/// An ad's text, in the order in which it is printed.
struct Lines {
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  std::string text;
};

class KernelShape {
 public:
  KernelShape(Writer& pool, Kind kind) : pool_(pool), kind_(kind) {}

  void write() {
    slots(pool_.slots());
    jobs(5 * pool_.slots());
    for (std::size_t id = 0; id < kUsers; ++id) pool_.add_priority(user(id), 500 + dice_.below(50'000));
    configuration();
  }

 private:
  void slots(std::size_t count) {
    for (std::size_t slot = 0; slot < count; ++slot) {
      Lines out;
      const bool claimed = kind_ == Kind::kGrid && slot % 12 != 0;
      const std::size_t cores = claimed ? 1 : dice_.pick<std::size_t>({8, 16, 32, 64});
      out.print("MyType = \"Machine\"\nName = \"slot1@n{0}.example.org\"\nMachine = \"n{0}.example.org\"\nSlotID = 1\n",
                slot);
      out.print("MyCurrentTime = {}\nCpus = {}\nSlotWeight = Cpus\nRank = 0.0\nCurrentRank = 0.0\n", pool_.now(),
                cores);
      out.print("Memory = {}\n", cores * dice_.pick<std::size_t>({2000, 4000, 8000}));
      out.print("Disk = {}\n", 100'000'000 + dice_.below(900'000'000));
      out.print("KFlops = {}\nRack = {}\n", 1'000'000 + slot * 7919 % 4'000'037, slot / 32);
      out.print("Release = {}\n", dice_.pick({8, 9, 9}));
      if (claimed) out.print("State = \"Claimed\"\nRemoteUser = \"{}@example.org\"\n", user(dice_.below(kUsers)));
      if (!claimed) out.print("State = \"Unclaimed\"\nPartitionableSlot = true\n");
      slot_policy(out);
      pool_.add_slot(out.text, kind_ == Kind::kGrid ? Filler{450, 4} : Filler{120, 40});
    }
  }

  void jobs(std::size_t count) {
    for (std::size_t job = 0, cluster = 1; job < count; ++cluster) {
      const std::size_t owner = dice_.below(1 + dice_.below(kUsers));
      const std::string shared = request();
      for (std::size_t proc = 0, size = 1 + dice_.below(1 + dice_.below(200)); proc < size && job < count;
           ++proc, ++job) {
        Lines out;
        out.print("MyType = \"Job\"\nClusterId = {}\nProcId = {}\nJobStatus = 1\nJobUniverse = 5\nJobPrio = 0\n",
                  cluster, proc);
        out.print("Owner = \"u{0}\"\nUser = \"u{0}@example.org\"\nAccountingGroup = \"{1}\"\n", owner, user(owner));
        out.print("GlobalJobId = \"ap.example.org#{}.{}#{}\"\n{}", cluster, proc, pool_.now(), shared);
        if (has_distinct_jobs()) own_request(out);
        pool_.add_job(out.text);
      }
    }
  }

  void configuration() {
    if (kind_ == Kind::kGrid) pool_.configure("NEGOTIATOR_CONSIDER_PREEMPTION = false");
    if (has_distinct_jobs()) pool_.configure("NEGOTIATOR_PRE_JOB_RANK = 0");
    if (kind_ != Kind::kCampus) return;
    pool_.configure("GROUP_ACCEPT_SURPLUS = true");
    for (std::size_t d = 0; d < kDepartments; ++d) {
      pool_.configure(fmt::format("GROUP_NAMES = $(GROUP_NAMES) d{0}, d{0}.lab", d));
      pool_.configure(fmt::format("GROUP_QUOTA_DYNAMIC_d{0} = 0.15\nGROUP_QUOTA_DYNAMIC_d{0}.lab = 0.7", d));
    }
  }

  [[nodiscard]] bool has_distinct_jobs() const { return kind_ == Kind::kFragmented || kind_ == Kind::kScattered; }

  [[nodiscard]] std::string user(std::size_t id) const {
    return kind_ == Kind::kCampus ? fmt::format("d{}.lab.u{}", id % kDepartments, id) : fmt::format("u{}", id);
  }

  void slot_policy(Lines& out) {
    out.print("Requirements = Start && TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory\n");
    out.print("Hours = {}\n", dice_.pick({12, 24, 72}));
    if (kind_ == Kind::kCampus) out.print("Start = (TARGET.WantHours ?: 24) <= Hours\n");
    if (kind_ == Kind::kFragmented)
      out.print("Start = TARGET.RequestMemory * Cpus <= 6 * TARGET.RequestCpus * Memory\n");
    if (kind_ == Kind::kScattered) {
      out.print("Start = (TARGET.Home + Rack) % 7 != 0\n");
      for (const char* name : {"East", "North", "Bandwidth", "Price"})
        out.print("{} = {}.5\n", name, dice_.below(1000));
    }
    if (kind_ != Kind::kGrid) return;
    out.print("Start = {}\nSite = \"site{}\"\n", kGridStart, dice_.below(kSites));
    out.print("RetireAt = {}\n", pool_.now() + 3600 * dice_.below(60));
    out.print("HasRegistry = {}\n", !dice_.one_in(4));
  }

  std::string request() {
    std::string ad = fmt::format("RequestCpus = {}\n", dice_.pick({1, 1, 1, 4, 16}));
    if (kind_ == Kind::kScattered) return ad + fmt::format("{}{}\n", kNearAndCheap, kFits);
    if (kind_ == Kind::kFragmented) {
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

  void own_request(Lines& out) {
    out.print("RequestMemory = {}\n", 500 + dice_.below(200'000));
    out.print("RequestDisk = {}\n", 1'000'000 + dice_.below(600'000'000));
    out.print("Work = {}\n", 10'000'000'000 + dice_.below(1 + dice_.below(900'000'000'000)));
    out.print("Home = {}\n", dice_.below(600));
    if (kind_ != Kind::kScattered) return;
    for (const char* name : {"DataEast", "DataNorth", "InputMb", "Haste"})
      out.print("{} = {}.25\n", name, dice_.below(1000));
    out.print("Reach = {}\n", 10'000 + dice_.below(500'000));
    out.print("Budget = {}\n", 1'000'000 + dice_.below(200'000'000));
  }

  Writer& pool_;
  Kind kind_;
  Draws& dice_ = pool_.dice();
};

}  // namespace

void write_grid(Writer& pool) { KernelShape(pool, Kind::kGrid).write(); }
void write_campus(Writer& pool) { KernelShape(pool, Kind::kCampus).write(); }
void write_fragmented(Writer& pool) { KernelShape(pool, Kind::kFragmented).write(); }
void write_scattered(Writer& pool) { KernelShape(pool, Kind::kScattered).write(); }

}  // namespace updraft::bench
