#include "compile/program_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compile/flag_search.hpp"
#include "compile/newer_gpus.hpp"
#include "compile/optimized_build.hpp"
#include "compile/source_text.hpp"
#include "support/text.hpp"

namespace stridelab {

namespace {

/// Thrust and CUB use newer instructions wherever there are any, and build without them too. They are so slow
/// to compile that a trial is made only for matrix instructions, which they never use.
bool may_need_arch(const BuildResult& result) {
  if (std::ranges::none_of(result.toolkit_headers, is_thrust_or_cub))
    return !result.newer_instructions.empty();
  return contains(result.newer_instructions, "mma") || contains(result.newer_instructions, ".m16n8k");
}

}  // namespace

BuildResult ProgramBuilder::build() {
  BuildResult result = build_for(request_.first_architecture());
  const bool has_architecture = request_.preferred_architecture ||
                                std::ranges::any_of(result.dialect.flags, &NeededFlag::is_architecture);
  if (result.succeeded() && !has_architecture && may_need_arch(result)) note_need_for_arch(result);
  return result;
}

fs::path ProgramBuilder::new_stage() {
  fs::path folder = scratch_.path() / std::to_string(attempts_++);
  make_folder(folder);
  stage_.lay_out(folder);
  return folder;
}

BuildResult ProgramBuilder::build_for(int architecture) {
  return build_with_needed_flags(request_, architecture, stage_, [this](const Dialect& dialect) {
    if (optimized_ != nullptr) optimized_->start(dialect);
    return build_program(toolchain_, request_, stage_, dialect, new_stage(), stop_);
  });
}

// A program may use a newer instruction only where there is one, as cuda::pipeline does. So it takes trials
// to tell whether the student's own nvcc will need -arch, and which.
void ProgramBuilder::note_need_for_arch(BuildResult& result) {
  const int enough = capability_needed_for(result.newer_instructions);
  Dialect older = result.dialect;
  int& capability = older.least_architecture = oldest_capability;
  std::string evidence;
  while (capability < enough) {
    const BuildResult trial = build_program(toolchain_, request_, stage_, older, new_stage(), stop_);
    if (trial.succeeded()) break;
    evidence = trial.log;
    const int named = capability_needed_for(trial.log);
    capability = named > capability ? std::min(named, enough) : enough;
  }
  if (capability != oldest_capability)
    result.dialect.flags.push_back({fmt::format("{}{}", nvcc_flag::architecture, capability), evidence});
}

Manifest manifest_of(const StagingArea& stage, const std::vector<std::string>& headers,
                     const fs::path& folder, std::string_view log, const Dialect& dialect) {
  Manifest manifest{.warnings = stage.translate(log)};
  const auto add = [&](const std::string& name, SourceFile source) {
    manifest.sources.push_back(std::move(source));
    manifest.compiled_paths.push_back(folder / name);
  };
  for (const StagingArea::File& file : stage.files()) add(file.name, file.source);
  for (const std::string& header : headers) {
    const fs::path path = stage.locate(header);
    if (StagingArea::is_students(header)) add(header, {path, read_source(path)});
  }
  for (const NeededFlag& needed : dialect.flags) manifest.cured_errors += stage.translate(needed.evidence);
  return manifest;
}

}  // namespace stridelab
