#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/ads/table.hpp"
#include "host/base/input_file.hpp"
#include "kernels/workers.hpp"

namespace updraft::ads {

/// What a file's ads are read for. One that may be cut off gets a warning, or is refused if it would change a state.
enum class Purpose : bool { kLook, kChangeState };

/// Reads the ads of all files into one table, in order. Each file is in the long, new, JSON or XML form, which its
/// first characters tell. A malformed line is a `base::InputError`. Expressions are parsed only once they are used.
[[nodiscard]] std::shared_ptr<const Table> read_ads(std::span<const std::string> paths, kernels::Workers& workers,
                                                    base::Diagnostics& warnings, Purpose purpose = Purpose::kLook);

/// The same for one small file that is open already.
[[nodiscard]] std::shared_ptr<const Table> read_ads(base::InputFile& file, base::Diagnostics& warnings);

/// The same for a caller that can tell by the ads whether they are whole. `open_end` is set if no empty line ends them.
[[nodiscard]] std::shared_ptr<const Table> read_ads(base::InputFile& file, base::Diagnostics& warnings,
                                                    std::optional<base::Diagnostic>& open_end);

/// Adds the warning that a file may be cut off, or throws it as a `base::InputError`.
void doubt_end(base::Diagnostic doubt, Purpose purpose, base::Diagnostics& warnings);

}  // namespace updraft::ads
