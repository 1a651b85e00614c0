// Lists written in one string, such as "a, b, c".
#include <algorithm>
#include <cfloat>
#include <cstring>
#include <numeric>

#include "host/classad/functions/families.hpp"

namespace updraft::classad {
namespace {

using Items = std::vector<std::string_view>;
enum class Case : bool { kMatters, kIgnored };

template <Case kCase>
bool precedes(std::string_view left, std::string_view right) {
  return kCase == Case::kIgnored ? base::compare_ignoring_case(left, right) < 0 : left < right;
}

Value count_items(const Call& call) {
  if (!call.all(Type::kString)) return Value::error();
  return Value::integer(std::ssize(base::list_items(call[0].as_string(), call.string_or(1, ", "))));
}

/// The summary is an integer if every item is written as one.
Value summarise(const Call& call, Value of_none, double (*summary)(std::span<const double>)) {
  if (!call.all(Type::kString)) return Value::error();
  std::vector<double> numbers;
  bool integral = true;
  for (const std::string_view item : base::list_items(call[0].as_string(), call.string_or(1, ", "))) {
    const Value number = to_real(Value::string(item));
    if (number.is_error()) return number;
    numbers.push_back(number.as_real());
    integral = integral && item.find_first_not_of("+-0123456789") == std::string_view::npos;
  }
  if (numbers.empty()) return of_none;
  return integral ? Value::integer(truncate(summary(numbers))) : Value::real(summary(numbers));
}

double sum(std::span<const double> numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }
double average(std::span<const double> numbers) { return sum(numbers) / static_cast<double>(numbers.size()); }

// HTCondor starts from the bounds of a float, and takes FLT_MIN for the lower one.
double least(std::span<const double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), double{FLT_MAX},
                         [](double a, double b) { return std::min(a, b); });
}
double most(std::span<const double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), double{FLT_MIN},
                         [](double a, double b) { return std::max(a, b); });
}

/// For the tests that take undefined as an empty string: their result, if the arguments alone decide it.
std::optional<Value> decided_by_types(const Call& call) {
  const auto is_text = [](const Value& value) { return value.is_string() || value.is_undefined(); };
  if (!std::ranges::all_of(call.arguments, is_text)) return Value::error();
  return call[0].is_undefined() && call[1].is_undefined() ? std::optional(call[0]) : std::nullopt;
}

Items items_of(const Call& call, std::size_t index) {
  return base::list_items(call.string_or(index, ""), call.string_or(2, kSeparatorsOfMembers));
}

template <Case kCase>
Value member(const Call& call) {
  if (const auto decided = decided_by_types(call)) return *decided;
  const std::string_view wanted = call.string_or(0, "");
  std::string_view list = call.string_or(1, "");
  const std::string_view separators = call.string_or(2, kSeparatorsOfMembers);
  if (wanted.empty() || list.empty()) return Value::boolean(false);
  if (kCase == Case::kMatters) {  // The items before the text first stands in the list need not be taken apart.
    const void* found = ::memmem(list.data(), list.size(), wanted.data(), wanted.size());
    if (found == nullptr) return Value::boolean(false);
    const auto place = static_cast<std::size_t>(static_cast<const char*>(found) - list.data());
    list.remove_prefix(list.substr(0, place).find_last_of(separators) + 1);
    const std::string_view first = base::trim(list.substr(0, list.find_first_of(separators)));
    if (first == wanted) return Value::boolean(true);
  }
  return Value::boolean(std::ranges::any_of(base::list_items(list, separators), [&](std::string_view item) {
    return kCase == Case::kIgnored ? base::equal_ignoring_case(item, wanted) : item == wanted;
  }));
}

template <Case kCase>
Value subset(const Call& call) {
  if (const auto decided = decided_by_types(call)) return *decided;
  if (call.string_or(0, "").empty()) return Value::boolean(true);
  const Items wanted = items_of(call, 0);
  Items offered = items_of(call, 1);
  std::ranges::sort(offered, precedes<kCase>);
  const auto is_offered = [&](std::string_view item) {
    return std::ranges::binary_search(offered, item, precedes<kCase>);
  };
  return Value::boolean(!wanted.empty() && std::ranges::all_of(wanted, is_offered));
}

/// Unlike its kin, it does not trim the items.
Value intersect(const Call& call) {
  if (call.any(Type::kAborted)) return Value::error();
  if (const auto exceptional = call.exceptional()) return *exceptional;
  if (!call.all(Type::kString)) return Value::error();
  const std::string_view separators = separators_of_intersection(call.size() > 2 ? call[2] : Value());
  Items second = base::split(call[1].as_string(), separators);
  std::ranges::sort(second);
  return Value::boolean(std::ranges::any_of(base::split(call[0].as_string(), separators), [&](std::string_view item) {
    return std::ranges::binary_search(second, item);
  }));
}

constexpr auto kStringListFunctions = std::to_array<Function>({
    {"stringListSize", 1, 2, count_items},
    {"stringListSum", 1, 2, [](const Call& call) { return summarise(call, Value::real(0), sum); }},
    {"stringListAvg", 1, 2, [](const Call& call) { return summarise(call, Value::real(0), average); }},
    {"stringListMin", 1, 2, [](const Call& call) { return summarise(call, Value::undefined(), least); }},
    {"stringListMax", 1, 2, [](const Call& call) { return summarise(call, Value::undefined(), most); }},
    {"stringListMember", 2, 3, member<Case::kMatters>},
    {"stringListIMember", 2, 3, member<Case::kIgnored>},
    {"stringListSubsetMatch", 2, 3, subset<Case::kMatters>},
    {"stringListISubsetMatch", 2, 3, subset<Case::kIgnored>},
    {"stringListsIntersect", 2, 3, intersect, Function::Takes::kValuesInOrder},
});

}  // namespace

std::span<const Function> string_list_functions() { return kStringListFunctions; }

}  // namespace updraft::classad
