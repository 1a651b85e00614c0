#include "tests/support/pools.hpp"

#include <fmt/core.h>

#include "host/config/reader.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "matchmaker/negotiation/negotiate.hpp"
#include "matchmaker/pool/jobs/queue.hpp"
#include "tests/support/files.hpp"

namespace updraft::testing {
namespace {

/// An ad in the long form, in which a later attribute replaces an earlier one.
std::string ad_of(const std::string& attributes) {
  std::map<std::string_view, std::string_view> lines;
  for (const std::string_view line : base::list_items(attributes, ";"))
    lines[base::trim(line.substr(0, line.find('=')))] = line;
  std::string ad;
  for (const auto& [name, line] : lines) ad.append(line).append("\n");
  return ad + '\n';
}

std::string short_name(const std::string& name) { return name.substr(0, name.find("@example.org")); }

Outcome outcome_of(const pool::Pool& slots, const pool::Queue& queue, const negotiation::Decisions& decisions) {
  Outcome outcome{{}, {}, {}, queue.autoclusters, decisions.reference_pairs};
  const auto name_of = [&](SubmitterId submitter) { return short_name(queue.demand.submitters[submitter].name); };
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> served;
  for (const negotiation::Match& match : decisions.matches) {
    std::size_t place = served[{match.submitter, match.request}]++;
    for (const pool::Request& earlier :
         std::span(queue.demand.submitters[match.submitter].requests).first(match.request))
      place += earlier.count;
    const pool::CandidateSlot& candidate = slots.candidates[match.candidate];
    outcome.matches.push_back({name_of(match.submitter), candidate.name, short_name(candidate.holder), match.weight,
                               match.cores.value_or(0), match.also_starts.size(),
                               queue.jobs[match.submitter][place].id.text()});
    outcome.weights[name_of(match.submitter)] += match.weight;
  }
  for (const negotiation::Rejection& rejection : decisions.rejections) {
    outcome.idle[name_of(rejection.submitter)][rejection.refusal.reason()] += rejection.jobs;
  }
  return outcome;
}

}  // namespace

PoolTexts& PoolTexts::add_slots(int count, std::string_view extra) {
  for (int i = 0; i < count; ++i) {
    slots += ad_of(fmt::format(R"(Name = "s{:04}"; Cpus = 1; Memory = 4096; SlotID = 1; State = "Unclaimed"; Rank = 0;
                                  CurrentRank = 0; Requirements = true; {})",
                               slot_count++, extra));
  }
  return *this;
}

PoolTexts& PoolTexts::add_jobs(std::string_view submitter, int count, std::string_view extra) {
  ++cluster_count;
  for (int proc = 0; proc < count; ++proc) {
    jobs += ad_of(fmt::format(R"(ClusterId = {}; ProcId = {}; AccountingGroup = "{}"; User = "somebody@example.org";
                                 JobStatus = 1; RequestCpus = 1; Rank = 0; Requirements = Cpus >= RequestCpus; {})",
                              cluster_count, proc, submitter, extra));
  }
  return *this;
}

PoolTexts& PoolTexts::add_record(std::string_view submitter, double priority, std::string_view extra) {
  userprio += ad_of(
      fmt::format(R"(Name = "{}@example.org"; Priority = {}; PriorityFactor = 1000; {})", submitter, priority, extra));
  return *this;
}

config::Config config_of(std::string_view text) {
  config::Config config = policy::default_config();
  base::Diagnostics warnings;
  config::Reader(config, warnings).read_root(TempFile(text).path());
  return config;
}

void with_cycle(const PoolTexts& pool, const plan::Engine& engine, const CycleVisitor& visit) {
  base::Diagnostics warnings;
  const policy::Policy policy = policy::read_policy(config_of(pool.config), warnings);
  const classad::EvalGlobals globals(classad::Epoch{1'800'000'000}, &policy.user_maps);
  const accounting::SubmitterPriorities priorities =
      pool.userprio.empty() ? accounting::SubmitterPriorities()
                            : priorities_of(accounting::read_condor_records(TempFile(pool.userprio).path(),
                                                                            policy.factor_function(), warnings));
  const std::size_t threads = engine.workers.size();
  const pool::Snapshot taken =
      pool::take_snapshot({read_text(pool.slots, threads), read_text(pool.jobs, threads), read_text(pool.submitters)},
                          policy, globals, engine.workers);
  const negotiation::Inputs inputs{taken.pool, taken.queue.demand, policy, priorities, globals, &pool.histories};
  visit(inputs, taken.queue, negotiation::negotiate(inputs, engine));
}

Outcome negotiate(const PoolTexts& pool, const plan::Engine& engine) {
  Outcome outcome;
  with_cycle(pool, engine, [&](const auto& inputs, const auto& queue, const auto& decisions) {
    outcome = outcome_of(inputs.pool, queue, decisions);
  });
  return outcome;
}

void with_cycle(const PoolTexts& pool, const CycleVisitor& visit) {
  kernels::Workers workers(1);
  with_cycle(pool, {*kernels::make_cpu_backend(workers), workers}, visit);
}

Outcome negotiate(const PoolTexts& pool) {
  kernels::Workers workers(1);
  return negotiate(pool, {*kernels::make_cpu_backend(workers), workers});
}

}  // namespace updraft::testing
