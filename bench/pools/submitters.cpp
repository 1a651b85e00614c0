#include "bench/pools/submitters.hpp"

#include <numeric>

namespace updraft::bench {
namespace {

Ad cluster_ad(const Writer& pool, const Submitter& submitter, std::size_t cluster, std::size_t submitted) {
  Ad ad = {{"MyType", quoted("Job")},
           {"TargetType", quoted("Machine")},
           {"ClusterId", cluster},
           {"JobStatus", 1},
           {"JobUniverse", 5},
           {"JobPrio", 0},
           {"QDate", submitted},
           {"EnteredCurrentStatus", submitted},
           {"ServerTime", pool.now()},
           {"Owner", quoted("{}", submitter.owner)},
           {"User", quoted("{}@example.org", submitter.owner)},
           {"Cmd", quoted("/bin/true")},
           {"Iwd", quoted("/tmp")},
           {"ShouldTransferFiles", quoted("YES")},
           {"WhenToTransferOutput", quoted("ON_EXIT")},
           {"ImageSize", 100},
           {"DiskUsage", 100},
           {"NumJobStarts", 0},
           {"RequestCpus", 1},
           {"Rank", 0.0}};
  if (!submitter.group.empty()) {
    ad.set({{"AccountingGroup", quoted("{}", submitter.name())},
            {"AcctGroup", quoted("{}", submitter.group)},
            {"AcctGroupUser", quoted("{}", submitter.owner)}});
  }
  return ad;
}

std::vector<std::size_t> cluster_sizes(Draws& dice, const Queue& queue) {
  std::vector<double> weights(queue.clusters);
  for (double& weight : weights) weight = dice.heavy_tailed();
  const double whole = std::accumulate(weights.begin(), weights.end(), 0.0);
  const auto spare = static_cast<double>(queue.jobs - queue.clusters);
  std::vector<std::size_t> sizes;
  for (const double weight : weights) sizes.push_back(1 + static_cast<std::size_t>(std::round(spare * weight / whole)));
  return sizes;
}

}  // namespace

std::vector<std::string> numbered(std::string_view prefix, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t number = 0; number < count; ++number) names.push_back(fmt::format("{}{}", prefix, number));
  return names;
}

std::vector<std::string> add_groups(Writer& pool, const std::string& parent, std::vector<std::string> names) {
  const std::size_t millionths = 999'999 / names.size();  // Rounded down, since a sum above 1 is warned of.
  for (std::string& name : names) {
    if (!parent.empty()) name.insert(0, parent + '.');
    pool.configure(fmt::format("GROUP_QUOTA_DYNAMIC_{} = 0.{:06}", name, millionths));
  }
  pool.configure("GROUP_NAMES = $(GROUP_NAMES) " + joined(names, ", "));
  return names;
}

std::vector<Submitter> add_submitters(Writer& pool, std::size_t count, const std::vector<std::string>& groups) {
  Draws& dice = pool.dice();
  std::vector<Submitter> submitters;
  for (const std::string& owner : numbered("user", count)) {
    submitters.push_back({owner, groups.empty() ? "" : dice.any_of(groups)});
    const std::size_t least = std::size_t{500} << dice.below(10);
    pool.add_priority(submitters.back().name(), dice.between(least, 2 * least));
  }
  return submitters;
}

std::string requirements(std::vector<std::string> wishes) {
  wishes.emplace_back(R"((TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && )"
                      "(TARGET.Memory >= RequestMemory) && (TARGET.Cpus >= RequestCpus) && (TARGET.HasFileTransfer)");
  return joined(wishes, " && ");
}

void add_queue(Writer& pool, const std::vector<Submitter>& submitters, const Queue& queue) {
  constexpr std::size_t kDay = 86'400;
  const std::vector<std::size_t> sizes = cluster_sizes(pool.dice(), queue);
  for (std::size_t cluster = 1; cluster <= sizes.size(); ++cluster) {
    const Submitter& submitter = pool.dice().favourite_of(submitters);
    const std::size_t submitted = pool.now() - kDay + kDay * cluster / sizes.size();
    Ad shared = cluster_ad(pool, submitter, cluster, submitted);
    shared.take(queue.of_cluster(submitter));
    for (std::size_t proc = 0; proc < sizes[cluster - 1]; ++proc) {
      Ad job = shared;
      job.take(queue.of_job());
      job.set({{"ProcId", proc},
               {"Args", quoted("part{}", proc)},
               {"GlobalJobId", quoted("ap.example.org#{}.{}#{}", cluster, proc, submitted)}});
      pool.add_job(job.lines());
    }
  }
}

}  // namespace updraft::bench
