#include "host/classad/function.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/classad/functions/families.hpp"

namespace updraft::classad {

bool Call::any(Type type) const { return std::ranges::find(arguments, type, &Value::type) != arguments.end(); }

bool Call::all(Type type) const {
  return std::ranges::all_of(arguments, [&](const Value& value) { return value.is(type); });
}

std::optional<Value> Call::exceptional() const {
  if (any(Type::kError)) return Value::error();
  return any(Type::kUndefined) ? std::optional(Value::undefined()) : std::nullopt;
}

Value Call::list_of(std::span<const std::string_view> strings) const {
  return evaluator.make_list(base::mapped(strings, Value::string));
}

const Function* find_function(const Name& name) {
  static const auto kByName = [] {
    std::unordered_map<Name, const Function*, Name::Hash> by_name;
    for (const std::span<const Function> family :
         {type_functions(), number_functions(), list_functions(), string_functions(), pattern_functions(),
          string_list_functions(), time_functions(), scope_functions(), argument_functions()}) {
      for (const Function& function : family) by_name.emplace(function.name, &function);
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? nullptr : found->second;
}

}  // namespace updraft::classad
