#pragma once

#include "recording/recording.hpp"

namespace stridelab::storage {

/// Throws Damaged unless every index points at something, and every size is one that a run could give.
void validate(const Recording& recording);

}  // namespace stridelab::storage
