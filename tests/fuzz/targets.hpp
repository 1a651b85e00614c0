// One function for each parser. Each takes any bytes, and returns unless it has found a fault.
#pragma once

#include <map>
#include <string_view>

namespace updraft::fuzz {

using Target = void (*)(std::string_view bytes);

/// By the names of their folders in tests/data/fuzz.
[[nodiscard]] const std::map<std::string_view, Target>& targets();

void wire(std::string_view bytes);

}  // namespace updraft::fuzz
