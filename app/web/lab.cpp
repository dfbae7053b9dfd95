#include "web/lab.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>

#include "presentation/code.hpp"
#include "presentation/top_bar.hpp"
#include "session/file_templates.hpp"
#include "session/session.hpp"
#include "web/alarm.hpp"
#include "web/commands.hpp"
#include "web/download.hpp"
#include "web/drawing_json.hpp"
#include "web/editor_help.hpp"
#include "web/gate.hpp"
#include "web/parts.hpp"
#include "web/update.hpp"

namespace stridelab::web {

using namespace presentation;
using namespace session;
using namespace std::chrono_literals;

namespace {

/// Proxies commonly give up on a reply after 30 or 60 seconds.
constexpr auto longest_poll = 20s;
/// A run that ends this soon is sent with its picture, in place of a reply that only says that it has begun.
constexpr auto quick_run = 40ms;
constexpr auto frame_interval = 33ms;
constexpr std::size_t most_canvases = 16;

const views::Theme& theme_for(const Json& request) {
  return request.value("dark", true) ? views::dark_theme() : views::light_theme();
}

}  // namespace

class Lab::State {
 public:
  State(const fs::path& workspace, const fs::path& course, const std::vector<fs::path>& readable)
      : session_(workspace, course, [this] { alarm_.ring(); }), boundary_(session_.snapshot(), readable) {}

  std::string call(std::string_view name, const Json& request) {
    if (name == "api/complete") return dumped(completions_json(request));
    std::unique_lock lock(mutex_);
    require_open();
    if (name == "api/poll") return poll(request, lock);
    if (name == "api/command") return dumped(command(request));
    if (name == "api/edit") return dumped(edit(request));
    if (name == "api/files") return dumped(files());
    const SessionSnapshot shown = snapshot();
    const Screen screen(shown, theme_for(request));
    if (name == "api/explain") return dumped(explanation_json(screen, request));
    if (name == "api/export") return dumped(download_json(screen, request, theme_for(request)));
    throw Refused(404, "The lab has no such call.");
  }

  void with_session(const std::function<void(Session&)>& use) {
    const std::lock_guard lock(mutex_);
    use(session_);
    follow_change();
  }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) alarm_.wait(update() ? frame_interval : Document::update_interval, stop);
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
    session_.execute(command::Close{});
  }

 private:
  /// The last edit that one tab made to one file.
  struct LastEdit {
    std::uint64_t serial = 0;
    std::string base;
    std::string version;
  };

  void require_open() const {
    if (is_closed_) throw Refused(503, "The lab is shutting down.");
  }

  /// Returns whether anything changed. A long run's progress changes without the session's saying so.
  bool update() {
    const std::lock_guard lock(mutex_);
    const bool changed = session_.update();
    if (changed) hold_until_ = {};
    if (changed || session_.busy()) announce();
    return changed;
  }

  void announce() {
    ++revision_;
    changed_.notify_all();
  }

  void follow_change() {
    session_.update();
    hold_until_ = session_.busy() ? SessionClock::now() + quick_run : SessionClock::time_point();
    announce();
    alarm_.ring();
  }

  SessionSnapshot snapshot() const {
    SessionSnapshot shown = session_.snapshot();
    boundary_.withhold(shown);
    return shown;
  }

  std::string generation_of(const SessionSnapshot& shown) const {
    return fmt::format("{}-{}", instance_, shown.generation);
  }

  PartsContext context_of(const SessionSnapshot& shown) const {
    const DocumentState* document =
        shown.workbench && shown.workbench->document ? &*shown.workbench->document : nullptr;
    const bool saves = document != nullptr && document->has_unsaved_edits && document->problem.empty();
    return {boundary_, generation_of(shown), session_.busy() || saves};
  }

  /// Starts the work whose results the page is about to show.
  void start_wanted_work(const std::vector<Canvas>& canvases) {
    const SessionSnapshot shown = session_.snapshot();
    for (const Canvas& canvas : canvases) {
      if (canvas.kind == Canvas::Kind::figure && shown.shows_chapter() &&
          canvas.figure < shown.reading->figures.size())
        session_.execute(command::RunFigure{canvas.figure});
    }
    if (shown.workbench && offers_devices(Screen(shown, views::dark_theme())))
      session_.execute(command::FindGpus{});
  }

  Pieces pieces_for(const Json& request) {
    const Json asked = request.value("canvases", Json::array());
    if (asked.size() > most_canvases) throw Refused(400, "A poll may ask for 16 canvases at most.");
    std::vector<Canvas> canvases;
    for (const Json& canvas : asked) canvases.emplace_back(canvas);
    start_wanted_work(canvases);

    const views::Theme& theme = theme_for(request);
    SessionSnapshot shown = snapshot();
    PartsContext context = context_of(shown);
    const Json hover = request.value("hover", Json());
    const auto hovered = std::ranges::find(
        canvases, hover.is_null() ? "" : hover.at("canvas").get<std::string>(), &Canvas::name);
    std::optional<Pointed> pointed;
    if (hovered != canvases.end()) pointed = find_target(Screen(shown, theme), *hovered, hover.at("target"));
    if (pointed) {
      context.tooltip = pointed->tooltip;
      context.hovered_line = pointed->line;
    }
    if (auto& bench = shown.workbench) {
      if (pointed && hovered->kind != Canvas::Kind::figure) bench->view.hovered_thread = pointed->thread;
      if (shown_source(Screen(shown, theme)) == 0U) bench->view.lit_line = request.value("litLine", 0U);
    }

    const Screen screen(shown, theme);
    Actions actions;
    Pieces pieces;
    const Json parts = snapshot_json(screen, context, actions);
    for (const auto& [name, part] : parts.items()) pieces.try_emplace(name, false, dumped(part));
    for (const Canvas& canvas : canvases) {
      const auto painting =
          paint(screen, canvas, theme, pointed && &canvas == &*hovered ? pointed->thread : std::nullopt);
      pieces.try_emplace("#" + canvas.name, true, painting ? drawing_json(*painting, theme) : "null");
    }
    return pieces;
  }

  /// A page polls again as soon as it has a reply, when nothing has changed, so the last pieces are kept.
  const Pieces& current_pieces(const Json& request) {
    if (pieces_revision_ != revision_ || pieces_request_ != request) {
      pieces_ = pieces_for(request);
      pieces_revision_ = revision_;
      pieces_request_ = request;
    }
    return pieces_;
  }

  std::string poll(Json request, std::unique_lock<std::mutex>& lock) {
    const auto tab = request.at("tab").get<std::string>();
    const Json have = request.at("have");
    const bool waits = request.value("wait", true);
    for (const char* field : {"tab", "have", "wait"}) request.erase(field);
    const std::uint64_t ticket = polls_[tab] = ++tickets_;
    changed_.notify_all();
    const auto is_over = [&] { return is_closed_ || !polls_.contains(tab) || polls_.at(tab) != ticket; };
    const auto deadline = SessionClock::now() + longest_poll;
    for (;;) {
      if (const auto hold = hold_until_; waits)
        changed_.wait_until(lock, hold, [&] { return is_over() || hold_until_ < hold; });
      require_open();
      auto [reply, has_news] = update_json(current_pieces(request), have);
      const std::uint64_t seen = revision_;
      if (!has_news && waits)
        changed_.wait_until(lock, deadline, [&] { return revision_ != seen || is_over(); });
      if (is_over()) return reply;
      if (revision_ == seen) {
        polls_.erase(tab);
        return reply;
      }
    }
  }

  Json command(const Json& request) {
    const Json& asked = request.at("command");
    const SessionSnapshot shown = snapshot();
    const Screen screen(shown, views::dark_theme());
    const bool is_stale = request.value("generation", generation_of(shown)) != generation_of(shown);
    std::optional<Offer> offer;
    if (!is_stale || is_timeless(asked))
      offer =
          asked.at("type") == "press" ? offered(screen, asked.at("id")) : translate(asked, screen, boundary_);
    if (offer) {
      boundary_.check(offer->command, shown);
      session_.execute(offer->command);
      follow_change();
    }
    return {{"line", offer && offer->line != 0 ? Json(offer->line) : Json()},
            {"details", offer && offer->details ? Json(name_of(*offer->details)) : Json()}};
  }

  std::optional<Offer> offered(const Screen& screen, const std::string& id) const {
    Actions actions;
    snapshot_json(screen, context_of(screen.snapshot), actions);
    const Offer* offer = actions.find(id);
    return offer != nullptr ? std::optional(*offer) : std::nullopt;
  }

  Json edit(const Json& request) {
    const fs::path path = boundary_.resolve_code(request.at("file"));
    const std::string text = to_plain_text(request.at("text").get_ref<const std::string&>());
    if (text.find('\0') != std::string::npos) throw Error("A program's text cannot hold a null character.");
    const auto serial = request.at("serial").get<std::uint64_t>();
    const auto base = request.at("base").get<std::string>();
    LastEdit& last = last_edits_[{request.at("tab").get<std::string>(), path}];
    if (last.version.empty() || serial > last.serial) {
      // If the reply to its last edit was lost, a tab names the same base again. It has no conflict with
      // itself.
      const bool repeats_base = !last.version.empty() && base == last.base;
      session_.execute(command::EditFile{path, text, base, repeats_base ? last.version : ""});
      last = {serial, base, version_of(text)};
      follow_change();
    }
    return {{"version", version_of(text)}};
  }

  Json files() const {
    const auto template_json = [](const FileTemplate& one) {
      return Json{{"file", one.file}, {"title", one.title}, {"description", one.description}};
    };
    return {{"files", boundary_.files()}, {"templates", each(file_templates, template_json)}};
  }

  Alarm alarm_;
  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  Session session_;
  Boundary boundary_;
  /// Tells this process's generations from those of the server before it.
  std::string instance_ = random_word().substr(0, 8);
  bool is_closed_ = false;
  std::uint64_t revision_ = 1;           ///< Increases whenever the snapshot may have changed.
  SessionClock::time_point hold_until_;  ///< Until when polls wait for the run that a command has begun.
  std::uint64_t tickets_ = 0;
  std::map<std::string, std::uint64_t> polls_;  ///< The ticket of each tab's newest poll.
  std::map<std::pair<std::string, fs::path>, LastEdit> last_edits_;
  Pieces pieces_;
  std::uint64_t pieces_revision_ = 0;
  Json pieces_request_;
};

Lab::Lab(const fs::path& workspace, const fs::path& course, const std::vector<fs::path>& readable)
    : state_(std::make_unique<State>(workspace, course, readable)) {}
Lab::~Lab() = default;

std::string Lab::call(std::string_view name, std::string_view body) try {
  // Copying a deeply nested value would overflow the stack.
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 16) throw Refused(400, "The request is nested too deeply.");
    return true;
  };
  return state_->call(name, Json::parse(body, limit_depth));
} catch (const Json::exception& error) {
  throw Refused(400,
                fmt::format("The request is malformed: {}", std::string_view(error.what()).substr(0, 300)));
}

void Lab::with_session(const std::function<void(Session&)>& use) { state_->with_session(use); }
void Lab::run(const std::stop_token& stop) { state_->run(stop); }

std::string failure_json(const std::string& reason) { return dumped({{"error", reason}}); }

}  // namespace stridelab::web
