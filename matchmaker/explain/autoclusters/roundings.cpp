#include "matchmaker/explain/autoclusters/roundings.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>

#include "matchmaker/pool/jobs/runaways.hpp"

namespace updraft::explain {
namespace {

using classad::Value;
using Kind = Rounding::Kind;

constexpr std::array kPercents = {1.0, 2.0, 5.0, 10.0, 25.0, 50.0, 100.0};
constexpr std::size_t kFewValues = 4;

bool is_plain_number(const classad::Expr* definition) {
  return definition != nullptr &&
         (definition->value.is(classad::Type::kInteger) || definition->value.is(classad::Type::kReal)) &&
         std::abs(definition->value.as_real()) < 1e15;
}

/// As a schedd takes it: the power of ten that is nearest.
double magnitude_of(double number) {
  return std::pow(10, std::trunc(std::log(std::abs(number / 5)) / std::numbers::ln10 + 1));
}

Value rounded(const Value& value, Kind kind, double size) {
  const double number = value.as_real();
  if (std::abs(number) < 1e-6) return value;
  const double step = kind == Kind::kStep ? size : magnitude_of(number) * size / 100;
  const double result = std::ceil(number / step) * step;
  return value.is(classad::Type::kInteger) ? Value::integer(classad::truncate(result)) : Value::real(result);
}

/// One attribute of the table, rounded. Only plain numbers change.
struct RoundedColumn {
  RoundedColumn(const SplitTable& table, std::size_t index, Kind kind, double percent)
      : attribute(index), size(percent) {
    const plan::Splitter& splitter = table.attributes[index];
    if (kind == Kind::kStep) size = std::max(1.0, magnitude_of(typical(splitter)) * percent / 100);
    std::map<std::pair<classad::Type, double>, ads::Code> known;
    std::vector<ads::Code> new_code(splitter.column->code_count());
    for (const ads::Code code : splitter.codes) {
      if (code != ads::kAbsent && new_code[code] == ads::kAbsent)
        new_code[code] = add(*splitter.column->definition(code), kind, known);
      codes.push_back(new_code[code]);
    }
  }

  std::size_t attribute;
  double size;
  std::vector<ads::Code> codes;  ///< By autocluster.
  std::vector<const classad::Expr*> definitions;

 private:
  static double typical(const plan::Splitter& splitter) {
    std::vector<double> numbers{1};
    for (const ads::Code code : splitter.codes) {
      if (const classad::Expr* definition = splitter.column->definition(code); is_plain_number(definition))
        numbers.push_back(std::abs(definition->value.as_real()));
    }
    std::ranges::nth_element(numbers, numbers.begin() + std::ssize(numbers) / 2);
    return std::max(1.0, numbers[numbers.size() / 2]);
  }

  ads::Code add(const classad::Expr& definition, Kind kind,
                std::map<std::pair<classad::Type, double>, ads::Code>& known) {
    const auto next = static_cast<ads::Code>(definitions.size() + 1);
    if (!is_plain_number(&definition)) {
      definitions.push_back(&definition);
      return next;
    }
    const Value value = rounded(definition.value, kind, size);
    const auto [entry, added] = known.try_emplace({value.type(), value.as_real()}, next);
    if (added) definitions.push_back(&literals_->emplace_back(classad::Expr{.value = value}));
    return entry->second;
  }

  std::shared_ptr<std::deque<classad::Expr>> literals_ = std::make_shared<std::deque<classad::Expr>>();
};

using Columns = std::vector<RoundedColumn>;

std::size_t count_with(const SplitTable& table, const Columns& columns) {
  return table.count([&](std::size_t attribute) -> std::span<const ads::Code> {
    const auto found = std::ranges::find(columns, attribute, &RoundedColumn::attribute);
    return found != columns.end() ? found->codes : table.attributes[attribute].codes;
  });
}

Columns best_columns(const SplitTable& table, std::span<const std::size_t> attributes, Kind kind) {
  const auto rounded_by = [&](double percent) {
    return base::mapped(attributes, [&](std::size_t one) { return RoundedColumn(table, one, kind, percent); });
  };
  const std::size_t fewest = count_with(table, rounded_by(kPercents.back()));
  const std::size_t enough = fewest + (table.autoclusters.size() - fewest) / 10;
  Columns columns = rounded_by(*std::ranges::find_if(
      kPercents, [&](double percent) { return count_with(table, rounded_by(percent)) <= enough; }));
  // An attribute whose rounding gains under a tenth is left alone.
  const std::size_t least = count_with(table, columns);
  for (std::size_t place = columns.size(); place-- > 0;) {
    Columns fewer = columns;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(place));
    if (10 * count_with(table, fewer) <= 11 * least) columns = std::move(fewer);
  }
  return columns;
}

void count_losses(std::span<Rounding> roundings, std::span<const Columns> columns, const SplitTable& table,
                  const plan::MatchInputs& match_inputs, const plan::Engine& engine) {
  ads::AdList firsts = match_inputs.jobs.select(table.autoclusters.firsts());
  static_cast<void>(pool::defuse_runaways(firsts, table.names(), match_inputs.slots, match_inputs.globals));
  std::deque<ads::AdList> lists;
  std::deque<plan::Matrix> matrices;
  for (std::size_t i = 0; i <= columns.size(); ++i) {
    ads::AdList& jobs = lists.emplace_back(firsts.copy());
    for (const RoundedColumn& column : i < columns.size() ? std::span(columns[i]) : std::span<const RoundedColumn>()) {
      jobs.add(table.attributes[column.attribute].column->name(), column.codes, column.definitions);
    }
    matrices.emplace_back(plan::MatchInputs{jobs, match_inputs.slots, match_inputs.globals},
                          plan::Questions{{plan::requirements()}, {}}, engine);
  }
  std::vector<std::uint64_t> jobs_in(table.autoclusters.size());
  for (const std::uint32_t autocluster : table.autoclusters.class_of()) ++jobs_in[autocluster];
  for (std::uint32_t row = 0; row < jobs_in.size(); ++row) {
    const kernels::SlotSet before = matrices.back().passing(plan::Matrix::kMatches, row, matrices.back().all_slots());
    const std::size_t had = before.size();
    for (std::size_t i = 0; i < roundings.size() && had > 0; ++i) {
      const std::size_t kept = matrices[i].passing(plan::Matrix::kMatches, row, before).size();
      roundings[i].matches += had * jobs_in[row];
      roundings[i].matches_lost += (had - kept) * jobs_in[row];
      roundings[i].jobs_stranded += kept == 0 ? jobs_in[row] : 0;
    }
  }
}

/// Rounding an id, a date or a count of processors would change what it means.
bool must_stay(std::string_view name) {
  const std::string lower = base::lower(name);
  constexpr std::array kNames = {"clusterid",   "procid",     "jobuniverse", "rank", "enteredcurrentstatus",
                                 "requestcpus", "requestgpus"};
  return std::ranges::count(kNames, lower) > 0 || name.ends_with("Id") || name.ends_with("ID") ||
         lower.ends_with("date");
}

}  // namespace

std::vector<Rounding> roundings_for(const SplitTable& table, std::span<const Splitting> singles,
                                    const plan::MatchInputs& match_inputs, const plan::Engine& engine) {
  std::vector<std::size_t> numeric;
  for (const Splitting& single : singles) {
    const plan::Splitter& splitter = table.attributes[single.attributes.front()];
    const auto is_number = [&](ads::Code code) { return is_plain_number(splitter.column->definition(code)); };
    if (single.distinct > kFewValues && !must_stay(splitter.column->name().spelling()) &&
        std::ranges::any_of(splitter.codes, is_number))
      numeric.push_back(single.attributes.front());
  }
  constexpr std::array kKinds = {Kind::kPercent, Kind::kStep};
  std::vector<Columns> columns(kKinds.size());
  engine.workers.for_each(kKinds.size(), [&](std::size_t i) { columns[i] = best_columns(table, numeric, kKinds[i]); });
  std::vector<Rounding> roundings;
  for (std::size_t i = 0; i < kKinds.size(); ++i) {
    if (columns[i].empty()) continue;
    Rounding& rounding = roundings.emplace_back(Rounding{kKinds[i], {}, count_with(table, columns[i])});
    for (const RoundedColumn& column : columns[i])
      rounding.attributes.push_back({table.attributes[column.attribute].column->name().spelling(), column.size});
  }
  std::erase_if(columns, [](const Columns& own) { return own.empty(); });
  if (!roundings.empty() && !match_inputs.slots.empty()) count_losses(roundings, columns, table, match_inputs, engine);
  std::erase_if(roundings,
                [&](const Rounding& rounding) { return 10 * rounding.jobs_stranded > match_inputs.jobs.size(); });
  return roundings;
}

}  // namespace updraft::explain
