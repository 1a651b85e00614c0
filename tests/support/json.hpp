#pragma once

#include <boost/json.hpp>
#include <map>
#include <ostream>

namespace updraft::testing {

/// A value of Boost.JSON's that is short to take apart in a test. As in JSON itself, 2 equals 2.0.
class Json {
 public:
  Json() = default;
  explicit Json(boost::json::value value);
  [[nodiscard]] static Json parse(std::string_view text) { return Json(boost::json::parse(text)); }

  /// Each throws if there is no such field or item.
  [[nodiscard]] Json operator[](const char* key) const { return Json(value_.at(key)); }
  [[nodiscard]] Json operator[](int index) const { return items_.at(static_cast<std::size_t>(index)); }

  [[nodiscard]] bool contains(const char* key) const { return value_.as_object().contains(key); }
  /// Of a field, or `otherwise` if there is none.
  template <class T = Json>
  [[nodiscard]] T value(const char* key, const T& otherwise = {}) const {
    return contains(key) ? static_cast<T>((*this)[key]) : otherwise;
  }
  template <class T>
  [[nodiscard]] T get() const {
    return boost::json::value_to<T>(value_);
  }
  operator std::string() const { return get<std::string>(); }
  template <class Number>
    requires std::same_as<Number, int> || std::same_as<Number, double> || std::same_as<Number, std::size_t>
  operator Number() const {
    return get<Number>();
  }

  [[nodiscard]] bool is_string() const { return value_.is_string(); }
  [[nodiscard]] std::string dump() const { return serialize(value_); }
  /// Of an object. Null has none.
  [[nodiscard]] std::map<std::string, Json> items() const;

  // Of an array. Null has none.
  [[nodiscard]] const Json* begin() const { return items_.data(); }
  [[nodiscard]] const Json* end() const { return items_.data() + items_.size(); }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }

  friend bool operator==(const Json& left, const Json& right) { return left.value_ == right.value_; }
  template <class Scalar>
    requires std::is_scalar_v<std::decay_t<Scalar>> || std::same_as<Scalar, std::string>
  friend bool operator==(const Json& left, const Scalar& right) {
    return left == Json(boost::json::value(right));
  }
  friend std::ostream& operator<<(std::ostream& out, const Json& json) { return out << json.value_; }

 private:
  boost::json::value value_;
  std::vector<Json> items_;
};

}  // namespace updraft::testing
