#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace stridelab {

/// One of the student's own files, as it was compiled. Toolkit and system headers are not among them.
struct SourceFile {
  std::string path;  ///< As the student would write it.
  std::string text;

  /// The text of a line, counted from 1, without its ending. Empty past the end of the file.
  std::string_view line(std::uint32_t number) const;
};

/// A line in the student's files. Line 0 means that none is known.
struct SourceLine {
  std::uint32_t file = 0;  ///< Index into the sources; the main file is 0.
  std::uint32_t line = 0;

  bool known() const { return line != 0; }
  auto operator<=>(const SourceLine&) const = default;
};

}  // namespace stridelab
