#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "course/lesson.hpp"

namespace stridelab::cli {

/// Returns the lessons that `names` names, or all if it is empty, in the course's order.
inline std::vector<const Lesson*> chosen_lessons(const Course& course,
                                                 const std::vector<std::string>& names) {
  std::vector<const Lesson*> named;
  named.reserve(names.size());
  for (const std::string& name : names) named.push_back(&course.lesson(name));
  std::vector<const Lesson*> chosen;
  for (const Lesson& lesson : course.lessons()) {
    if (named.empty() || std::ranges::count(named, &lesson) > 0) chosen.push_back(&lesson);
  }
  return chosen;
}

}  // namespace stridelab::cli
