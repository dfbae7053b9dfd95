#include "compile/explanations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "support/files.hpp"
#include "support/letter_case.hpp"
#include "support/text.hpp"

namespace stridelab {
namespace {

struct Outdated {
  std::string_view complaint;  ///< How the compiler's message ends.
  std::string_view old;
  std::string_view today;
};

constexpr auto outdated = std::to_array<Outdated>({
    {"\"cudaThreadSynchronize\" is undefined", "cudaThreadSynchronize()", "cudaDeviceSynchronize()"},
    {"\"cudaThreadExit\" is undefined", "cudaThreadExit()", "cudaDeviceReset()"},
    {"\"cudaThreadSetLimit\" is undefined", "cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"\"cudaThreadGetLimit\" is undefined", "cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"\"cudaThreadSetCacheConfig\" is undefined", "cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
    {"\"__shfl\" is undefined", "__shfl", "__shfl_sync(mask, value, lane)"},
    {"\"__shfl_up\" is undefined", "__shfl_up", "__shfl_up_sync(mask, value, delta)"},
    {"\"__shfl_down\" is undefined", "__shfl_down", "__shfl_down_sync(mask, value, delta)"},
    {"\"__shfl_xor\" is undefined", "__shfl_xor", "__shfl_xor_sync(mask, value, lanes)"},
    {"\"__any\" is undefined", "__any", "__any_sync(mask, condition)"},
    {"\"__all\" is undefined", "__all", "__all_sync(mask, condition)"},
    {"\"__ballot\" is undefined", "__ballot", "__ballot_sync(mask, condition)"},
    {name_joined_to_string, joined_string, "a space between them, in the macro if it comes from one"},
    {"nvToolsExt.h: No such file or directory", "#include <nvToolsExt.h>", "#include <nvtx3/nvToolsExt.h>"},
    {"to \"cudaMemLocation\"", "A device number in cudaMemPrefetchAsync or cudaMemAdvise",
     "cudaMemLocation{cudaMemLocationTypeDevice, device} in its place, and give a prefetch 0 for its flags"},
    {"Prop\" has no member \"clockRate\"", "cudaDeviceProp::clockRate",
     "cudaDeviceGetAttribute with cudaDevAttrClockRate"},
    {"Prop\" has no member \"memoryClockRate\"", "cudaDeviceProp::memoryClockRate",
     "cudaDeviceGetAttribute with cudaDevAttrMemoryClockRate"},
    {"Prop\" has no member \"deviceOverlap\"", "cudaDeviceProp::deviceOverlap", "asyncEngineCount > 0"},
    {"Prop\" has no member \"kernelExecTimeoutEnabled\"", "cudaDeviceProp::kernelExecTimeoutEnabled",
     "cudaDeviceGetAttribute with cudaDevAttrKernelExecTimeout"},
    {"Prop\" has no member \"computeMode\"", "cudaDeviceProp::computeMode",
     "cudaDeviceGetAttribute with cudaDevAttrComputeMode"},
    {"Prop\" has no member \"maxTexture1DLinear\"", "cudaDeviceProp::maxTexture1DLinear",
     "cudaDeviceGetTexture1DLinearMaxWidth"},
    {"Prop\" has no member \"singleToDoublePrecisionPerfRatio\"",
     "cudaDeviceProp::singleToDoublePrecisionPerfRatio",
     "cudaDeviceGetAttribute with cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"Prop\" has no member \"cooperativeMultiDeviceLaunch\"", "cudaDeviceProp::cooperativeMultiDeviceLaunch",
     "cooperativeLaunch, with one launch for each device"},
});

bool is_about(const Outdated& spelling, const Complaint& error) {
  // After #error, the message is in the program's own words.
  return error.is_error() && !error.message.starts_with('#') && error.message.ends_with(spelling.complaint);
}

struct ClosedLibrary {
  std::string_view name;
  std::string_view prefix;   ///< How the names of its functions and library files start.
  std::string_view headers;  ///< Those that programs include, with spaces between them.
  /// If this is set, the client defines all the library's functions that the lab's headers or the toolkit's
  /// declare, and those headers have all of its names. Any other name is then the program's own mistake.
  bool has_all_names = false;
  std::string_view file;  ///< What follows -l, if that is not the prefix.

  std::string_view file_name() const { return file.empty() ? prefix : file; }
  bool has_header(std::string_view header) const {
    return std::ranges::count(split(headers, ' '), header) > 0;
  }
};

constexpr auto closed_libraries = std::to_array<ClosedLibrary>({
    {"this part of cuBLASLt", "cublasLt", "cublasLt.h"},
    {"cuBLASXt", "cublasXt", "cublasXt.h"},
    {"the first version of cuBLAS, in cublas.h", "cublas", "cublas.h"},
    {"this part of cuBLAS", "cublas", "cublas_v2.h cublas_api.h", true},
    {"cuFFT", "cufft", "cufft.h cufftw.h cufftXt.h"},
    {"cuSPARSE", "cusparse", "cusparse.h cusparse_v2.h cusparseLt.h"},
    {"cuSOLVER", "cusolver",
     "cusolverDn.h cusolverSp.h cusolverRf.h cusolverMg.h cusolver_common.h cusolverSp_LOWLEVEL_PREVIEW.h"},
    {"cuDNN", "cudnn",
     "cudnn.h cudnn_backend.h cudnn_frontend.h cudnn_graph.h cudnn_ops.h cudnn_cnn.h cudnn_adv.h"},
    {"cuTENSOR", "cutensor", "cutensor.h cutensorMg.h"},
    {"this part of cuRAND", "curand", "curand.h", true},
    {"NCCL", "nccl", "nccl.h"},
    {"NPP", "npp",
     "npp.h nppi.h npps.h nppcore.h nppdefs.h nppi_arithmetic_and_logical_operations.h "
     "nppi_color_conversion.h nppi_filtering_functions.h nppi_geometry_transforms.h "
     "nppi_statistics_functions.h"},
    {"NVRTC", "nvrtc", "nvrtc.h"},
    {"NVML", "nvml", "nvml.h", false, "nvidia-ml"},
    {"nvJPEG", "nvjpeg", "nvjpeg.h"},
});

/// Whether the symbol is a function that the toolkit's cuda.h declares. A student's own cuAdd is not.
bool is_driver_function(const BuildResult& build, std::string_view symbol) {
  if (symbol.size() < 3 || contains(symbol, "(") || !symbol.starts_with("cu") ||
      std::isupper(static_cast<unsigned char>(symbol[2])) == 0)
    return false;
  const std::string declared = fmt::format(" {}(", symbol.substr(0, symbol.find('_')));
  return std::ranges::any_of(build.toolkit_headers, [&](const std::string& header) {
    return header.ends_with("/cuda.h") && is_file(header) && contains(read_file(header), declared);
  });
}

bool includes_header_of(const ClosedLibrary& library, const BuildResult& build) {
  const auto is_its_header = [&](const std::string& path) {
    return library.has_header(fs::path(path).filename().string());
  };
  return std::ranges::any_of(build.toolkit_headers, is_its_header) ||
         std::ranges::any_of(build.headers, is_its_header);
}

/// The closed library of which this is a function, or null. The libraries' functions have C linkage, so the
/// linker gives no parameters with their names.
const ClosedLibrary* library_of(const BuildResult& build, std::string_view symbol) {
  const auto* const found = std::ranges::find_if(closed_libraries, [&](const ClosedLibrary& library) {
    return symbol.starts_with(library.prefix) && !contains(symbol, "(") && includes_header_of(library, build);
  });
  return found == closed_libraries.end() ? nullptr : &*found;
}

/// Whether an error is about a name that the library's real header may have, and the lab's stand-in lacks.
/// nvcc and GCC both put such a name in quotes, and it may be in capitals, as a constant's is.
bool misses_name_of(const ClosedLibrary& library, const BuildResult& build, const Complaint& error) {
  const std::string message = lower_case(error.message);
  const std::string prefix = lower_case(library.prefix);
  const bool is_about_name = contains(message, "is undefined") || contains(message, "declared") ||
                             contains(message, "does not name a type") || contains(message, "unknown type") ||
                             contains(message, "has no member");
  return !library.has_all_names && is_about_name && includes_header_of(library, build) &&
         (contains(message, '"' + prefix) || contains(message, '\'' + prefix));
}

/// ptxas writes "Instruction 'wgmma.fence' not supported on .target 'sm_90'", or "Feature '...' requires".
std::string ptx_feature_in(std::string_view message) {
  const std::vector<std::string_view> parts = split(message, '\'');
  if (parts.size() < 3 || contains(parts[0], ".target")) return "instructions that only certain GPUs have";
  if (contains(parts[0], "Instruction"))
    return fmt::format("the instruction {}", split(parts[1], ' ').front());
  return fmt::format("the PTX feature '{}'", parts[1]);
}

/// What an error shows the program to need, as the object of a sentence.
std::optional<std::string> need_behind(const BuildResult& build, const Complaint& error) {
  const std::string_view message = error.message;
  const bool lacks_header = message.ends_with(": No such file or directory");
  for (const ClosedLibrary& library : closed_libraries) {
    if (lacks_header && library.has_header(message.substr(0, message.find(':'))))
      return std::string(library.name);
    if (misses_name_of(library, build, error)) return std::string(library.name);
  }
  if (const ClosedLibrary* library = library_of(build, error.undefined_symbol()))
    return std::string(library->name);
  if (is_driver_function(build, error.undefined_symbol())) return "the CUDA driver API";
  if (message == "texture is not a template" || message == "surface is not a template") {
    return "texture and surface references (CUDA 12 replaced them with objects)";
  }
  if (message.starts_with("kernel launch from") && contains(message, "requires separate compilation mode"))
    return "launches from inside a kernel";
  if (build.failed == BuildStep::device_checks && contains(message, " .target "))
    return ptx_feature_in(message);
  return std::nullopt;
}

// The toolkit's nvcc is another process, so these words are how it tells the lab of a need.
constexpr std::string_view before_need = "This program needs ";
constexpr std::string_view after_need = ", which the lab cannot run.";

Finding unsupported_need(std::string_view need) {
  return {.kind = FindingKind::unsupported,
          .title = fmt::format("The lab cannot run {}", need),
          .what = fmt::format("{}{}{}", before_need, need, after_need),
          .why = "This is a limit of the lab, not a mistake in the program.",
          .hint = "Build it with nvcc on a machine that has a GPU."};
}

/// Reads the need in the sentence of `text` that starts with `start`. It is empty if there is none.
std::string_view need_named_after(std::string_view text, std::string_view start) {
  const std::size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text = text.substr(at + start.size());
  text = text.substr(0, text.find('\n'));
  return text.ends_with(after_need) ? text.substr(0, text.size() - after_need.size()) : "";
}

}  // namespace

std::string_view flag_that_restores(const Complaint& error) {
  for (const Outdated& spelling : outdated) {
    if (!is_about(spelling, error)) continue;
    if (spelling.old == joined_string) return nvcc_flag::cpp03;
    if (spelling.old.starts_with("#include")) return nvcc_flag::outdated_headers;
    return spelling.old.starts_with("__") ? nvcc_flag::outdated_warp_functions : nvcc_flag::outdated_calls;
  }
  return {};
}

std::vector<Finding> outdated_spellings(const std::vector<Complaint>& errors,
                                        const std::vector<SourceFile>& sources) {
  std::vector<Finding> notes;
  for (const Outdated& spelling : outdated) {
    Finding note{.kind = FindingKind::outdated, .severity = Severity::note, .count = 0};
    for (const Complaint& error : errors) {
      if (!is_about(spelling, error)) continue;
      const SourceLine line = error.line_in(sources);
      if (note.count++ == 0) note.line = line;
      if (line != note.line && line.known()) note.related_lines.push_back(line);
    }
    if (note.count == 0) continue;
    note.title = fmt::format("{} is out of date", spelling.old);
    note.what = fmt::format("{} no longer compiles with today's CUDA.", spelling.old);
    note.why = "The lab runs it all the same, but plain nvcc will refuse it.";
    note.hint = fmt::format("Use {}.", spelling.today);
    notes.push_back(std::move(note));
  }
  return notes;
}

std::optional<Finding> missing_feature(const BuildResult& build, const std::vector<Complaint>& errors,
                                       const std::vector<SourceFile>& sources) {
  for (const Complaint& error : errors) {
    const std::optional<std::string> need = need_behind(build, error);
    if (!need) continue;
    Finding finding = unsupported_need(*need);
    finding.line = error.line_in(sources);
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> missing_feature_in_log(std::string_view log) {
  for (const Complaint& error : parse_log(log, {}).complaints) {
    const std::string_view need = need_named_after(error.message, before_need);
    if (error.is_error() && !need.empty()) return unsupported_need(need);
  }
  return std::nullopt;
}

std::string flag_that_links(const BuildResult& build, std::string_view symbol) {
  if (is_driver_function(build, symbol)) return fmt::format("{}cuda", nvcc_flag::library);
  const ClosedLibrary* library = library_of(build, symbol);
  return library == nullptr ? "" : fmt::format("{}{}", nvcc_flag::library, library->file_name());
}

bool is_closed_library(std::string_view name) {
  if (name.ends_with("_static")) name = name.substr(0, name.rfind('_'));
  // The endings of the real ones, as in cublasLt and nppif, have only letters.
  return !contains(name, "_") && std::ranges::any_of(closed_libraries, [&](const ClosedLibrary& library) {
    return name.starts_with(library.file_name());
  });
}

}  // namespace stridelab
