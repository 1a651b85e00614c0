#include "matchmaker/clients/pool_reader.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "host/cedar/error.hpp"
#include "kernels/workers.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "matchmaker/clients/host_facts.hpp"

namespace updraft::clients {

using cedar::Command;
using cedar::WireAd;

PoolReader::PoolReader(config::Config config, const config::Setting& collectors, const policy::Policy* policy,
                       base::Diagnostics& warnings)
    : config_(std::move(config)), warnings_(warnings) {
  add_host_facts(config_);
  const auto read_credentials = [files = cedar::CredentialFiles(config_, ::geteuid() != 0)] { return files.read(); };
  client_ = std::make_unique<cedar::Client>(std::make_shared<cedar::Security>(config_, read_credentials, warnings));
  const policy::Knobs knobs(config_);
  const cedar::Timeouts timeouts{knobs.timeout("QUERY_TIMEOUT"),
                                 cedar::Clock::now() + knobs.duration("NEGOTIATOR_MAX_TIME_PER_CYCLE")};
  std::string failures;
  for (const cedar::Address& address : collector_addresses(collectors, config_)) {
    try {
      const AdSource source(*client_, located(address, config_), timeouts);
      slots_ = fetch_slots(source, policy);
      collector_ = std::make_unique<AdSource>(source);
      if (!slots_.empty()) break;
    } catch (const cedar::WireError& error) {
      failures += fmt::format("{}the collector {}: {}", failures.empty() ? "" : "; ", address.text, error.what());
    }
  }
  if (!collector_) throw cedar::WireError(failures);
  if (!failures.empty()) warnings.push_back({{"updraft"}, failures});
}

ads::AdList PoolReader::submitters() const {
  return collector_->table(Command::kQuerySubmitters, query_for("Submitter"));
}

ads::AdList PoolReader::jobs(std::string_view constraint) const {
  constexpr std::size_t kMostAtOnce = 16;
  // Unlike schedd ads, submitter ads also come from the schedds that flock here.
  std::map<std::string, std::string> addresses;
  for (const WireAd& ad : collector_->ads(Command::kQuerySubmitters,
                                          query_for("Submitter").set("Projection", "ScheddName ScheddIpAddr"))) {
    addresses[ad.string("ScheddName")] = ad.string("ScheddIpAddr");
  }
  const std::vector<std::pair<std::string, std::string>> schedds(addresses.begin(), addresses.end());
  ads::Segments segments(schedds.size());
  std::vector<std::string> failures(schedds.size());
  kernels::Workers(std::min(kMostAtOnce, schedds.size())).for_each(schedds.size(), [&](std::size_t index) {
    try {
      segments[index] = collector_->other(cedar::Address::parse(schedds[index].second)).jobs(constraint);
    } catch (const cedar::WireError& error) {
      failures[index] = error.what();
    }
  });
  std::vector<std::uint32_t> jobs;
  for (std::uint32_t index = 0, row = 0; index < schedds.size(); ++index) {
    if (!segments[index]) {
      warnings_.push_back({{schedds[index].first}, "this schedd's jobs are left out: " + failures[index]});
      continue;
    }
    for (const std::size_t summary = row + segments[index]->size() - 1; row < summary; ++row) jobs.push_back(row);
    ++row;
  }
  std::erase(segments, nullptr);
  return ads::AdList(std::move(segments)).select(jobs);
}

std::optional<ads::AdList> PoolReader::listing_of(const WireAd& negotiator) const try {
  return collector_->other(cedar::Address::parse(negotiator.string("MyAddress")))
      .table(Command::kQueryAccounting, query_for("Accounting"));
} catch (const cedar::WireError& error) {
  warnings_.push_back({{negotiator.string("Name")},
                       fmt::format("this negotiator does not answer ({}), so the priorities are the collector's, which "
                                   "has only those of recent submitters",
                                   error.what())});
  return std::nullopt;
}

accounting::Records PoolReader::records(const accounting::FactorFor& factor_for) const {
  std::vector<WireAd> negotiators = collector_->ads(Command::kQueryNegotiators, query_for("Negotiator"));
  const std::string wanted = config_.value("NEGOTIATOR_NAME", config_.value("FULL_HOSTNAME"));
  std::ranges::sort(negotiators, {}, [&](const WireAd& ad) {
    const std::string name = ad.string("Name");
    return std::pair(name != wanted && !name.starts_with(wanted + '@'), name);
  });
  if (negotiators.empty()) {
    warnings_.push_back({{collector_->address().text}, "the pool has no negotiator, so every submitter counts as new"});
    return {};
  }
  const std::string name = negotiators.front().string("Name");
  if (negotiators.size() > 1) {
    warnings_.push_back({{collector_->address().text},
                         "the pool has several negotiators, and the priorities are those of " + name,
                         "set NEGOTIATOR_NAME for another's"});
  }
  std::optional<ads::AdList> listing = listing_of(negotiators.front());
  if (!listing)
    listing = collector_->table(Command::kQueryAccounting,
                                query_for("Accounting", "NegotiatorName == " + cedar::quoted(name)));
  return accounting::records_in(*listing, factor_for);
}

}  // namespace updraft::clients
