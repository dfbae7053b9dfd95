#pragma once

#include "presentation/screen.hpp"

// The editor's tabs, and the marks beside its lines. Something must be open.
namespace stridelab::presentation {

std::filesystem::path shown_file(const Screen& screen);
// In these two, `path` may be spelled as the compiler spells it.
bool is_shown_file(const Screen& screen, const std::string& path);
bool can_show_file(const Screen& screen, const std::string& path);

/// The file's name, and its folder's too if another tab has the same name.
std::string tab_label(const Screen& screen, const session::FileTab& tab);
bool has_error(const Screen& screen, const session::FileTab& tab);
/// "saved", "editing" and so on.
Paragraph save_state(const Screen& screen);
/// Absent unless a read-only listing stands in place of the user's code.
std::optional<Offer> own_code_offer(const Screen& screen);
bool takes_more_sources(const Screen& screen);
/// Absent unless the editor shows one of the program's further sources.
std::optional<Offer> remove_source_offer(const Screen& screen);

/// Returns the index of the editor's file among the sources of the user's own run. It is absent if the file
/// is not one of them, or has been edited since, so that the run's line numbers no longer apply.
std::optional<std::uint32_t> own_source(const Screen& screen);
/// Returns the same, except that it is also absent while the pictures show an example.
std::optional<std::uint32_t> shown_source(const Screen& screen);

struct CodeMark {
  std::uint32_t line = 0;
  Tone tone = Tone::plain;
  std::string label;
  std::vector<std::string> tip;
};
/// The marks for the editor's file. A line shows the label of its first.
std::vector<CodeMark> code_marks(const Screen& screen);

/// Returns the line for the editor's arrow: the next of a thread that is being stepped, or else that of the
/// access chosen in the warp picture, or else of the chosen cell, or else of the moment if one has been
/// chosen. The Speed view points at the line that costs most.
SourceLine current_line(const views::View& view);

/// The average number of active lanes on one line.
struct LaneNote {
  std::uint32_t line = 0;
  std::string text;
  Tone tone = Tone::plain;
  float share = 0;
};
inline constexpr const char* lane_notes_caption = "Beside each line: how many lanes ran it.";
/// Only the warp picture has them.
std::vector<LaneNote> lane_notes(const Screen& screen);

/// The lines of the editor's file that have a breakpoint. It is absent if none can be set.
std::optional<std::vector<std::uint32_t>> breakpoint_lines(const Screen& screen);
/// The tooltip for a variable's name on a line of the editor's file. It is empty if its value is unknown.
std::vector<std::string> value_of_name(const Screen& screen, std::string_view name, std::uint32_t line);

}  // namespace stridelab::presentation
