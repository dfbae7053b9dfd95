#pragma once

#include <doctest/doctest.h>

#include "compile/compiler.hpp"

namespace stridelab {

/// Ends the test, with the compiler's words, if it does not compile.
inline Program program_from(const CompileRequest& request) {
  Compilation compilation = compile(request);
  REQUIRE_MESSAGE(compilation.program, compilation.log);
  return std::move(*compilation.program);
}

}  // namespace stridelab
