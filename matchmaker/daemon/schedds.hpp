#pragma once

#include <deque>

#include "kernels/workers.hpp"
#include "matchmaker/daemon/schedd_link.hpp"
#include "matchmaker/snapshot/demand.hpp"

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

  /// By a schedd's address, for how many cycles in a row it has not answered.
  using Silences = std::map<std::string, std::size_t>;

  /// It borrows `site` and `log`.
  Schedds(const Site& site, std::vector<SubmitterAd> submitters, const Silences& silences, Log& log);

  void take_requests(const std::string& attributes, cedar::Clock::time_point deadline);
  /// Call it once, after the requests have been taken.
  [[nodiscard]] snapshot::Demand make_demand();
  /// By the indices that the demand has.
  [[nodiscard]] const Origin& origin_of(std::uint32_t submitter, std::uint32_t request) const {
    return origins_[submitter][request];
  }

  void add(const Origin& origin, Verdict verdict) {
    verdicts_[origin.schedd][origin.submitter].push_back(std::move(verdict));
  }
  void deliver();
  [[nodiscard]] bool was_delivered(const Origin& origin) const { return is_sent_[origin.schedd][origin.submitter]; }

  [[nodiscard]] std::set<std::string> failed_submitters() const;
  [[nodiscard]] Silences silences_after(Silences before) const;

 private:
  void add_seat(const Origin& seat, std::uint32_t first_row, snapshot::Submitter& submitter,
                std::vector<std::uint32_t>& rows);

  const Site& site_;
  std::vector<SubmitterAd> submitters_;
  std::deque<ScheddLink> links_;
  std::unique_ptr<kernels::Workers> threads_;
  std::vector<std::vector<Origin>> origins_;
  std::vector<std::vector<std::vector<Verdict>>> verdicts_;
  std::vector<std::vector<bool>> is_sent_;
};

}  // namespace updraft::daemon
