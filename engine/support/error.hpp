#pragma once

#include <stdexcept>
#include <string>

namespace stridelab {

/// Something that the user can put right. The message names the cause, and is shown as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws "`attempt`: " followed by the system's words for errno.
[[noreturn]] void throw_system_error(const std::string& attempt);

}  // namespace stridelab
