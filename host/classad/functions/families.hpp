// The families of built-in functions, one to a file, and the conversions that they share.
#pragma once

#include <span>

#include "host/classad/function.hpp"

namespace updraft::classad {

std::span<const Function> type_functions();
std::span<const Function> number_functions();
std::span<const Function> list_functions();
std::span<const Function> string_functions();
std::span<const Function> pattern_functions();
std::span<const Function> string_list_functions();
std::span<const Function> time_functions();
std::span<const Function> scope_functions();
std::span<const Function> argument_functions();

// Each gives its type, or else undefined for undefined and error for the rest.
[[nodiscard]] Value to_integer(const Value& value);
[[nodiscard]] Value to_real(const Value& value);
[[nodiscard]] Value to_string(const Value& value, Evaluator& evaluator);

}  // namespace updraft::classad
