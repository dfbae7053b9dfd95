#pragma once

#include <string>
#include <string_view>

// A program is built for its card, but plain nvcc builds for the oldest GPU. These functions help to tell
// whether the student's own nvcc will need -arch.
namespace stridelab {

/// The compute capability that PTX is for, or 0 if it does not say.
int target_of(std::string_view ptx);

/// The same PTX, line for line, but declared to be for another compute capability.
std::string retargeted(std::string ptx, int capability);

/// The lowest compute capability, from 8.0 on, that has the instructions which ptxas has complained of in
/// `errors`.
int capability_needed_for(std::string_view errors);

}  // namespace stridelab
