#include "compile/plain_build.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "compile/diagnostics.hpp"
#include "compile/libraries.hpp"
#include "compile/nvcc.hpp"
#include "support/replaced.hpp"
#include "support/shell_words.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace stridelab {
namespace {

struct FlagReason {
  std::string_view flag;  ///< Or how it starts.
  std::string_view reason;
};

/// The flags that restore outdated spellings are not here, because those get notes of their own.
constexpr auto flag_reasons = std::to_array<FlagReason>({
    {nvcc_flag::cpp17, "The program or one of its headers needs a newer C++ than -std asks for."},
    {nvcc_flag::cpp20, "The program uses C++20, and nvcc compiles C++17 by default."},
    {nvcc_flag::device_lambdas, "A lambda in host code is marked __device__, which nvcc refuses by default."},
    {nvcc_flag::relaxed_constexpr,
     "Device code calls a constexpr host function, such as one of the standard library's. By default nvcc "
     "either refuses such a call or builds a kernel that cannot make it."},
    {nvcc_flag::openmp,
     "The program uses OpenMP. By default nvcc ignores OpenMP's pragmas and does not link its functions."},
    {nvcc_flag::relocatable,
     "Device code uses something that its own file does not define: another file's device code or variable, "
     "or "
     "CUDA's device runtime, as a launch from a kernel does. By default nvcc does not link device code."},
    {nvcc_flag::as_cuda, "By default nvcc compiles a file as CUDA only if its name ends in .cu."},
    {nvcc_flag::architecture,
     "Device code uses something that the GPUs which nvcc builds for by default do not have."},
    {nvcc_flag::library, "nvcc links only the CUDA runtime by default, and the program calls a library too."},
});

bool was_given(const CompileRequest& request, const std::string& flag) {
  if (flag.starts_with(nvcc_flag::library))
    return std::ranges::count(request.libraries, flag.substr(nvcc_flag::library.size())) > 0;
  return std::ranges::count(request.flags, flag) > 0;
}

void add_related(Finding& note, SourceLine line) {
  if (!note.line.known()) note.line = line;
  if (line.known() && line != note.line) note.related_lines.push_back(line);
}

}  // namespace

std::string plain_nvcc_command(const CompileRequest& request, const StagingArea& stage,
                               const CachedBuild& build) {
  std::vector<std::string> words = {
      "nvcc", fmt::format("{}{}", nvcc_flag::architecture, build.dialect.architecture())};
  for (const NeededFlag& needed : build.dialect.flags) {
    if (needed.is_architecture() || needed.is_library()) continue;
    for (std::string& word : words_of_flag(request, needed.flag))
      words.push_back(was_given(request, needed.flag) ? std::move(word) : stage.translate(word));
  }
  for (const StagingArea::Link& link : stage.links()) {
    if (build.searched_links.contains(link.name) && link.name != StagingArea::library_headers)
      words.push_back("-I" + (link.target.empty() ? "." : link.target.string()));
  }
  for (const std::string& definition : request.definitions) words.push_back("-D" + definition);
  for (const std::filesystem::path& file : request.files) {
    words.push_back((file.string().starts_with('-') ? "./" : "") + file.string());
  }
  const std::vector<std::string> libraries = plain_library_flags(request);
  words.insert(words.end(), libraries.begin(), libraries.end());
  for (const NeededFlag& needed : build.dialect.flags) {
    if (needed.is_library()) words.push_back(needed.flag);
  }
  for (const std::string& flag : request.link_flags) {
    if (!was_given(request, "-Xcompiler=" + flag))
      words.push_back("-Xcompiler=" + replaced(flag, ",", "\\,"));
  }
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

std::vector<std::string> flags_that_lab_added(const CompileRequest& request, const Dialect& dialect) {
  std::vector<std::string> flags;
  for (const NeededFlag& needed : dialect.flags) {
    if (!was_given(request, needed.flag) && !contains(needed.flag, StagingArea::lab_headers))
      flags.push_back(needed.flag);
  }
  return flags;
}

std::optional<Finding> needs_flag_note(const CompileRequest& request, const Program& program,
                                       const StagingArea& stage, const CachedBuild& build) {
  Finding note{.kind = FindingKind::needs_flag, .severity = Severity::note};
  std::vector<std::string> flags;
  std::vector<std::string_view> reasons;
  for (const NeededFlag& needed : build.dialect.flags) {
    const auto known = std::ranges::find_if(
        flag_reasons, [&](const FlagReason& each) { return needed.flag.starts_with(each.flag); });
    if (known == flag_reasons.end() || was_given(request, needed.flag)) continue;
    flags.push_back(needed.flag);
    if (std::ranges::count(reasons, known->reason) == 0) reasons.push_back(known->reason);
    // Only the first error's line is given, since later ones may be mere consequences.
    std::vector<Complaint> complaints =
        parse_log(stage.translate(needed.evidence), program.sources).complaints;
    std::ranges::stable_partition(complaints, &Complaint::is_error);
    for (const Complaint& cured : complaints) {
      const SourceLine line = cured.line_in(program.sources);
      add_related(note, line);
      if (line.known()) break;
    }
  }
  if (flags.empty()) return std::nullopt;
  note.title = fmt::format("Outside the lab, nvcc needs {}", listed(flags));
  note.what = fmt::to_string(fmt::join(reasons, " "));
  note.why = fmt::format("This is not a mistake, and the lab has added the {} for you.",
                         flags.size() == 1 ? "flag" : "flags");
  note.hint = "Build it yourself with: " + program.build_command;
  return note;
}

}  // namespace stridelab
