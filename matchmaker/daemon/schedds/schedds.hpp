#pragma once

#include "matchmaker/daemon/schedds/known_requests.hpp"
#include "matchmaker/daemon/schedds/slow_schedds.hpp"
#include "matchmaker/pool/jobs/demand.hpp"

namespace updraft::daemon {

/// All schedds of one cycle or quick round, each spoken to at the same time as the others.
class Schedds {
 public:
  /// Where one request of the demand came from.
  struct Origin {
    std::size_t schedd;
    std::size_t submitter;  ///< Among that schedd's.
    const SubmitterAd* ad;
    const WireRequest* request;
  };

  using Choice = std::function<bool(const SubmitterAd&)>;

  /// It borrows `slow`, `known` and `log`.
  Schedds(std::shared_ptr<const Site> site, const std::vector<SubmitterAd>& submitters, SlowSchedds& slow,
          KnownRequests& known, Log& log);

  /// Asks them all at once, for the chosen submitters that have idle jobs. After `wait_for_requests` it may be called
  /// again. False if there are none.
  bool ask_for_requests(const std::string& attributes, cedar::Clock::time_point deadline, const Choice& is_chosen);
  /// Until each has answered or failed, or has been silent for too long. True if any answer is news.
  bool wait_for_requests();
  /// Whether its requests have been asked for in this cycle or round.
  [[nodiscard]] bool was_asked(const SubmitterAd& ad) const { return asked_.contains({ad.schedd.text, ad.name}); }
  void forget_who_was_asked() { asked_.clear(); }
  /// From all known requests. It and its origins are good until requests are taken again.
  [[nodiscard]] pool::Demand make_demand();
  /// By the indices that the demand has.
  [[nodiscard]] const Origin& origin_of(SubmitterId submitter, std::uint32_t request) const {
    return origins_[submitter][request];
  }

  void add(const Origin& origin, MatchReply reply) {
    if (!reply.claim_id.empty()) known_.note_match(*origin.ad);
    replies_[origin.schedd][origin.submitter].push_back(std::move(reply));
  }
  void deliver();
  [[nodiscard]] bool was_delivered(const Origin& origin) const { return is_sent_[origin.schedd][origin.submitter]; }

  [[nodiscard]] std::set<std::string> failed_submitters() const;

 private:
  [[nodiscard]] std::vector<std::uint32_t> wait_for_the_quick();
  bool take_answers(ScheddLink& link, std::span<const std::uint32_t> chosen);
  void add_submitter(const Origin& at_schedd, std::uint32_t first_row, pool::Submitter& submitter,
                     std::vector<std::uint32_t>& rows);

  std::shared_ptr<const Site> site_;
  SlowSchedds& slow_;
  KnownRequests& known_;
  Log& log_;
  std::vector<std::unique_ptr<ScheddLink>> links_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> awaited_;  // By schedd, its submitters.
  std::set<std::pair<std::string, std::string>> asked_;
  std::set<std::string> unanswered_;
  std::vector<std::vector<Origin>> origins_;
  std::vector<std::vector<std::vector<MatchReply>>> replies_;
  std::vector<std::vector<bool>> is_sent_;
};

}  // namespace updraft::daemon
