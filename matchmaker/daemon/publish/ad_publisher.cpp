#include "matchmaker/daemon/publish/ad_publisher.hpp"

#include "matchmaker/clients/queries.hpp"

namespace updraft::daemon {
namespace {

using cedar::Command;

/// No record is called this, and it sorts before them.
constexpr const char* kSelf = "";

Update withdrawal(const std::string& subject, Command command, std::string_view type, const std::string& name) {
  return {subject, command, clients::query_for(type, "Name == " + cedar::quoted(name)).set("Name", name)};
}

/// As HTCondor does, we let the ads of idle submitters lapse. Time alone changes their records, too.
bool is_news(const accounting::Record& record, const accounting::Record& before) {
  if (record.updated == before.updated) return record != before;
  return record.factor != before.factor || record.ceiling != before.ceiling || record.floor != before.floor ||
         record.in_use != before.in_use || record.accumulated != before.accumulated;
}

}  // namespace

void AdPublisher::set_site(const std::shared_ptr<const Site>& site, std::string address) {
  std::unique_ptr<CollectorUpdaters> former;  // Ends outside the lock, since it may have to wait.
  const std::scoped_lock lock(mutex_);
  if (site_ && site_->settings.name != site->settings.name) withdraw_locked();
  former = std::exchange(updaters_, std::make_unique<CollectorUpdaters>(site, log_));
  site_ = site;
  address_ = std::move(address);
}

void AdPublisher::add_cycle(CycleReport report) {
  const std::scoped_lock lock(mutex_);
  cycles_.push_front(report.figures);
  cycles_.resize(std::min(cycles_.size(), site_->settings.cycles_in_ad + 1));
  last_cycle_ = std::make_shared<CycleReport>(std::move(report));
}

void AdPublisher::publish_self() {
  const std::scoped_lock lock(mutex_);
  cedar::WireAd ad = negotiator_ad(*site_, address_, started_, cycles_);
  updaters_->send({{kSelf, Command::kUpdateNegotiator, ad.set("UpdateSequenceNumber", ++updates_)}});
}

void AdPublisher::publish_records() {
  const std::scoped_lock lock(mutex_);
  if (!site_->settings.advertises_accounting) return;
  accounting::Records records = store_.records();
  const accounting::Records& before = published_ ? *published_ : records;
  const Listing listing{*site_, records, *last_cycle_};
  std::vector<Update> updates;
  for (const auto& [name, record] : records) {
    const auto old = before.find(name);
    const bool is_wanted = record.is_group || record.ceiling || record.floor > 0 || record.in_use.slots > 0 ||
                           last_cycle_->submitters.contains(name) || old == before.end() ||
                           is_news(record, old->second);
    if (is_wanted && listing.shows(name))
      updates.push_back({name, Command::kUpdateAccounting, listing.ad_of(name).set("MyType", "Accounting")});
  }
  for (const auto& [name, record] : before) {
    if (!records.contains(name))
      updates.push_back(withdrawal(name, Command::kInvalidateAccounting, "Accounting", name));
  }
  for (Update& update : updates) update.ad.set("NegotiatorName", site_->settings.name);
  updaters_->send(updates);
  published_ = std::move(records);
}

void AdPublisher::withdraw() {
  const std::scoped_lock lock(mutex_);
  withdraw_locked();
}

void AdPublisher::withdraw_locked() {
  updaters_->send({withdrawal(kSelf, Command::kInvalidateNegotiator, "Negotiator", site_->settings.name)});
}

std::shared_ptr<const Site> AdPublisher::site() {
  const std::scoped_lock lock(mutex_);
  return site_;
}

std::shared_ptr<const CycleReport> AdPublisher::last_cycle() {
  const std::scoped_lock lock(mutex_);
  return last_cycle_;
}

cedar::WireAd AdPublisher::own_ad() {
  const std::scoped_lock lock(mutex_);
  return negotiator_ad(*site_, address_, started_, cycles_);
}

}  // namespace updraft::daemon
