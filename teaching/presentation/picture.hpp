#pragma once

#include "presentation/screen.hpp"

// The picture, with the sliders above it, its toolbar and the timeline.
namespace stridelab::presentation {

/// Says why there is no picture, while Screen::view is absent.
Note missing_picture_note(const Screen& screen);
/// Says how long a run has taken. It is empty until that is long enough for its progress to be shown.
std::string long_run_words(const session::Activity& activity);

// The rest need Screen::view.

/// Describes the launch in phrases, the most important first. There are none if no kernel was launched.
std::vector<std::string> launch_phrases(const views::View& view);
std::optional<Offer> axes_offer(const Screen& screen);
std::optional<Offer> reset_sliders_offer(const Screen& screen);

/// In a lesson, says whether the picture is of the student's program or of an example, and offers to switch.
/// It is present while an example is shown, or while the student's picture is blank.
std::optional<Note> example_note(const Screen& screen);
/// Empty unless the picture is of an earlier text.
std::string outdated_words(const Screen& screen);
/// Why the other side of a comparison has no picture.
std::string missing_comparison_words(const session::ComparisonState& comparison);

/// What a click on a target does. A click on a line of the user's own code also goes there, and one on a
/// thread shows that thread's tab.
Offer choice_of(const Screen& screen, const views::Target& target, bool in_comparison);

inline constexpr const char* how_to_guess = "Click a thread to guess, or another cell to ask about it.";
/// The quiz's question or answer, with the guess. Its first offer ends it. There must be a prediction.
Note prediction_note(const Screen& screen);

/// The chosen picture or colouring is always among these, since a key or a finding can choose one that the
/// lesson has not introduced.
std::vector<views::Picture> offered_pictures(const Screen& screen);
Offer picture_offer(const Screen& screen, views::Picture picture);
/// A library's call has no threads, so its picture has none of the map's colourings and options.
bool shows_map(const Screen& screen);
MenuGroup coloring_menu(const Screen& screen);
/// "Colour by block".
std::string coloring_label(const Screen& screen);
bool offers_map_options(const Screen& screen);
std::vector<Offer> map_option_offers(const Screen& screen);

bool has_memory_panel(const Screen& screen);
bool has_timeline(const Screen& screen);
/// Whether the timeline has a row for choosing among the launches of the shown kernel.
bool has_launch_row(const Screen& screen);
std::string play_speed_label(const Screen& screen);
std::vector<Offer> play_speed_offers(const Screen& screen);

}  // namespace stridelab::presentation
