#include "course/lesson.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "course/assignment_reader.hpp"
#include "course/features.hpp"
#include "pictures/picture_list.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/numbers.hpp"
#include "support/toml_table.hpp"
#include "support/words.hpp"
#include "text/prose.hpp"

namespace stridelab {
namespace {

constexpr std::int64_t lesson_format = 1;

Step read_step(const TomlTable& table, const Lesson& lesson) {
  if (lesson.has_cases()) {
    table.allow_only({"title", "kernel", "buffer", "text", "hints", "cases", "is_right", "allows_help",
                      "runs_safely", "free_of", "passes_through_shared_memory", "at_most_sectors_a_request",
                      "no_bank_conflicts", "at_least_active_lanes", "at_most", "at_least"});
  } else {
    table.allow_only({"title", "kernel", "buffer", "text", "hints"});
  }
  Step step{.title = table.text("title"),
            .text = unwrapped(table.text("text", "")),
            .kernel = table.text("kernel", ""),
            .buffer = table.text("buffer", "")};
  for (const std::string& hint : table.texts("hints")) step.hints.push_back(unwrapped(hint));
  if (lesson.has_cases()) step.rules = read_step_rules(table, lesson.assignment);
  return step;
}

Slider read_slider(const TomlTable& table) {
  table.allow_only({"name", "least", "most"});
  Slider slider{table.text("name"), table.number("least"), table.number("most")};
  if (slider.most < slider.least) table.reject("most", "is less than `least`");
  return slider;
}

PictureChoice read_picture(const TomlTable& table, const PictureChoice& usual) {
  table.allow_only({"view", "colour", "kernel", "buffer", "columns"});
  return {.view = table.choice("view", views::as_words(views::simulator_pictures), usual.view),
          .colour = table.choice("colour", views::as_words(views::simulator_colorings), usual.colour),
          .kernel = table.text("kernel", usual.kernel),
          .buffer = table.text("buffer", usual.buffer),
          .columns = table.text("columns", usual.columns)};
}

Question read_question(const TomlTable& table, const Lesson& lesson) {
  table.allow_only({"text", "file", "set", "picture", "choices", "answer", "explanation"});
  Question question{
      .text = unwrapped(table.text("text")),
      .program = table.has("file") ? lesson.folder / table.text("file") : lesson.solution,
      .picture = table.has("picture") ? read_picture(table.table("picture"), lesson.opening) : lesson.opening,
      .choices = table.texts("choices"),
      .explanation = unwrapped(table.text("explanation"))};
  const auto answer = std::ranges::find(question.choices, table.text("answer"));
  if (answer == question.choices.end()) table.reject("answer", "must repeat one of the `choices`");
  question.answer = answer - question.choices.begin();
  if (table.has("set")) {
    const TomlTable values = table.table("set");
    for (const std::string& name : values.keys()) question.parameters[name] = values.number(name);
  }
  return question;
}

void read_introductions(const TomlTable& file, Lesson& lesson) {
  if (!file.has("introduces")) return;
  std::vector<std::string> words;
  words.reserve(feature_descriptions.size());
  for (const FeatureDescription& feature : feature_descriptions) words.emplace_back(feature.word);
  for (const std::string& word : file.texts("introduces")) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
      file.reject("introduces", fmt::format("cannot hold '{}'. The controls are {}", word, listed(words)));
    lesson.introduces.push_back(static_cast<Feature>(found - words.begin()));
  }
  lesson.features.emplace(lesson.introduces.begin(), lesson.introduces.end());
}

/// Gives each lesson the controls of the earlier ones. Once the numbering skips a lesson, as in a hand-out of
/// some of them, it is unknown what the students have met, so the later lessons show everything.
void inherit_features(std::vector<Lesson>& lessons) {
  std::optional<std::set<Feature>> known(std::in_place);
  int next_number = 1;
  for (Lesson& lesson : lessons) {
    if (lesson.number > next_number) known.reset();
    next_number = lesson.number + 1;
    if (known) known->insert(lesson.introduces.begin(), lesson.introduces.end());
    if (lesson.features) lesson.features = known;
  }
}

void name_after_folder(Lesson& lesson) {
  const std::string name = lesson.folder.filename().string();
  const auto [number, id] = split_folder_name(name);
  if (!number || id.empty()) {
    throw Error(lesson.folder.string() +
                ": a lesson's folder is named with a number and an id, as in 05-strided-add.");
  }
  lesson.number = *number;
  lesson.id = id;
  lesson.starter = lesson.folder / "starter.cu";
  lesson.solution = lesson.solutions_folder().concat(".cu");
}

}  // namespace

std::pair<std::optional<int>, std::string> split_folder_name(std::string_view name) {
  const std::size_t dash = name.find('-');
  const auto number = dash == std::string_view::npos ? std::nullopt : whole_number<int>(name.substr(0, dash));
  return {number, std::string(number ? name.substr(dash + 1) : name)};
}

Lesson read_lesson(const fs::path& folder) {
  const TomlTable file(folder / "lesson.toml");
  file.require_format(lesson_format);
  file.allow_only({"format", "version", "title", "part", "minutes", "why", "debrief", "sliders", "introduces",
                   "opening", "question", "step", "hand_in", "build", "every_case", "case", "ignore_findings",
                   "limits"});

  Lesson lesson{.version = static_cast<int>(file.number("version", 1)),
                .minutes = static_cast<int>(file.number("minutes", 0)),
                .title = file.text("title"),
                .part = file.text("part", ""),
                .why = unwrapped(file.text("why", "")),
                .debrief = unwrapped(file.text("debrief", "")),
                .folder = fs::canonical(folder)};
  name_after_folder(lesson);
  read_introductions(file, lesson);
  read_assignment(file, lesson);
  if (file.has("opening")) lesson.opening = read_picture(file.table("opening"), {});
  if (file.has("question")) lesson.question = read_question(file.table("question"), lesson);
  for (const TomlTable& slider : file.tables("sliders")) lesson.sliders.push_back(read_slider(slider));
  if (const std::int64_t cases = std::ssize(lesson.assignment.cases); cases > 1)
    lesson.sliders.insert(lesson.sliders.begin(), {case_parameter, 1, cases});
  for (const TomlTable& table : file.tables("step")) {
    Step step = read_step(table, lesson);
    if (std::ranges::count(lesson.steps, step.title, &Step::title) != 0)
      table.reject("title", "is used twice");
    lesson.steps.push_back(std::move(step));
  }
  if (lesson.steps.empty()) file.reject("step", "is missing: a lesson needs at least one [[step]]");
  require_cases_used(file, lesson);
  return lesson;
}

Course::Course(const fs::path& folder) {
  const fs::path root = (folder.empty() ? installation::share_folder() : folder) / "lessons";
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(root, error)) {
    if (!entry.is_directory() || entry.path().filename().string().starts_with('.')) continue;
    Lesson lesson = read_lesson(entry.path());
    if (find(lesson.id) != nullptr)
      throw Error(fmt::format("Two lessons in {} are called {}.", root.string(), lesson.id));
    lessons_.push_back(std::move(lesson));
  }
  if (lessons_.empty()) {
    throw Error(
        fmt::format("There are no lessons in {}. A course is a folder that holds lessons/NN-id/lesson.toml.",
                    root.string()));
  }
  std::ranges::sort(lessons_, {}, [](const Lesson& lesson) { return std::tie(lesson.number, lesson.id); });
  inherit_features(lessons_);
  for (std::size_t i = 1; i < lessons_.size(); ++i)
    if (lessons_[i].part.empty()) lessons_[i].part = lessons_[i - 1].part;
}

const Lesson* Course::find(std::string_view name) const {
  const auto found = std::ranges::find_if(lessons_, [&](const Lesson& lesson) {
    return name == lesson.id || name == lesson.folder.filename() || name == std::to_string(lesson.number) ||
           name == fmt::format("{:02}", lesson.number);
  });
  return found == lessons_.end() ? nullptr : &*found;
}

const Lesson& Course::lesson(std::string_view name) const {
  if (const Lesson* found = find(name)) return *found;
  std::vector<std::string> ids(lessons_.size());
  std::ranges::transform(lessons_, ids.begin(), &Lesson::id);
  throw Error(fmt::format("There is no lesson '{}'. The course has {}.", name, listed(ids)));
}

}  // namespace stridelab
