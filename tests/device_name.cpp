#include "tests/support/device_name.hpp"

const char* updraft::testing::device_name() { return UPDRAFT_DEVICE; }
