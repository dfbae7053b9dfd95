#pragma once

#include <stop_token>
#include <string>

#include "authoring/site/site.hpp"

// A course as Jupyter notebooks, whose cells run through the Python package in app/notebook.
namespace stridelab::notebooks {

/// Writes a notebook for each lesson, with its chapter, its figures, its steps and its starter. `bundle` is
/// the address from which the first cell fetches the lab, or empty if the kernel has the lab already. It
/// throws as `site::export_site` does, and leaves out the same things.
site::SiteReport export_notebooks(const Course& course, const site::SiteRequest& request,
                                  const std::string& bundle, const std::stop_token& stop = {});

}  // namespace stridelab::notebooks
