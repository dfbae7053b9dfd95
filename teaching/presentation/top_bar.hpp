#pragma once

#include "presentation/screen.hpp"

// The home page, and the bar above the workbench.
namespace stridelab::presentation {

inline constexpr const char* home_headline = "See what every thread of your CUDA program did";
/// Opens the lesson that was open last if it is unfinished, or else the first unfinished one, or else the
/// last in the course.
Offer go_on_offer(const Screen& screen);
/// "3 of 24 done".
std::string course_progress_words(const Screen& screen);
/// "2 of 7" once a step has passed, and before that how long the lesson takes.
std::string lesson_progress_words(const Screen& screen, const Lesson& lesson);
session::command::Open opening_of_demonstration(const std::string& id);
/// Opens a file together with the other sources that it was last built with.
session::command::Open reopening(const session::Preferences& preferences, const std::filesystem::path& path);

/// Absent unless the lesson has a chapter.
std::optional<Offer> chapters_first_offer(const Screen& screen);

// The rest need something to be open.

std::string status_words(const Screen& screen);
bool can_run(const Screen& screen);
/// Absent unless a lesson is open whose course introduces the controls one by one.
std::optional<Offer> all_controls_offer(const Screen& screen);
/// Absent unless some controls are hidden.
std::optional<Offer> show_controls_offer(const Screen& screen);

// A way of studying a run is offered while it is in use even if the lesson has not introduced it, so that it
// can be ended.
std::optional<Offer> quiz_offer(const Screen& screen);
std::optional<Offer> sweep_offer(const Screen& screen);
session::command::Sweep toggled_sweep(const Screen& screen);
bool offers_comparison(const Screen& screen);
/// The first group has no heading, and a front end adds its own way to choose a file to it.
std::vector<MenuGroup> comparison_menu(const Screen& screen);

bool offers_devices(const Screen& screen);
/// "Simulated H100", or the name of the real GPU.
std::string device_label(const Screen& screen);
/// A front end that shows it should send command::FindGpus.
std::vector<MenuGroup> device_menu(const Screen& screen);

}  // namespace stridelab::presentation
