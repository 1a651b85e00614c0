#include <fmt/format.h>

#include <algorithm>

#include "matchmaker/cli/explain/views.hpp"
#include "matchmaker/cli/format/phrases.hpp"

namespace updraft::cli {
namespace {

using explain::Clause;
using explain::IdleCause;
using explain::Repair;
using plan::Side;

constexpr std::size_t kLongestQuote = 90;

std::string in_backticks(std::string_view text) { return '`' + shortened(text, kLongestQuote) + '`'; }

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
                                        : in_backticks(repair.subject + " = " + repair.text);
    case Repair::Kind::kUnquote: return in_backticks(repair.subject + " = " + repair.text) + " without the quotes";
    case Repair::Kind::kRewrite: return in_backticks(repair.text);
    default: return "dropping " + in_backticks(repair.subject);
  }
}

/// Such as "2 free GPUs" or "no free core".
std::string phrase_for(const explain::FreeResource& resource) {
  const classad::Name name = resource.name;
  const bool is_in_bytes = name == "Memory" || name == "Disk";
  std::string noun = name == "Cpus" ? "cores" : std::string(resource.name);
  if ((name == "Cpus" || name == "GPUs") && resource.free <= 1) noun.pop_back();
  if (is_in_bytes) noun = name == "Memory" ? "MB of memory" : "KB of disk";
  std::string free = fmt::format("{} free {}", resource.free > 0 || is_in_bytes ? amount(resource.free) : "no", noun);
  if (!resource.is_short || resource.free <= 0) return free;
  return resource.free < resource.wanted
             ? fmt::format("{} (the job would take {})", free, amount(resource.wanted))
             : fmt::format("{} (but too few pass the job's Require{})", free, resource.name);
}

class SentenceWriter {
 public:
  explicit SentenceWriter(const ExplainedJob& job) : job_(job) {}

  [[nodiscard]] std::string predicate() const {
    switch (explanation_.diagnosis.cause) {
      case IdleCause::kMatched: return matched();
      case IdleCause::kNotIdle: return not_idle();
      case IdleCause::kNoSlotFits: return no_slot_fits() + advice("");
      case IdleCause::kSlotsRefuse:
        return explanation_.diagnosis.subject.empty() ? slots_refuse() + advice("only their owners can change that")
                                                      : slots_closed();
      case IdleCause::kSlotsBusy: return slots_busy();
      case IdleCause::kFairShare: return fair_share();
      case IdleCause::kCeiling: return ceiling();
      case IdleCause::kGroupQuota: return group_quota();
      case IdleCause::kConcurrencyLimit: return concurrency_limit();
      case IdleCause::kCap:
        return fmt::format(
            "is held back by the cap `{}`; it waits until past usage has aged, or that line of UPDRAFT_MAUI_CONFIG "
            "changes",
            explanation_.diagnosis.subject);
      default: return constraint();
    }
  }

 private:
  [[nodiscard]] const std::string& name() const { return job_.submitter(explanation_.submitter); }
  [[nodiscard]] const negotiation::SubmitterOutcome& record() const {
    return decisions_.submitters[explanation_.submitter];
  }

  [[nodiscard]] classad::Value own(const char* attribute) const {
    return evaluator_.evaluate({.kind = classad::Expr::Kind::kReference, .name = attribute}, explanation_.job.ad(0),
                               {});
  }

  [[nodiscard]] std::string usage() const {
    return fmt::format("{} in use and {} more matched in this cycle", amount(record().usage),
                       amount(record().starting));
  }

  [[nodiscard]] std::string advice(std::string_view otherwise) const {
    if (!explanation_.suggestions.empty()) return "; " + sentence_for(explanation_.suggestions.front(), explanation_);
    return otherwise.empty() ? "" : fmt::format("; {}", otherwise);
  }

  [[nodiscard]] std::string matched() const {
    const std::size_t index = explanation_.match.value_or(0);
    const pool::CandidateSlot& candidate = inputs_.pool.candidates[decisions_.matches[index].candidate];
    if (const std::string first = job_.inquiry.fates.started[index].front().job.id.text(); first != job_.id()) {
      return fmt::format("is matched: it will start on what job {} leaves of {}", first, candidate.name);
    }
    return fmt::format("is matched to {}{}", candidate.name,
                       candidate.holder.empty() ? "" : ", where it preempts " + candidate.holder);
  }

  [[nodiscard]] std::string not_idle() const {
    const auto after = [&](const char* lead, const char* attribute) {
      return own(attribute).is_string() ? lead + shortened(own(attribute).as_string(), 200) : "";
    };
    switch (classad::truncate(own("JobStatus").number_or(0))) {
      case 1:
        return fmt::format("is in the {} universe, whose jobs this negotiator does not match",
                           pool::unmatched_universe(own("JobUniverse")));
      case 2: return "is not idle: it is running" + after(" on ", "RemoteHost");
      case 3: return "is not idle: it has been removed";
      case 4: return "is not idle: it has completed";
      case 5:
        return fmt::format("is not idle: it is held{}; `condor_release {}` lets it run",
                           after(", for the reason: ", "HoldReason"), job_.arguments());
      case 6: return "is not idle: it is sending back its output";
      case 7: return fmt::format("is not idle: it is suspended; `condor_continue {}` lets it run", job_.arguments());
      default: return "is not idle: its JobStatus is not one of HTCondor's";
    }
  }

  [[nodiscard]] std::string no_slot_fits() const {
    const std::size_t slots = explanation_.match_inputs.slots.size();
    if (slots == 0)
      return inputs_.pool.excluded_slots > 0 ? "fits no slot, and NEGOTIATOR_SLOT_CONSTRAINT leaves out all"
                                             : "fits no slot, since the pool has none";
    for (const auto& [ad, fault] : inputs_.demand.faults) {
      if (ad == inputs_.watched.value_or(negotiation::Watched()).ad)
        return fmt::format("is left out for its {}: {}", fault->attribute.spelling(), fault->diagnostic.cause);
    }
    if (const auto& runaways = explanation_.runaways;
        !runaways.empty() &&
        (explanation_.diagnosis.subject == explain::kRunaway || runaways.front().attribute == "Requirements")) {
      return fmt::format("fits no slot: its {} {}", runaways.front().attribute.spelling(),
                         runaways.front().kind == pool::Runaway::Kind::kCircular
                             ? "refers to itself without end"
                             : "takes too long to evaluate, and must be made simpler");
    }
    if (const std::string& fault = explanation_.funnel.inner_fault; !fault.empty())
      return "fits no slot: " + shortened(fault, 3 * kLongestQuote);
    std::vector<std::string> clauses;
    for (const Clause& clause : explanation_.funnel.clauses) {
      if (clause.side == Side::kJob && clause.passing() == 0)
        return fmt::format("fits no slot: {} is true of 0 of {}", in_backticks(clause.text), slots);
    }
    for (const Clause* clause : explanation_.funnel.conflict) clauses.push_back(in_backticks(clause->text));
    return fmt::format("fits no slot: {} are true together of 0 of {}", fmt::join(clauses, " and "), slots);
  }

  [[nodiscard]] std::string slots_refuse() const {
    const kernels::SlotSet& fitting = explanation_.funnel.fitting;
    const auto refusals = [&](const Clause& clause) { return (clause.failing & fitting).size(); };
    const auto worst = std::ranges::max_element(explanation_.funnel.clauses, {}, refusals);
    if (worst == explanation_.funnel.clauses.end()) return "is refused by the slots that fit it";
    return fmt::format("fits {}, and is refused there: on {}, {} in {} is not true", counted(fitting.size(), "slot"),
                       refusals(*worst), in_backticks(worst->text), worst->attribute);
  }

  [[nodiscard]] std::string slots_closed() const {
    const explain::ClosedSlots closed(explanation_.slots);
    const bool is_offline = explanation_.diagnosis.subject == explain::kOffline;
    std::vector<SlotId> slots;
    (explanation_.funnel.matching & (is_offline ? closed.offline : closed.draining)).for_each<SlotId>([&](SlotId slot) {
      slots.push_back(slot);
    });
    const std::string first = slots.empty() ? "" : job_.slot_name(slots.front());
    if (is_offline)
      return fmt::format(
          "is accepted only by slots that are offline, such as {}; it waits until such a machine is switched on",
          first);
    return fmt::format(
        "is accepted only by slots that are draining, such as {}; it waits until draining ends, or `condor_drain "
        "-cancel {}` "
        "ends it now",
        first, shell_word(first.substr(first.find('@') + 1)));
  }

  [[nodiscard]] std::string next_cycle(CandidateId candidate) const {
    return fmt::format(
        "waits for the next cycle: {} has room for it, but is matched only once in a cycle, and went to an earlier job",
        inputs_.pool.candidates[candidate].name);
  }

  [[nodiscard]] std::string slots_busy() const {
    if (explanation_.with_room_left) return next_cycle(*explanation_.with_room_left);
    if (const std::vector<std::string>& to_drain = explanation_.to_drain; !to_drain.empty()) {
      std::vector<std::string> free;
      for (const explain::FreeResource& resource : explanation_.free_there)
        free.insert(resource.is_short ? free.end() : free.begin(), phrase_for(resource));
      return fmt::format(
          "waits for room: {}, and {} would fit it without the jobs that run there; `condor_drain {}` frees one",
          free.empty() ? "no slot has enough free"
                       : fmt::format("{} has {}", to_drain.front(), fmt::join(free, " and ")),
          counted(to_drain.size(), "partitionable slot"),
          shell_word(to_drain.front().substr(to_drain.front().find('@') + 1)));
    }
    std::size_t taken = 0;
    for (const explain::Taker& taker : explanation_.takers) taken += taker.slots;
    const bool might_preempt = explanation_.held_by_others > 0 && !inputs_.policy.has_share_trees();
    const char* knob = inputs_.policy.considers_preemption
                           ? ", unless PREEMPTION_REQUIREMENTS or a slot's Rank lets it preempt one"
                           : ", since NEGOTIATOR_CONSIDER_PREEMPTION is off";
    return fmt::format(
        "matches {}, and none is left for it: {} in use, and {} taken by jobs ahead of it in this cycle; it waits for "
        "a job to end{}",
        counted(explanation_.funnel.matching.size(), "slot"), explanation_.held_by_own + explanation_.held_by_others,
        taken, might_preempt ? knob : "");
  }

  [[nodiscard]] std::string quota_knob(policy::GroupId id) const {
    const policy::Group& group = inputs_.policy.groups[id];
    return fmt::format("GROUP_QUOTA_{}{}", group.is_static ? "" : "DYNAMIC_", group.name);
  }

  /// Why others came first, and what would change that.
  [[nodiscard]] std::string order_of_turns() const {
    const auto is_by_tree = [&](const pool::CandidateSlot& candidate) {
      return explanation_.usable.contains(candidate.slot) &&
             inputs_.policy.partitions[candidate.partition].has_share_tree();
    };
    if (inputs_.policy.has_share_trees() && std::ranges::any_of(inputs_.pool.candidates, is_by_tree)) {
      return fmt::format(
          "{} has {}; `updraft userprio --shares` shows the shares, which UPDRAFT_SHARE_TREE or UPDRAFT_MAUI_CONFIG "
          "sets",
          name(), usage());
    }
    bool is_within_group = explanation_.takers.empty() || record().group == policy::kRootGroup;
    for (const auto& [other, slots] : explanation_.takers) {
      if (other == explanation_.submitter) continue;
      is_within_group = is_within_group || decisions_.submitters[other].group == record().group;
      if (const double floor = decisions_.submitters[other].floor; floor > decisions_.submitters[other].usage) {
        return fmt::format("{} is below its floor of {}, and so comes first; `condor_userprio -setfloor` changes that",
                           job_.submitter(other), amount(floor));
      }
    }
    if (!is_within_group) {
      const policy::GroupId other = decisions_.submitters[explanation_.takers.front().submitter].group;
      const bool can_lower = other != policy::kRootGroup && other != record().group;
      return fmt::format("other groups came first, by GROUP_SORT_EXPR; change that order{}",
                         can_lower ? ", or lower " + quota_knob(other) : "");
    }
    return fmt::format(
        "{}{} comes after others, with {}; `condor_userprio -setfactor {} N`, with N below {}, gives it more", name(),
        job_.priority_of(explanation_.submitter), usage(), shell_word(name()), amount(record().factor));
  }

  [[nodiscard]] std::string fair_share() const {
    if (explanation_.with_room_left) return next_cycle(*explanation_.with_room_left);
    return fmt::format("waits for its turn at {}: {}", counted(explanation_.usable.size(), "slot"), order_of_turns());
  }

  [[nodiscard]] std::string ceiling() const {
    return fmt::format("{}would take {} past its ceiling of {}, with {}; `condor_userprio -setceil {} N` raises it",
                       own("RequestCpus").number_or(1) > 1
                           ? fmt::format("needs {} cores, and ", amount(own("RequestCpus").number_or(1)))
                           : "",
                       name(), amount(record().ceiling.value_or(0)), usage(), shell_word(name()));
  }

  /// A quota above the job's own group binds too, once it is used up.
  [[nodiscard]] std::string group_quota() const {
    if (record().group == policy::kRootGroup) {
      return fmt::format(
          "is in no group, and the groups' quotas leave such jobs {}; lower those, or submit with an accounting_group",
          amount(decisions_.groups[policy::kRootGroup].quota));
    }
    policy::GroupId top = record().group;
    std::vector<std::string> knobs;
    for (policy::GroupId id = top; id != policy::kRootGroup; id = inputs_.policy.groups[id].parent) {
      if (!decisions_.groups[id].is_used_up) continue;
      top = id;
      knobs.insert(knobs.begin(), quota_knob(id));
    }
    const policy::Group& group = inputs_.policy.groups[top];
    const negotiation::GroupOutcome& outcome = decisions_.groups[top];
    const bool is_own = top == record().group &&
                        outcome.subtree_starting + outcome.subtree_usage < outcome.subtree_quota &&
                        !group.children.empty();
    return fmt::format(
        "is held back by the quota of the group {}, which is {}{}, with {} in use and {} more matched in this cycle; "
        "raise {}{}",
        group.name, amount(outcome.subtree_quota),
        is_own ? fmt::format(" and leaves its own submitters {}", amount(outcome.quota)) : "",
        amount(outcome.subtree_usage), amount(outcome.subtree_starting),
        knobs.empty() ? quota_knob(top) : fmt::to_string(fmt::join(knobs, " and ")),
        group.accepts_surplus || knobs.size() > 1 ? "" : ", or set GROUP_ACCEPT_SURPLUS_" + group.name + " = true");
  }

  [[nodiscard]] std::string concurrency_limit() const {
    const std::string limit(explanation_.diagnosis.subject);
    const auto used = decisions_.concurrency.find(limit);
    return fmt::format("needs more of the concurrency limit {} than is left: {} of {} are taken; raise {}_LIMIT", limit,
                       amount(used != decisions_.concurrency.end() ? used->second : 0),
                       amount(inputs_.policy.concurrency.of(limit)), base::upper(limit));
  }

  [[nodiscard]] std::string constraint() const {
    const policy::Policy& policy = inputs_.policy;
    const std::string_view knob = explanation_.diagnosis.subject;
    if (knob == "SkipMatchmaking") return "is left out, since its schedd sets SkipMatchmaking in the submitter's ad";
    const bool is_of_slots = knob == "NEGOTIATOR_SLOT_CONSTRAINT";
    const auto& expression = is_of_slots                           ? policy.slot_constraint
                             : knob == "NEGOTIATOR_JOB_CONSTRAINT" ? policy.job_constraint
                                                                   : policy.submitter_constraint;
    return fmt::format("{} left out by {}, which is {}; change that knob",
                       is_of_slots ? "matches only slots that are" : "is", knob,
                       in_backticks(expression ? expression->source : ""));
  }

  const ExplainedJob& job_;
  const explain::Explanation& explanation_ = job_.explanation;
  const negotiation::Inputs& inputs_ = job_.inquiry.inputs;
  const negotiation::Decisions& decisions_ = job_.inquiry.decisions;
  mutable classad::Evaluator evaluator_{inputs_.globals};
};

}  // namespace

std::string sentence_for(const ExplainedJob& job) {
  return fmt::format("Job {} {}.", job.id(), SentenceWriter(job).predicate());
}

std::string sentence_for(const explain::Suggestion& suggestion, const explain::Explanation& explanation) {
  const auto phrases = base::mapped(suggestion.repairs, [](const Repair& repair) { return phrase_for(repair); });
  return fmt::format("{} fits {} ({} free after this cycle)", fmt::join(phrases, ", plus "),
                     counted(suggestion.matching.size(), "slot"),
                     (suggestion.matching & explanation.still_free).size());
}

std::string command_for(const explain::Suggestion& suggestion, const ExplainedJob& job) {
  std::string command = "condor_qedit " + job.arguments();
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
  for (const Clause* clause : funnel.conflict) clauses.push_back(in_backticks(clause->text));
  if (!clauses.empty())
    remarks.push_back(fmt::format("These pass alone and never together: {}.", fmt::join(clauses, " and ")));
  return remarks;
}

}  // namespace updraft::cli
