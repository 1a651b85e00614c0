#include "matchmaker/daemon/publish/collector_updaters.hpp"

#include <condition_variable>
#include <thread>

#include "matchmaker/clients/queries.hpp"

namespace updraft::daemon {

using std::chrono::seconds;

class CollectorUpdaters::CollectorUpdater {
 public:
  CollectorUpdater(std::shared_ptr<const Site> site, cedar::Address collector, Log& log)
      : site_(std::move(site)),
        collector_(std::move(collector)),
        log_(log),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  void add(const std::vector<Update>& updates) {
    const std::scoped_lock lock(mutex_);
    for (const Update& update : updates) waiting_.insert_or_assign(update.subject, update);
    added_.notify_one();
  }

 private:
  using Batch = std::map<std::string, Update>;

  void run(const std::stop_token& stop) {
    constexpr seconds kPause{2};
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
      Batch batch = std::exchange(waiting_, {});
      lock.unlock();
      const bool has_arrived = deliver(batch);
      lock.lock();
      if (has_arrived) continue;
      waiting_.merge(batch);
      added_.wait_for(lock, stop, kPause, [] { return false; });
      if (stop.stop_requested()) return;
    }
  }

  bool deliver(const Batch& batch) try {
    constexpr seconds kLongestWait{5};
    constexpr seconds kLongestUpdate{600};
    const cedar::Timeouts timeouts{kLongestWait, cedar::Clock::now() + kLongestUpdate};
    cedar::Channel channel =
        site_->client.start(clients::located(collector_, site_->config), batch.begin()->second.command, timeouts);
    for (const auto& [subject, update] : batch) {
      if (subject != batch.begin()->first) channel.put(update.command);
      update.ad.write(channel).send();
    }
    if (!std::exchange(last_failure_, "").empty())
      log_.say("The collector {} takes our updates again.", collector_.text);
    return true;
  } catch (const std::exception& error) {
    if (std::exchange(last_failure_, error.what()) != error.what()) {
      log_.say("ERROR: cannot update the collector {}: {}. Will try again.", collector_.text, error.what());
    }
    return false;
  }

  std::shared_ptr<const Site> site_;
  cedar::Address collector_;
  Log& log_;
  std::string last_failure_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  Batch waiting_;
  std::jthread thread_;
};

CollectorUpdaters::CollectorUpdaters(const std::shared_ptr<const Site>& site, Log& log) {
  for (const cedar::Address& collector : site->collectors)
    updaters_.push_back(std::make_unique<CollectorUpdater>(site, collector, log));
}

CollectorUpdaters::~CollectorUpdaters() = default;

void CollectorUpdaters::send(const std::vector<Update>& updates) {
  for (const std::unique_ptr<CollectorUpdater>& updater : updaters_) updater->add(updates);
}

}  // namespace updraft::daemon
