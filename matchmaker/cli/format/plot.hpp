#pragma once

#include <string>
#include <vector>

namespace updraft::cli {

/// `text` for HTML, as an element's content or in an attribute's quotes.
[[nodiscard]] std::string html_text(std::string_view text);

/// A value for each period. NaN leaves a gap.
struct Curve {
  std::string name;
  std::vector<double> values;
  std::vector<double> targets{};  ///< Drawn dashed, in the same colour.
};

struct Plot {
  std::string title;
  std::string unit;  ///< After each number of the vertical axis.
  double period_days;
  double days;  ///< The length of the horizontal axis.
  std::vector<Curve> curves;
};

/// An HTML figure with inline SVG.
[[nodiscard]] std::string as_html(const Plot& plot);

}  // namespace updraft::cli
