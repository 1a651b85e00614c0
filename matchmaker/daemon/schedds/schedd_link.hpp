#pragma once

#include <atomic>
#include <future>
#include <thread>

#include "host/cedar/messages/ad_stream.hpp"
#include "matchmaker/daemon/collector/submitter_ads.hpp"
#include "matchmaker/pool/identity.hpp"

namespace updraft::daemon {

/// Jobs that follow each other in a submitter's queue and are in one autocluster, as a schedd sends them.
struct WireRequest {
  pool::JobId first_job;
  std::int64_t autocluster;
  std::int64_t priority;
  std::uint32_t count;
  std::uint32_t row;         ///< Of its ad, among those of its schedd.
  bool is_excluded = false;  ///< By the job constraint.
  bool may_follow_unseen = false;
};

/// What a schedd has answered for one submitter.
struct RequestList {
  std::vector<WireRequest> requests{};
  std::shared_ptr<const ads::Segment> ads{};
  bool has_failed = false;
};

/// One list from the start of a queue and the start of those of its jobs that pass the job constraint. A schedd gives a
/// slot's leftovers to the others too, so a cycle must know where they stand.
[[nodiscard]] std::vector<WireRequest> in_queue_order(std::vector<WireRequest> all,
                                                      std::span<const WireRequest> admitted);

/// What a schedd is told of one request: that it may claim a slot, or why not.
struct MatchReply {
  const WireRequest* request;
  std::string claim_id{};  ///< Empty for a rejection.
  std::function<cedar::WireAd()> slot{};
  std::string reason{};
};

/// One cycle's or one quick round's conversation with one schedd: first its submitters' requests, and later the
/// replies. No failure of the schedd's is thrown. It costs the submitters that it hits, and goes to the log.
class ScheddLink {
 public:
  /// `submitters` are at one schedd.
  ScheddLink(std::shared_ptr<const Site> site, std::vector<SubmitterAd> submitters, Log& log);

  /// On a thread of its own. It asks for the submitters at `indices`. `attributes` are those by which the schedd must
  /// tell jobs apart. Once the thread has ended it may be called again. Until then, only `wait`, `address` and
  /// `is_reached` may.
  void start_taking_requests(std::vector<std::uint32_t> indices, const std::string& attributes,
                             cedar::Clock::time_point deadline);
  /// True once the thread has ended. False as soon as the schedd has been silent for `longest_silence`.
  [[nodiscard]] bool wait(Duration longest_silence);
  /// By submitter. Returns for each whether they were sent.
  [[nodiscard]] std::vector<bool> deliver(std::span<const std::vector<MatchReply>> replies);

  [[nodiscard]] std::span<const SubmitterAd> submitters() const { return submitters_; }
  /// Of those that were last asked for, in that order.
  [[nodiscard]] std::vector<RequestList> take_lists() { return std::exchange(lists_, {}); }
  /// How long the schedd took to give the last requests, or to take the replies.
  [[nodiscard]] Duration cost() const { return cost_; }
  /// Whether it has taken our call.
  [[nodiscard]] bool is_reached() const { return is_reached_; }
  [[nodiscard]] const std::string& address() const { return submitters_.front().schedd.text; }
  /// While its requests were last taken.
  [[nodiscard]] Duration longest_silence() const { return longest_silence_; }
  [[nodiscard]] bool is_unresponsive() const { return is_unresponsive_; }
  /// The submitters for which a call has failed.
  [[nodiscard]] const std::set<std::string>& failed() const { return failed_; }

 private:
  enum class Jobs : bool { kAll, kAdmitted };

  void take_requests(std::span<const std::uint32_t> indices, cedar::Clock::time_point deadline);
  [[nodiscard]] std::vector<WireRequest> read_requests(cedar::Channel& channel, cedar::AdStream& ads);
  void note_answer();
  /// Starts a round for one submitter, and lets `talk` go on with it. False if that fails.
  bool hold_round(const SubmitterAd& submitter, Jobs jobs, const std::function<void(cedar::Channel&)>& talk);
  cedar::Channel& open_round(const SubmitterAd& submitter);
  void start_phase(cedar::Clock::time_point deadline);

  std::shared_ptr<const Site> site_;
  std::vector<SubmitterAd> submitters_;
  Log& log_;
  std::string attributes_;
  std::optional<cedar::Channel> channel_;
  cedar::Clock::time_point deadline_;
  std::size_t failures_ = 0;
  bool is_given_up_ = false;
  bool is_unresponsive_ = false;
  std::atomic<bool> is_reached_ = false;
  std::vector<RequestList> lists_;
  bool is_asking_ = true;
  std::optional<Duration> quickest_answer_;
  Duration cost_{};
  std::set<std::string> failed_;
  Duration longest_silence_{};
  std::atomic<cedar::Clock::time_point> last_answer_;
  std::future<void> end_;
  std::stop_token stop_;
  std::jthread thread_;  // The last member, so that it ends before the others do.
};

}  // namespace updraft::daemon
