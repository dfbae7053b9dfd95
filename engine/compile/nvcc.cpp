#include "compile/nvcc.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace stridelab {
namespace {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// The main file is CUDA whatever its name. Others are too, unless they are named as plain C or C++.
bool is_cuda(const Stage& stage, const Stage::File& file) {
  const fs::path extension = fs::path(file.name).extension();
  const bool plain = extension == ".c" || extension == ".cpp" || extension == ".cc" || extension == ".cxx";
  return !plain || &file == &stage.files().front() || contains(file.source.text, "<<<");
}

void collect_headers(const Stage& stage, const fs::path& make_rule, Words& headers) {
  std::error_code ignored;
  if (!fs::exists(make_rule, ignored)) return;
  const std::string rule = read_file(make_rule);
  for (std::string_view line : split(rule, '\n')) {
    if (line.ends_with('\\')) line.remove_suffix(1);
    std::string name(trimmed(line));
    std::erase(name, '\\');  // Make's escape for a space.
    if (!stage.locate(name).empty() && std::ranges::count(headers, name) == 0) headers.push_back(name);
  }
}

class Builder {
 public:
  Builder(const Words& wrapper, const fs::path& folder, const std::stop_token& stop)
      : wrapper_(wrapper), folder_(folder), stop_(stop) {}

  bool run(const Words& tool, std::string& log) const {
    // An activated conda environment adds flags through these, which the cache would not see.
    Command command{wrapper_,
                    folder_,
                    {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=", "CPATH=", "CPLUS_INCLUDE_PATH=", "LC_ALL=C",
                     "TMPDIR=" + folder_.string()}};
    append(command.arguments, tool);
    const CommandResult result = run_command(command, stop_);
    log += result.output;
    return result.exit_code == 0;
  }

 private:
  const Words& wrapper_;
  const fs::path& folder_;
  const std::stop_token& stop_;
};

}  // namespace

Words nvcc_flags(const CompileRequest& request, const Stage& stage) {
  // Only PTX is made, and it is embedded as plain text. Host code is never optimised, as is nvcc's default,
  // since buffers are named from its variables.
  Words flags = {"-arch=compute_75",  "-code=compute_75",         "--no-compress",      "-g",
                 "--extended-lambda", "--expt-relaxed-constexpr", "-Xcompiler=-fopenmp"};
  flags.emplace_back(request.optimized ? "-lineinfo" : "-G");
  for (const Stage::Link& link : stage.links()) {
    flags.push_back((link.for_quotes_only ? "-Xcompiler=-iquote" : "-I") + link.name);
  }
  for (const std::string& definition : request.definitions) flags.push_back("-D" + definition);
  return flags;
}

BuildResult build_program(const Toolchain& toolchain, const CompileRequest& request, const Stage& stage,
                          Dialect dialect, const fs::path& folder, const std::stop_token& stop) {
  Words nvcc = {toolchain.nvcc, "-ccbin", toolchain.host_compiler};
  append(nvcc, nvcc_flags(request, stage));
  if (dialect.cpp20) nvcc.emplace_back("-std=c++20");
  if (dialect.outdated) append(nvcc, {"-include", "stridelab_outdated.h"});

  const Builder builder(request.wrapper, folder, stop);
  BuildResult result{.succeeded = true};
  // A fixed address makes return addresses equal to those in the debug information.
  Words link = {toolchain.host_compiler, "-no-pie", "-o", std::string(executable_name)};
  for (const Stage::File& file : stage.files()) {
    const std::string object = file.name + ".o";
    Words command = nvcc;
    if (is_cuda(stage, file)) append(command, {"-x", "cu"});
    append(command, {"-c", file.name, "-o", object, "-MMD", "-MF", file.name + ".d"});
    result.succeeded &= builder.run(command, result.log);
    collect_headers(stage, folder / (file.name + ".d"), result.headers);
    link.push_back(object);
  }
  // The whole client is linked, since lab.h refers to it only weakly.
  append(link, {"-Wl,--whole-archive", toolchain.client_library, "-Wl,--no-whole-archive", "-Wl,--as-needed",
                "-fopenmp", "-pthread"});
  result.succeeded = result.succeeded && builder.run(link, result.log);
  return result;
}

}  // namespace stridelab
