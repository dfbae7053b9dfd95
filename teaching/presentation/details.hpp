#pragma once

#include "presentation/screen.hpp"

// The tabs under the code. Something must be open.
namespace stridelab::presentation {

struct DetailsTab {
  Details details;
  std::string name;
  std::string label;
  std::string short_label;  ///< For a panel that is too narrow for every tab's `label`.
  std::string tip;
};
/// The tab that is `shown` is among them even if the lesson has not introduced it.
std::vector<DetailsTab> details_tabs(const Screen& screen, Details shown);

struct FindingsTab {
  std::vector<Note> notes;
  bool shows_output = false;  ///< Whether the program's output is short, and is all that there is to add.
};
FindingsTab findings_tab(const Screen& screen);
/// Shows one of the findings of the user's own run.
Offer finding_offer(const Screen& screen, std::size_t finding);

inline constexpr const char* no_output_words = "The program printed nothing.";
inline constexpr const char* more_output_words = "The program printed more than is shown here.";

// The rest need a run of the user's own.

struct CountersTab {
  std::string remark;  ///< Why there are no counters, or empty.
  std::vector<views::Figure> totals;
  /// Each line's name, and its counters with one to a row.
  std::vector<std::pair<std::string, std::string>> lines;
};
CountersTab counters_tab(const Screen& screen);
/// Offers to time a run on a real GPU, unless it has been timed.
std::optional<Note> timing_note(const Screen& screen);

bool shows_debugger(const Screen& screen);
Offer step_line_offer(views::Direction direction);
Offer continue_offer(views::Direction direction);
/// "line 9", or "helpers.cuh:9" outside the main file.
std::string breakpoint_place(const Screen& screen, const views::Breakpoint& breakpoint);
/// The choices of which threads stop at a breakpoint. There are none for a line of the host's.
std::vector<Offer> breakpoint_thread_offers(const Screen& screen, const views::Breakpoint& breakpoint);

}  // namespace stridelab::presentation
