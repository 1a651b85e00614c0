#pragma once

#include <chrono>

#include "host/classad/syntax/parser.hpp"
#include "host/config/config.hpp"

namespace updraft::policy {

/// An expression from the configuration.
struct KnobExpression {
  std::string source;
  classad::Expression expression;
};

/// Reads settings as HTCondor's types. A value of the wrong type, or outside the range that the catalogue gives it, is
/// a `base::InputError`. A number or a boolean that is set to nothing has its default.
class Knobs {
 public:
  explicit Knobs(const config::Config& config) : config_(config) {}

  [[nodiscard]] bool boolean(std::string_view name) const { return boolean_if_set(name).value_or(false); }
  [[nodiscard]] std::optional<bool> boolean_if_set(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const { return number_if_set(name).value_or(0); }
  [[nodiscard]] std::optional<double> number_if_set(std::string_view name) const;
  [[nodiscard]] std::optional<KnobExpression> expression(std::string_view name) const;
  [[nodiscard]] KnobExpression expression_or_default(std::string_view name) const;
  /// In whole seconds.
  [[nodiscard]] std::chrono::seconds duration(std::string_view name) const {
    return std::chrono::seconds(classad::truncate(std::min<double>(number(name), INT32_MAX)));
  }
  /// The same for a knob where 0 means no limit, which we take as an hour.
  [[nodiscard]] std::chrono::seconds timeout(std::string_view name) const {
    return duration(name).count() > 0 ? duration(name) : std::chrono::hours(1);
  }
  [[nodiscard]] std::string string(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;

  [[nodiscard]] const config::Config& config() const { return config_; }

 private:
  [[nodiscard]] std::optional<config::Setting> find_or_default(std::string_view name) const;

  const config::Config& config_;
};

}  // namespace updraft::policy
