#pragma once

#include "matchmaker/accounting/record.hpp"
#include "matchmaker/clients/slot_fetcher.hpp"

namespace updraft::clients {

/// Reads from a running pool what its tools would print. It needs READ rights only, and changes nothing.
class PoolReader {
 public:
  /// Takes the first of `collectors` that knows any slot, and fetches those as `fetch_slots` does.
  /// Throws `cedar::WireError` if none answers, as do the other functions.
  PoolReader(config::Config config, const config::Setting& collectors, const policy::Policy* policy,
             base::Diagnostics& warnings);

  [[nodiscard]] const ads::AdList& slots() const { return slots_; }
  [[nodiscard]] ads::AdList submitters() const;
  /// Of all schedds at once. One that fails is left out, with a warning.
  [[nodiscard]] ads::AdList jobs(std::string_view constraint) const;
  /// The negotiator's, or else what it has last told the collector.
  [[nodiscard]] accounting::Records records(const accounting::FactorFor& factor_for) const;

 private:
  [[nodiscard]] std::optional<ads::AdList> listing_of(const cedar::WireAd& negotiator) const;

  config::Config config_;
  base::Diagnostics& warnings_;
  std::unique_ptr<cedar::Client> client_;
  std::unique_ptr<AdSource> collector_;
  ads::AdList slots_;
};

}  // namespace updraft::clients
