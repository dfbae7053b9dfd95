#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "course/lesson.hpp"

// A course as a folder of pages, which any web server can host and which also opens from a disk.
namespace stridelab::site {

struct SiteRequest {
  std::vector<const Lesson*> lessons;  ///< In the course's order. Links to the others become plain text.
  std::filesystem::path folder;
  std::string title = "A course in CUDA";
  bool dark = false;
  std::size_t most_stops = 64;  ///< How many runs may be drawn for one figure's sliders.
  bool allows_solution = false;
  std::function<void(const Lesson&)> progress;  ///< Called as each lesson's page has been made.
};

struct SiteReport {
  std::vector<std::string> faults;  ///< A sentence for each link or figure that the site lacks.
  std::size_t figures = 0;
  std::size_t removed = 0;  ///< How many files of an earlier export are no longer part of the site.
};

/// Throws an Error, and writes nothing, if a page would hold a solution, a file of the user's is in the way,
/// or a stop is requested. Hints, questions, debriefs and known answers are never exported.
SiteReport export_site(const Course& course, const SiteRequest& request, const std::stop_token& stop = {});

}  // namespace stridelab::site
