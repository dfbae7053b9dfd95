#include "compile/newer_gpus.hpp"

#include <algorithm>

#include "support/numbers.hpp"
#include "support/text.hpp"

namespace stridelab {

constexpr std::string_view target_directive = "\n.target sm_";

int target_of(std::string_view ptx) {
  const std::size_t at = ptx.find(target_directive);
  if (at == std::string_view::npos) return 0;
  return leading_number<int>(ptx.substr(at + target_directive.size())).value_or(0);
}

std::string retargeted(std::string ptx, int capability) {
  const std::size_t at = ptx.find(target_directive);
  if (at == std::string::npos) return ptx;
  const std::size_t number = at + target_directive.size();
  return ptx.replace(number, ptx.find_first_of(",\n", number) - number, std::to_string(capability));
}

int capability_needed_for(std::string_view errors) {
  // ptxas writes "Feature 'redux' requires .target sm_80 or higher".
  constexpr std::string_view demand = ".target sm_";
  int capability = 80;
  for (std::size_t at = errors.find(demand); at != std::string_view::npos; at = errors.find(demand, at + 1)) {
    const std::string_view rest = errors.substr(at + demand.size());
    capability = std::max(capability, leading_number<int>(rest).value_or(0));
  }
  return capability;
}

}  // namespace stridelab
