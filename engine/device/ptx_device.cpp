#include "device/ptx_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ir/addresses.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace stridelab {
namespace {

const Allocation* allocate_zeroed(Memory& memory, const Buffer& buffer, std::uint64_t& room) {
  const Allocation* allocation = buffer.bytes <= room ? memory.allocate(buffer) : nullptr;
  if (allocation == nullptr) {
    throw Error(fmt::format("The device has no room for the {} of the variable {}",
                            counted(buffer.bytes, "byte"), buffer.name));
  }
  room -= buffer.bytes;
  memory.touch(*allocation);
  std::memset(allocation->data, 0, allocation->size);
  return allocation;
}

void initialize(const ir::Module& module, const ptx::Data& initial, std::byte* data) {
  std::ranges::copy(initial.bytes, data);
  for (const ptx::Data::Reference& reference : initial.references) {
    const std::uint64_t bits =
        (module.address_of(reference.symbol).value_or(0) + reference.addend) >> reference.shift;
    std::memcpy(data + reference.offset, &bits, std::min<std::size_t>(reference.size, sizeof bits));
  }
}

}  // namespace

ModuleId PtxDevice::load_module(std::string ptx) {
  ir::Module& module =
      modules_.emplace_back(modules_.size(), std::move(ptx), context_.source_index, context_.variables);
  std::uint64_t room = properties_.memory_bytes;
  const std::size_t first_new = variables_.size();
  for (const ptx::Declaration& variable : module.syntax().variables) {
    const bool has_memory =
        variable.space == ptx::StateSpace::global || variable.space == ptx::StateSpace::constant;
    if (!has_memory || variable.linkage == ptx::Linkage::external) continue;
    const Allocation* allocation = allocate_zeroed(context_.memory, module.debug().describe(variable), room);
    module.place_variable(variable.name, allocation->address);
    variables_.push_back({&module, &variable.initial, allocation});
  }
  // A variable's initial value may be the address of a later one, so all must have been placed first.
  for (const PlacedVariable& variable : std::span(variables_).subspan(first_new))
    initialize(module, *variable.initial, variable.allocation->data);
  if (module.syntax().text->find("%envreg") != std::string::npos) {
    const Buffer workspace{.name = "grid barrier", .bytes = 8, .in_library = true};
    module.grid_workspace = allocate_zeroed(context_.memory, workspace, room)->address;
  }
  return module.id();
}

void PtxDevice::reset() {
  for (const auto& [module, initial, allocation] : variables_) {
    std::memset(allocation->data, 0, allocation->size);
    initialize(*module, *initial, allocation->data);
  }
  empty_heap();
}

std::optional<KernelSymbol> PtxDevice::kernel_at(std::uint64_t address) const {
  for (const ir::Module& module : modules_) {
    const auto& functions = module.syntax().functions;
    const std::uint64_t first = ir::function_address(module.id(), 0);
    const std::uint64_t index = (address - first) / (ir::function_address(module.id(), 1) - first);
    if (index < functions.size() && functions[index].is_kernel)
      return KernelSymbol{module.id(), functions[index].name};
  }
  return std::nullopt;
}

std::optional<KernelInfo> PtxDevice::find_kernel(ModuleId module, std::string_view name) {
  const ptx::Module& syntax = modules_.at(module).syntax();
  const ptx::Function* function = syntax.find_function(name);
  if (function == nullptr || !function->is_kernel || !function->is_defined) return std::nullopt;
  if (const auto known = kernel_infos_.find(function); known != kernel_infos_.end()) return known->second;
  KernelInfo info = add_kernel(modules_[module], function - syntax.functions.data());
  info.id = kernel_infos_.size();
  return kernel_infos_[function] = info;
}

}  // namespace stridelab
