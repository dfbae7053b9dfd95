#include "presentation/top_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cards/card.hpp"
#include "support/files.hpp"

namespace stridelab::presentation {

using namespace session;

namespace {

const Lesson& lesson_to_go_on_with(const Screen& screen) {
  const auto unfinished = [&](const Lesson& lesson) { return !screen.progress(lesson).completed; };
  const Lesson* current = screen.snapshot.course->find(screen.snapshot.current_lesson);
  if (current != nullptr && unfinished(*current)) return *current;
  const auto& lessons = screen.snapshot.course->lessons();
  const auto found = std::ranges::find_if(lessons, unfinished);
  return found == lessons.end() ? lessons.back() : *found;
}

Offer preference_offer(const Screen& screen, std::string name, bool Preferences::* field) {
  command::SetPreferences set{screen.snapshot.preferences};
  const bool is_on = std::exchange(set.preferences.*field, !(set.preferences.*field));
  return {.name = std::move(name), .command = std::move(set), .selected = is_on};
}

MenuGroup other_kernels(const views::View& view) {
  constexpr std::size_t most_offered = 12;
  MenuGroup group{"Another kernel of this program"};
  for (const std::string& kernel : view.replay.kernels() | std::views::take(most_offered)) {
    if (kernel == view.launch->launch().kernel) continue;
    group.items.push_back(
        {.name = kernel,
         .command = command::Compare{.kind = CompareRequest::Kind::kernel, .kernel = kernel},
         .selected = kernel == view.state.other_kernel});
  }
  return group;
}

MenuGroup simulated_cards(const Screen& screen) {
  const RunSettings& settings = screen.bench().run.settings;
  const CardSummary current = settings.simulated_card->summary();
  MenuGroup group{"Simulated GPU"};
  const auto offer = [&](const CardSummary& card, command::Any command) {
    group.items.push_back({.name = card.title,
                           .command = std::move(command),
                           .tip = card.is_calibrated ? "" : "unverified",
                           .selected = !settings.card && card.name == current.name});
  };
  for (const CardSummary& card : screen.snapshot.cards) offer(card, command::SimulateCard{card.name});
  const bool is_users_own = std::ranges::count(screen.snapshot.cards, current.name, &CardSummary::name) == 0;
  if (is_users_own) offer(current, command::UseCard{});
  return group;
}

MenuGroup real_cards(const Screen& screen) {
  const auto& gpus = screen.snapshot.gpus;
  if (!gpus) return {"Looking for a real GPU…"};
  if (gpus->names.empty()) return {"", {{"No real GPU was found: why?", command::Notify{gpus->why_none}}}};
  MenuGroup group{"Real GPU"};
  for (std::uint32_t card = 0; card < gpus->names.size(); ++card) {
    group.items.push_back({.name = gpus->names[card],
                           .command = command::UseCard{card},
                           .tip = gpus->names.size() > 1 ? fmt::format("card {}", card) : "",
                           .selected = screen.bench().run.settings.card == card});
  }
  return group;
}

}  // namespace

Offer go_on_offer(const Screen& screen) {
  const Lesson& next = lesson_to_go_on_with(screen);
  const bool begun = !screen.snapshot.current_lesson.empty();
  return {.name = "Go on",
          .command = command::OpenLesson{next.id},
          .label = (begun ? "Go on with: " : "Start the course: ") + next.title};
}

std::string course_progress_words(const Screen& screen) {
  const auto& lessons = screen.snapshot.course->lessons();
  const auto done =
      std::ranges::count_if(lessons, [&](const Lesson& lesson) { return screen.progress(lesson).completed; });
  return fmt::format("{} of {} done", done, lessons.size());
}

std::string lesson_progress_words(const Screen& screen, const Lesson& lesson) {
  const std::size_t passed = screen.progress(lesson).steps_passed;
  if (passed > 0) return fmt::format("{} of {}", passed, lesson.steps.size());
  return lesson.minutes == 0 ? "" : fmt::format("{} min", lesson.minutes);
}

command::Open opening_of_demonstration(const std::string& id) {
  return {.name = std::string(demonstration_prefix) + id, .plays = true};
}

command::Open reopening(const Preferences& preferences, const std::filesystem::path& path) {
  command::Open open{path};
  if (const auto more = preferences.more_files.find(path); more != preferences.more_files.end())
    std::ranges::copy_if(more->second, std::back_inserter(open.more_files), is_file);
  return open;
}

std::optional<Offer> chapters_first_offer(const Screen& screen) {
  if (!screen.snapshot.reading) return std::nullopt;
  return preference_offer(screen, "Begin each lesson with its chapter", &Preferences::opens_chapters);
}

std::string status_words(const Screen& screen) {
  const WorkbenchState& bench = screen.bench();
  if (bench.activity.busy()) return bench.activity.words;
  if (bench.run.failed_to_compile) return "It does not compile";
  if (const auto& check = bench.lesson.check; check && check->status == CheckResult::Status::checked)
    return fmt::format("{} of {} steps pass", check->steps_passed(), check->steps.size());
  return bench.shown && bench.shown->recording().ending == Ending::cancelled ? "Stopped" : "";
}

bool can_run(const Screen& screen) { return screen.bench().document && !screen.bench().subject.is_header; }

std::optional<Offer> all_controls_offer(const Screen& screen) {
  if (screen.lesson() == nullptr || !screen.lesson()->features) return std::nullopt;
  return preference_offer(screen, "All controls in every lesson", &Preferences::all_controls);
}

std::optional<Offer> show_controls_offer(const Screen& screen) {
  if (!screen.hides_controls()) return std::nullopt;
  return Offer{"Show all controls", all_controls_offer(screen)->command,
               "Also show what this course has not introduced yet"};
}

std::optional<Offer> quiz_offer(const Screen& screen) {
  if (!screen.view || !screen.view->main_buffer()) return std::nullopt;
  const bool asks = screen.view->state.prediction.has_value();
  if (!asks && !screen.offers(Feature::quiz)) return std::nullopt;
  return Offer{.name = "Quiz me",
               .command = command::Predict{!asks},
               .tip = "Hide the map, and guess which thread touches a cell",
               .selected = asks,
               .key = "H"};
}

command::Sweep toggled_sweep(const Screen& screen) {
  const std::vector<SweepRange>& choices = screen.bench().sweep_choices;
  const bool opens = !screen.bench().sweep && !choices.empty();
  return {opens ? std::optional(choices.front()) : std::nullopt};
}

std::optional<Offer> sweep_offer(const Screen& screen) {
  const bool sweeps = screen.bench().sweep.has_value();
  if (!sweeps && (screen.bench().sweep_choices.empty() || !screen.offers(Feature::sweep)))
    return std::nullopt;
  return Offer{"Sweep",
               toggled_sweep(screen),
               "Run the program for many values of one slider, and plot its time",
               "Plot many runs",
               sweeps,
               "P"};
}

bool offers_comparison(const Screen& screen) {
  return screen.bench().comparison || screen.offers(Feature::compare);
}

std::vector<MenuGroup> comparison_menu(const Screen& screen) {
  using Kind = CompareRequest::Kind;
  const Subject& subject = screen.bench().subject;
  std::vector<MenuGroup> menu(1);
  std::vector<Offer>& first = menu.front().items;
  if (screen.bench().comparison)
    first.push_back({.name = "Stop comparing", .command = command::EndComparison{}, .key = "C"});
  if (!subject.is_recording) {
    first.push_back(
        {"Another launch shape", command::Compare{Kind::shape}, "", "Other numbers of blocks and threads"});
    first.push_back(
        {"Another seed", command::Compare{Kind::seed}, "the next seed", "Another order of warps"});
  }
  if (screen.view && screen.view->replay.kernels().size() > 1) menu.push_back(other_kernels(*screen.view));
  MenuGroup& demonstrations = menu.emplace_back(MenuGroup{"A demonstration"});
  for (const Demonstration& demonstration : *screen.snapshot.demonstrations) {
    const std::string name = std::string(demonstration_prefix) + demonstration.id;
    if (name == subject.name) continue;
    demonstrations.items.push_back({demonstration.title, command::Compare{Kind::program, name},
                                    name == subject.partner ? "suggested" : ""});
  }
  return menu;
}

bool offers_devices(const Screen& screen) {
  return screen.bench().document && (screen.offers(Feature::device) || screen.bench().run.settings.card);
}

std::string device_label(const Screen& screen) {
  const RunSettings& settings = screen.bench().run.settings;
  if (settings.card) return screen.snapshot.gpus->names.at(*settings.card);
  return "Simulated " + settings.simulated_card->title;
}

std::vector<MenuGroup> device_menu(const Screen& screen) {
  const RunSettings& now = screen.bench().run.settings;
  const auto configure = [&](bool optimized, std::uint64_t seed) {
    command::Configure wanted{now};
    wanted.settings.optimized = optimized;
    wanted.settings.seed = seed;
    return wanted;
  };
  MenuGroup build{"How the program is compiled",
                  {{"As written", configure(false, now.seed), "every access is kept", "", !now.optimized},
                   {"Optimised", configure(true, now.seed), "timed, on a real GPU", "", now.optimized}}};
  MenuGroup order{
      fmt::format("The order in which warps run is number {}", now.seed),
      {{"Try the next seed", configure(now.optimized, now.seed + 1), "the next seed", "Try another order"}}};
  if (now.seed != 0)
    order.items.push_back(
        {"Back to seed 0", configure(now.optimized, 0), "seed 0", "Go back to the first order"});
  return {simulated_cards(screen), real_cards(screen), std::move(build), std::move(order)};
}

}  // namespace stridelab::presentation
