#include "web/parts.hpp"

#include <fmt/ranges.h>

#include "pictures/debugging.hpp"
#include "presentation/code.hpp"
#include "presentation/details.hpp"
#include "presentation/picture.hpp"
#include "presentation/reading.hpp"
#include "presentation/steps.hpp"
#include "presentation/sweep.hpp"
#include "presentation/top_bar.hpp"
#include "session/document.hpp"
#include "support/shell_words.hpp"

namespace stridelab::web {

using namespace presentation;
using namespace session;

namespace {

using Offers = std::vector<std::optional<Offer>>;
using Notes = std::vector<std::optional<Note>>;

Json line_json(std::uint32_t line) { return line == 0 ? Json() : Json(line); }

Json slider_json(const Slider& range, std::int64_t value, bool linear) {
  return {{"name", range.name},
          {"value", value},
          {"least", range.least},
          {"most", range.most},
          {"linear", linear}};
}

Json reading_json(const views::Figure& figure) {
  return {{"name", figure.name}, {"value", figure.value}, {"detail", figure.detail}};
}

/// Finds the terms that some blocks link to, and those that their definitions link to in turn.
void add_definitions(Json& definitions, std::span<const book::Block> blocks, const book::Article& glossary) {
  const auto add_terms = [&](const book::RichText& text) {
    for (const book::Span& span : text) {
      if (!span.link.is_term() || definitions.contains(span.link.anchor)) continue;
      const std::span<const book::Block> entry = glossary.section(span.link.anchor);
      definitions[span.link.anchor] = blocks_json(entry);
      add_definitions(definitions, entry, glossary);
    }
  };
  for (const book::Block& block : blocks) {
    add_terms(block.text);
    for (const auto& row : block.table.rows) std::ranges::for_each(row, add_terms);
    add_definitions(definitions, block.children, glossary);
  }
}

std::optional<Note> note_of(const std::optional<StepMessage>& message) {
  if (!message) return std::nullopt;
  const bool failed = !message->headline.empty();
  Note note{.paragraphs = {{message->circumstances, Tone::muted},
                           {message->headline, Tone::error},
                           {message->rest, failed ? Tone::plain : Tone::muted}}};
  if (message->show_run) note.offers.push_back(*message->show_run);
  return note;
}

/// Writes each part from what `presentation` says of the screen.
class PartWriter {
 public:
  PartWriter(const Screen& screen, const PartsContext& context, Actions& actions)
      : screen_(screen), snapshot_(screen.snapshot), context_(context), actions_(actions) {}

  Json all() {
    const bool reads = snapshot_.shows_chapter();
    const bool is_open = snapshot_.workbench.has_value();
    Json parts;
    parts["status"] = status();
    parts["home"] = home();
    parts["chapter"] = reads ? chapter(*snapshot_.reading) : Json();
    parts["figures"] = reads ? figures(*snapshot_.reading) : Json();
    parts["steps"] = is_open && screen_.lesson() != nullptr ? steps(*screen_.lesson()) : Json();
    parts["document"] = is_open ? document() : Json();
    parts["code"] = is_open ? code() : Json();
    parts["launch"] = screen_.view ? launch() : Json();
    parts["picture"] = is_open ? picture() : Json();
    parts["details"] = is_open ? details() : Json();
    parts["output"] = is_open ? output() : Json();
    parts["tooltip"] = context_.tooltip.empty() ? Json() : Json{{"lines", context_.tooltip}};
    return parts;
  }

 private:
  const WorkbenchState& bench() const { return screen_.bench(); }

  Json status() {
    const bool is_open = snapshot_.workbench.has_value();
    const bool works = is_open && !snapshot_.shows_chapter();
    return {{"generation", context_.generation},
            {"screen", works     ? "workbench"
                       : is_open ? "chapter"
                                 : "home"},
            {"title", is_open ? bench().subject.title : ""},
            {"lesson", is_open && screen_.lesson() != nullptr ? Json(screen_.lesson()->id) : Json()},
            {"words", is_open ? status_words(screen_) : ""},
            {"busy", context_.busy},
            {"notice", snapshot_.notice},
            {"canRun", is_open && can_run(screen_)},
            {"hasChapter", snapshot_.reading.has_value()},
            {"banners", works ? actions_.notes({waiting_lesson_note(screen_),
                                                remark(bench().subject.watch, Tone::plain)})
                              : Json::array()},
            {"actions", works ? actions_.actions(Offers{show_controls_offer(screen_), quiz_offer(screen_),
                                                        sweep_offer(screen_)})
                              : Json::array()},
            {"menus", is_open ? menus(works) : Json::array()}};
  }

  Json menus(bool works) {
    Json menus = Json::array();
    if (works && offers_comparison(screen_))
      menus.push_back(actions_.menu("Compare with", comparison_menu(screen_), "Compare"));
    if (works && offers_devices(screen_))
      menus.push_back(actions_.menu(device_label(screen_), device_menu(screen_), "Device"));
    MenuGroup settings;
    for (const auto& offer : {chapters_first_offer(screen_), all_controls_offer(screen_)}) {
      if (offer) settings.items.push_back(*offer);
    }
    if (!settings.items.empty()) menus.push_back(actions_.menu("Settings", {settings}, "Settings"));
    return menus;
  }

  Json home() {
    const auto lesson_json = [&](const Lesson& lesson) {
      const LessonProgress& progress = screen_.progress(lesson);
      return Json{{"id", lesson.id},
                  {"number", lesson.number},
                  {"title", lesson.title},
                  {"part", lesson.part},
                  {"steps", lesson.steps.size()},
                  {"stepsPassed", progress.steps_passed},
                  {"completed", progress.completed},
                  {"words", lesson_progress_words(screen_, lesson)}};
    };
    const auto demonstration_json = [](const Demonstration& one) {
      return Json{{"id", one.id}, {"title", one.title}, {"watch", prose_json(one.watch)}};
    };
    return {{"headline", home_headline},
            {"next", actions_.action(go_on_offer(screen_))},
            {"progress", course_progress_words(screen_)},
            {"lessons", each(snapshot_.course->lessons(), lesson_json)},
            {"demonstrations", each(*snapshot_.demonstrations, demonstration_json)}};
  }

  Json chapter(const ReadingState& reading) {
    Json definitions = Json::object();
    add_definitions(definitions, reading.article->blocks, *reading.glossary);
    const std::optional<Offer> back = back_offer(reading);
    Json chapter{
        {"id", reading.lesson != nullptr ? reading.lesson->id : "glossary"},
        {"kicker", chapter_kicker(reading)},
        {"title", reading.article->title},
        {"problems", actions_.notes({chapter_problems(reading)})},
        {"exercise", back ? Json::array() : each(reading.own_lesson->steps, std::mem_fn(&Step::title))},
        {"back", actions_.action(back)},
        {"anchor", reading.anchor},
        {"jumps", reading.jumps}};
    chapter["blocks"] = blocks_json(reading.article->blocks);
    chapter["definitions"] = std::move(definitions);
    return chapter;
  }

  Json figures(const ReadingState& reading) {
    return each(reading.figures, [&](const FigureState& state) {
      const std::size_t index = &state - reading.figures.data();
      const LiveFigure& figure = *state.figure;
      Json sliders = Json::array();
      for (const Slider& slider : figure.scene.sliders) {
        if (const auto value = figure.value_of(slider))
          sliders.push_back(slider_json(slider, *value, is_linear(slider)));
      }
      std::vector<Offer> offers;
      if (!figure.program.empty()) offers.push_back(open_figure_offer(index));
      if (state.is_changed) offers.push_back(reset_figure_offer(index));
      return Json{{"sliders", std::move(sliders)},     {"message", actions_.note(figure_message(figure))},
                  {"running", state.is_running},       {"code", tokens_json(figure.code)},
                  {"showsCode", figure.shows("Code")}, {"actions", actions_.actions(offers)}};
    });
  }

  Json step(const Step& described, std::size_t index) {
    const StepCard card = step_card(screen_, index, true);
    const std::string scope = fmt::format("Step {}", index + 1);
    Json notes = Json::array();
    if (card.waiting) notes.push_back(actions_.note(note_of(card.waiting), scope));
    for (const Note& hint : card.hints) notes.push_back(actions_.note(hint));
    const auto criterion_json = [](const Criterion& one) {
      return Json{{"name", one.name}, {"outcome", name_of(one.outcome)}};
    };
    const bool has_code = bench().document && !bench().listing;
    return {{"title", described.title},
            {"outcome", name_of(outcome_of(screen_, index))},
            {"open", bench().lesson.open_step == index},
            {"line", line_json(has_code ? line_of_step(bench().document->text, index) : 0)},
            {"failure", actions_.note(note_of(card.failure), scope)},
            {"text", prose_json(described.text)},
            {"criteria", each(card.criteria, criterion_json)},
            {"notes", std::move(notes)},
            {"hint", actions_.action(card.next_hint, scope)}};
  }

  Json question(const Lesson& lesson) {
    const Question& question = lesson.question;
    if (question.text.empty()) return {};
    const auto chosen = screen_.progress(lesson).prediction;
    const auto choice_json = [&](const std::string& choice) {
      return Json{{"text", prose_json(choice)},
                  {"outcome", name_of(outcome_of_choice(screen_, &choice - question.choices.data()))}};
    };
    const Note explanation{.paragraphs = {{question.explanation}}, .offers = {question_run_offer()}};
    return {{"title", question_title},
            {"text", prose_json(question.text)},
            {"choices", each(question.choices, choice_json)},
            {"chosen", chosen ? Json(*chosen) : Json()},
            {"explanation", chosen ? actions_.note(explanation) : Json()}};
  }

  Json steps(const Lesson& lesson) {
    Notes before;
    if (!snapshot_.reading) before.emplace_back(remark(lesson.why, Tone::plain));
    for (const std::string& problem : check_problems(screen_))
      before.emplace_back(remark(problem, Tone::warning));
    Notes after{remark(out_of_date_words(screen_), Tone::warning), debrief(screen_)};
    if (const auto solution = solution_offer(screen_); solution && !after.back())
      after.emplace_back(Note{.offers = {*solution}});
    Note news{"New on this page"};
    for (const Feature feature : lesson.introduces) {
      if (feature != Feature::lecturing)
        news.paragraphs.push_back({std::string(description_of(feature).introduction)});
    }
    if (!news.paragraphs.empty()) after.emplace_back(std::move(news));
    Json part{{"before", actions_.notes(before)},
              {"stale", outcomes_are_old(screen_)},
              {"after", actions_.notes(after)}};
    part["steps"] =
        each(lesson.steps, [&](const Step& one) { return step(one, &one - lesson.steps.data()); });
    part["question"] = question(lesson);
    return part;
  }

  Json document() const {
    const auto& document = bench().document;
    const auto& listing = bench().listing;
    if (!document && !listing) return {};
    const bool is_editable = !listing && context_.boundary.may_edit(document->path);
    const std::string& text = listing ? listing->text : document->text;
    return {{"file", is_editable ? context_.boundary.name_of(document->path)
                                 : shown_file(screen_).filename().string()},
            {"text", text},
            {"version", version_of(text)},
            {"readOnly", !is_editable}};
  }

  Json code() {
    const auto& document = bench().document;
    const auto tab_json = [&](const FileTab& tab) {
      const Offer show{.name = tab_label(screen_, tab),
                       .command = command::ShowFile{tab.path},
                       .selected = tab.path == shown_file(screen_)};
      return Json{{"action", actions_.action(show, "File")}, {"hasError", has_error(screen_, tab)}};
    };
    const auto mark_json = [](const CodeMark& mark) {
      return Json{
          {"line", mark.line}, {"tone", name_of(mark.tone)}, {"label", mark.label}, {"tip", mark.tip}};
    };
    const auto lanes_json = [](const LaneNote& note) {
      return Json{{"line", note.line}, {"text", note.text}, {"tone", name_of(note.tone)}};
    };
    const auto file = shown_source(screen_);
    const auto if_shown = [&](SourceLine line) { return line_json(line.file == file ? line.line : 0); };
    const std::vector<LaneNote> lanes = lane_notes(screen_);
    const auto breakpoints = breakpoint_lines(screen_);
    return {{"saved", !document || (!document->has_unsaved_edits && document->problem.empty())},
            {"saveWords", save_state(screen_).text},
            {"problem", document ? document->problem : ""},
            {"tabs", each(bench().files, tab_json)},
            {"actions", actions_.actions(Offers{own_code_offer(screen_), remove_source_offer(screen_)})},
            {"takesSources", takes_more_sources(screen_)},
            {"marks", each(code_marks(screen_), mark_json)},
            {"currentLine", file ? if_shown(current_line(*screen_.view)) : Json()},
            {"hoveredLine", if_shown(context_.hovered_line)},
            {"gutter", each(lanes, lanes_json)},
            {"gutterCaption", lanes.empty() ? "" : lane_notes_caption},
            {"breakpoints", breakpoints ? Json(*breakpoints) : Json()}};
  }

  Json launch() {
    const auto control_json = [](const Control& control) {
      return slider_json({control.name, control.least, control.most}, control.value, false);
    };
    return {{"summary", fmt::to_string(fmt::join(launch_phrases(*screen_.view), " · "))},
            {"sliders", each(bench().controls, control_json)},
            {"actions", actions_.actions(Offers{axes_offer(screen_), reset_sliders_offer(screen_)})}};
  }

  Json picture() {
    Json part{{"message", nullptr},    {"banners", Json::array()}, {"progress", nullptr},
              {"tabs", Json::array()}, {"menus", Json::array()},   {"shape", nullptr},
              {"sweep", nullptr},      {"timeline", nullptr}};
    const Activity& activity = bench().activity;
    if (const std::string detail = long_run_words(activity); !detail.empty()) {
      part["progress"] = {{"words", activity.words},
                          {"detail", activity.forecast.empty() ? detail : detail + " " + activity.forecast},
                          {"share", activity.share ? Json(*activity.share) : Json()}};
    }
    if (!screen_.view) {
      part["message"] = actions_.note(missing_picture_note(screen_));
      return part;
    }
    const bool asks = screen_.view->state.prediction.has_value();
    const bool lacks_other = bench().comparison && !screen_.other_view;
    part["banners"] =
        actions_.notes({example_note(screen_), asks ? std::optional(prediction_note(screen_)) : std::nullopt,
                        remark(lacks_other ? missing_comparison_words(*bench().comparison) : ""),
                        remark(outdated_words(screen_), Tone::warning)});
    if (bench().sweep) part["sweep"] = sweep(bench().sweep->range);
    if (!bench().sweep && !asks) add_toolbar(part);
    if (has_timeline(screen_) && screen_.offers(Feature::timeline)) part["timeline"] = timeline();
    return part;
  }

  void add_toolbar(Json& part) {
    const views::View& view = *screen_.view;
    part["tabs"] = each(offered_pictures(screen_), [&](views::Picture picture) {
      return actions_.action(picture_offer(screen_, picture), "Picture");
    });
    if (!shows_map(screen_)) return;
    if (const MenuGroup colors = coloring_menu(screen_); colors.items.size() > 1)
      part["menus"].push_back(actions_.menu(coloring_label(screen_), {colors}, ""));
    if (!offers_map_options(screen_)) return;
    part["menus"].push_back(actions_.menu("Options", {{"", map_option_offers(screen_)}}, "Options"));
    if (const auto buffer = view.main_buffer()) {
      const views::BufferLook look = view.look(*buffer);
      part["shape"] = {
          {"buffer", view.recording.buffers[*buffer].name}, {"columns", look.columns}, {"rows", look.rows}};
    }
  }

  Json sweep(const SweepRange& range) {
    Note note = sweep_footnote(screen_, shown_point(screen_, std::nullopt));
    note.offers.push_back(end_sweep_offer());
    return {{"axis", range.axis},
            {"from", range.from},
            {"to", range.to},
            {"axes", actions_.actions(sweep_axis_offers(screen_), "Sweep")},
            {"note", actions_.note(note)}};
  }

  Json timeline() {
    const auto [place, launches] = views::count_launches(*screen_.view);
    return {
        {"playing", bench().playing},
        {"launch", has_launch_row(screen_) ? Json{{"number", place + 1}, {"of", launches}} : Json()},
        {"speeds", actions_.menu(play_speed_label(screen_), {{"", play_speed_offers(screen_)}}, "Speed")}};
  }

  Json debugger() {
    using enum views::Direction;
    const DebuggerState& state = bench().debugger;
    Json part{{"actions", Json::array()}, {"breakpoints", Json::array()}, {"message", state.message}};
    if (screen_.own_run() == nullptr || !shows_debugger(screen_)) return part;
    std::vector<Offer> offers{step_line_offer(backwards), step_line_offer(forwards)};
    if (!state.breakpoints.empty())
      offers.insert(offers.end(), {continue_offer(backwards), continue_offer(forwards)});
    part["actions"] = actions_.actions(offers);
    part["breakpoints"] = each(state.breakpoints, [&](const views::Breakpoint& breakpoint) {
      const std::string place = breakpoint_place(screen_, breakpoint);
      return Json{{"place", place},
                  {"line", breakpoint.line.line},
                  {"file", breakpoint.line.file},
                  {"condition", breakpoint.condition},
                  {"actions", actions_.actions(breakpoint_thread_offers(screen_, breakpoint), place)}};
    });
    return part;
  }

  Json details() {
    FindingsTab findings = findings_tab(screen_);
    const RunSettings& settings = bench().run.settings;
    const bool has_run = screen_.own_run() != nullptr;
    CountersTab counters = has_run ? counters_tab(screen_) : CountersTab{};
    for (const auto& [line, words] : counters.lines) counters.totals.push_back({line, "", words});
    const auto tab_json = [](const DetailsTab& tab) {
      return Json{{"id", name_of(tab.details)}, {"label", tab.label}, {"tip", tab.tip}};
    };
    Json part{{"tabs", each(details_tabs(screen_, Details::findings), tab_json)},
              {"failedToCompile", bench().run.failed_to_compile},
              {"findings", actions_.notes({findings.notes.begin(), findings.notes.end()})},
              {"input", {{"arguments", shell_line(settings.arguments)}, {"input", settings.input}}},
              {"thread", debugger()}};
    part["counters"] = {{"notes", actions_.notes({remark(counters.remark)})},
                        {"readings", each(counters.totals, reading_json)}};
    part["gpu"] = {
        {"notes", has_run ? actions_.notes({timing_note(screen_)}) : Json::array()},
        {"readings", has_run ? each(views::hardware_figures(*screen_.view), reading_json) : Json::array()}};
    return part;
  }

  Json output() const {
    constexpr std::size_t most_bytes = 256 << 10;
    const Recording* run = screen_.own_run();
    if (run == nullptr) return {};
    const bool is_whole = run->has_all_output && run->output.size() <= most_bytes;
    return {{"text", run->output.substr(0, most_bytes)},
            {"remark", run->output.empty() ? no_output_words
                       : is_whole          ? ""
                                           : more_output_words}};
  }

  const Screen& screen_;
  const SessionSnapshot& snapshot_;
  const PartsContext& context_;
  Actions& actions_;
};

}  // namespace

Json snapshot_json(const Screen& screen, const PartsContext& context, Actions& actions) {
  return PartWriter(screen, context, actions).all();
}

}  // namespace stridelab::web
