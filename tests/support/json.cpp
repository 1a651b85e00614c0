#include "tests/support/json.hpp"

#include <algorithm>
#include <cmath>

namespace updraft::testing {
namespace {

void make_whole_reals_integers(boost::json::value& value) {
  if (const double* real = value.if_double(); real != nullptr && *real == std::trunc(*real) && std::abs(*real) < 0x1p53)
    value = static_cast<std::int64_t>(*real);
  if (boost::json::array* items = value.if_array()) std::ranges::for_each(*items, make_whole_reals_integers);
  if (!value.is_object()) return;
  for (boost::json::key_value_pair& field : value.get_object()) make_whole_reals_integers(field.value());
}

}  // namespace

Json::Json(boost::json::value value) : value_(std::move(value)) {
  make_whole_reals_integers(value_);
  if (value_.is_array()) items_ = std::vector<Json>(value_.get_array().begin(), value_.get_array().end());
}

std::map<std::string, Json> Json::items() const {
  std::map<std::string, Json> fields;
  if (value_.is_null()) return fields;
  for (const boost::json::key_value_pair& field : value_.as_object()) fields.emplace(field.key(), field.value());
  return fields;
}

}  // namespace updraft::testing
