// `Accountantnew.log`: a line for each change to a table of ads, some of them in transactions.
#pragma once

#include <map>

#include "host/ads/reader.hpp"
#include "host/base/diagnostic.hpp"
#include "host/base/input_file.hpp"

namespace updraft::accounting {

struct LoggedValue {
  std::string source;
  std::size_t line;
};

/// By key, and then by the attribute's name in lower case.
using LoggedAds = std::map<std::string, std::map<std::string, LoggedValue>>;

[[nodiscard]] bool is_accountant_log(std::string_view head);

/// The table as the log leaves it. Like HTCondor, it drops a last transaction that was cut off, with a warning.
[[nodiscard]] LoggedAds replay_log(base::InputFile& file, base::Diagnostics& warnings, ads::Purpose purpose);

}  // namespace updraft::accounting
