#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stridelab::notebooks {

/// A Jupyter notebook for a Python kernel, which is put together cell by cell.
class Notebook {
 public:
  /// What a cell shows before it has been run.
  struct SavedOutput {
    std::string html;
    std::string text;  ///< For a reader that shows no HTML.
  };

  /// Empty text adds no cell.
  void add_markdown(std::string markdown);
  void add_code(std::string code, std::optional<SavedOutput> output = {});

  /// Returns the file's text, in version 4.5 of the format.
  std::string text() const;

 private:
  struct Cell {
    bool is_code = false;
    std::string source;
    std::optional<SavedOutput> output;
  };

  std::vector<Cell> cells_;
};

}  // namespace stridelab::notebooks
