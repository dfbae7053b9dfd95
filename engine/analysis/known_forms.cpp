#include "analysis/known_forms.hpp"

#include <utility>

namespace stridelab::analysis {

ResolvedAccess KnownForms::resolve_and_count_new(const Access& access, PatternCache& patterns) {
  const ResolvedAccess resolved{access, scope_.site_of(access), patterns.find(access, access.lanes)};
  counter_.accessed(resolved);
  if (access.form != 0) {
    grown_to(forms_, access.form) =
        std::make_unique<KnownForm>(KnownForm{.site = resolved.site, .pattern = *resolved.place.pattern});
  }
  return resolved;
}

void KnownForms::settle() {
  for (const std::unique_ptr<KnownForm>& form : forms_) {
    for (std::uint32_t start = 0; form && start < sector_bytes; ++start) {
      if (const std::uint32_t count = std::exchange(form->phases[start].uncounted, 0); count != 0)
        counter_.add_repeats(form->site, {&form->pattern, start}, count);
    }
  }
}

}  // namespace stridelab::analysis
