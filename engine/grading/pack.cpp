#include "grading/pack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "compile/toolchain.hpp"
#include "course/checks_module.hpp"
#include "grading/grader.hpp"
#include "grading/text.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/words.hpp"

namespace stridelab::grading {
namespace {

std::string replaced(std::string text, std::string_view mark, std::string_view value) {
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size())) {
    text.replace(at, mark.size(), value);
  }
  return text;
}

std::string filled_template(const fs::path& name, std::string_view id, std::string_view title) {
  const std::string text = read_file(installation::library_folder() / "templates" / name);
  return replaced(replaced(text, "@ID@", id), "@TITLE@", title);
}

void add_lesson(std::vector<PackedFile>& files, const Lesson& lesson, const fs::path& course) {
  for (const fs::path& file : lesson_files(lesson)) {
    files.push_back({course / "lessons" / lesson.folder.filename() / file.filename(), read_file(file)});
  }
}

struct FolderName {
  long number = 0;
  std::string id;
};

FolderName split_number(std::string_view name) {
  const std::size_t dash = name.find('-');
  if (dash > 4 || !is_number(name.substr(0, dash))) return {0, std::string(name)};
  return {std::stol(std::string(name.substr(0, dash))), std::string(name.substr(dash + 1))};
}

}  // namespace

std::vector<PackedFile> student_hand_out(const Lesson& lesson) {
  const fs::path top = lesson.id;
  std::vector<PackedFile> files = {
      {top / "README.txt", filled_template("hand-out.txt", lesson.id, lesson.title)},
      {top / (lesson.id + ".cu"), read_file(lesson.starter)},
      {top / "lab.h", read_file(installation::share_folder() / "include/lab.h")}};
  add_lesson(files, lesson, top);
  return files;
}

// Laid out as an installed lab whose own course is this one lesson.
std::vector<PackedFile> gradescope_autograder(const Lesson& lesson, const Rubric& rubric) {
  const fs::path libraries = installation::library_folder();
  const fs::path packed = "lab/lib/stridelab";
  std::vector<PackedFile> files = {{"rubric.toml", rubric_text(rubric, lesson)},
                                   {"lab/bin/stridelab-grader", read_file(grader_executable()), true},
                                   {packed / "lessons" / (lesson.folder.filename().string() + ".so"),
                                    read_file(*checks_module(lesson, {}))}};
  for (const char* name : {"setup.sh", "run_autograder", "environment.sh", "environment.yml"}) {
    files.push_back({name, read_file(libraries / "templates/gradescope" / name), true});
  }
  for (const fs::path& file :
       {libraries / "confine", libraries / "libstridelab_checks.so", find_toolchain().client_library}) {
    files.push_back({packed / file.filename(), read_file(file), true});
  }
  const fs::path headers = installation::share_folder() / "include";
  visit_members(headers, {}, [&](const Member& header) {
    if (header.is_folder) return;
    files.push_back({"lab/share/stridelab/include/" + header.path, read_file(headers / header.path)});
  });
  add_lesson(files, lesson, "lab/share/stridelab");
  return files;
}

std::vector<fs::path> create_lesson(const fs::path& course, std::string_view name) {
  auto [number, id] = split_number(name);
  if (id.empty() || is_number(id) || id.starts_with('-') ||
      id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw Error(fmt::format(
        "'{}' cannot be a lesson's id. Use lower-case letters, digits and dashes, as in row-sums.", name));
  }
  std::error_code error;
  long last = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(course / "lessons", error)) {
    const FolderName other = split_number(entry.path().filename().string());
    if (other.id == id || (number != 0 && other.number == number))
      throw Error(fmt::format("There is already a lesson in {}.", entry.path().string()));
    last = std::max(last, other.number);
  }
  const std::string folder = fmt::format("{:02}-{}", number != 0 ? number : last + 1, id);
  const fs::path solution = (course / "solutions" / (folder + ".cu")).lexically_normal();
  if (fs::exists(solution, error))
    throw Error(fmt::format("There is already a solution in {}.", solution.string()));

  std::vector<fs::path> written;
  for (const fs::path file : {"lesson.toml", "starter.cu", "checks.cpp", "answers.toml", "solution.cu"}) {
    written.push_back(file == "solution.cu" ? solution
                                            : (course / "lessons" / folder / file).lexically_normal());
    fs::create_directories(written.back().parent_path(), error);
    write_file_atomically(written.back(), filled_template("lesson" / fs::path(file.string() + ".in"), id,
                                                          capitalized(replaced(id, "-", " "))));
  }
  return written;
}

}  // namespace stridelab::grading
