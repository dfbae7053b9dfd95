#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "grading/intake/archive.hpp"
#include "grading/rubric.hpp"

// A lesson's files, on their way in or out of a course.
namespace stridelab::grading {

/// A course of one lesson, with no solution, known answers or rubric.
std::vector<PackedFile> student_hand_out(const Lesson& lesson);
/// The grader itself, the lesson's compiled checks and the rubric, with the two scripts that Gradescope
/// calls.
std::vector<PackedFile> gradescope_autograder(const Lesson& lesson, const Rubric& rubric);

/// Adds a small working lesson to a course, or starts one. `name` is an id, with or without a number before
/// it. Gives the files that it wrote. Throws an Error, and writes nothing, if the name is unfit or is taken.
std::vector<std::filesystem::path> create_lesson(const std::filesystem::path& course, std::string_view name);

}  // namespace stridelab::grading
