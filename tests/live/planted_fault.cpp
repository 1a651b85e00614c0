// Makes a program on the PTX interpreter lose its device for good, at the call that UPDRAFT_FAULT_AT counts.
#include <cstdlib>
#include <string>

#include "tests/ptx/control.hpp"

namespace {

[[gnu::constructor]] void plant_fault() {
  const char* call = std::getenv("UPDRAFT_FAULT_AT");  // NOLINT(concurrency-mt-unsafe): there is one thread yet.
  if (call != nullptr) updraft::ptx::fail_at(std::stoul(call), updraft::ptx::Fault::kLasting);
}

}  // namespace
