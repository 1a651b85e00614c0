#include "tests/support/mock_collector.hpp"

#include "host/classad/evaluator.hpp"

namespace updraft::testing {
namespace {

using cedar::WireAd;

/// A table's own attribute, such as `MachineProjection`, comes before the one for all tables.
const classad::Expr* part_of(const WireAd& query, std::string_view table, const char* name) {
  const classad::Expr* own = query.find(std::string_view(std::string(table) + name));
  return own != nullptr ? own : query.find(name);
}

/// A string that the expression gives without a slot counts for all slots.
WireAd projected(const WireAd& ad, const classad::Expr* projection) {
  if (projection == nullptr) return ad;
  classad::Evaluator evaluator(classad::Epoch{0});
  classad::Value names = evaluator.evaluate(*projection, classad::Ad(), classad::Ad());
  if (!names.is_string()) names = evaluator.evaluate(*projection, ad, classad::Ad());
  if (names.string_or("").empty()) return ad;
  WireAd part;
  for (const std::string_view name : base::list_items(names.as_string())) {
    if (!ad.source(name).empty()) part.set_expression(name, ad.source(name));
  }
  return part;
}

}  // namespace

cedar::Services MockCollector::services() {
  const auto from = [this](std::string_view tables) {
    return cedar::Service{{cedar::Level::kRead},
                          [this, tables](const cedar::Call& call) { answer(call.channel, tables); }};
  };
  return {{cedar::Command::kQuerySlots, from("Machine")},
          {cedar::Command::kQueryClaims, from("MachinePrivate")},
          {cedar::Command::kQuerySeveralTables, from("")}};
}

void MockCollector::answer(cedar::Channel& channel, std::string_view tables) {
  const WireAd query = WireAd::read(channel);
  channel.finish_reading();
  const std::string named = tables.empty() ? query.string("TargetType") : std::string(tables);
  const std::scoped_lock lock(mutex);
  classad::Evaluator evaluator(classad::Epoch{0});
  for (const std::string_view table : base::list_items(named)) {
    for (const auto& [key, slot] : slots) {
      const WireAd* ad = table == "Machine" ? &slot.ad : nullptr;
      if (table == "MachinePrivate" && slot.private_ad) ad = &*slot.private_ad;
      if (ad == nullptr || !evaluator.evaluate(*part_of(query, table, "Requirements"), *ad, classad::Ad()).is_true())
        continue;
      const WireAd sent = projected(*ad, part_of(query, table, "Projection"));
      whole_ads_sent += sent.source("State").empty() ? 0U : 1U;
      sent.write(channel.put(1));
    }
  }
  channel.put(0).send();
}

}  // namespace updraft::testing
