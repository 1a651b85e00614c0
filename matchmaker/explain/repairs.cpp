#include "matchmaker/explain/repairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/classad/limits.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/classad/syntax/unparse.hpp"

namespace updraft::explain {
namespace {

using classad::Expr;
using classad::Name;
using classad::Operator;
using classad::Value;
using plan::Side;

/// A schedd, a negotiator or a credential sets the others.
bool is_users_to_set(const Name& name) {
  const std::string lower = base::lower(name.spelling());
  constexpr std::array kNames = {"owner", "user",      "clusterid",   "procid", "globaljobid",
                                 "qdate", "jobstatus", "jobuniverse", "mytype", "filesystemdomain"};
  constexpr std::array kStarts = {"submitt", "x509", "authtoken", "num", "remote", "authenticated"};
  return std::ranges::count(kNames, lower) == 0 &&
         std::ranges::none_of(kStarts, [&](const char* start) { return lower.starts_with(start); }) &&
         base::is_name(lower);
}

/// Such as `RequestGPUs` and `RequireGPUs`. A job may ask for less of a resource, but cannot do without it.
bool states_a_need(const Name& name) {
  const std::string lower = base::lower(name.spelling());
  return lower.starts_with("request") || lower.starts_with("require");
}

bool is_about_gpus(std::string_view words) {
  const std::string lower = base::lower(words);
  return lower.find("gpu") != std::string::npos || lower.find("cuda") != std::string::npos;
}

/// The number in a string such as "7.5".
std::optional<Value> unquoted(const Value& value) {
  base::Arena arena;
  const Value number = classad::parse_or_error(value.string_or("error"), classad::Syntax::kLong, arena).value;
  return number.is(classad::Type::kInteger) || number.is(classad::Type::kReal) ? std::optional(number) : std::nullopt;
}

std::string typed(const Value& value) { return unparse(Expr{.value = value}, classad::Layout::kAsTyped); }

double relative_change(double from, double to) {
  return std::abs(to - from) / std::max({std::abs(from), std::abs(to), 1.0});
}

double distance(const Value& from, const Value& to) {
  if (from.is_number() && to.is_number()) return relative_change(from.as_real(), to.as_real());
  if (!from.is_string() || !to.is_string()) return 2;
  constexpr std::size_t kLongest = 100;
  const std::string one = base::lower(from.as_string().substr(0, kLongest));
  const std::string other = base::lower(to.as_string().substr(0, kLongest));
  return static_cast<double>(base::edit_distance(one, other)) /
         static_cast<double>(std::max({one.size(), other.size(), std::size_t{1}}));
}

std::string respelled(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; ++at) {
    const bool is_whole =
        (at == 0 || !base::continues_name(text[at - 1])) && !base::continues_name(text[at + from.size()]);
    if (is_whole) text.replace(at, from.size(), to);
  }
  return text;
}

void add_literals(const Expr& expr, std::vector<Value>& values) {
  if (expr.is(Expr::Kind::kLiteral)) values.push_back(expr.value);
  for (const Expr* child : expr.children) add_literals(*child, values);
}

/// A few that could take the place of `present`.
std::vector<Value> values_named(const Clause& clause, std::span<const Reading> readings, const Value& present) {
  constexpr std::size_t kMostValues = 8;
  std::vector<Value> values;
  for (const Reading& reading : readings) {
    if (reading.side == Side::kSlot && reading.definition != nullptr) values.push_back(reading.definition->value);
  }
  add_literals(*clause.expr, values);
  std::erase_if(values, [&](const Value& value) {
    return present.is_undefined() ? !value.is_string() && !value.is(classad::Type::kInteger)
                                  : value.type() != present.type();
  });
  values.resize(std::min(values.size(), kMostValues));
  return values;
}

/// Works through the clauses, and keeps the job as it is changed and the slots that are still in reach.
class Repairer {
 public:
  Repairer(const plan::MatchInputs& match_inputs, const Funnel& funnel, std::vector<std::uint32_t> slots,
           std::int64_t& steps_left)
      : match_inputs_(match_inputs), funnel_(funnel), slots_(std::move(slots)), steps_left_(steps_left) {}

  bool repair(const Clause& clause) {
    if (narrow_to(*clause.expr, clause.side)) return true;
    const ads::ListedAd slot = match_inputs_.slots.ad(slots_.front());
    const std::vector<Reading> readings = readings_of(*clause.expr, clause.side, {&job_, &slot});
    const auto any_attribute = [&](const auto& change) {
      return std::ranges::any_of(readings, [&](const Reading& reading) {
        return reading.side == Side::kJob && is_users_to_set(reading.name) && change(reading.name);
      });
    };
    const bool is_jobs = clause.side == Side::kJob;
    if (is_jobs && respell(clause)) return true;
    if (any_attribute([&](const Name& name) { return unquote(clause, name); })) return true;
    if (is_jobs && unquote_in_text(clause)) return true;
    if (any_attribute([&](const Name& name) { return move_number(clause, name); })) return true;
    if (is_jobs && relax_comparison(clause)) return true;
    if (any_attribute([&](const Name& name) { return set_value(clause, name, readings); })) return true;
    const bool is_needed = is_about_gpus(clause.text) || any_attribute(states_a_need);
    if (!is_jobs || is_needed) return false;
    repairs.push_back({Repair::Kind::kDrop, clause.text});
    return true;
  }

  std::vector<Repair> repairs;

 private:
  Value evaluate(const Expr& expr, Side side, const classad::Ad& job, std::uint32_t index) {
    const ads::ListedAd slot = match_inputs_.slots.ad(index);
    if (steps_left_ < 0) return {};
    const Value value =
        side == Side::kJob ? evaluator_.evaluate(expr, job, slot) : evaluator_.evaluate(expr, slot, job);
    steps_left_ -= classad::kMaxEvaluationSteps - evaluator_.steps_left();
    return value;
  }

  /// Keeps only the slots on which `expr` is true. If there is none, it keeps all and returns false.
  bool narrow_to(const Expr& expr, Side side, const classad::Ad* job = nullptr) {
    std::vector<std::uint32_t> passing = slots_;
    std::erase_if(passing, [&](std::uint32_t slot) {
      return !evaluate(expr, side, job != nullptr ? *job : job_, slot).is_true();
    });
    if (passing.empty()) return false;
    slots_ = std::move(passing);
    return true;
  }

  bool try_value(const Clause& clause, const Name& name, const Value& value, Repair::Kind kind, double cost) {
    classad::AmendedAd changed = job_;
    changed.set(name, value);
    if (!narrow_to(*clause.expr, clause.side, &changed)) return false;
    job_ = changed;
    std::erase_if(repairs, [&](const Repair& earlier) { return name == std::string_view(earlier.subject); });
    repairs.push_back({kind, std::string(name.spelling()), typed(value), cost});
    return true;
  }

  bool try_text(const Clause& clause, const std::string& text, double cost) {
    if (!narrow_to(classad::parse_or_error(arena_.keep_text(text), classad::Syntax::kLong, arena_), Side::kJob))
      return false;
    repairs.push_back({Repair::Kind::kRewrite, clause.text, text, cost});
    return true;
  }

  bool respell(const Clause& clause) {
    std::string text = clause.text;
    for (const auto& [name, nearest] : funnel_.unknown) {
      if (!nearest.empty()) text = respelled(std::move(text), name, nearest);
    }
    return text != clause.text && try_text(clause, text, 0.05);
  }

  bool unquote(const Clause& clause, const Name& name) {
    const std::optional<Value> number = job_.find(name) != nullptr ? unquoted(job_.find(name)->value) : std::nullopt;
    return number && try_value(clause, name, *number, Repair::Kind::kUnquote, 0.02);
  }

  bool unquote_in_text(const Clause& clause) {
    std::vector<Value> literals;
    add_literals(*clause.expr, literals);
    std::string text = clause.text;
    for (const Value& literal : literals) {
      if (const std::optional<Value> number = unquoted(literal))
        text = respelled(std::move(text), typed(literal), typed(*number));
    }
    return text != clause.text && try_text(clause, text, 0.02);
  }

  /// The number nearest to `from`, on the way to `to`, with which some slot passes. Each slot has only to beat the best
  /// so far, which takes one evaluation for most.
  std::optional<std::int64_t> nearest_passing(const Clause& clause, const Name& name, std::int64_t from,
                                              std::int64_t to) {
    classad::AmendedAd changed = job_;
    std::optional<std::int64_t> best;
    for (const std::uint32_t slot : slots_) {
      const auto passes = [&](std::int64_t number) {
        changed.set(name, Value::integer(number));
        return evaluate(*clause.expr, clause.side, changed, slot).is_true();
      };
      std::int64_t good = best ? *best + (from > to ? 1 : -1) : to;
      if (good == from || !passes(good)) continue;
      for (std::int64_t bad = from; std::abs(bad - good) > 1;) {
        const std::int64_t middle = good + (bad - good) / 2;
        (passes(middle) ? good : bad) = middle;
      }
      best = good;
    }
    return best;
  }

  bool move_number(const Clause& clause, const Name& name) {
    constexpr std::int64_t kFar = std::int64_t{1} << 50U;
    const Expr reference{.kind = Expr::Kind::kReference, .name = name};
    const Value present =
        job_.find(name) != nullptr ? evaluate(reference, Side::kJob, job_, slots_.front()) : Value::undefined();
    const bool is_amount = present.is(classad::Type::kInteger) || present.is(classad::Type::kReal) ||
                           (present.is_undefined() && base::lower(name.spelling()).starts_with("request"));
    const double number = present.number_or(0);
    if (!is_amount || !(std::abs(number) < static_cast<double>(kFar))) return false;
    const auto from = static_cast<std::int64_t>(std::ceil(number));
    if (const auto lower = from > 1 ? nearest_passing(clause, name, from, 1) : std::nullopt) {
      return try_value(clause, name, Value::integer(*lower), Repair::Kind::kLower,
                       0.9 * relative_change(number, static_cast<double>(*lower)));
    }
    const auto higher = nearest_passing(clause, name, static_cast<std::int64_t>(std::floor(number)), kFar);
    return higher && try_value(clause, name, Value::integer(*higher), Repair::Kind::kRaise,
                               0.95 * relative_change(number, static_cast<double>(*higher)));
  }

  /// A comparison with a literal gets the nearest value that a slot has.
  bool relax_comparison(const Clause& clause) {
    const Expr& expr = *clause.expr;
    if (!expr.is(Expr::Kind::kOperation) || expr.op < Operator::kEqual || expr.op > Operator::kGreaterOrEqual)
      return false;
    const std::size_t fixed = expr.child(0).is(Expr::Kind::kLiteral) ? 0 : 1;
    const Value wanted = expr.child(fixed).value;
    if (wanted.is(classad::Type::kBoolean) || expr.op == Operator::kNotEqual || expr.op == Operator::kIsNot)
      return false;
    Expr literal;
    double least = 2;
    for (const std::uint32_t slot : slots_) {
      const Value value = evaluate(expr.child(1 - fixed), Side::kJob, job_, slot);
      const bool gives_up_gpus = value.number_or(1) <= 0 && is_about_gpus(clause.text);
      if (gives_up_gpus || value == literal.value || !(distance(wanted, value) < least)) continue;
      least = distance(wanted, value);
      literal.value = kept(value, arena_);
    }
    std::array children{&expr.child(0), &expr.child(1)};
    children[fixed] = &literal;
    Expr relaxed = expr;
    relaxed.children = children;
    relaxed.op = expr.op == Operator::kLess      ? Operator::kLessOrEqual
                 : expr.op == Operator::kGreater ? Operator::kGreaterOrEqual
                                                 : expr.op;
    return least < 2 && try_text(clause, unparse(relaxed, classad::Layout::kAsTyped), 0.1 + 0.8 * std::min(least, 1.0));
  }

  /// Tries a name, a longer list, what the clause and a slot name, and at last leaving the attribute out.
  bool set_value(const Clause& clause, const Name& name, std::span<const Reading> readings) {
    const Value present = job_.find(name) != nullptr ? job_.find(name)->value : Value::undefined();
    if (job_.find(name) == nullptr && clause.side == Side::kJob) return false;
    if (states_a_need(name) || (job_.find(name) != nullptr && is_about_gpus(name.spelling()))) return false;
    if (job_.find(name) == nullptr && try_value(clause, name, Value::string("NAME"), Repair::Kind::kDefine, 0.5))
      return true;
    std::vector<Value> values = values_named(clause, readings, present);
    const auto appends = [&](const Value& item) {
      const Value list = Value::string(arena_.keep_text(fmt::format("{},{}", present.as_string(), item.as_string())));
      return try_value(clause, name, list, Repair::Kind::kAppend, 0.3);
    };
    const bool is_list = present.is_string() && base::lower(clause.text).find("stringlist") != std::string::npos;
    if (is_list && std::ranges::any_of(values, appends)) return true;
    if (present.is_undefined() || present.is(classad::Type::kBoolean))
      values.insert(values.begin(), Value::boolean(!present.is_true()));
    values.push_back(Value::undefined());
    const double cost = job_.find(name) == nullptr ? 1.5 : 0.95;  // Adding an attribute is the larger change.
    return std::ranges::any_of(
        values, [&](const Value& value) { return try_value(clause, name, value, Repair::Kind::kSet, cost); });
  }

  plan::MatchInputs match_inputs_;
  const Funnel& funnel_;
  std::vector<std::uint32_t> slots_;
  std::int64_t& steps_left_;
  ads::ListedAd as_it_is_ = match_inputs_.jobs.ad(0);
  classad::AmendedAd job_{as_it_is_};
  classad::Evaluator evaluator_{match_inputs_.globals};
  base::Arena arena_;
};

}  // namespace

std::vector<Repair> repairs_for(const plan::MatchInputs& match_inputs, const Funnel& funnel,
                                std::span<const Clause* const> clauses, std::vector<std::uint32_t> slots,
                                std::int64_t& steps_left) {
  Repairer repairer(match_inputs, funnel, std::move(slots), steps_left);
  return std::ranges::all_of(clauses, [&](const Clause* clause) { return repairer.repair(*clause); })
             ? std::move(repairer.repairs)
             : std::vector<Repair>();
}

}  // namespace updraft::explain
