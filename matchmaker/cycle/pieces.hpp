// What jobs take of partitionable slots.
#pragma once

#include <cmath>

#include "matchmaker/cycle/cycle.hpp"

namespace updraft::cycle {

/// The dynamic slot that a job's request would make.
struct Piece {
  double cores = 1;
  double weight = 1;

  /// The cores of as many such pieces, or parts of one, as `budget` weighs.
  [[nodiscard]] double cores_within(double budget) const {
    return weight > 0 ? std::floor(cores * budget / weight) : HUGE_VAL;
  }
};

/// Evaluates requests and weights with the reference evaluator. One thread each.
class Pieces {
 public:
  explicit Pieces(const Inputs& inputs);

  /// Of one of the pool's resources: the job's `Request<X>`, or else 1 core and none of the rest.
  [[nodiscard]] double requested(std::uint32_t resource, const classad::Ad& job, const classad::Ad& slot);
  /// What the startd gives for that request.
  [[nodiscard]] double taken(const snapshot::Offer& offer, std::uint32_t resource, const classad::Ad& job,
                             const classad::Ad& slot);
  [[nodiscard]] Piece piece(const snapshot::Offer& offer, const classad::Ad& job, const classad::Ad& slot);
  [[nodiscard]] double disk_step_of(const classad::Ad& slot);
  [[nodiscard]] double weight_of(const classad::Ad& slot);
  [[nodiscard]] classad::Value value_of(const classad::Name& name, const classad::Ad& my, const classad::Ad& target);

  [[nodiscard]] const classad::Name& name_of(std::uint32_t resource) const { return names_[resource]; }
  [[nodiscard]] classad::Name request_for(std::uint32_t resource) const { return requests_[resource]; }
  [[nodiscard]] bool is_cores(std::uint32_t resource) const;

  /// What one of the requests of a grant's submitter would take of its slot.
  [[nodiscard]] Piece piece(const Grant& grant, std::uint32_t request);

  /// HTCondor keeps a whole amount an integer, which matters to a later division.
  [[nodiscard]] static classad::Value as_value(double amount) {
    return amount == std::floor(amount) ? classad::Value::integer(classad::truncate(amount))
                                        : classad::Value::real(amount);
  }

 private:
  const Inputs& inputs_;
  classad::Evaluator evaluator_;
  text::Arena arena_;
  std::vector<classad::Name> names_;
  std::vector<classad::Name> requests_;
};

inline constexpr double kUsualDiskStep = 1024;

/// A startd rounds a request up to these steps, unless its `MODIFY_REQUEST_EXPR_*` knobs say otherwise.
[[nodiscard]] double rounded_up(const classad::Name& resource, double amount, double disk_step = kUsualDiskStep);

/// The weight of the slots that will be claimed on a grant, if the jobs stay as they are.
[[nodiscard]] double expected_weight(const Inputs& inputs, const Grant& grant);

}  // namespace updraft::cycle
