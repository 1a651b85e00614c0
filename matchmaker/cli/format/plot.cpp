#include "matchmaker/cli/format/plot.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "host/base/ascii.hpp"

namespace updraft::cli {
namespace {

constexpr double kLeft = 52;
constexpr double kTop = 10;
constexpr double kWidth = 490;
constexpr double kHeight = 180;

/// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"};

/// 1, 2 or 5 times a power of ten, for about five steps up to `most`.
double step_for(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 5)));
  const double times = most / 5 / power;
  return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

double highest(const Plot& plot) {
  double most = 1;
  for (const Curve& curve : plot.curves) {
    for (const double value : curve.values) most = std::fmax(most, value);
    for (const double value : curve.targets) most = std::fmax(most, value);
  }
  return most;
}

class Canvas {
 public:
  explicit Canvas(const Plot& plot)
      : plot_(plot), step_(step_for(highest(plot))), top_(std::ceil(highest(plot) / step_ - 1e-9) * step_) {}

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (int i = 0; i * step_ < top_ * 1.001; ++i) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0} {1:.1f}h{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:.10g}{5}</text>)",
          kLeft, y(i * step_), kWidth, kLeft - 6, i * step_, plot_.unit);
    }
    const double step = step_for(plot_.days);
    for (int i = 0; i * step <= plot_.days; ++i) {
      svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}{:g}</text>)", x(i * step),
                         kTop + kHeight + 16, i == 0 ? "day " : "", i * step);
    }
    return svg;
  }

  [[nodiscard]] std::string line(const std::vector<double>& values, std::string_view kind, const char* colour,
                                 double width) const {
    std::string path;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i])) continue;
      const bool goes_on = i > 0 && !std::isnan(values[i - 1]);
      path += fmt::format("{}{:.1f} {:.1f}{}", goes_on ? 'L' : 'M',
                          x((static_cast<double>(i) + 0.5) * plot_.period_days), y(values[i]), goes_on ? "" : "h0");
    }
    return path.empty() ? ""
                        : fmt::format(R"(<path class="{}" stroke="{}" stroke-width="{:.1f}" d="{}"/>)", kind, colour,
                                      width, path);
  }

 private:
  [[nodiscard]] double x(double days) const { return kLeft + kWidth * days / plot_.days; }
  [[nodiscard]] double y(double value) const { return kTop + kHeight * (1 - value / top_); }

  const Plot& plot_;
  double step_;
  double top_;
};

}  // namespace

std::string html_text(std::string_view text) {
  std::string html;
  for (const char c : base::printable(text)) {
    html += std::string_view(R"(<>&"')").find(c) != std::string_view::npos ? fmt::format("&#{};", int{c})
                                                                           : std::string(1, c);
  }
  return html;
}

std::string as_html(const Plot& plot) {
  const Canvas canvas(plot);
  std::string svg = canvas.axes();
  std::string legend;
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    const char* colour = kColours[i % kColours.size()];
    // Earlier curves are wider, so that equal ones do not hide them.
    const double width =
        1.4 + 3 * static_cast<double>(plot.curves.size() - 1 - i) / static_cast<double>(plot.curves.size());
    svg += canvas.line(plot.curves[i].targets, "target", colour, 1.2) +
           canvas.line(plot.curves[i].values, "value", colour, width);
    legend += fmt::format(R"(<span><i style="background:{}"></i>{}</span> )", colour, html_text(plot.curves[i].name));
  }
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 560 212" role="img" aria-label="{0}">{1}</svg><p>{2}</p></figure>)"
      "\n",
      html_text(plot.title), svg, legend);
}

}  // namespace updraft::cli
