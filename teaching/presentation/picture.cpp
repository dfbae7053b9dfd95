#include "presentation/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pictures/debugging.hpp"
#include "pictures/navigation.hpp"
#include "support/letter_case.hpp"
#include "support/words.hpp"

namespace stridelab::presentation {

using namespace session;

namespace {

struct PictureWords {
  const char* label;
  const char* tip;
};

/// In the order of `Picture`.
constexpr auto picture_words = std::to_array<PictureWords>({
    {"Map of threads", "Which thread touched which element of each array"},
    {"Flow of data", "The values that one result was computed from"},
    {"Warp's access", "The memory that the 32 threads of one warp ask for at the same moment"},
    {"Speed estimate", "How long each kernel and copy would take on a real GPU, and why"},
    {"Roofline chart", "Whether memory or arithmetic limits the kernel"},
    {"Occupancy chart", "How fully the kernel's blocks fill the GPU"},
    {"Launch tree", "Which thread launched which grid"},
    {"Blocks over time", "When each block ran on which multiprocessor"},
});
static_assert(picture_words.size() == views::picture_names.size());

/// Each of these completes "Colour by". They are in the order of `ColorBy`.
constexpr auto coloring_phrases = std::to_array<std::string_view>(
    {"the block that touched it", "the thread that touched it", "the warp that touched it",
     "the pass of the loop that touched it", "how many times it was touched", "its 32-byte sector of memory",
     "the value that it holds", "the multiprocessor that ran its block"});
static_assert(coloring_phrases.size() == views::color_by_names.size());

template <class Choice>
bool is_offered(const Screen& screen, Choice choice, Choice chosen) {
  const auto feature = feature_of(choice);
  return !feature || screen.offers(*feature) || choice == chosen;
}

/// Returns the command that sets one of the viewer's choices.
template <class Choice>
command::SetView setting(const Screen& screen, Choice views::ViewState::* field, Choice choice) {
  command::SetView set{screen.bench().view.still()};
  set.view.*field = choice;
  return set;
}

Note lone_header_note(const WorkbenchState& bench) {
  Note note = remark(
      fmt::format("{} is a header, so it has nothing to run by itself. Open a program that includes it, and "
                  "it appears there as a tab.",
                  bench.subject.title));
  for (const std::filesystem::path& program : bench.includers)
    note.offers.push_back({"Open " + program.filename().string(), command::Open{program}});
  return note;
}

}  // namespace

Note missing_picture_note(const Screen& screen) {
  if (screen.bench().subject.is_header) return lone_header_note(screen.bench());
  const RunState& run = screen.bench().run;
  const bool refused = !run.activity.busy() && !run.problem.empty();
  Note note = remark(run.activity.busy()     ? run.activity.words
                     : run.failed_to_compile ? "The picture appears once the program compiles."
                     : run.problem.empty()   ? "Stopped. Press Run to start again."
                                             : run.problem,
                     refused ? Tone::warning : Tone::muted);
  if (refused && run.settings.card) note.offers.push_back({"Use the simulator", command::UseCard{}});
  return note;
}

std::string long_run_words(const Activity& activity) {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(activity.running).count();
  return seconds < 1 ? "" : fmt::format("{} s so far. Stop keeps what it has done.", seconds);
}

std::vector<std::string> launch_phrases(const views::View& view) {
  if (view.launch == nullptr) return {};
  const Launch& launch = view.launch->launch();
  std::vector<std::string> phrases{spelling(launch), counted(launch.threads(), "thread")};
  if (view.launch->passes() > 1 && !view.state.hides_answers())
    phrases.push_back("each loops up to " + counted(view.launch->passes(), "time"));
  return phrases;
}

std::optional<Offer> axes_offer(const Screen& screen) {
  const WorkbenchState& bench = screen.bench();
  if (std::ranges::count(bench.controls, false, &Control::is_parameter) == 0) return std::nullopt;
  return Offer{"Axes", command::ShowAllAxes{!bench.all_axes}, "Sliders for y and z too",
               bench.all_axes ? "Hide y and z" : "Show y and z"};
}

std::optional<Offer> reset_sliders_offer(const Screen& screen) {
  RunSettings settings = screen.bench().run.settings;
  // A scene's numbers are meant to differ from the program's own.
  if ((settings.parameters.empty() && !settings.grid && !settings.block) || screen.snapshot.deck.current)
    return std::nullopt;
  settings.parameters.clear();
  settings.kernel.clear();
  settings.grid = settings.block = std::nullopt;
  return Offer{"Reset", command::Configure{settings}, "Go back to the program's own numbers",
               "Reset the sliders"};
}

std::optional<Note> example_note(const Screen& screen) {
  const views::View& view = *screen.view;
  if (const auto example = screen.bench().lesson.example) {
    return Note{
        .title =
            example == ExampleKind::question ? "The question's program" : "The finished program draws this",
        .offers = {{.name = "Show mine", .command = command::ShowExample{}, .label = "Show my program"}}};
  }
  const bool is_blank =
      view.library == nullptr && (view.launch == nullptr || view.launch->launch().uses.empty());
  if (!is_blank || !screen.bench().lesson.has_solution) return std::nullopt;
  return Note{.title = "Your program",
              .offers = {{"Show the finished program", command::ShowExample{ExampleKind::finished}}}};
}

std::string outdated_words(const Screen& screen) {
  const bool is_outdated = screen.bench().outdated && !screen.bench().lesson.example;
  return is_outdated ? "The code has changed since this picture" : "";
}

std::string missing_comparison_words(const ComparisonState& comparison) {
  const RunState& other = comparison.run;
  if (other.activity.busy()) return other.activity.words;
  return other.failed_to_compile ? comparison.other_title + " does not compile. Open it to see why."
                                 : other.problem;
}

Offer choice_of(const Screen& screen, const views::Target& target, bool in_comparison) {
  const views::View& view = in_comparison ? *screen.other_view : *screen.view;
  Offer offer{.command = command::Choose{target, in_comparison}};
  if (views::thread_behind(view, target) && !view.state.hides_answers()) offer.details = Details::thread;
  const auto* line = std::get_if<SourceLine>(&target);
  if (line == nullptr || in_comparison || screen.bench().lesson.example ||
      line->file >= view.recording.sources.size())
    return offer;
  return {.command = command::ShowFile{view.recording.sources[line->file].path}, .line = line->line};
}

Note prediction_note(const Screen& screen) {
  const views::View& view = *screen.view;
  const auto& [guess, revealed] = *view.state.prediction;
  const bool has_guess = guess && view.launch != nullptr && guess->block < view.launch->launch().grid.count();
  Note note = remark(has_guess  ? "Your guess: " + describe(*guess, view.launch->launch())
                     : revealed ? ""
                                : how_to_guess);
  note.title = views::prediction_text(view);
  note.offers = {
      {.name = "End prediction", .command = command::Predict{false}, .tip = "Back to the map", .key = "H"},
      revealed ? Offer{"Another", command::Predict{}, "Ask about another cell"}
               : Offer{.name = "Reveal", .command = command::Reveal{}, .tip = "Show the answer", .key = "R"}};
  return note;
}

std::vector<views::Picture> offered_pictures(const Screen& screen) {
  std::vector<views::Picture> offered = screen.view->pictures();
  std::erase_if(offered,
                [&](auto picture) { return !is_offered(screen, picture, screen.view->state.picture); });
  return offered;
}

Offer picture_offer(const Screen& screen, views::Picture picture) {
  const auto place = static_cast<std::size_t>(picture);
  return {std::string(views::picture_names.at(place)), setting(screen, &views::ViewState::picture, picture),
          picture_words.at(place).tip, picture_words.at(place).label, picture == screen.view->state.picture};
}

bool shows_map(const Screen& screen) {
  return screen.view->state.picture == views::Picture::map && screen.view->library == nullptr;
}

MenuGroup coloring_menu(const Screen& screen) {
  const views::ColorBy chosen = screen.view->state.color_by;
  MenuGroup menu{"Colour each cell by"};
  for (std::size_t i = 0; i < screen.view->colorings().size(); ++i) {
    const auto coloring = static_cast<views::ColorBy>(i);
    if (!is_offered(screen, coloring, chosen)) continue;
    menu.items.push_back({.name = "Colour/" + std::string(views::color_by_names.at(i)),
                          .command = setting(screen, &views::ViewState::color_by, coloring),
                          .label = std::string(coloring_phrases.at(i)),
                          .selected = coloring == chosen,
                          .key = std::to_string(i + 1)});
  }
  return menu;
}

std::string coloring_label(const Screen& screen) {
  const auto chosen = static_cast<std::size_t>(screen.view->state.color_by);
  return "Colour by " + lower_case(views::color_by_names.at(chosen));
}

bool offers_map_options(const Screen& screen) {
  return screen.offers(Feature::map_options) || screen.view->state.touching != views::Touching::both;
}

std::vector<Offer> map_option_offers(const Screen& screen) {
  constexpr std::array touching_phrases{"Show reads and writes", "Show only reads", "Show only writes"};
  const views::ViewState& state = screen.view->state;
  std::vector<Offer> offers;
  for (std::size_t i = 0; i < views::touching_names.size(); ++i) {
    const auto touching = static_cast<views::Touching>(i);
    offers.push_back({.name = std::string(views::touching_names[i]),
                      .command = setting(screen, &views::ViewState::touching, touching),
                      .label = touching_phrases.at(i),
                      .selected = state.touching == touching,
                      .key = i == 0 ? "O" : ""});
  }
  offers.push_back({.name = "Join one thread's cells with arcs",
                    .command = setting(screen, &views::ViewState::arcs, !state.arcs),
                    .selected = state.arcs,
                    .key = "L"});
  return offers;
}

bool has_memory_panel(const Screen& screen) {
  return screen.view && !screen.bench().sweep && !screen.view->state.shows_speed();
}

bool has_timeline(const Screen& screen) {
  return screen.view && !screen.view->recording.calls.empty() && !screen.bench().sweep;
}

bool has_launch_row(const Screen& screen) {
  return views::count_launches(*screen.view).launches > 1 && !screen.view->state.shows_speed();
}

std::string play_speed_label(const Screen& screen) {
  return fmt::format("Speed {}×", screen.bench().debugger.play_speed);
}

std::vector<Offer> play_speed_offers(const Screen& screen) {
  std::vector<Offer> offers;
  for (const double speed : {0.5, 1.0, 2.0, 4.0, 16.0, 64.0}) {
    offers.push_back({.name = fmt::format("{}×", speed),
                      .command = command::SetPlaySpeed{speed},
                      .tip = speed == 1 ? "usual" : "",
                      .selected = screen.bench().debugger.play_speed == speed});
  }
  return offers;
}

}  // namespace stridelab::presentation
