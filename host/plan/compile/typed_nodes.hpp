// ClassAd values and operators, spelled out as a graph.
#pragma once

#include <functional>
#include <unordered_map>

#include "host/plan/compile/ir_graph.hpp"

namespace updraft::plan {

/// A ClassAd value. Exactly one of its types is true, and each form of the value counts only for the types it names.
/// Most of these nodes end up constant or unused.
struct Typed {
  static constexpr std::size_t kTypes = static_cast<std::size_t>(classad::Type::kAd) + 1;  // No times.

  std::array<NodeId, kTypes> types{};
  NodeId truthy{};  ///< A number other than 0.
  NodeId falsy{};   ///< The number 0.
  NodeId number{};  ///< Any number, rounded to a double. An integer 0 may have a sign.
  NodeId real{};    ///< The same, but for that sign.
  NodeId wide{};    ///< A boolean's or an integer's bits.
  NodeId folded{};  ///< A string's id without regard to case.
  NodeId exact{};   ///< A string's id.

  [[nodiscard]] NodeId& is(classad::Type type) { return types[static_cast<std::size_t>(type)]; }
  [[nodiscard]] NodeId is(classad::Type type) const { return types[static_cast<std::size_t>(type)]; }
};

/// Builds typed values. A function gives nothing where the graph cannot be exact.
class TypedNodes {
 public:
  /// Makes a node from one double for each value.
  using Carrier = std::function<NodeId(std::vector<double>, IrGraph::Width)>;

  explicit TypedNodes(IrGraph& graph) : graph_(graph) {}

  /// One of `values`, of which none may be a time.
  [[nodiscard]] std::optional<Typed> one_of(std::span<const classad::Value> values, const Carrier& carry);
  [[nodiscard]] Typed boolean(NodeId truth);
  /// The caller says what it is elsewhere.
  [[nodiscard]] Typed boolean_where(NodeId is_boolean, NodeId truth);
  /// An integer below 2^52 or a real where it is present, and else undefined.
  [[nodiscard]] Typed number_where(NodeId is_present, NodeId number, classad::Type type);

  [[nodiscard]] std::optional<Typed> apply(classad::Operator op, std::span<const Typed> operands);
  [[nodiscard]] Typed if_then_else(const Typed& condition, const Typed& if_true, const Typed& if_false);
  /// `int`, `real`, `floor` or `ceiling`.
  [[nodiscard]] static bool is_conversion(const classad::Name& function);
  [[nodiscard]] std::optional<Typed> convert(const classad::Name& function, const Typed& value);
  [[nodiscard]] Typed has_type(const Typed& value, classad::Type type);
  [[nodiscard]] Typed select(NodeId condition, const Typed& if_true, const Typed& if_false);
  [[nodiscard]] NodeId is_number(const Typed& value);

 private:
  Typed logical(classad::Operator op, const Typed& left, const Typed& right);
  Typed conditional(const Typed& condition, const Typed& if_true, const Typed& if_false);
  Typed unary(classad::Operator op, const Typed& operand);
  std::optional<Typed> identical(const Typed& left, const Typed& right);
  std::optional<Typed> comparison(classad::Operator op, const Typed& left, const Typed& right);
  NodeId compare_numbers(classad::Operator op, const Typed& left, const Typed& right);
  Typed arithmetic(classad::Operator op, const Typed& left, const Typed& right);
  Typed integer_arithmetic(classad::Operator op, const Typed& left, const Typed& right);
  Typed bitwise(classad::Operator op, const Typed& left, const Typed& right);

  Typed from_narrow(NodeId number);
  Typed from_wide(NodeId wide);
  Typed numeric(Typed forms, NodeId is_integer, NodeId is_real);
  Typed strict(Typed result, const Typed& left, const Typed& right);
  Typed or_else(Typed result, NodeId aborted, NodeId undefined);
  NodeId is_integral(const Typed& value);
  [[nodiscard]] bool is_narrow(NodeId number) const;
  double id_of(std::string string);

  IrGraph& graph_;
  std::unordered_map<std::string, std::size_t> string_ids_;
};

}  // namespace updraft::plan
