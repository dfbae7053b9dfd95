#include "web/commands.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "pictures/navigation.hpp"
#include "presentation/code.hpp"
#include "presentation/picture.hpp"
#include "presentation/top_bar.hpp"
#include "support/files.hpp"
#include "support/shell_words.hpp"
#include "web/canvas.hpp"
#include "web/lab.hpp"

namespace stridelab::web {

using namespace presentation;
using namespace session;

namespace {

using Translation = std::optional<Offer>;

/// A command's fields, with what they refer to.
struct Request {
  const Json& json;
  const Screen& screen;
  const Boundary& boundary;

  std::string text(const char* field) const { return json.at(field).get<std::string>(); }
  bool truth(const char* field) const { return json.at(field).get<bool>(); }
  /// A number that is too large for any use is brought within the range of an `int`.
  double real(const char* field) const {
    return std::clamp(json.at(field).get<double>(), -2147483647.0, 2147483647.0);
  }
  int whole(const char* field) const { return static_cast<int>(real(field)); }
  std::size_t index(const char* field) const {
    if (whole(field) < 0) throw Refused(400, fmt::format("`{}` must not be negative.", field));
    return whole(field);
  }
  bool has(const char* field) const { return json.contains(field) && !json.at(field).is_null(); }
  std::optional<std::size_t> index_if_any(const char* field) const {
    return has(field) ? std::optional(index(field)) : std::nullopt;
  }
  views::Point point(const char* x, const char* y) const {
    return {static_cast<float>(real(x)), static_cast<float>(real(y))};
  }
  Canvas canvas() const { return Canvas(json.at("canvas")); }

  fs::path existing_file() const {
    fs::path path = boundary.resolve(text("file"));
    if (!is_file(path)) throw Error(fmt::format("The workspace has no file called {}.", text("file")));
    return path;
  }
  /// A name with no ending gets that of `like`.
  fs::path new_file(const fs::path& like) const {
    fs::path name = text("file");
    if (!name.has_filename()) throw Error("Give the file a name.");
    if (!name.has_extension()) name += like.extension();
    return boundary.resolve_code(name);
  }
};

Translation doing(command::Any command) { return Offer{.command = std::move(command)}; }

Translation open_demonstration(const Request& request) {
  const std::string id = request.text("id");
  if (std::ranges::count(*request.screen.snapshot.demonstrations, id, &Demonstration::id) == 0)
    throw Error(fmt::format("There is no demonstration called {}.", id));
  return doing(opening_of_demonstration(id));
}

Translation open_file(const Request& request) {
  command::Open open = reopening(request.screen.snapshot.preferences, request.existing_file());
  std::erase_if(open.more_files, [&](const fs::path& file) { return !request.boundary.may_edit(file); });
  return doing(std::move(open));
}

Translation follow_link(const Request& request) {
  const book::Link link = link_from(request.json.at("link"));
  if (link.kind == book::Link::Kind::program) return doing(command::OpenChapterProgram{link.target});
  return doing(command::FollowLink{link});
}

Translation set_slider(const Request& request) {
  const std::vector<Control>& controls = request.screen.bench().controls;
  const auto found = std::ranges::find(controls, request.text("name"), &Control::name);
  if (found == controls.end())
    throw Error(fmt::format("There is no slider called {}.", request.text("name")));
  command::SetControl set{*found};
  set.control.value = request.whole("value");
  return doing(std::move(set));
}

Translation set_input(const Request& request) {
  command::Configure configure{request.screen.bench().run.settings};
  configure.settings.arguments = typed_arguments(request.text("arguments"));
  configure.settings.input = request.text("input");
  return doing(std::move(configure));
}

Translation sweep(const Request& request) {
  const SweepRange range{request.text("axis"), request.whole("from"), request.whole("to")};
  if (std::ranges::count(request.screen.bench().sweep_choices, range.axis, &SweepRange::axis) == 0)
    throw Error(fmt::format("This program has no {} to vary.", range.axis));
  return doing(command::Sweep{range});
}

Translation set_picture(const Request& request) {
  const auto place_of = [&](views::Names names, const char* field) {
    if (const auto place = views::place_of_word(names, request.text(field))) return *place;
    throw Error(fmt::format("The {} must be one of {}.", field, fmt::join(views::as_words(names), ", ")));
  };
  command::SetView set{request.screen.bench().view};
  if (request.has("picture"))
    set.view.picture = static_cast<views::Picture>(place_of(views::picture_names, "picture"));
  if (request.has("colour"))
    set.view.color_by = static_cast<views::ColorBy>(place_of(views::color_by_names, "colour"));
  return doing(std::move(set));
}

Translation set_shape(const Request& request) {
  const views::View& view = *request.screen.view;
  const auto buffer = view.main_buffer();
  if (!buffer) return std::nullopt;
  command::SetView set{view.state};
  set.view.looks[view.recording.buffers[*buffer].name] = {request.index("columns"), request.index("rows")};
  return doing(std::move(set));
}

Translation choose(const Request& request) {
  const Screen& screen = request.screen;
  const Canvas canvas = request.canvas();
  const bool is_figure = canvas.kind == Canvas::Kind::figure;
  if (!request.has("target")) {
    if (is_figure || !screen.view || screen.view->state.prediction) return std::nullopt;
    command::SetView set{screen.view->state};
    set.view.clear_selection();
    return doing(std::move(set));
  }
  const std::optional<Pointed> pointed = find_target(screen, canvas, request.text("target"));
  if (!pointed) return std::nullopt;
  if (is_figure) return doing(command::ChooseInFigure{canvas.figure, pointed->target});
  return choice_of(screen, pointed->target, pointed->in_comparison);
}

/// Calls `change` with the view and the grid at the request's point, if there is a grid there.
Translation change_grid(const Request& request, const auto& change) {
  const Screen& screen = request.screen;
  const Canvas canvas = request.canvas();
  const auto painting =
      canvas.kind == Canvas::Kind::picture ? paint(screen, canvas, screen.view->theme) : std::nullopt;
  if (!painting) return std::nullopt;
  const views::Point at = request.point("x", "y");
  for (const views::GridPlacement& grid : painting->drawing.grids) {
    if (!grid.area.contains(at)) continue;
    command::SetView set{screen.view->state};
    change(set.view, painting->other_side.contains(at) ? *screen.other_view : *screen.view, grid);
    return doing(std::move(set));
  }
  return std::nullopt;
}

/// Returns the grids of a canvas, without those of a comparison's other side.
std::vector<views::GridPlacement> own_grids(const Request& request) {
  const auto painting = paint(request.screen, request.canvas(), views::dark_theme());
  if (!painting) return {};
  std::vector<views::GridPlacement> grids = painting->drawing.grids;
  std::erase_if(grids, [&](const auto& grid) { return painting->other_side.contains(grid.area.center()); });
  return grids;
}

Translation zoom(const Request& request) {
  const views::View& view = *request.screen.view;
  const double factor = std::max(request.real("factor"), 0.0);
  if (request.canvas().kind == Canvas::Kind::figure) return std::nullopt;
  if (request.has("x") && !view.state.shows_speed()) {
    return change_grid(request, [&](views::ViewState& state, const views::View& side, const auto& grid) {
      views::zoom(state, side, grid, factor, request.point("x", "y"));
    });
  }
  command::SetView set{view.state};
  views::zoom_main(set.view, view, own_grids(request), factor);
  return doing(std::move(set));
}

Translation pan(const Request& request) {
  return change_grid(request, [&](views::ViewState& state, const views::View& side, const auto& grid) {
    views::pan(state, side, grid, request.point("dx", "dy"));
  });
}

Translation move_cell(const Request& request) {
  const Canvas canvas = request.canvas();
  const LiveFigure* figure = figure_in(request.screen.snapshot, canvas);
  if (figure == nullptr && (canvas.kind != Canvas::Kind::picture || !request.screen.view))
    return std::nullopt;
  const views::View view = figure != nullptr
                               ? views::View(*figure->replay, figure->scene.view, views::dark_theme())
                               : *request.screen.view;
  const std::vector<views::GridPlacement> grids = own_grids(request);
  const views::GridPlacement* grid = views::main_grid(view, grids);
  if (grid == nullptr) return std::nullopt;
  views::ViewState state = view.state;
  views::move_cell(state, view, *grid, request.whole("columns"), request.whole("rows"));
  if (figure == nullptr) return Offer{.command = command::SetView{state}, .details = Details::thread};
  return state.cell ? doing(command::ChooseInFigure{canvas.figure, *state.cell}) : std::nullopt;
}

Translation move_thread(const Request& request) {
  command::SetView set{request.screen.view->state};
  views::move_thread(set.view, *request.screen.view, request.whole("by"));
  return Offer{.command = std::move(set), .details = Details::thread};
}

Translation step_time(const Request& request) {
  const views::View& view = *request.screen.view;
  if (view.recording.calls.empty()) return std::nullopt;
  return doing(command::Choose{request.truth("forwards") ? view.replay.after(view.moment)
                                                         : view.replay.before(view.moment)});
}

SourceLine line_of(const Request& request) {
  const auto file =
      request.has("file") ? std::optional<std::uint32_t>(request.index("file")) : own_source(request.screen);
  if (!file) throw Error("Run the program again before you set a breakpoint, since its lines have changed.");
  return {*file, static_cast<std::uint32_t>(request.index("line"))};
}

Translation set_breakpoint(const Request& request) {
  views::Breakpoint breakpoint{line_of(request), request.json.value("condition", "")};
  const auto& all = request.screen.bench().debugger.breakpoints;
  if (const auto old = std::ranges::find(all, breakpoint.line, &views::Breakpoint::line); old != all.end())
    breakpoint.thread = old->thread;
  return Offer{.command = command::SetBreakpoint{breakpoint}, .details = Details::thread};
}

enum class Needs : std::uint8_t { nothing, workbench, picture };

struct Translator {
  Needs needs;
  Translation (*translate)(const Request&);
};

const Translator& translator_of(const Json& command) {
  using enum Needs;
  using R = const Request&;
  using namespace session::command;
  static const std::map<std::string, Translator> translators{
      {"openLesson", {nothing, [](R r) { return doing(OpenLesson{r.text("id")}); }}},
      {"openDemonstration", {nothing, open_demonstration}},
      {"openFile", {nothing, open_file}},
      {"newFile",
       {nothing, [](R r) { return doing(NewFile{r.text("template"), r.new_file(r.text("template"))}); }}},
      {"close", {nothing, [](R) { return doing(Close{}); }}},
      {"dismiss", {nothing, [](R) { return doing(Notify{}); }}},
      {"saveAs", {workbench, [](R r) { return doing(SaveAs{r.new_file(shown_file(r.screen))}); }}},
      {"addSource",
       {workbench, [](R r) { return doing(AddSource{r.boundary.resolve_code(r.text("file"))}); }}},
      {"compareWithFile", {workbench, [](R r) { return doing(Compare{.program = r.existing_file()}); }}},
      {"restartLesson", {workbench, [](R) { return doing(RestartLesson{}); }}},
      {"showChapter", {workbench, [](R r) { return doing(ShowChapter{r.truth("on")}); }}},
      {"followLink", {workbench, follow_link}},
      {"setFigureSlider",
       {workbench,
        [](R r) { return doing(SetFigureSlider{r.index("figure"), r.text("name"), r.whole("value")}); }}},
      {"run", {workbench, [](R) { return doing(SaveAndRun{}); }}},
      {"stop", {workbench, [](R) { return doing(Stop{}); }}},
      {"setInput", {workbench, set_input}},
      {"openStep", {workbench, [](R r) { return doing(OpenStep{r.index_if_any("step")}); }}},
      {"showHint", {workbench, [](R r) { return doing(ShowHint{r.index_if_any("step")}); }}},
      {"answer", {workbench, [](R r) { return doing(AnswerQuestion{r.index("choice")}); }}},
      {"showOwnRun", {workbench, [](R) { return doing(ShowExample{}); }}},
      {"setPicture", {workbench, set_picture}},
      {"choose", {workbench, choose}},
      {"moveCell", {workbench, move_cell}},
      {"setSlider", {picture, set_slider}},
      {"setShape", {picture, set_shape}},
      {"sweep", {picture, sweep}},
      {"zoom", {picture, zoom}},
      {"pan", {picture, pan}},
      {"moveThread", {picture, move_thread}},
      {"play", {picture, [](R r) { return doing(Play{r.truth("on")}); }}},
      {"stepTime", {picture, step_time}},
      {"goToLaunch",
       {picture, [](R r) { return doing(GoToLaunch{std::max<std::size_t>(r.index("number"), 1) - 1}); }}},
      {"setBreakpoint", {picture, set_breakpoint}},
      {"removeBreakpoint", {picture, [](R r) { return doing(RemoveBreakpoint{line_of(r)}); }}},
  };
  const auto type = command.at("type").get<std::string>();
  const auto found = translators.find(type);
  if (found == translators.end()) throw Refused(400, fmt::format("There is no command called {}.", type));
  return found->second;
}

}  // namespace

std::optional<Offer> translate(const Json& command, const Screen& screen, const Boundary& boundary) {
  const auto [needs, translate] = translator_of(command);
  if ((needs == Needs::workbench && !screen.snapshot.workbench) || (needs == Needs::picture && !screen.view))
    return std::nullopt;
  return translate({command, screen, boundary});
}

bool is_timeless(const Json& command) {
  return command.at("type") != "press" && translator_of(command).needs == Needs::nothing;
}

}  // namespace stridelab::web
