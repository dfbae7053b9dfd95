#pragma once

#include <string_view>

#include "presentation/screen.hpp"

// The steps panel. A lesson must be open.
namespace stridelab::presentation {

/// What a step's check has to say.
struct StepMessage {
  std::string circumstances;  ///< Such as "With n = 7:". It may be empty.
  std::string headline;       ///< The first sentence, if the step has failed.
  std::string rest;
  std::optional<Offer> show_run;
};

/// What an unfolded step shows besides its text.
struct StepCard {
  std::optional<StepMessage> failure;  ///< It goes above the text, which could push it out of sight.
  std::vector<Criterion> criteria;
  std::optional<StepMessage> waiting;
  std::vector<Note> hints;  ///< Those that have been asked for.
  std::optional<Offer> next_hint;
};

/// A step that fails only because it has not been begun is waiting. Some starters are wrong on purpose.
Outcome outcome_of(const Screen& screen, std::size_t step);
/// If the findings are on the screen too, the card leaves out what they already say.
StepCard step_card(const Screen& screen, std::size_t step, bool shows_findings);
/// Whether the outcomes are about to be replaced, or are those of an earlier text.
bool outcomes_are_old(const Screen& screen);
/// The line of `code` that has the step's "Step N:" comment, or 0.
std::uint32_t line_of_step(std::string_view code, std::size_t step);

/// Why the outcomes are out of date, or empty if they are not.
std::string out_of_date_words(const Screen& screen);
/// Why the steps cannot be checked. It is empty if they can.
std::vector<std::string> check_problems(const Screen& screen);
/// Absent unless every step has passed. Its last offer is the next lesson, if there is one.
std::optional<Note> debrief(const Screen& screen);
std::optional<Offer> solution_offer(const Screen& screen);

inline constexpr const char* question_title = "A question to think about";
/// Once the question has been answered, the right choice has passed, and a wrong answer has failed.
Outcome outcome_of_choice(const Screen& screen, std::size_t choice);
Offer question_run_offer();

}  // namespace stridelab::presentation
