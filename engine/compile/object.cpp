#include "compile/object.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compile/device_checks.hpp"
#include "compile/device_link.hpp"
#include "compile/libraries.hpp"
#include "compile/load.hpp"
#include "compile/plain_build.hpp"
#include "compile/program_builder.hpp"
#include "compile/warnings.hpp"
#include "support/cache_folder.hpp"
#include "support/files.hpp"
#include "support/replaced.hpp"
#include "support/subprocess.hpp"

namespace stridelab {
namespace {

/// Makes one object of the manifests and of `code`, which is an object or a source in `folder`.
void attach_manifests(const Toolchain& toolchain, const fs::path& folder, std::string_view code,
                      std::span<const Manifest> manifests, CompiledObject& object) {
  Command command{{toolchain.host_compiler, "-r", "-nostdlib", "-fPIC", "-o", "lab+object.o",
                   write_manifest_source(manifests, folder)},
                  folder};
  if (!code.empty()) command.arguments.emplace_back(code);
  const CommandResult joined = run_command(command);
  object.log += joined.output;
  if (joined.exit_code == 0) object.bytes = read_file(folder / "lab+object.o");
}

std::string optimized_ptx_of(const Toolchain& toolchain, const CompileRequest& request,
                             const StagingArea& stage, const BuildResult& built) {
  const fs::path folder = built.folder / "lab+optimized";
  make_folder(folder);
  stage.lay_out(folder);
  const std::vector<RelocatableCode> code =
      build_optimized_code(toolchain, request, stage, built.dialect, folder, {});
  // The program knows its sources by the folder in which they were compiled as written.
  return code.empty() ? "" : replaced(code.front().ptx, folder.string(), built.folder.string());
}

std::vector<Manifest> unlinked_manifests(const std::vector<Manifest>& manifests) {
  std::set<std::string> taken;
  for (const Manifest& manifest : manifests) {
    if (manifest.relocatable_ptx.empty()) taken.insert(manifest.module_id);
  }
  std::vector<Manifest> unlinked;
  for (const Manifest& manifest : manifests) {
    if (taken.insert(manifest.module_id).second) unlinked.push_back(manifest);
  }
  return unlinked;
}

/// Links one of the manifests' two kinds of PTX, and returns the complaints.
std::string link_ptx_of(const std::vector<Manifest>& manifests, std::string Manifest::* ptx,
                        const fs::path& folder) {
  std::vector<RelocatableCode> code;
  code.reserve(manifests.size());
  for (const Manifest& manifest : manifests) code.push_back({manifest.module_id, manifest.*ptx});
  return link_device_code(code, folder);
}

}  // namespace

CompiledObject compile_object(const Toolchain& toolchain, const CompileRequest& request) {
  const StagingArea stage(request);
  ProgramBuilder builder(toolchain, request, stage, nullptr, {});
  const BuildResult built = builder.build();
  if (!built.succeeded()) {
    const Compilation failed = explain_failure(stage, built);
    if (!failed.program) return {.log = failed.log};
    const Finding& unsupported = failed.program->findings.front();
    return {.log = fmt::format("{}: error: {}\n", request.files.front().string(), unsupported.what)};
  }

  Manifest manifest = manifest_of(stage, built.headers, built.folder, built.log, built.dialect);
  if (request.build) {
    manifest.build_command = request.build->command;
    manifest.build_folder = request.build->folder;
  }
  CompilerLog log = students_log(manifest.warnings, manifest.sources);
  drop_repeated_warnings(log);
  explain_complaints(log);
  CompiledObject object{.log = log.text(),
                        .library_headers = {built.toolkit_headers.begin(), built.toolkit_headers.end()}};
  for (const std::string& flag : flags_that_lab_added(request, built.dialect)) {
    object.log += fmt::format("nvcc: note: The lab has added {}, which {} needs.\n", flag,
                              request.files.front().filename().string());
  }
  // A header must have one name, whichever file includes it.
  for (SourceFile& source : manifest.sources) {
    const std::string path = fs::weakly_canonical(source.path);
    for (std::string* text : {&manifest.warnings, &manifest.cured_errors})
      *text = replaced(*text, source.path, path);
    object.sources.push_back(source.path = path);
  }
  if (request.product == CompileRequest::Product::cuda_object) {
    if (request.prepares_estimates)
      manifest.optimized_ptx = optimized_ptx_of(toolchain, request, stage, built);
    if (built.dialect.has(nvcc_flag::relocatable)) {
      RelocatableCode code = read_device_code(built.folder / (stage.files().front().name + ".parts"));
      manifest.module_id = std::move(code.module_id);
      manifest.relocatable_ptx = std::move(code.ptx);
    }
  }
  const std::string compiled = stage.files().front().name + ".o";
  attach_manifests(toolchain, built.folder, compiled, {&manifest, 1}, object);
  return object;
}

bool has_unlinked_device_code(const std::vector<Manifest>& manifests) {
  return !unlinked_manifests(manifests).empty();
}

CompiledObject link_device_objects(const Toolchain& toolchain, const std::vector<Manifest>& manifests) {
  const TemporaryFolder scratch(scratch_folder());
  const fs::path& folder = scratch.path();
  std::vector<Manifest> linked = unlinked_manifests(manifests);
  CompiledObject object;
  if (linked.empty()) {
    attach_manifests(toolchain, folder, {}, {}, object);
    return object;
  }

  Manifest whole;
  const auto lacks_optimized = [](const Manifest& manifest) { return manifest.optimized_ptx.empty(); };
  if (std::ranges::none_of(linked, lacks_optimized) &&
      link_ptx_of(linked, &Manifest::optimized_ptx, folder).empty())
    whole.optimized_ptx = read_file(folder / linked_ptx);
  object.log = link_ptx_of(linked, &Manifest::relocatable_ptx, folder);
  if (object.log.empty()) object.log = check_device_code(read_file(folder / linked_ptx)).errors;
  if (!object.log.empty()) return object;
  // The host's linker leaves out an archive's member that only device code uses, so its sources are kept
  // here.
  for (Manifest& manifest : linked) manifest.relocatable_ptx = manifest.optimized_ptx = {};
  linked.push_back(std::move(whole));
  attach_manifests(toolchain, folder, device_link_source, linked, object);
  return object;
}

}  // namespace stridelab
