#include "window/session/session.hpp"

#include <algorithm>

#include "storage/recording_file.hpp"
#include "support/error.hpp"
#include "support/words.hpp"
#include "window/session/controls.hpp"

namespace stridelab::window {
namespace {

using Event = editor::Document::Event;

Runner::Patience patience_for(const Subject& subject) {
  return subject.lesson != nullptr ? Runner::Patience::lesson : Runner::Patience::any_program;
}

void start(Runner& runner, const Subject& subject) {
  if (subject.is_recording) {
    runner.show([path = subject.path] { return load_recording(path); }, {});
  } else {
    runner.build();
  }
}

views::ViewState opening_view(const Subject& subject) {
  views::ViewState view;
  if (subject.picture == "warp") view.picture = views::Picture::warp;
  if (subject.picture == "flow") view.picture = views::Picture::flow;
  const auto named = std::ranges::find(views::color_by_names, capitalized(subject.colour));
  if (named != views::color_by_names.end())
    view.color_by = static_cast<views::ColorBy>(named - views::color_by_names.begin());
  return view;
}

}  // namespace

Comparison::Comparison(CompareRequest asked, Subject other, const Wake& wake)
    : request(std::move(asked)),
      subject(std::move(other)),
      runner(subject.path, patience_for(subject), wake) {}

Session::Session(Subject subject, Workspace& workspace, Wake wake, Notify notify)
    : subject_(std::move(subject)),
      workspace_(workspace),
      wake_(std::move(wake)),
      notify_(std::move(notify)),
      runner_(subject_.path, patience_for(subject_), wake_),
      view_(opening_view(subject_)),
      checker_(wake_, [this](const std::string& message) { check_problem_ = message; }) {
  if (!subject_.is_recording) document_.emplace(subject_.path);
  start(runner_, subject_);
}

bool Session::update(Clock::time_point now) {
  const Event event = document_ ? document_->update(now) : Event::none;
  follow(event);
  if (view_.cell && replay() != nullptr)
    cell_buffer_ = replay()->recording().buffers[view_.cell->buffer].name;
  bool changed = runner_.update() || event != Event::none;
  if (std::exchange(builds_seen_, runner_.builds()) != runner_.builds()) start_check();
  if (std::exchange(runs_seen_, runner_.runs()) != runner_.runs()) meet_new_run();
  changed = checker_.poll() || changed;
  if (comparison_) {
    keep_comparison_in_step();
    changed = comparison_->runner.update() || changed;
  }
  const std::chrono::duration<double> elapsed = now - std::exchange(last_update_, now);
  if (!playing()) return changed;
  playback_.advance(view_, *replay(), std::min(elapsed.count(), 0.25));
  return true;
}

void Session::follow(Event event) {
  if (event == Event::none || event == Event::failed) return;
  if (event == Event::kept_both) {
    notify_("Another editor saved this file while you were typing. Its version is kept as " +
            document_->other_version().string());
  }
  checker_.abandon();
  runner_.build();
  if (comparison_ && comparison_->subject.path == subject_.path) comparison_->runner.build();
}

void Session::run() {
  if (!document_) return;
  const Event event = document_->save();
  follow(event == Event::none ? Event::saved : event);
  if (comparison_ && comparison_->subject.path != subject_.path)
    start(comparison_->runner, comparison_->subject);
}

void Session::set(const RunSettings& settings) {
  if (document_) runner_.set(settings);
}

void Session::stop() {
  runner_.stop();
  checker_.abandon();
  if (comparison_) comparison_->runner.stop();
}

bool Session::busy() const {
  return runner_.busy() || checker_.busy() || (comparison_ && comparison_->runner.busy());
}

std::string Session::activity() const {
  if (runner_.busy()) return runner_.activity();
  if (comparison_ && comparison_->runner.busy()) return comparison_->runner.activity();
  return checker_.busy() ? "Checking…" : "";
}

bool Session::outdated() const {
  return document_ && replay() != nullptr && document_->buffer().text() != shown_text_;
}

void Session::start_check() {
  if (lesson() == nullptr) return;
  checker_.submit([this](const Worker::Signals& signals) -> Worker::Finish {
    CheckResult result = check_file(*lesson(), subject_.path, {}, signals.stop);
    if (result.status == CheckResult::Status::cancelled) return nullptr;
    return [this, result = std::move(result)] {
      check_ = result;
      check_problem_.clear();
      try {
        workspace_.record_check(*lesson(), result);
      } catch (const Error& error) {
        notify_(error.what());
      }
    };
  });
}

void Session::show_failure(const StepResult& step) {
  if (!step.recording) return;
  view_.moment.reset();
  runner_.show([recording = step.recording] { return *recording; }, {.parameters = step.parameters});
}

void Session::meet_new_run() {
  const Recording& recording = replay()->recording();
  std::string text = recording.sources.empty() ? "" : editor::to_plain_text(recording.sources.front().text);
  // After an edit, a call's number no longer means the same call.
  if (runs_seen_ > 1 && text != shown_text_) {
    pause();
    view_.moment.reset();
  }
  shown_text_ = std::move(text);
  view_.access.reset();
  find_wanted_cell();
  if (lesson() != nullptr && !view_.moment) {
    const auto launch = std::ranges::find(recording.launches, lesson()->opening.kernel, &Launch::kernel);
    if (launch != recording.launches.end() && !recording.has(Severity::error))
      view_.moment = views::Moment{launch->call};
  }
  if (lesson() != nullptr) use_lesson_columns();
  if (std::exchange(plays_when_ready_, false)) play();
}

/// Where the launch does not show a buffer's rows, the lesson may. A shape that was set by hand stays.
void Session::use_lesson_columns() {
  const views::View view(*replay(), view_, views::dark_theme());
  const auto& parameters = view.recording.parameters;
  const auto length = std::ranges::find(parameters, lesson()->opening.columns, &Parameter::name);
  if (view.launch == nullptr || length == parameters.end() || length->value < 1) return;
  const std::uint64_t before = std::exchange(lesson_columns_, length->value);
  for (const BufferId id : view.launch->buffers()) {
    const Buffer& buffer = view.recording.buffers[id];
    const bool fits = view.launch->extents(id).columns == 0 && buffer.elements() % lesson_columns_ == 0;
    std::uint64_t& columns = view_.looks[buffer.name].columns;
    if (columns == 0 || columns == before) columns = fits ? lesson_columns_ : 0;
  }
}

void Session::find_wanted_cell() {
  if (!view_.cell) return;
  const views::View view(*replay(), view_, views::dark_theme());
  if (view.launch != nullptr) {
    for (const BufferId id : view.launch->buffers()) {
      if (view.recording.buffers[id].name != cell_buffer_) continue;
      view_.cell->buffer = id;
      return;
    }
  }
  view_.cell.reset();
}

void Session::play() {
  if (replay() == nullptr) return;
  last_update_ = Clock::now();
  playback_.play(view_, *replay());
}

void Session::compare(CompareRequest request, Subject other) {
  if (comparison_ && comparison_->request == request) return;
  comparison_ = std::make_unique<Comparison>(std::move(request), std::move(other), wake_);
  keep_comparison_in_step();
  start(comparison_->runner, comparison_->subject);
}

void Session::keep_comparison_in_step() {
  if (comparison_->subject.is_recording) return;
  const CompareRequest& request = comparison_->request;
  RunSettings settings = runner_.settings();
  // The other program may have other defaults, and the sliders must tell the truth about both.
  if (replay() != nullptr) {
    for (const Parameter& parameter : replay()->recording().parameters)
      settings.parameters.try_emplace(parameter.name, parameter.value);
  }
  switch (request.kind) {
    case CompareRequest::Kind::program: settings.kernel.clear(); break;
    case CompareRequest::Kind::seed: ++settings.seed; break;
    case CompareRequest::Kind::shape:
      std::erase_if(settings.parameters,
                    [](const auto& entry) { return role_of(entry.first) != Control::Role::size; });
      settings.parameters.insert(request.kept.parameters.begin(), request.kept.parameters.end());
      settings.kernel = request.kept.kernel;
      settings.grid = request.kept.grid;
      settings.block = request.kept.block;
      break;
  }
  comparison_->runner.set(settings);
}

Scene Session::capture() const {
  Scene scene{.program = subject_.name, .settings = runner_.settings(), .view = view_};
  scene.view.hovered_thread.reset();
  scene.view.lit_line = 0;
  scene.view.progress = 1;
  if (view_.cell && replay() != nullptr)
    scene.cell_buffer = replay()->recording().buffers.at(view_.cell->buffer).name;
  if (comparison_) scene.comparison = comparison_->request;
  return scene;
}

void Session::restore(const Scene& scene) {
  pause();
  plays_when_ready_ = false;
  RunSettings settings = scene.settings;
  settings.card = runner_.settings().card;
  set(settings);
  view_ = scene.view;
  cell_buffer_ = scene.cell_buffer;
  if (replay() != nullptr) find_wanted_cell();
}

}  // namespace stridelab::window
