#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "course/assignment.hpp"
#include "pictures/picture_choice.hpp"

// A lesson, as its folder describes it. All text is plain: a blank line ends a paragraph, `backticks` mark
// code, and a line that starts with four spaces is a line of code. Paragraphs hold no line breaks.
namespace stridelab {

enum class Feature : std::uint8_t;

struct Step {
  std::string title;  ///< Also the name of its test case.
  std::string text;
  std::vector<std::string> hints;  ///< Each gives away more than the last. A lesson may offer none.
  std::string kernel;  ///< Whose launch to show while the student is at this step; empty for the opening one.
  std::string buffer;  ///< As the picture's `buffer`, while the student is at this step.
  StepRules rules;     ///< Used only in a lesson that has cases in place of a checks.cpp.
};

/// The range of one of the program's lab::param values.
struct Slider {
  std::string name;
  std::int64_t least = 1;
  std::int64_t most = 1;

  bool operator==(const Slider&) const = default;
};

/// The student predicts the picture, and then sees it: a run of `program` with `parameters`.
struct Question {
  std::string text;  ///< Empty if the lesson asks nothing.
  /// The solution, unless the lesson names another file. A hand-out may lack it.
  std::filesystem::path program;
  ParameterValues parameters;
  PictureChoice picture;
  std::vector<std::string> choices;
  std::size_t answer = 0;  ///< Index into `choices`.
  std::string explanation;
};

struct Lesson {
  std::string id;  ///< "strided-add".
  int number = 0;  ///< Its place in the course, from its folder's name.
  int version = 1;
  int minutes = 0;  ///< 0 if the lesson does not say.
  std::string title;
  /// The part of the course that it belongs to: the one that it names, or else that of the lesson before it.
  std::string part;
  std::string why;
  std::vector<Step> steps;
  std::vector<Slider> sliders;
  PictureChoice opening;
  Question question;
  std::string debrief;  ///< Shown beside the solution, once every step has passed.
  std::vector<Feature> introduces;
  /// The controls that this lesson and the earlier ones have introduced. If absent, the window shows them
  /// all.
  std::optional<std::set<Feature>> features;

  AssignmentSpec assignment;

  std::filesystem::path folder;
  /// Where several files are handed in, this and `solution` are the first, and the others are beside them.
  std::filesystem::path starter;
  std::filesystem::path solution;  ///< A hand-out for students lacks this file.

  /// Whether lesson.toml says what the steps ask for, so that there is no checks.cpp.
  bool has_cases() const { return !assignment.cases.empty(); }
  /// The chapter, in Markdown, and the scenes of its figures. A lesson need have neither.
  std::filesystem::path chapter_file() const { return folder / "lesson.md"; }
  std::filesystem::path figures_file() const { return folder / "figures.scenes"; }
  /// The terms that the chapters of the whole course link to.
  std::filesystem::path glossary_file() const { return folder.parent_path() / "glossary.md"; }
  /// Holds the solution of a lesson that names the files to hand in, and the files of hidden cases.
  std::filesystem::path solutions_folder() const {
    return folder.parent_path().parent_path() / "solutions" / folder.filename();
  }
};

/// Splits a folder's name, such as "05-strided-add", into its number and its id. A name that does not start
/// with a number and a dash is all id.
std::pair<std::optional<int>, std::string> split_folder_name(std::string_view name);

/// Reads `folder`/lesson.toml. Throws an Error that names the file, the line and what is wrong.
Lesson read_lesson(const std::filesystem::path& folder);

/// A folder with lessons/NN-id/ and solutions/NN-id.cu in it.
class Course {
 public:
  /// An empty path means the lab's own course. Throws an Error if a lesson cannot be read, or there is none.
  explicit Course(const std::filesystem::path& folder = {});

  const std::vector<Lesson>& lessons() const { return lessons_; }
  /// By its id, its number or its folder's name. Null if there is none.
  const Lesson* find(std::string_view name) const;
  /// As `find`, but throws an Error that lists the lessons.
  const Lesson& lesson(std::string_view name) const;

 private:
  std::vector<Lesson> lessons_;
};

}  // namespace stridelab
