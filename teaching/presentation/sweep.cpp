#include "presentation/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pictures/speed_words.hpp"
#include "support/words.hpp"

namespace stridelab::presentation {

using namespace session;

namespace {

/// Says what the simulator's times are, and what limits each program at the point with index `place`.
std::string estimate_words(const Screen& screen, const SweepState& sweep, std::optional<std::size_t> place) {
  std::string words = "Times are estimated for " + views::card_words(screen.view->recording.card) + ".";
  if (views::is_all_overhead(sweep.series))
    return words + " Every launch is too small to show more than its overhead.";
  for (const SweepSeries& series : sweep.series) {
    if (!place || !series.points[*place].estimate) continue;
    words += fmt::format(" Here {} is {}.", sweep.series.size() > 1 ? series.name : "the kernel",
                         views::limit_words(*series.points[*place].estimate));
  }
  return words;
}

}  // namespace

Offer end_sweep_offer() {
  return {.name = "End sweep", .command = command::Sweep{}, .tip = "Back to the picture", .key = "P"};
}

std::vector<Offer> sweep_axis_offers(const Screen& screen) {
  std::vector<Offer> offers;
  for (const SweepRange& choice : screen.bench().sweep_choices) {
    offers.push_back({.name = choice.axis,
                      .command = command::Sweep{choice},
                      .selected = choice.axis == screen.bench().sweep->range.axis});
  }
  return offers;
}

std::optional<std::size_t> shown_point(const Screen& screen, std::optional<std::size_t> hovered) {
  const SweepState& sweep = *screen.bench().sweep;
  const std::size_t reached = sweep.series.empty() ? 0 : sweep.series.back().points.size();
  if (reached == 0) return std::nullopt;
  if (hovered && *hovered < reached) return hovered;
  const auto values = std::span(sweep.values).first(reached);
  const auto slider = std::ranges::find(screen.bench().controls, sweep.range.axis, &Control::name);
  if (slider == screen.bench().controls.end() || slider->value < values.front()) return reached - 1;
  const auto distance = [&](std::int64_t value) {
    return std::abs(std::log(value) - std::log(slider->value));
  };
  return std::ranges::min_element(values, {}, distance) - values.begin();
}

std::string point_words(const SweepState& sweep, std::size_t place) {
  return fmt::format("At {} = {}", sweep.range.axis, grouped(sweep.values[place]));
}

std::vector<std::string> sweep_readings(const SweepState& sweep, const views::SweepMeasure& measure,
                                        std::size_t place) {
  std::vector<std::string> words;
  std::vector<double> readings;
  for (const SweepSeries& series : sweep.series) {
    const bool has_run = place < series.points.size() && !series.points[place].launch.empty();
    const auto reading = has_run ? measure.of(series.points[place]) : std::nullopt;
    if (reading > 0) readings.push_back(*reading);
    words.push_back(reading ? measure.words(*reading) : "none");
  }
  if (readings.size() >= 2)
    words.push_back(views::factor_words(std::max(readings[0] / readings[1], readings[1] / readings[0])));
  return words;
}

Note sweep_footnote(const Screen& screen, std::optional<std::size_t> place) {
  const SweepState& sweep = *screen.bench().sweep;
  std::string trouble = sweep.problem;
  for (const SweepSeries& series : sweep.series) {
    if (trouble.empty() && place && *place < series.points.size() && !series.points[*place].problem.empty())
      trouble = fmt::format("{} has a hollow point here: {}.", series.name, series.points[*place].problem);
  }
  const auto card = screen.bench().run.settings.card;
  const std::string source = card ? "Timed on the " + screen.snapshot.gpus->names.at(*card) +
                                        ", optimised and without the lab's checks."
                                  : estimate_words(screen, sweep, place);
  Note note = trouble.empty() ? remark(source) : remark(trouble, Tone::warning);
  if (views::is_all_overhead(sweep.series) && !sweep.activity.busy() &&
      role_of(sweep.range.axis) != Control::Role::size) {
    note.offers.push_back({.name = "Run it large",
                           .command = command::RunLarge{},
                           .tip = "Raises the program's size",
                           .key = "N"});
  }
  return note;
}

}  // namespace stridelab::presentation
