#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// What nvcc's -dlink step does, but giving PTX. Each of `parts` is a folder where nvcc has kept what it made
// of one CUDA file.
namespace stridelab {

/// Whether a build without -rdc, which has left `log`, shows device code to use what its own file lacks.
bool needs_device_link(std::span<const std::filesystem::path> parts, std::string_view log);

/// Writes `device_link_source` in `folder`: C++ that registers all the files' device code as one module.
/// Gives complaints in the words of the host's linker, or nothing.
std::string link_device_code(std::span<const std::filesystem::path> parts,
                             const std::filesystem::path& folder);

/// No student's file has this name on a stage.
inline constexpr std::string_view device_link_source = "device+link.cpp";

}  // namespace stridelab
