#pragma once

#include <string_view>

#include "recording/recording.hpp"

// The texts of the bad-copy findings.
namespace stridelab::runtime {

/// What a pointer that was given to a copy or a fill turned out to be.
struct CopySide {
  std::string_view role;  ///< "destination" or "source".
  Place place;
};

/// Whether the buffer is one pointer of the host's, as it is when a call is given `&p` in place of `p`.
bool is_address_of_pointer(const Buffer& buffer);

Finding bad_pointer(const Call& call, std::string_view role, bool is_null);
Finding overrun(const Recording& recording, const Call& call, const CopySide& side, std::uint64_t bytes);
/// Describes a copy whose pointers do not fit its direction. `kind` is a cudaMemcpyKind.
using DirectionWords = Finding (*)(const Recording& recording, const Call& call, int kind);
/// For cudaMemcpy and its kin, which are given the direction.
Finding wrong_direction(const Recording& recording, const Call& call, int kind);
/// For cuBLAS's copies, which have it in their names.
Finding wrong_set_or_get(const Recording& recording, const Call& call, int kind);
/// For a host pointer where only a device pointer will do, or for the host symbol of a device variable.
Finding not_on_device(const Recording& recording, const Call& call, const CopySide& side,
                      bool is_host_symbol);
Finding overlapping_copy(const Recording& recording, const Call& call);
/// Returns a finding if the host's side of a copy is not an array of elements but an object that leads to
/// them, such as a std::vector or a table of pointers to rows.
std::optional<Finding> not_the_elements(const Recording& recording, const Call& call);
/// Finds copies between arrays of different types of number. A buffer may get its type only after a copy, so
/// they are judged once the run has ended.
std::vector<Finding> copies_between_types(const Recording& recording);
/// Finds uploads whose size counts elements, where an earlier fill keeps the rest from being unset.
std::vector<Finding> short_uploads_after_fills(const Recording& recording);
/// For a copy that fetched only the start of an array, whose rest the host went on to read at `reader`.
Finding short_download(const Recording& recording, CallId id, SourceLine reader);

}  // namespace stridelab::runtime
