#include "gpu/launch_tables.hpp"

#include <cstring>

#include "ir/addresses.hpp"
#include "support/round_up.hpp"

namespace stridelab::gpu {
namespace {

void describe_shared_memory(const CheckedKernel& kernel, const LaunchRequest& request,
                            ProbeSettings& settings) {
  const auto dynamic_bytes = static_cast<std::uint32_t>(request.dynamic_shared_bytes);
  for (const ir::SharedArray& array : kernel.layout.shared_arrays) {
    settings.shared_arrays[settings.shared_array_count++] = {
        static_cast<std::uint32_t>(array.description.address - ir::shared_address::generic_base),
        array.is_dynamic ? kernel.dynamic_shared_start() : static_cast<std::uint32_t>(array.offset),
        array.is_dynamic ? dynamic_bytes : static_cast<std::uint32_t>(array.description.bytes)};
  }
  settings.facts[dynamic_shared_fact] = dynamic_bytes;
  settings.facts[total_shared_fact] = kernel.dynamic_shared_start() + dynamic_bytes;
}

std::vector<LocalObjectEntry> local_object_entries(const CheckedKernel& kernel) {
  std::vector<LocalObjectEntry> pieces;
  pieces.reserve(kernel.layout.local_objects.size());
  for (const ir::LocalObject& object : kernel.layout.local_objects) {
    pieces.push_back(
        {object.offset, static_cast<std::uint32_t>(object.description.bytes), object.observed ? 1U : 0U});
  }
  pieces[0].bytes = ir::local_address::stack_limit;
  return pieces;
}

/// Whether an array of the texture's shape can be read in this way.
bool suits(const Texture& texture, isa::Geometry geometry) {
  if (texture.linear_memory) return geometry == isa::Geometry::line;
  if (isa::is_cube(geometry)) {
    return texture.width == texture.height &&
           (isa::is_layered(geometry) ? texture.depth % 6 == 0 : texture.depth == 6);
  }
  if (isa::axes_of(geometry) == 1 && texture.height != 1) return false;
  return texture.depth == 1 || isa::is_layered(geometry) || geometry == isa::Geometry::volume;
}

void make_guesses(const std::vector<Mapping>& mappings, ProbeSettings& settings) {
  constexpr std::uint64_t unit = ProbeSettings::guess_unit;
  for (const auto& [bounds, real] : mappings) {
    if (bounds.begin % unit != 0) continue;
    for (const std::uint64_t address : {bounds.begin, bounds.begin + bounds.bytes}) {
      Guess& guess = settings.guesses[(address >> ProbeSettings::guess_shift) % ProbeSettings::guess_count];
      if (bounds.bytes > guess.bounds.bytes)
        guess = {{bounds.begin, bounds.bytes / unit * unit}, real - bounds.begin};
    }
  }
}

}  // namespace

std::vector<TextureEntry> LaunchTables::make_textures(const CheckedKernel& kernel,
                                                      const std::vector<Mapping>& mappings) {
  std::vector<TextureEntry> entries;
  if (!kernel.uses_textures) return entries;
  card_.ask(request::DropTextures{});
  for (const auto& [handle, texture] : context_.textures) {
    const Allocation* texels = context_.memory.nearest(texture.address);
    if (texels == nullptr || texels->freed()) continue;
    TextureEntry entry{.handle = handle,
                       .address = texture.address,
                       .past_end = texels->address + texels->size,
                       .extents = {texture.width, texture.height, texture.depth},
                       .row_bytes = texture.row_bytes(),
                       .pitch = texture.pitch};
    Texture on_card = texture;
    on_card.address = real_address(mappings, texture.address);
    for (const isa::Geometry geometry : kernel.geometries) {
      if (!suits(texture, geometry)) continue;
      entry.objects[static_cast<std::size_t>(geometry)] = card_.ask(request::MakeTexture{on_card, geometry});
    }
    entries.push_back(entry);
  }
  return entries;
}

ProbeSettings LaunchTables::write(const CheckedKernel& kernel, const LaunchRequest& request,
                                  const std::vector<Mapping>& mappings, std::uint64_t heap_used) {
  ProbeSettings settings{.logs_all_local_stores = kernel.has_stack_read() ? 1U : 0U,
                         .stack_bytes = kernel.stack_bytes};
  const std::uint64_t workspace = request.cooperative ? kernel.layout.grid_workspace : 0;
  settings.facts[workspace_high_fact] = workspace >> 32;
  settings.facts[workspace_low_fact] = workspace;
  describe_shared_memory(kernel, request, settings);
  make_guesses(mappings, settings);

  std::vector<std::byte> tables;
  std::vector<std::uint64_t*> addresses;
  const auto add = [&](std::span<const std::byte> bytes, std::uint64_t& address) {
    address = round_up(tables.size(), alignof(Status));
    addresses.push_back(&address);
    tables.resize(address);
    tables.insert(tables.end(), bytes.begin(), bytes.end());
  };
  const auto add_list = [&](const auto& list, std::uint64_t& address, auto& count) {
    add(std::as_bytes(std::span(list)), address);
    count = list.size();
  };

  Status status{.heap_used = heap_used};
  std::memset(status.poison, static_cast<int>(poison), sizeof status.poison);
  add(bytes_of(status), settings.status);
  add_list(request.parameters, settings.parameters.begin, settings.parameters.bytes);
  add_list(mappings, settings.allocations, settings.allocation_count);
  add_list(local_object_entries(kernel), settings.local_objects, settings.local_object_count);
  add_list(make_textures(kernel, mappings), settings.textures, settings.texture_count);
  settings.tally_count = kernel.layout.straight_runs.size();
  add(std::vector<std::byte>(sizeof(Tally) * Tally::copies * settings.tally_count), settings.tallies);
  room_.make_room(tables.size());
  for (std::uint64_t* address : addresses) *address += room_.address();
  card_.write(room_.address(), tables);
  return settings;
}

}  // namespace stridelab::gpu
