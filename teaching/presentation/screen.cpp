#include "presentation/screen.hpp"

#include "pictures/navigation.hpp"

namespace stridelab::presentation {

Tone tone_of(Severity severity) {
  return severity == Severity::error     ? Tone::error
         : severity == Severity::warning ? Tone::warning
                                         : Tone::note;
}

Screen::Screen(const session::SessionSnapshot& shown, const views::Theme& theme) : snapshot(shown) {
  if (!snapshot.workbench || !bench().shown) return;
  view.emplace(*bench().shown, bench().view, theme);
  view->in_window = !snapshot.presenting;
  view->can_run_again = bench().document.has_value();
  if (bench().comparison) view->title = bench().comparison->own_title;
  const auto other = bench().other_run();
  if (!other) return;
  other_state_ = views::translated(*view, other->replay);
  other_view.emplace(other->replay, other_state_, theme);
  other_view->title = other->other_title;
  view->beside = &*other_view;
  other_view->beside = &*view;
}

bool Screen::hides_controls() const {
  return snapshot.workbench && lesson() != nullptr && lesson()->features &&
         !snapshot.preferences.all_controls && !snapshot.presenting && !snapshot.deck.current;
}

}  // namespace stridelab::presentation
