#pragma once

#include <cstdint>
#include <string>

#include "cli/arguments.hpp"
#include "gpu/gpu.hpp"

namespace stridelab::cli {

/// The arguments that say where kernels run. Several subcommands take them.
class DeviceArguments {
 public:
  /// `choices` are the values of --device. The first is the default.
  void declare(Arguments& arguments, const std::vector<std::string>& choices = {"sim", "gpu"});

  const std::string& name() const { return name_; }
  std::uint64_t card() const { return card_; }
  /// For RunOptions::make_device: empty for the simulator. Only an optimised program can be timed.
  DeviceMaker maker(bool timed = true) const;

 private:
  std::string name_;
  std::uint64_t card_ = 0;
};

}  // namespace stridelab::cli
