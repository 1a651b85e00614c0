#include <fmt/format.h>

#include <algorithm>

#include "matchmaker/cli/explain_views.hpp"
#include "matchmaker/cli/phrases.hpp"

namespace updraft::cli {
namespace {

using explain::Cause;
using explain::Clause;
using explain::Repair;
using plan::Side;

constexpr std::size_t kLongestQuote = 90;

std::string quoted(std::string_view text) { return '`' + shortened(text, kLongestQuote) + '`'; }

std::string phrase_for(const Repair& repair) {
  switch (repair.kind) {
    case Repair::Kind::kLower:
      return fmt::format("{} of {}{}", repair.subject, repair.text, repair.text == "1" ? "" : " or less");
    case Repair::Kind::kAppend:
      return fmt::format("adding \"{} to {}", repair.text.substr(repair.text.rfind(',') + 1), repair.subject);
    case Repair::Kind::kRaise: return fmt::format("{} of {} or more", repair.subject, repair.text);
    case Repair::Kind::kDefine: return fmt::format("setting {}", repair.subject);
    case Repair::Kind::kSet:
      return repair.text == "undefined" ? "leaving out " + repair.subject
                                        : quoted(repair.subject + " = " + repair.text);
    case Repair::Kind::kRewrite: return quoted(repair.text);
    default: return "dropping " + quoted(repair.subject);
  }
}

class Speaker {
 public:
  explicit Speaker(const ExplainedJob& job) : job_(job) {}

  [[nodiscard]] std::string predicate() const {
    switch (explanation_.verdict.cause) {
      case Cause::kMatched: return matched();
      case Cause::kNotIdle: return not_idle();
      case Cause::kNoSlotFits: return no_slot_fits() + advice("");
      case Cause::kSlotsRefuse: return slots_refuse() + advice("only their owners can change that");
      case Cause::kSlotsBusy: return slots_busy();
      case Cause::kFairShare: return fair_share();
      case Cause::kCeiling: return ceiling();
      case Cause::kGroupQuota: return group_quota();
      case Cause::kConcurrencyLimit: return concurrency_limit();
      default: return constraint();
    }
  }

 private:
  [[nodiscard]] const std::string& name() const { return job_.submitter(explanation_.submitter); }
  [[nodiscard]] const cycle::SubmitterOutcome& standing() const {
    return decisions_.submitters[explanation_.submitter];
  }

  [[nodiscard]] classad::Value own(const char* attribute) const {
    return evaluator_.evaluate({.kind = classad::Expr::Kind::kReference, .name = attribute}, explanation_.job.ad(0),
                               {});
  }

  template <class Counts>
  [[nodiscard]] double granted(const Counts& counts) const {
    double weight = 0;
    for (const cycle::Grant& grant : decisions_.grants) weight += counts(grant.submitter) ? grant.weight : 0;
    return weight;
  }

  [[nodiscard]] std::string usage() const {
    return fmt::format("{} in use and {} more matched in this cycle", amount(standing().usage),
                       amount(granted([&](std::uint32_t id) { return id == explanation_.submitter; })));
  }

  [[nodiscard]] std::string advice(std::string_view otherwise) const {
    if (!explanation_.suggestions.empty()) return "; " + sentence_for(explanation_.suggestions.front(), explanation_);
    return otherwise.empty() ? "" : fmt::format("; {}", otherwise);
  }

  [[nodiscard]] std::string matched() const {
    const std::size_t index = explanation_.grant.value_or(0);
    const snapshot::Offer& offer = inputs_.pool.offers[decisions_.grants[index].offer];
    if (const std::string first = job_.inquiry.fates.started[index].front().job.id.text(); first != job_.id()) {
      return fmt::format("is matched: it will start on what job {} leaves of {}", first, offer.name);
    }
    return fmt::format("is matched to {}{}", offer.name,
                       offer.holder.empty() ? "" : ", where it preempts " + offer.holder);
  }

  [[nodiscard]] std::string not_idle() const {
    const auto after = [&](const char* lead, const char* attribute) {
      return own(attribute).is_string() ? lead + shortened(own(attribute).as_string(), 200) : "";
    };
    switch (classad::truncate(own("JobStatus").number_or(0))) {
      case 1:
        return fmt::format("is in the {} universe, whose jobs this negotiator does not match",
                           snapshot::unmatched_universe(own("JobUniverse")));
      case 2: return "is not idle: it is running" + after(" on ", "RemoteHost");
      case 3: return "is not idle: it has been removed";
      case 4: return "is not idle: it has completed";
      case 5:
        return fmt::format("is not idle: it is held{}; `condor_release {}` lets it run",
                           after(", for the reason: ", "HoldReason"), job_.id());
      case 6: return "is not idle: it is sending back its output";
      case 7: return fmt::format("is not idle: it is suspended; `condor_continue {}` lets it run", job_.id());
      default: return "is not idle: its JobStatus is not one of HTCondor's";
    }
  }

  [[nodiscard]] std::string no_slot_fits() const {
    const std::size_t slots = explanation_.market.slots.size();
    if (slots == 0) return "fits no slot, since the pool has none";
    std::vector<std::string> clauses;
    for (const Clause& clause : explanation_.funnel.clauses) {
      if (clause.side == Side::kJob && clause.passing() == 0)
        return fmt::format("fits no slot: none of the {} passes {}", slots, quoted(clause.text));
    }
    for (const Clause* clause : explanation_.funnel.conflict) clauses.push_back(quoted(clause->text));
    return fmt::format("fits no slot: none of the {} passes {} together", slots, fmt::join(clauses, " and "));
  }

  [[nodiscard]] std::string slots_refuse() const {
    const kernels::SlotSet& fitting = explanation_.funnel.fitting;
    const auto refusals = [&](const Clause& clause) { return (clause.failing & fitting).size(); };
    const auto worst = std::ranges::max_element(explanation_.funnel.clauses, {}, refusals);
    if (worst == explanation_.funnel.clauses.end()) return "is refused by the slots that fit it";
    return fmt::format("fits {}, and is refused there: on {} by {} in {}", counted(fitting.size(), "slot"),
                       refusals(*worst), quoted(worst->text), worst->attribute);
  }

  [[nodiscard]] std::string slots_busy() const {
    const std::vector<std::string>& to_drain = explanation_.to_drain;
    if (!to_drain.empty()) {
      return fmt::format("waits for room: no slot has enough free, and {} would without the jobs that run there",
                         counted(to_drain.size(), "partitionable slot")) +
             advice(fmt::format("`condor_drain {}` frees one",
                                shell_word(to_drain.front().substr(to_drain.front().find('@') + 1))));
    }
    const std::size_t matching = explanation_.funnel.matching.size();
    std::size_t taken = 0;
    for (const explain::Taker& taker : explanation_.takers) taken += taker.slots;
    const char* remedy = !explanation_.verdict.subject.empty() ? "PREEMPTION_REQUIREMENTS forbids preempting them"
                         : taken < matching && !inputs_.policy.considers_preemption
                             ? "NEGOTIATOR_CONSIDER_PREEMPTION is off, so it waits for a job to end"
                             : "it waits for a job to end";
    return fmt::format(
        "matches {}, and none is left for it: {} in use, and {} taken by jobs ahead of it in this cycle; {}",
        counted(matching, "slot"), matching - std::min(taken, matching), taken, remedy);
  }

  [[nodiscard]] std::string raising_of_quota() const {
    const policy::Group& group = inputs_.policy.groups[standing().group];
    return fmt::format("raise GROUP_QUOTA_{}{}", group.is_static ? "" : "DYNAMIC_", group.name);
  }

  [[nodiscard]] std::string fair_share() const {
    const auto is_by_tree = [&](const snapshot::Offer& offer) {
      return explanation_.usable.contains(offer.slot) &&
             !std::holds_alternative<shares::CondorRules>(inputs_.policy.partitions[offer.partition].rules);
    };
    const std::string slots = counted(explanation_.usable.size(), "slot");
    if (!inputs_.policy.partitions.empty() && std::ranges::any_of(inputs_.pool.offers, is_by_tree)) {
      return fmt::format(
          "waits for its turn at {}: {} has {}; `updraft userprio --shares` shows the shares, which UPDRAFT_SHARE_TREE "
          "or UPDRAFT_MAUI_CONFIG sets",
          slots, name(), usage());
    }
    const auto is_of_own_group = [&](const explain::Taker& taker) {
      return taker.submitter != explanation_.submitter &&
             decisions_.submitters[taker.submitter].group == standing().group;
    };
    if (standing().group != policy::kRootGroup && !explanation_.takers.empty() &&
        std::ranges::none_of(explanation_.takers, is_of_own_group)) {
      return fmt::format(
          "waits for its turn at {}: other groups took them, in the order of GROUP_SORT_EXPR, and {} has {} in use of "
          "its quota of {}; {}",
          slots, inputs_.policy.groups[standing().group].name, amount(decisions_.groups[standing().group].usage),
          amount(decisions_.groups[standing().group].quota), raising_of_quota());
    }
    return fmt::format(
        "waits for its turn at {}: at priority {:.2f}, {} comes after others, with {}; `condor_userprio -setfactor "
        "{} N`, with N below {}, gives it more",
        slots, standing().priority, name(), usage(), shell_word(name()), amount(standing_of(inputs_, name()).factor));
  }

  [[nodiscard]] std::string ceiling() const {
    return fmt::format("would take {} past its ceiling of {}, with {}; `condor_userprio -setceil {} N` raises it",
                       name(), amount(standing().ceiling.value_or(0)), usage(), shell_word(name()));
  }

  [[nodiscard]] std::string group_quota() const {
    const policy::GroupId id = standing().group;
    const policy::Group& group = inputs_.policy.groups[id];
    const std::string remedy =
        id == policy::kRootGroup
            ? "that is what GROUP_NAMES' quotas leave, so lower those or submit with an accounting_group"
            : raising_of_quota() +
                  (group.accepts_surplus ? "" : ", or set GROUP_ACCEPT_SURPLUS_" + group.name + " = true");
    return fmt::format(
        "is held back by the quota of the group {}, which is {}, with {} in use and {} more matched in this cycle; {}",
        group.name, amount(decisions_.groups[id].quota), amount(decisions_.groups[id].usage),
        amount(granted([&](std::uint32_t submitter) { return decisions_.submitters[submitter].group == id; })), remedy);
  }

  [[nodiscard]] std::string concurrency_limit() const {
    const std::string limit(explanation_.verdict.subject);
    const auto used = decisions_.concurrency.find(limit);
    return fmt::format("needs more of the concurrency limit {} than is left: {} of {} are taken; raise {}_LIMIT", limit,
                       amount(used != decisions_.concurrency.end() ? used->second : 0),
                       amount(inputs_.policy.concurrency.of(limit)), text::upper(limit));
  }

  [[nodiscard]] std::string constraint() const {
    const policy::Policy& policy = inputs_.policy;
    const std::string_view knob = explanation_.verdict.subject;
    const bool is_of_slots = knob == "NEGOTIATOR_SLOT_CONSTRAINT";
    const auto& expression = is_of_slots                           ? policy.slot_constraint
                             : knob == "NEGOTIATOR_JOB_CONSTRAINT" ? policy.job_constraint
                                                                   : policy.submitter_constraint;
    return fmt::format("{} left out by {}, which is {}; change that knob",
                       is_of_slots ? "matches only slots that are" : "is", knob,
                       quoted(expression ? expression->source : ""));
  }

  const ExplainedJob& job_;
  const explain::Explanation& explanation_ = job_.explanation;
  const cycle::Inputs& inputs_ = job_.inquiry.inputs;
  const cycle::Decisions& decisions_ = job_.inquiry.decisions;
  mutable classad::Evaluator evaluator_{inputs_.world};
};

}  // namespace

std::string sentence_for(const ExplainedJob& job) {
  return fmt::format("Job {} {}.", job.id(), Speaker(job).predicate());
}

std::string sentence_for(const explain::Suggestion& suggestion, const explain::Explanation& explanation) {
  std::vector<std::string> phrases;
  std::ranges::transform(suggestion.repairs, std::back_inserter(phrases), phrase_for);
  return fmt::format("{} fits {} ({} free)", fmt::join(phrases, " with "), counted(suggestion.matching.size(), "slot"),
                     (suggestion.matching & explanation.still_free).size());
}

std::string command_for(const explain::Suggestion& suggestion, const ExplainedJob& job) {
  const std::string schedd =
      job.inquiry.queue.demand.schedds.size() > 1 ? snapshot::schedds_of(job.explanation.job).distinct.front() : "";
  std::string command = "condor_qedit " + (schedd.empty() ? "" : "-name " + shell_word(schedd) + ' ') + job.id();
  for (const auto& [name, source] : suggestion.attributes) command += fmt::format(" {} {}", name, shell_word(source));
  return command;
}

std::vector<std::string> remarks_on(const explain::Funnel& funnel) {
  std::vector<std::string> remarks;
  for (const auto& [name, nearest] : funnel.unknown) {
    remarks.push_back(fmt::format("No slot defines {}.{}", name,
                                  nearest.empty() ? "" : fmt::format(" The nearest spelling is {}.", nearest)));
  }
  std::vector<std::string> clauses;
  for (const Clause* clause : funnel.conflict) clauses.push_back(quoted(clause->text));
  if (!clauses.empty())
    remarks.push_back(fmt::format("These pass alone and never together: {}.", fmt::join(clauses, " and ")));
  return remarks;
}

}  // namespace updraft::cli
