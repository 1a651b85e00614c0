#include "matchmaker/daemon/services.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/classad/evaluator.hpp"

namespace updraft::daemon {
namespace {

using accounting::Book;
using accounting::Change;
using accounting::Field;
using cedar::Call;
using cedar::Command;
using cedar::Level;
using cedar::Types;
using cedar::WireAd;

/// The wire keeps 31 bits of a real, so that 1 arrives as 0.9999999995. This gives back what was typed.
double as_typed(double arrived) { return std::strtod(fmt::format("{:.8g}", arrived).c_str(), nullptr); }

/// Returns why nothing was changed, or else nothing. Only one command can pass that on to its caller.
std::string apply(const Desk& desk, const Call& call, const AccountantStore::Edit& edit) try {
  const std::string author = fmt::format("{} from {}", call.caller.user, call.channel.socket().far().ip);
  std::vector<Change> changes;
  desk.store.change(author, [&](Book& book) { return changes = edit(book); });
  desk.bulletin.publish_records();
  for (const Change& change : changes)
    desk.log.say("{} changes the {} of {} from {} to {}", author, change.what, change.name, change.from, change.to);
  return "";
} catch (const text::InputError& error) {
  desk.log.error(error.what());
  return error.what();
}

/// A name without a record gets one, since the caller cannot be asked whether it is meant.
std::string set_field(const Desk& desk, const Call& call, const std::string& name, Field field, double value) {
  const std::shared_ptr<const Site> site = desk.bulletin.site();
  return apply(desk, call, [&](Book& book) {
    std::vector<Change> changes = create(book, name, site->policy.factor_function());
    const std::vector<std::string> near = changes.empty() ? std::vector<std::string>() : near_matches(book, name);
    changes.push_back(accounting::set(book, name, field, value, desk.store.path()));
    if (!near.empty()) desk.log.say("WARNING: there was no record of {}; was {} meant?", name, fmt::join(near, " or "));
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

cedar::Service setter(const Desk& desk, Field field, Encoding encoding) {
  return {{Level::kAdministrator}, [=](const Call& call) {
            const auto [name, value] = name_and_number(call.channel, encoding);
            set_field(desk, call, name, field, value);
          }};
}

/// The map `PRIORITY_FACTOR_AUTHORIZATION` may give a user the names that start in some way.
bool may_set_factor(const Desk& desk, const Call& call, const std::string& name) {
  if (call.security.admits(Level::kAdministrator, call.caller, call.channel.socket().far().ip)) return true;
  const std::string starts =
      desk.bulletin.site()->policy.user_maps.look_up("PRIORITY_FACTOR_AUTHORIZATION", call.caller.user).value_or("");
  return call.caller.method && std::ranges::any_of(text::list_items(starts, ","),
                                                   [&](std::string_view start) { return name.starts_with(start); });
}

void set_factor(const Desk& desk, const Call& call) {
  const auto [name, factor] = name_and_number(call.channel, Encoding::kReal);
  std::string fault =
      fmt::format("PERMISSION DENIED to {} for setting the priority factor of {}", call.caller.user, name);
  may_set_factor(desk, call, name) ? static_cast<void>(fault = set_field(desk, call, name, Field::kFactor, factor))
                                   : desk.log.error(fault);
  WireAd reply;
  if (!fault.empty()) reply.set("ErrorString", fault.substr(0, fault.find('\n')));
  reply.set("ErrorCode", fault.empty() ? 0 : 1).write(call.channel).send();
}

std::vector<Change> manage_lease(const Desk& desk, const WireAd& request, Field field, const char* attribute,
                                 Book& book) {
  const std::string name = request.string("Submitter");
  const std::string action = text::lower(request.string("Action"));
  if (action == "cancel") return {cancel_lease(book, name, field, desk.store.path())};
  const std::optional<double> value = request.number(attribute);
  const std::optional<double> seconds = request.number("Duration");
  if (action != "set" || !value || !seconds) {
    throw text::InputError(text::Diagnostic{
        {"updraft"}, fmt::format("a lease needs the Action cancel, or set with {} and Duration", attribute)});
  }
  std::vector<Change> changes = create(book, name, desk.bulletin.site()->policy.factor_function());
  std::ranges::move(lease(book, name, field, *value, std::time(nullptr), *seconds, desk.store.path()),
                    std::back_inserter(changes));
  return changes;
}

cedar::Service leaser(const Desk& desk, Field field) {
  const char* attribute =
      std::ranges::find(accounting::kLeasable, field, &std::pair<Field, const char*>::first)->second;
  return {{Level::kAdministrator}, [=](const Call& call) {
            const WireAd request = WireAd::read(call.channel);
            call.channel.finish_reading();
            const std::string fault =
                apply(desk, call, [&](Book& book) { return manage_lease(desk, request, field, attribute, book); });
            WireAd reply;
            reply.set("Success", fault.empty()).set("ErrorString", fault.substr(0, fault.find('\n')));
            reply.write(call.channel).send();
          }};
}

std::vector<Change> reset_all(Book& book, const std::string& file) {
  std::vector<Change> changes;
  for (const auto& [name, record] : book) changes.push_back(reset_usage(book, name, std::time(nullptr), file));
  return changes;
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
    for (const std::string_view name : text::list_items(projection)) {
      if (!ad.source(name).empty()) projected.set_expression(name, ad.source(name));
    }
    (projection.empty() ? ad : projected).write(channel.put(1));
  }
  channel.put(0).send();
}

cedar::Service lister(const Desk& desk, void (*answer)(cedar::Channel&, const Listing&)) {
  return {{Level::kRead}, [=](const Call& call) {
            answer(call.channel, {*desk.bulletin.site(), desk.store.book(), *desk.bulletin.last_cycle()});
          }};
}

template <Listing::Groups kGroups>
void list_numbered(cedar::Channel& channel, const Listing& listing) {
  listing.numbered(kGroups).write(channel, Types::kOmitted).send();
}

void list_records(cedar::Channel& channel, const Listing& listing) {
  std::vector<WireAd> ads;
  for (const auto& [name, record] : listing.book) {
    if (listing.shows(name)) ads.push_back(listing.ad_of(name));
  }
  answer_query(channel, ads);
}

void list_resources(cedar::Channel& channel, const Listing& listing) {
  resource_list(listing.last_cycle, only_name(channel)).write(channel, Types::kOmitted).send();
}

cedar::Service order(const Desk& desk, Event event) {
  return {{Level::kAdministrator}, [=](const Call&) { desk.events.post(event); }, true};
}

cedar::Service editor(const Desk& desk, Change (*edit)(Book&, const std::string& name, const std::string& file)) {
  return {{Level::kAdministrator}, [=](const Call& call) {
            const std::string name = only_name(call.channel);
            apply(desk, call, [&](Book& book) { return std::vector{edit(book, name, desk.store.path())}; });
          }};
}

Change reset_one(Book& book, const std::string& name, const std::string& file) {
  return reset_usage(book, name, std::time(nullptr), file);
}

}  // namespace

cedar::Services negotiator_services(const Desk& desk) {
  const auto reset_all_usage = [=](const Call& call) {
    apply(desk, call, [&](Book& book) { return reset_all(book, desk.store.path()); });
  };
  return {
      {Command::kGetPriority, lister(desk, list_numbered<Listing::Groups::kApart>)},
      {Command::kGetPriorityRollup, lister(desk, list_numbered<Listing::Groups::kRolledUp>)},
      {Command::kQueryAccounting, lister(desk, list_records)},
      {Command::kGetResourceList, lister(desk, list_resources)},
      {Command::kQueryNegotiators,
       {{Level::kRead}, [=](const Call& call) { answer_query(call.channel, {desk.bulletin.own_ad()}); }}},

      {Command::kSetCeiling, setter(desk, Field::kCeiling, Encoding::kInteger)},
      {Command::kSetFloor, setter(desk, Field::kFloor, Encoding::kInteger)},
      {Command::kManageCeiling, leaser(desk, Field::kCeiling)},
      {Command::kManageFloor, leaser(desk, Field::kFloor)},
      {Command::kManagePriorityFactor, leaser(desk, Field::kFactor)},
      {Command::kSetPriority, setter(desk, Field::kRealPriority, Encoding::kReal)},
      {Command::kSetAccumulatedUsage, setter(desk, Field::kUsage, Encoding::kReal)},
      {Command::kSetBeginTime, setter(desk, Field::kUsageBegan, Encoding::kInteger)},
      {Command::kSetLastTime, setter(desk, Field::kLastUsed, Encoding::kInteger)},
      {Command::kSetPriorityFactor, {{Level::kWrite}, [=](const Call& call) { set_factor(desk, call); }}},
      {Command::kResetUsage, editor(desk, reset_one)},
      {Command::kDeleteUser, editor(desk, accounting::remove)},
      {Command::kResetAllUsage, {{Level::kAdministrator}, reset_all_usage, true}},

      {Command::kReschedule,
       {{Level::kDaemon, Level::kAdvertiseSchedd, Level::kAdministrator},
        [=](const Call&) { desk.events.post(Event::kReschedule); }}},
      {Command::kReconfigure, order(desk, Event::kReconfigure)},
      {Command::kReconfigureFully, order(desk, Event::kReconfigure)},
      {Command::kOffGraceful, order(desk, Event::kStop)},
      {Command::kOffFast, order(desk, Event::kStopFast)},
  };
}

}  // namespace updraft::daemon
