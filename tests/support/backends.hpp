#pragma once

#include <gtest/gtest.h>

#include "host/plan/engine/matrix.hpp"
#include "tests/support/device_name.hpp"

namespace updraft::testing {

/// A test that runs on each back end. Where no GPU starts, its test is reported as skipped.
class OnEachBackend : public ::testing::TestWithParam<std::string> {
 public:
  [[nodiscard]] static auto names() { return ::testing::Values("cpu", device_name()); }
  [[nodiscard]] static std::string name_of(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override;

  [[nodiscard]] kernels::Backend& backend() { return *backend_; }
  [[nodiscard]] plan::Engine engine(plan::Budget budget = {}) { return {*backend_, workers_, budget}; }

 private:
  kernels::Workers workers_{3};
  std::unique_ptr<kernels::Backend> backend_;
};

}  // namespace updraft::testing

#define UPDRAFT_ON_EACH_BACKEND(suite) INSTANTIATE_TEST_SUITE_P(On, suite, suite::names(), suite::name_of)
