#include "matchmaker/daemon/commands/services.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/classad/evaluator.hpp"

namespace updraft::daemon {
namespace {

using accounting::Change;
using accounting::Field;
using accounting::Records;
using cedar::Call;
using cedar::Command;
using cedar::Level;
using cedar::Types;
using cedar::WireAd;

/// The wire keeps 31 bits of a real, so that 1 arrives as 0.9999999995. This gives back what was typed.
double as_typed(double arrived) { return std::strtod(fmt::format("{:.8g}", arrived).c_str(), nullptr); }

/// Returns why nothing was changed, or else nothing. Only one command can pass that on to its caller.
std::string apply(const CommandContext& context, const Call& call, const AccountantStore::Edit& edit) try {
  const std::string author = fmt::format("{} from {}", call.caller.user, call.channel.socket().far().ip);
  std::vector<Change> changes;
  context.store.change(author, [&](Records& records) { return changes = edit(records); });
  context.events.post(Event::kAccountsChanged);
  context.publisher.publish_records();
  for (const Change& change : changes)
    context.log.say("{} changes the {} of {} from {} to {}", author, change.what, change.name, change.from, change.to);
  return "";
} catch (const base::InputError& error) {
  context.log.error(error.what());
  return error.what();
}

/// A name without a record gets one, since the caller cannot be asked whether it is meant.
std::string set_field(const CommandContext& context, const Call& call, const std::string& name, Field field,
                      double value) {
  const std::shared_ptr<const Site> site = context.publisher.site();
  return apply(context, call, [&](Records& records) {
    std::vector<Change> changes = create(records, name, site->policy.factor_function());
    const std::vector<std::string> near = changes.empty() ? std::vector<std::string>() : near_matches(records, name);
    changes.push_back(accounting::set(records, name, field, value, context.store.path()));
    if (!near.empty())
      context.log.say("WARNING: there was no record of {}; was {} meant?", name, fmt::join(near, " or "));
    return changes;
  });
}

enum class Encoding : bool { kInteger, kReal };

std::pair<std::string, double> name_and_number(cedar::Channel& channel, Encoding encoding) {
  std::string name(channel.get_string());
  const double value =
      encoding == Encoding::kReal ? as_typed(channel.get_real()) : static_cast<double>(channel.get_integer());
  channel.finish_reading();
  return {std::move(name), value};
}

std::string only_name(cedar::Channel& channel) {
  std::string name(channel.get_string());
  channel.finish_reading();
  return name;
}

cedar::Service setter(const CommandContext& context, Field field, Encoding encoding) {
  return {{Level::kAdministrator}, [=](const Call& call) {
            const auto [name, value] = name_and_number(call.channel, encoding);
            set_field(context, call, name, field, value);
          }};
}

/// The map `PRIORITY_FACTOR_AUTHORIZATION` may give a user the names that start in some way.
bool may_set_factor(const CommandContext& context, const Call& call, const std::string& name) {
  if (call.security.admits(Level::kAdministrator, call.caller, call.channel.socket().far().ip)) return true;
  const std::string starts = context.publisher.site()
                                 ->policy.user_maps.look_up("PRIORITY_FACTOR_AUTHORIZATION", call.caller.user)
                                 .value_or("");
  return call.caller.method && std::ranges::any_of(base::list_items(starts, ","),
                                                   [&](std::string_view start) { return name.starts_with(start); });
}

void set_factor(const CommandContext& context, const Call& call) {
  const auto [name, factor] = name_and_number(call.channel, Encoding::kReal);
  std::string fault =
      fmt::format("PERMISSION DENIED to {} for setting the priority factor of {}", call.caller.user, name);
  may_set_factor(context, call, name)
      ? static_cast<void>(fault = set_field(context, call, name, Field::kFactor, factor))
      : context.log.error(fault);
  WireAd reply;
  if (!fault.empty()) reply.set("ErrorString", fault.substr(0, fault.find('\n')));
  reply.set("ErrorCode", fault.empty() ? 0 : 1).write(call.channel).send();
}

std::vector<Change> manage_lease(const CommandContext& context, const WireAd& request, Field field,
                                 const char* attribute, Records& records) {
  const std::string name = request.string("Submitter");
  const std::string action = base::lower(request.string("Action"));
  if (action == "cancel") return {cancel_lease(records, name, field, context.store.path())};
  const std::optional<double> value = request.number(attribute);
  const std::optional<double> seconds = request.number("Duration");
  if (action != "set" || !value || !seconds) {
    throw base::InputError(base::Diagnostic{
        {"updraft"}, fmt::format("a lease needs the Action cancel, or set with {} and Duration", attribute)});
  }
  std::vector<Change> changes = create(records, name, context.publisher.site()->policy.factor_function());
  std::ranges::move(lease(records, name, field, *value, std::time(nullptr), *seconds, context.store.path()),
                    std::back_inserter(changes));
  return changes;
}

cedar::Service leaser(const CommandContext& context, Field field) {
  const char* attribute =
      std::ranges::find(accounting::kLeasable, field, &std::pair<Field, const char*>::first)->second;
  return {{Level::kAdministrator}, [=](const Call& call) {
            const WireAd request = WireAd::read(call.channel);
            call.channel.finish_reading();
            const std::string fault = apply(context, call, [&](Records& records) {
              return manage_lease(context, request, field, attribute, records);
            });
            WireAd reply;
            reply.set("Success", fault.empty()).set("ErrorString", fault.substr(0, fault.find('\n')));
            reply.write(call.channel).send();
          }};
}

void answer_query(cedar::Channel& channel, const std::vector<WireAd>& ads) {
  const WireAd query = WireAd::read(channel);
  channel.finish_reading();
  const classad::Expr* constraint = query.find("Requirements");
  const std::string projection = query.string("Projection");
  classad::Evaluator evaluator(classad::Epoch{std::time(nullptr)});
  double room = query.number("LimitResults").value_or(HUGE_VAL);
  for (const WireAd& ad : ads) {
    if (constraint != nullptr && !evaluator.evaluate(*constraint, ad, ad).is_true()) continue;
    if (--room < 0) break;
    WireAd projected;
    for (const std::string_view name : base::list_items(projection)) {
      if (!ad.source(name).empty()) projected.set_expression(name, ad.source(name));
    }
    (projection.empty() ? ad : projected).write(channel.put(1));
  }
  channel.put(0).send();
}

cedar::Service lister(const CommandContext& context, void (*answer)(cedar::Channel&, const Listing&)) {
  return {{Level::kRead}, [=](const Call& call) {
            answer(call.channel, {*context.publisher.site(), context.store.records(), *context.publisher.last_cycle()});
          }};
}

template <Listing::Groups kGroups>
void list_numbered(cedar::Channel& channel, const Listing& listing) {
  listing.numbered(kGroups).write(channel, Types::kOmitted).send();
}

void list_records(cedar::Channel& channel, const Listing& listing) {
  std::vector<WireAd> ads;
  for (const auto& [name, record] : listing.records) {
    if (listing.shows(name)) ads.push_back(listing.ad_of(name));
  }
  answer_query(channel, ads);
}

void list_resources(cedar::Channel& channel, const Listing& listing) {
  resource_list(listing.last_cycle, only_name(channel)).write(channel, Types::kOmitted).send();
}

cedar::Service order(const CommandContext& context, Event event) {
  return {{Level::kAdministrator}, [=](const Call&) { context.events.post(event); }, true};
}

cedar::Service editor(const CommandContext& context,
                      Change (*edit)(Records&, const std::string& name, const std::string& file)) {
  return {{Level::kAdministrator}, [=](const Call& call) {
            const std::string name = only_name(call.channel);
            apply(context, call,
                  [&](Records& records) { return std::vector{edit(records, name, context.store.path())}; });
          }};
}

Change reset_one(Records& records, const std::string& name, const std::string& file) {
  return reset_usage(records, name, std::time(nullptr), file);
}

}  // namespace

cedar::Services negotiator_services(const CommandContext& context) {
  const auto reset_all_usage = [=](const Call& call) {
    apply(context, call, [&](Records& records) {
      return base::mapped(records,
                          [&](const auto& entry) { return reset_one(records, entry.first, context.store.path()); });
    });
  };
  return {
      {Command::kGetPriority, lister(context, list_numbered<Listing::Groups::kApart>)},
      {Command::kGetPriorityRollup, lister(context, list_numbered<Listing::Groups::kRolledUp>)},
      {Command::kQueryAccounting, lister(context, list_records)},
      {Command::kGetResourceList, lister(context, list_resources)},
      {Command::kQueryNegotiators,
       {{Level::kRead}, [=](const Call& call) { answer_query(call.channel, {context.publisher.own_ad()}); }}},

      {Command::kSetCeiling, setter(context, Field::kCeiling, Encoding::kInteger)},
      {Command::kSetFloor, setter(context, Field::kFloor, Encoding::kInteger)},
      {Command::kManageCeiling, leaser(context, Field::kCeiling)},
      {Command::kManageFloor, leaser(context, Field::kFloor)},
      {Command::kManagePriorityFactor, leaser(context, Field::kFactor)},
      {Command::kSetPriority, setter(context, Field::kRealPriority, Encoding::kReal)},
      {Command::kSetAccumulatedUsage, setter(context, Field::kUsage, Encoding::kReal)},
      {Command::kSetBeginTime, setter(context, Field::kUsageBegan, Encoding::kInteger)},
      {Command::kSetLastTime, setter(context, Field::kLastUsed, Encoding::kInteger)},
      {Command::kSetPriorityFactor, {{Level::kWrite}, [=](const Call& call) { set_factor(context, call); }}},
      {Command::kResetUsage, editor(context, reset_one)},
      {Command::kDeleteUser, editor(context, accounting::remove)},
      {Command::kResetAllUsage, {{Level::kAdministrator}, reset_all_usage, true}},

      {Command::kReschedule,
       {{Level::kDaemon, Level::kAdvertiseSchedd, Level::kAdministrator},
        [=](const Call&) { context.events.post(Event::kReschedule); }}},
      {Command::kReconfigure, order(context, Event::kReconfigure)},
      {Command::kReconfigureFully, order(context, Event::kReconfigure)},
      {Command::kOffGraceful, order(context, Event::kStop)},
      {Command::kOffFast, order(context, Event::kStopFast)},
  };
}

}  // namespace updraft::daemon
