#include <fmt/core.h>

#include <cmath>
#include <ostream>

#include "host/classad/syntax/unparse.hpp"
#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/run.hpp"

namespace updraft::cli {
namespace {

using classad::Type;
using classad::Value;

/// No ad if there is no path or the file is empty.
ads::AdList read_one_ad(const std::string& path, const Console& console) {
  if (path.empty()) return {};
  kernels::Workers workers(1);
  ads::AdList list = read_and_warn({&path, 1}, workers, console);
  if (list.size() > 1)
    throw base::InputError(
        {list.location(1),
         fmt::format("this file has {} ads, of which the second starts here, but eval takes one a side", list.size())});
  return list;
}

json::object as_json(const Value& value) {
  json::object fields{{"type", type_name(value.type())}};
  if (value.is_string()) fields["value"] = value.as_string();
  if (value.is(Type::kReal)) fields["value"] = value.as_real();
  if (value.is(Type::kInteger)) fields["value"] = value.as_integer();
  if (value.is(Type::kBoolean)) fields["value"] = value.is_true();
  return fields;
}

std::string for_people(const Value& value) {
  if (value.is_string()) return '"' + base::printable(value.as_string()) + '"';
  return value.is(Type::kReal) && std::isfinite(value.as_real()) ? digits_with_point(value.as_real())
                                                                 : base::printable(unparse(value));
}

}  // namespace

void run_eval(const EvalOptions& options, const Console& console) {
  const classad::Expression expression(base::trim(options.expression), "", {"expression"});
  const ads::AdList my = read_one_ad(options.my, console);
  const ads::AdList target = read_one_ad(options.target, console);
  const classad::Ad empty;
  const ads::ListedAd my_ad = my.ad(0);
  const ads::ListedAd target_ad = target.ad(0);
  const classad::MatchedAds match(my.empty() ? empty : my_ad, target.empty() ? empty : target_ad);
  classad::Evaluator evaluator(options.now ? classad::Epoch{*options.now} : clock_time());
  const Value value = evaluator.evaluate(expression.tree(), classad::Context::of(match.first()));
  for (const ads::AdList* ad : {&my, &target}) {
    if (const auto faults = ad->table().faults(); !faults.empty()) throw base::InputError(faults.front().diagnostic);
  }
  if (options.json) print_json(as_json(value), console.out, Reals::kWithPoint);
  if (!options.json) console.out << for_people(value) << '\n';
}

}  // namespace updraft::cli
