#include "compile/toolkit.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "compile/explanations.hpp"
#include "compile/load.hpp"
#include "compile/toolchain.hpp"
#include "support/cache_folder.hpp"
#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/shell_words.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace stridelab {
namespace {

/// Builds often name these without using them. They are empty, so a real use fails to link.
constexpr std::array empty_libraries = {"libcudadevrt.a", "libculibos.a", "libnvToolsExt.so"};
/// The client stands in for each of these, as a shared library and as a static one.
constexpr std::array client_libraries = {"cudart", "cuda",     "cublas",   "cublasLt", "curand", "cufft",
                                         "cudnn",  "cusparse", "cusolver", "nccl",     "nvrtc",  "nvidia-ml"};

// A linker takes from an archive only what is wanted so far, so EXTERN names a symbol from each part of the
// client that no other part refers to.
constexpr std::string_view runtime_script = R"(/* Stridelab's stand-in for the CUDA runtime. */
EXTERN(stridelab_param __tsan_init __tsan_atomic32_load __wrap_clock __wrap_sleep stridelab_path)
GROUP("{}" "{}")
PROVIDE_HIDDEN(omp_get_wtime = __wrap_omp_get_wtime);
)";

fs::path redirect_library() { return installation::library_folder() / "libstridelab_redirect.so"; }
fs::path library_headers() { return installation::share_folder() / "include/libraries"; }
fs::path labs_nvcc() { return installation::executable().replace_filename("stridelab-nvcc"); }

/// The C compiler that belongs to a C++ compiler.
fs::path c_compiler_beside(fs::path compiler) {
  std::string name = compiler.filename();
  return compiler.replace_filename(name.ends_with("++") ? name.replace(name.size() - 2, 2, "cc") : name);
}

class ToolkitFolder {
 public:
  explicit ToolkitFolder(bool is_confined) : is_confined_(is_confined), toolchain_(find_toolchain()) {
    for (const char* name : {"g++", "c++", "gcc", "cc"}) {
      const fs::path own =
          contains(name, "++") ? toolchain_.host_compiler : c_compiler_beside(toolchain_.host_compiler);
      compilers_[name] = is_confined ? own : find_in_path(name).value_or(own);
    }
    // CMake remembers these paths, so the folder's name must not depend on anything that a rebuild changes.
    root_ = installation::cache_folder() / "toolkits" /
            digest({fmt::to_string(fmt::join(files(toolchain_.host_compiler), "\n"))});
    if (!is_file(root_ / "bin/nvcc")) lay_out();
  }

  const fs::path& root() const { return root_; }

  std::vector<std::string> environment(const ProjectBuild& build) const {
    std::vector<std::string> variables = {"CUDACXX=" + (root_ / "bin/nvcc").string(),
                                          "STRIDELAB_NVCC=" + toolchain_.nvcc.string(),
                                          "STRIDELAB_CXX=" + toolchain_.host_compiler.string()};
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDA_DIR", "CUDA_INSTALL_PATH"})
      variables.push_back(fmt::format("{}={}", name, root_.string()));
    variables.push_back(fmt::format("{}={}", build_command_variable, build.command));
    variables.push_back(fmt::format("{}={}", build_folder_variable, build.folder.string()));
    const auto put_first = [&](const char* name, const fs::path& part, const char* when_confined) {
      const std::string rest = is_confined_ ? when_confined : environment_variable(name);
      variables.push_back(
          fmt::format("{}={}{}{}", name, (root_ / part).string(), rest.empty() ? "" : ":", rest));
    };
    put_first("PATH", "bin", "/usr/bin:/bin");
    put_first("LIBRARY_PATH", "lib64", "");
    for (const char* name : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
      put_first(name, "include:" + library_headers().string(), "");
    // The loader takes a space for the end of a path.
    if (!contains(redirect_library().string(), " ")) put_first("LD_PRELOAD", redirect_library(), "");
    return variables;
  }

 private:
  /// The text of each script, by its name in the toolkit.
  std::map<std::string, std::string> files(const fs::path& nvccs_host_compiler) const {
    const auto word = [](const fs::path& path) { return shell_word(path.string()); };
    std::map<std::string, std::string> all;
    all["bin/nvcc"] = fmt::format("#!/bin/sh\nSTRIDELAB_NVCC={} STRIDELAB_CXX={} exec {} {} {} \"$@\"\n",
                                  word(toolchain_.nvcc), word(nvccs_host_compiler), word(labs_nvcc()),
                                  word(root_), is_confined_ ? "checks" : "all");
    // With -g, findings have lines and buffers have names in host files too. The -L comes before any of the
    // build's own, which may name a real toolkit. CMake leaves out a folder of headers that the compiler
    // knew while it was configured, so the compiler must know it outside `exec` too.
    for (const auto& [name, compiler] : compilers_) {
      all["bin/" + name] =
          fmt::format("#!/bin/sh\nexec {} -g -isystem {} -isystem {} -L{} \"$@\"\n", word(compiler),
                      word(library_headers()), word(root_ / "include"), word(root_ / "lib64"));
    }
    for (const std::string name : client_libraries) {
      all["lib64/lib" + name + ".so"] = all["lib64/lib" + name + "_static.a"] = fmt::format(
          runtime_script, toolchain_.client_library.string(), (root_ / "lib64/stridelab_path.a").string());
    }
    for (const std::string name : empty_libraries) all["lib64/" + name] = "!<arch>\n";
    all["path.c"] =
        fmt::format("const char stridelab_path[] = {{{}, 0}};\n", fmt::join(lab_path_bytes(), ", "));
    return all;
  }

  static std::vector<int> lab_path_bytes() {
    const std::string path = installation::executable();
    return {path.begin(), path.end()};
  }

  CommandResult try_nvcc_with(const fs::path& host_compiler) const {
    return run_command(
        {{toolchain_.nvcc, "-ccbin", host_compiler, "-v", "-E", "-x", "cu", "/dev/null", "-o", "/dev/null"},
         {},
         {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}});
  }

  fs::path headers_in(const CommandResult& trial) const {
    constexpr std::string_view mark = "#$ INCLUDES=\"-I";
    const std::size_t at = trial.output.find(mark);
    if (trial.exit_code != 0)
      throw Error(fmt::format("{} does not work:\n{}", toolchain_.nvcc.string(), trial.output));
    // Debian's nvcc has its headers among the system's, and names no folder.
    if (at == std::string::npos) return "/usr/include";
    const std::string rest = trial.output.substr(at + mark.size());
    return fs::canonical(rest.substr(0, rest.find('"')));
  }

  /// A program that is started by itself finds the lab by the path that this archive holds.
  void make_path_archive(const fs::path& folder) const {
    const std::string script =
        R"sh("$0" -x c -fPIC -c path.c && "$("$0" -print-prog-name=ar)" rc lib64/stridelab_path.a path.o)sh";
    const CommandResult made = run_command({{"/bin/sh", "-c", script, toolchain_.host_compiler}, folder});
    if (made.exit_code != 0) throw Error("Cannot make the lab's libcudart:\n" + made.output);
  }

  /// It is made elsewhere and renamed into place, so that several processes may try at once.
  void lay_out() const {
    fs::path host_compiler = compilers_.at("g++");
    CommandResult trial = try_nvcc_with(host_compiler);
    if (trial.exit_code != 0) trial = try_nvcc_with(host_compiler = toolchain_.host_compiler);

    const TemporaryFolder temporary(scratch_folder());
    const fs::path folder = temporary.path() / "toolkit";
    for (const char* part : {"bin", "lib64", "nvvm/libdevice"}) make_folder(folder / part);
    fs::create_directory_symlink(headers_in(trial), folder / "include");
    fs::create_directory_symlink("lib64", folder / "lib");
    for (const auto& [name, text] : files(host_compiler)) {
      write_scratch_file(folder / name, text);
      if (name.starts_with("bin/")) fs::permissions(folder / name, fs::perms(0755));
    }
    make_path_archive(folder);
    make_folder(root_.parent_path());
    std::error_code error;
    fs::rename(folder, root_, error);
    if (!is_file(root_ / "bin/nvcc"))
      throw Error(fmt::format("Cannot make {}: {}. Remove it.", root_.string(), error.message()));
  }

  bool is_confined_;
  Toolchain toolchain_;
  std::map<std::string, fs::path> compilers_;  ///< What each of the usual names stands for.
  fs::path root_;
};

CommandResult run_build_command(const CompileRequest& request, const std::stop_token& stop) {
  const bool is_confined = !request.wrapper.empty();
  const fs::path folder = fs::absolute(request.build->folder);
  // A wrapper may clear the environment, so the variables are set inside it.
  Command command{request.wrapper, folder};
  command.arguments.emplace_back("/usr/bin/env");
  for (std::string& variable : ToolkitFolder(is_confined).environment({request.build->command, folder}))
    command.arguments.push_back(std::move(variable));
  if (is_confined) command.arguments.push_back("STRIDELAB_CACHE=" + (folder / ".stridelab").string());
  command.arguments.insert(command.arguments.end(), {"LC_ALL=C", "/bin/sh", "-c", request.build->command});
  return run_command(command, stop);
}

/// A build names a file as it was given it, which is taken to be from the folder where the build started.
Compilation read_build_log(const fs::path& folder, std::string output) {
  Compilation compilation;
  CompilerLog log = parse_log(output, {});
  explain_complaints(log);
  for (Complaint& complaint : log.complaints) {
    std::error_code ignored;
    if (!complaint.file.empty()) complaint.file = fs::weakly_canonical(folder / complaint.file, ignored);
    const bool is_new = std::ranges::count(compilation.files, fs::path(complaint.file)) == 0;
    if (is_new && is_file(complaint.file) && is_within(complaint.file, folder))
      compilation.files.emplace_back(complaint.file);
    compilation.diagnostics.push_back(std::move(complaint));
  }
  compilation.log = std::move(output);
  return compilation;
}

Compilation with_error(Compilation compilation, const std::string& message) {
  compilation.log += message + "\n";
  if (std::ranges::count(compilation.diagnostics, Severity::error, &Diagnostic::severity) == 0)
    compilation.diagnostics.push_back({.message = message});
  return compilation;
}

}  // namespace

std::vector<std::string> toolkit_environment(const std::vector<std::string>& command) {
  // A script or a shell may do anything else too, so only a build tool is worth running again on each save.
  const fs::path tool = fs::path(command.front()).filename();
  const bool only_builds = tool == "make" || tool == "gmake" || tool == "ninja" ||
                           (tool == "cmake" && std::ranges::count(command, "--build") > 0);
  std::vector<std::string> words;
  if (only_builds) std::ranges::transform(command, std::back_inserter(words), shell_word);
  return ToolkitFolder(false).environment({fmt::to_string(fmt::join(words, " ")), fs::current_path()});
}

std::vector<fs::path> confined_toolkit_files() {
  return {ToolkitFolder(true).root(), labs_nvcc(), redirect_library(),
          installation::share_folder() / "include", find_toolchain().client_library};
}

Compilation build_project(const CompileRequest& request, const std::stop_token& stop) {
  const ProjectBuild& build = *request.build;
  const CommandResult built = build.command.empty() ? CommandResult{} : run_build_command(request, stop);
  if (stop.stop_requested()) return {};
  Compilation compilation = read_build_log(fs::absolute(build.folder), built.output);
  const fs::path& executable = request.files.front();
  if (built.exit_code != 0) {
    if (auto missing = missing_feature_in_log(built.output))
      return {.program = Program{.findings = {std::move(*missing)}}, .files = compilation.files};
    return with_error(compilation, fmt::format("`{}` ended with status {}.", build.command, built.exit_code));
  }
  if (!is_file(executable))
    return with_error(compilation,
                      fmt::format("`{}` did not make {}.", build.command, executable.filename().string()));
  try {
    compilation = with_program(compilation, load_executable(request));
  } catch (const Error& error) {
    return with_error(compilation, error.what());
  }
  // The linker makes its output executable with chmod, which a sandbox refuses.
  std::error_code ignored;
  if (!request.wrapper.empty())
    fs::permissions(executable, fs::perms::owner_exec, fs::perm_options::add, ignored);
  return compilation;
}

}  // namespace stridelab
