#include "matchmaker/daemon/schedds/schedd_link.hpp"

#include <algorithm>

#include "host/cedar/error.hpp"

namespace updraft::daemon {
namespace {

using cedar::Channel;
using cedar::Clock;
using cedar::Command;

/// Of one schedd in one cycle.
constexpr std::size_t kMostBytes = std::size_t{1} << 30U;
/// A schedd hangs up on a submitter that it no longer has, so a few failures say nothing of the rest.
constexpr std::size_t kMostFailures = 8;

void write_replies(Channel& channel, const std::vector<MatchReply>& replies) {
  for (const MatchReply& reply : replies) {
    const WireRequest& request = *reply.request;
    if (reply.claim_id.empty()) {
      std::string reason = reply.reason;
      std::ranges::replace(reason, '|', '/');
      channel.put(Command::kRejectedWithReason)
          .put(fmt::format("{} |{}|{}|", reason, request.autocluster, request.first_job.text()))
          .send();
      continue;
    }
    cedar::WireAd slot = reply.slot();
    slot.set("_condor_RESOURCE_CLUSTER", request.first_job.cluster)
        .set("_condor_RESOURCE_PROC", request.first_job.proc);
    slot.write(channel.put(Command::kPermissionAndAd).put(reply.claim_id)).send();
  }
  channel.put(Command::kEndNegotiate).send();
}

}  // namespace

ScheddLink::ScheddLink(std::shared_ptr<const Site> site, std::vector<SubmitterAd> submitters, Log& log)
    : site_(std::move(site)), submitters_(std::move(submitters)), log_(log) {}

void ScheddLink::start_taking_requests(std::vector<std::uint32_t> indices, const std::string& attributes,
                                       Clock::time_point deadline) {
  attributes_ = attributes;
  last_answer_ = Clock::now();
  std::packaged_task<void(std::stop_token)> task([this, asked = std::move(indices), deadline](std::stop_token stop) {
    stop_ = std::move(stop);
    take_requests(asked, deadline);
  });
  end_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

bool ScheddLink::wait(Duration longest_silence) {
  while (end_.valid() && end_.wait_until(last_answer_.load() + longest_silence) != std::future_status::ready) {
    if (Clock::now() >= last_answer_.load() + longest_silence) return false;
  }
  if (end_.valid()) end_.get();
  return true;
}

void ScheddLink::note_answer() {
  const Clock::time_point now = Clock::now();
  longest_silence_ = std::max(longest_silence_, now - last_answer_.exchange(now));
}

void ScheddLink::start_phase(Clock::time_point deadline) {
  cost_ = {};
  deadline_ = std::min(deadline, Clock::now() + site_->settings.most_per_schedd);
  if (channel_) channel_->allow_bytes(kMostBytes);
}

Channel& ScheddLink::open_round(const SubmitterAd& submitter) {
  const cedar::Timeouts timeouts{site_->settings.schedd_timeout,
                                 std::min(deadline_, Clock::now() + site_->settings.most_per_submitter), &stop_};
  if (channel_ && channel_->socket().is_quiet()) {
    channel_->socket().set_timeouts(timeouts);
    return channel_->put(Command::kNegotiate);
  }
  Channel& channel =
      channel_.emplace(site_->client.start(submitter.schedd, Command::kNegotiate, timeouts, submitter.capability));
  channel.allow_bytes(kMostBytes >> failures_);
  is_reached_ = true;
  return channel;
}

bool ScheddLink::hold_round(const SubmitterAd& submitter, Jobs jobs, const std::function<void(Channel&)>& talk) {
  cedar::WireAd header;
  header.set("Owner", submitter.name_at_schedd).set("SubmitterTag", submitter.tag).set("AutoClusterAttrs", attributes_);
  header.set("NegotiatorName", site_->settings.name);
  if (const auto& constraint = site_->policy.job_constraint; constraint && jobs == Jobs::kAdmitted)
    header.set_expression("NegotiatorJobConstraint", constraint->source);
  try {
    if (!is_given_up_) {
      const Clock::time_point start = Clock::now();
      Channel& channel = open_round(submitter);
      header.write(channel).send();
      talk(channel);
      // A schedd does not answer replies, but it prepares for them as it does for its requests.
      const Duration taken = Clock::now() - start;
      if (is_asking_) quickest_answer_ = std::min(quickest_answer_.value_or(taken), taken);
      cost_ += std::max(taken, quickest_answer_.value_or(taken));
      return true;
    }
  } catch (const cedar::WireError& error) {
    is_unresponsive_ = dynamic_cast<const cedar::Unresponsive*>(&error) != nullptr;
    is_given_up_ = is_unresponsive_ || !channel_ || ++failures_ == kMostFailures;
    channel_.reset();
    note_answer();
    if (stop_.stop_requested()) return false;
    log_.say("ERROR: the schedd {} {} failed for {}: {}.{}", submitter.schedd_name, submitter.schedd.text,
             submitter.name, error.what(), is_given_up_ ? " Its submitters wait for the next cycle." : "");
  }
  failed_.insert(submitter.name);
  return false;
}

std::vector<bool> ScheddLink::deliver(std::span<const std::vector<MatchReply>> replies) {
  is_asking_ = false;
  start_phase(Clock::time_point::max());
  std::vector<bool> is_sent(submitters_.size());
  for (std::size_t index = 0; index < submitters_.size(); ++index) {
    if (replies[index].empty()) continue;
    is_sent[index] = hold_round(submitters_[index], Jobs::kAdmitted,
                                [&](Channel& channel) { write_replies(channel, replies[index]); });
  }
  channel_.reset();
  return is_sent;
}

}  // namespace updraft::daemon
