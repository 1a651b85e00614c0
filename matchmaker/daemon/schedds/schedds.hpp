#pragma once

#include "matchmaker/daemon/schedds/schedd_link.hpp"
#include "matchmaker/daemon/schedds/slow_schedds.hpp"
#include "matchmaker/pool/jobs/demand.hpp"

namespace updraft::daemon {

/// All schedds of one cycle, each spoken to at the same time as the others.
class Schedds {
 public:
  /// Where one request of the demand came from.
  struct Origin {
    std::size_t schedd;
    std::size_t submitter;  ///< Among that schedd's.
    const SubmitterAd* ad;
    const WireRequest* request;
  };

  /// It borrows `slow` and `log`.
  Schedds(std::shared_ptr<const Site> site, const std::vector<SubmitterAd>& submitters, SlowSchedds& slow, Log& log);

  /// Asks them all at once. After `wait_for_requests` it may be called again.
  void ask_for_requests(const std::string& attributes, cedar::Clock::time_point deadline);
  /// Until each has answered or failed, or has been silent for too long.
  void wait_for_requests();
  /// Call it once, after the requests have been taken.
  [[nodiscard]] pool::Demand make_demand();
  /// By the indices that the demand has.
  [[nodiscard]] const Origin& origin_of(SubmitterId submitter, std::uint32_t request) const {
    return origins_[submitter][request];
  }

  void add(const Origin& origin, MatchReply reply) {
    replies_[origin.schedd][origin.submitter].push_back(std::move(reply));
  }
  void deliver();
  [[nodiscard]] bool was_delivered(const Origin& origin) const { return is_sent_[origin.schedd][origin.submitter]; }

  [[nodiscard]] std::set<std::string> failed_submitters() const;

 private:
  void add_submitter(const Origin& at_schedd, std::uint32_t first_row, pool::Submitter& submitter,
                     std::vector<std::uint32_t>& rows);

  std::shared_ptr<const Site> site_;
  SlowSchedds& slow_;
  Log& log_;
  std::vector<std::unique_ptr<ScheddLink>> links_;
  std::vector<std::vector<Origin>> origins_;
  std::vector<std::vector<std::vector<MatchReply>>> replies_;
  std::vector<std::vector<bool>> is_sent_;
};

}  // namespace updraft::daemon
