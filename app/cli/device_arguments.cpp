#include "cli/device_arguments.hpp"

#include <algorithm>

namespace stridelab::cli {

void DeviceArguments::declare(Arguments& arguments, const std::vector<std::string>& choices) {
  name_ = choices.front();
  arguments.choice("--device", choices, name_, "Where kernels run");
  arguments.number("--gpu", "N", card_, "Which GPU to use, counted from 0");
}

DeviceMaker DeviceArguments::maker(bool timed) const {
  if (name_ == "sim") return {};
  return gpu_maker({static_cast<std::uint32_t>(std::min<std::uint64_t>(card_, UINT32_MAX)), timed});
}

}  // namespace stridelab::cli
