#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

// Housekeeping in the folder for what can be made again.
namespace stridelab {

/// A place for temporary folders, on the cache's own file system. Throws an Error if it cannot be made.
std::filesystem::path scratch_folder();

/// Empty if the folder cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

void mark_as_used(const std::filesystem::path& entry);

/// Removes the files or folders that have gone unused longest, until the rest take `most_bytes` at most.
/// One that was used in the last hour may be in use by another lab, and stays.
void drop_unused(const std::vector<std::filesystem::path>& entries, std::uintmax_t most_bytes);

}  // namespace stridelab
