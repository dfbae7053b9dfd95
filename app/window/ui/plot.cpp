#include <fmt/format.h>
#include <imgui.h>
#include <implot.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "window/ui/ui.hpp"

namespace stridelab::window {
namespace {

ImVec4 plot_color(Color color) { return ImGui::ColorConvertU32ToFloat4(Painter::packed(color)); }

void style_plots(const views::Theme& theme) {
  ImPlotStyle& style = ImPlot::GetStyle();
  style.PlotPadding = {2, 6};
  style.PlotBorderSize = 0;
  style.MinorAlpha = 0;
  style.Colors[ImPlotCol_FrameBg] = style.Colors[ImPlotCol_PlotBg] = {};
  style.Colors[ImPlotCol_AxisText] = plot_color(theme.muted);
  style.Colors[ImPlotCol_AxisGrid] = plot_color(theme.border.with_alpha(0.6F));
}

int spell_reading(double value, char* text, int size, void* plot) {
  const auto result = fmt::format_to_n(text, size - 1, "{}", static_cast<Plot*>(plot)->spelling(value));
  *result.out = '\0';
  return static_cast<int>(result.out - text);
}

/// Labels as many of the places as have room, counting back from the last.
void set_up_axes(const Plot& plot, float width) {
  constexpr ImPlotAxisFlags plain =
      ImPlotAxisFlags_NoTickMarks | ImPlotAxisFlags_NoHighlight | ImPlotAxisFlags_NoMenus;
  ImPlot::SetupAxes(nullptr, nullptr, plain | ImPlotAxisFlags_NoGridLines, plain);
  ImPlot::SetupAxisScale(ImAxis_X1, ImPlotScale_Log10);
  const double span = std::max(std::log(plot.places.back() / plot.places.front()), 1.0);
  const double margin = std::exp(span * 22 / width);
  ImPlot::SetupAxisLimits(ImAxis_X1, plot.places.front() / margin, plot.places.back() * margin,
                          ImPlotCond_Always);
  std::vector<double> ticks;
  for (const double place : std::views::reverse(plot.places)) {
    if (ticks.empty() || std::log(ticks.back() / place) / span * (width - 90) > 40) ticks.push_back(place);
  }
  void* const speller = const_cast<Plot*>(&plot);
  ImPlot::SetupAxisFormat(ImAxis_X1, spell_reading, speller);
  ImPlot::SetupAxisTicks(ImAxis_X1, ticks.data(), static_cast<int>(ticks.size()));

  double most = plot.ceiling;
  for (const Plot::Curve& curve : plot.curves) {
    for (const auto* readings : {&curve.sound, &curve.doubtful}) {
      for (const double reading : *readings) most = std::fmax(most, reading);
    }
  }
  if (most <= 0) most = 1;
  ImPlot::SetupAxisLimits(ImAxis_Y1, -0.03 * most, 1.08 * most, ImPlotCond_Always);
  ImPlot::SetupAxisFormat(ImAxis_Y1, spell_reading, speller);
}

/// Where two curves agree, the earlier shows around the later.
void add_curves(const Plot& plot, const views::Theme& theme) {
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    const Plot::Curve& curve = plot.curves[i];
    const ImVec4 color = plot_color(curve.color);
    const ImPlotMarker marker = i == 0 ? ImPlotMarker_Circle : ImPlotMarker_Square;
    ImPlot::SetNextLineStyle(color, i == 0 ? 3 : 2);
    ImPlot::SetNextMarkerStyle(marker, i == 0 ? 5 : 3.5F, color, 0, color);
    ImPlot::PlotLine(fmt::format("sound {}", i).c_str(), plot.places.data(), curve.sound.data(),
                     static_cast<int>(curve.sound.size()));
    ImPlot::SetNextMarkerStyle(marker, 4.5F, plot_color(theme.panel), 1.5F, color);
    ImPlot::PlotScatter(fmt::format("doubtful {}", i).c_str(), plot.places.data(), curve.doubtful.data(),
                        static_cast<int>(curve.doubtful.size()));
  }
}

}  // namespace

std::optional<std::size_t> Ui::plot(const std::string& name, const Rect& rect, const Plot& plot) {
  if (plot.places.empty() || rect.width < 100 || rect.height < 40) return std::nullopt;
  style_plots(*theme_);
  note_widget(name, rect);
  ImGui::SetCursorScreenPos({rect.x, rect.y});
  ImGui::PushFont(nullptr, pixel_size(11.5F, Font::regular));
  std::optional<std::size_t> nearest;
  if (ImPlot::BeginPlot(name.c_str(), {rect.width, rect.height},
                        ImPlotFlags_CanvasOnly | ImPlotFlags_NoFrame)) {
    set_up_axes(plot, rect.width);
    if (plot.marked) {
      ImPlot::SetNextLineStyle(plot_color(theme_->border), 1.5F);
      ImPlot::PlotInfLines("marked", &plot.places.at(*plot.marked), 1);
    }
    if (plot.ceiling > 0) {
      ImPlot::SetNextLineStyle(plot_color(theme_->muted), 1.5F);
      ImPlot::PlotInfLines("ceiling", &plot.ceiling, 1, ImPlotInfLinesFlags_Horizontal);
      const ImVec2 at = ImPlot::PlotToPixels(plot.places.front(), plot.ceiling);
      paint(views::Label{{at.x, at.y + 10}, "the card's peak", theme_->muted, 11});
    }
    add_curves(plot, *theme_);
    if (ImPlot::IsPlotHovered()) {
      const double x = ImPlot::GetPlotMousePos().x;
      nearest = std::ranges::min_element(plot.places, {},
                                         [x](double place) { return std::abs(std::log(place / x)); }) -
                plot.places.begin();
    }
    ImPlot::EndPlot();
  }
  ImGui::PopFont();
  return nearest;
}

}  // namespace stridelab::window
