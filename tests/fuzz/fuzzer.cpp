// libFuzzer's way in. `UPDRAFT_FUZZ_TARGET` names the parser.
#include <cstdint>

#include "host/config/reader.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const updraft::fuzz::Target kTarget =
      updraft::fuzz::targets().at(updraft::config::process_environment().at("UPDRAFT_FUZZ_TARGET"));
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}
