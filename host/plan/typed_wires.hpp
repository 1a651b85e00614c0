// ClassAd values and operators, spelled out as a circuit.
#pragma once

#include <functional>
#include <unordered_map>

#include "host/plan/circuit.hpp"

namespace updraft::plan {

/// A ClassAd value. Exactly one of its types is true, and each form of the value counts only for the types it names.
/// Most of these wires end up constant or unused.
struct Typed {
  static constexpr std::size_t kTypes = static_cast<std::size_t>(classad::Type::kAd) + 1;  // No times.

  std::array<Wire, kTypes> types{};
  Wire truthy{};  ///< A number other than 0.
  Wire falsy{};   ///< The number 0.
  Wire number{};  ///< Any number, rounded to a double. An integer 0 may have a sign.
  Wire real{};    ///< The same, but for that sign.
  Wire wide{};    ///< A boolean's or an integer's bits.
  Wire folded{};  ///< A string's id without regard to case.
  Wire exact{};   ///< A string's id.

  [[nodiscard]] Wire& is(classad::Type type) { return types[static_cast<std::size_t>(type)]; }
  [[nodiscard]] Wire is(classad::Type type) const { return types[static_cast<std::size_t>(type)]; }
};

/// Builds typed values. A function gives nothing where the circuit cannot be exact.
class TypedWires {
 public:
  /// Makes a wire from one double for each value.
  using Carrier = std::function<Wire(std::vector<double>, Circuit::Width)>;

  explicit TypedWires(Circuit& circuit) : circuit_(circuit) {}

  /// One of `values`, of which none may be a time.
  [[nodiscard]] std::optional<Typed> one_of(std::span<const classad::Value> values, const Carrier& carry);
  [[nodiscard]] Typed boolean(Wire truth);

  [[nodiscard]] std::optional<Typed> apply(classad::Operator op, std::span<const Typed> operands);
  [[nodiscard]] Typed if_then_else(const Typed& condition, const Typed& if_true, const Typed& if_false);
  [[nodiscard]] Typed has_type(const Typed& value, classad::Type type);
  [[nodiscard]] Typed select(Wire condition, const Typed& if_true, const Typed& if_false);
  [[nodiscard]] Wire is_number(const Typed& value);

 private:
  Typed logical(classad::Operator op, const Typed& left, const Typed& right);
  Typed conditional(const Typed& condition, const Typed& if_true, const Typed& if_false);
  Typed unary(classad::Operator op, const Typed& operand);
  std::optional<Typed> identical(const Typed& left, const Typed& right);
  std::optional<Typed> comparison(classad::Operator op, const Typed& left, const Typed& right);
  Wire compare_numbers(classad::Operator op, const Typed& left, const Typed& right);
  Typed arithmetic(classad::Operator op, const Typed& left, const Typed& right);
  Typed integer_arithmetic(classad::Operator op, const Typed& left, const Typed& right);
  Typed bitwise(classad::Operator op, const Typed& left, const Typed& right);

  Typed boolean_where(Wire is_boolean, Wire truth);
  Typed from_wide(Wire wide);
  Typed numeric(Typed forms, Wire is_integer, Wire is_real);
  Typed strict(Typed result, const Typed& left, const Typed& right);
  Typed or_else(Typed result, Wire aborted, Wire undefined);
  Wire is_integral(const Typed& value);
  [[nodiscard]] bool is_narrow(Wire number) const;
  double id_of(std::string string);

  Circuit& circuit_;
  std::unordered_map<std::string, std::size_t> string_ids_;
};

}  // namespace updraft::plan
