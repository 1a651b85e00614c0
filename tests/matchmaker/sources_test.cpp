// The daemon's whole cycle, between a collector and a schedd that we play, against the same pool in files.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "matchmaker/daemon/cycle/live_cycle.hpp"
#include "tests/support/command.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/peers.hpp"
#include "tests/support/random_pools.hpp"
#include "tests/support/site.hpp"

namespace updraft::testing {
namespace {

using cedar::Command;
using cedar::WireAd;
using Matches = std::multiset<std::pair<int, std::string>>;  // Of a cluster and a slot.

std::vector<WireAd> wire_ads(std::string_view texts) {
  std::vector<WireAd> ads;
  for (; !texts.empty(); texts.remove_prefix(texts.find("\n\n") + 2)) {
    WireAd& ad = ads.emplace_back();
    for (const std::string_view line : base::list_items(texts.substr(0, texts.find("\n\n")), "\n"))
      ad.set_expression(cedar::Attribute::parse(line).name, cedar::Attribute::parse(line).source);
  }
  return ads;
}

std::string submitter_of(const WireAd& job) {
  return job.string("AccountingGroup") + job.string("User").substr(job.string("User").find('@'));
}

/// Sends one request for each idle cluster, and notes the matches that it gets.
class PlayedSchedd {
 public:
  explicit PlayedSchedd(std::string_view jobs) : jobs_(wire_ads(jobs)) {}

  /// Like a real one, it cuts each job's weight to an integer.
  std::vector<WireAd> submitter_ads(double weight_of_core) const {
    std::map<std::string, WireAd> by_name;
    for (const WireAd& job : jobs_) {
      WireAd& ad = by_name[submitter_of(job)].set("Name", submitter_of(job)).set("ScheddName", "schedd");
      const std::string count = job.number("JobStatus") == 1 ? "IdleJobs" : "RunningJobs";
      const double weight = std::trunc(job.number("RequestCpus").value_or(1) * weight_of_core);
      ad.set(count, ad.number(count).value_or(0) + 1).set("ScheddIpAddr", peer_.address().text);
      ad.set("Weighted" + count, ad.number("Weighted" + count).value_or(0) + weight);
    }
    std::vector<WireAd> ads;
    for (const auto& [name, ad] : by_name) ads.push_back(ad);
    return ads;
  }

  Matches finish() {
    static_cast<void>(peer_.finish());
    return matches_;
  }

 private:
  void send_requests(cedar::Channel& channel, const std::string& submitter) {
    for (WireAd job : jobs_) {
      if (submitter_of(job) != submitter || job.number("JobStatus") != 1 || job.number("ProcId") != 0) continue;
      std::string kind;
      for (const char* name : {"RequestCpus", "Near", "Requirements", "Rank", "ConcurrencyLimits"})
        kind.append(job.source(name)) += ';';
      const auto count = std::ranges::count(jobs_, job.source("ClusterId"),
                                            [](const WireAd& other) { return other.source("ClusterId"); });
      job.set("AutoClusterId", autoclusters_.try_emplace(kind, autoclusters_.size()).first->second);
      job.set("_condor_RESOURCE_COUNT", count).write(channel.put(Command::kJobInfo)).send();
    }
    channel.put(Command::kNoMoreJobs).send();
  }

  /// Until the negotiator hangs up.
  [[noreturn]] void negotiate(cedar::Channel& channel) {
    channel.allow_bytes(SIZE_MAX);
    for (std::string submitter = WireAd::read(channel).string("Owner");;) {
      channel.finish_reading();
      const auto command = static_cast<Command>(channel.get_integer());
      if (command == Command::kNegotiate) submitter = WireAd::read(channel).string("Owner");
      if (command == Command::kSendRequestList && channel.get_integer() > 0) send_requests(channel, submitter);
      if (command == Command::kRejectedWithReason || command == Command::kPermissionAndAd)
        static_cast<void>(channel.get_string());
      if (command != Command::kPermissionAndAd) continue;
      const WireAd slot = WireAd::read(channel);
      matches_.emplace(slot.number("_condor_RESOURCE_CLUSTER").value_or(0), slot.string("Name"));
    }
  }

  std::vector<WireAd> jobs_;
  std::map<std::string, std::size_t> autoclusters_;
  Matches matches_;
  Peer peer_{security_of("ALLOW_NEGOTIATOR = *"),
             {{Command::kNegotiate,
               {{cedar::Level::kNegotiator}, [this](const cedar::Call& call) { negotiate(call.channel); }}}}};
};

cedar::Service answering_with(std::vector<WireAd> answer) {
  return {{cedar::Level::kRead}, [ads = std::move(answer)](const cedar::Call& call) {
            static_cast<void>(WireAd::read(call.channel));
            call.channel.finish_reading();
            for (const WireAd& ad : ads) ad.write(call.channel.put(1));
            call.channel.put(0).send();
          }};
}

std::vector<WireAd> claim_ads(std::vector<WireAd> slots) {
  for (WireAd& slot : slots) {
    std::string ids;
    for (int claim = 0; claim < 8; ++claim) ids += fmt::format("{}#{} ", slot.string("Name"), claim);
    slot = WireAd().set("Name", slot.string("Name")).set("ClaimIdList", ids);
  }
  return slots;
}

Matches matches_of_daemon(const PoolTexts& pool) {
  PlayedSchedd schedd(pool.jobs);
  const std::size_t weighed = pool.config.find("SLOT_WEIGHT = Cpus * ");
  const double weight_of_core = weighed != std::string::npos ? std::stod(pool.config.substr(weighed + 21)) : 1;
  const Peer collector(security_of("ALLOW_READ = *"),
                       {{Command::kQueryCollectors, answering_with({})},
                        {Command::kQuerySubmitters, answering_with(schedd.submitter_ads(weight_of_core))},
                        {Command::kQueryClaims, answering_with(claim_ads(wire_ads(pool.slots)))},
                        {Command::kQuerySlots, answering_with(wire_ads(pool.slots))}});
  const TempFolder folder;
  base::Diagnostics warnings;
  const auto site =
      site_of(fmt::format("{}COLLECTOR_HOST = {}\nSPOOL = {}", pool.config, collector.address().text, folder / ""));
  daemon::Log log({folder / "log"});
  daemon::AccountantStore store(folder / "state", *site, log);
  store.change("", [&](accounting::Records& records) {
    records = accounting::read_condor_records(folder.write("userprio", pool.userprio), site->policy.factor_function(),
                                              warnings);
    return std::vector<accounting::Change>();
  });
  kernels::Workers workers(2);
  const std::unique_ptr<kernels::Backend> backend = kernels::make_cpu_backend(workers);
  const daemon::CycleReport report = daemon::LiveCycles(store, log, {*backend, workers}).run(site, nullptr);
  EXPECT_THAT(report.figures.failed_submitters, ::testing::IsEmpty()) << content_of(folder / "log");
  return schedd.finish();
}

Matches matches_of_files(const PoolTexts& pool) {
  const TempFolder folder;
  const Finished finished = updraft({"negotiate", "--json", "--slots", folder.write("slots", pool.slots), "--jobs",
                                     folder.write("jobs", pool.jobs), "--config", folder.write("config", pool.config),
                                     "--userprio", folder.write("userprio", pool.userprio)});
  Matches matches;
  for (const Json& match : Json::parse(finished.out)["matches"])
    matches.emplace(std::stoi(match["job"]), match["slot"]);
  return matches;
}

TEST(Sources, TheDaemonDecidesAsTheFilesDo) {
  std::size_t matches = 0;
  for (std::uint64_t seed = 500; seed < 500 + seeds(25); ++seed) {
    const PoolTexts pool = random_pool(seed);
    const Matches of_files = matches_of_files(pool);
    EXPECT_EQ(matches_of_daemon(pool), of_files) << "seed " << seed << '\n' << pool.config;
    matches += of_files.size();
  }
  EXPECT_GT(matches, 1000U);
}

}  // namespace
}  // namespace updraft::testing
