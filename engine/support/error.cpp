#include "support/error.hpp"

#include <cerrno>
#include <system_error>

namespace stridelab {

void throw_system_error(const std::string& attempt) {
  const int code = errno;
  throw Error(attempt + ": " + std::generic_category().message(code));
}

}  // namespace stridelab
