#include "authoring/notebooks/notebook.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "text/prose.hpp"

namespace stridelab::notebooks {
namespace {

using nlohmann::json;

/// Jupyter stores a cell as a list of its lines, so that version control can compare them.
json source_lines(const std::string& source) {
  std::vector<std::string> lines;
  for (const std::string_view line : lines_of(source)) lines.push_back(std::string(line) + '\n');
  if (!lines.empty()) lines.back().pop_back();
  return lines;
}

}  // namespace

void Notebook::add_markdown(std::string markdown) {
  if (!markdown.empty()) cells_.push_back({.source = std::move(markdown)});
}

void Notebook::add_code(std::string code, std::optional<SavedOutput> output) {
  cells_.push_back({true, std::move(code), std::move(output)});
}

std::string Notebook::text() const {
  json cells = json::array();
  for (const Cell& cell : cells_) {
    json entry = {{"id", fmt::format("cell-{}", cells.size() + 1)},
                  {"cell_type", cell.is_code ? "code" : "markdown"},
                  {"metadata", json::object()},
                  {"source", source_lines(cell.source)}};
    if (cell.is_code) entry.update({{"execution_count", nullptr}, {"outputs", json::array()}});
    if (cell.output) {
      entry["outputs"].push_back(
          {{"output_type", "display_data"},
           {"metadata", json::object()},
           {"data", {{"text/html", cell.output->html}, {"text/plain", cell.output->text}}}});
    }
    cells.push_back(std::move(entry));
  }
  const json kernel = {{"name", "python3"}, {"display_name", "Python 3"}, {"language", "python"}};
  const json file = {{"nbformat", 4},
                     {"nbformat_minor", 5},
                     {"metadata", {{"kernelspec", kernel}, {"language_info", {{"name", "python"}}}}},
                     {"cells", cells}};
  return file.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace stridelab::notebooks
