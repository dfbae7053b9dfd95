#pragma once

#include <string>
#include <vector>

namespace stridelab {

/// What a list of doctest's options asks for.
struct DoctestRequest {
  bool reports = false;  ///< More than a choice of test cases, so doctest's own output is wanted.
  bool to_file = false;  ///< That output goes to a file.
  bool runs_nothing = false;
  bool always_succeeds = false;
};

/// Throws an Error for what doctest would pass over in silence: an unknown option, or one that lacks its
/// value.
DoctestRequest read_doctest_options(const std::vector<std::string>& arguments);

}  // namespace stridelab
