#include "cli/doctor_checks.hpp"

#include <fmt/format.h>

#include <chrono>
#include <future>

#include "compile/toolchain.hpp"
#include "course/workspace.hpp"
#include "gpu/gpu.hpp"
#include "grading/sandbox/sandbox.hpp"
#include "runtime/host/program_memory.hpp"
#include "runtime/run.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace stridelab::cli::doctor {
namespace {

constexpr auto time_for_a_window = std::chrono::minutes(1);
constexpr std::uintmax_t least_free_bytes = 10 << 20;

// The test program prints the sum of its thread indices. To test a sandbox, it also reports whether it can
// open the file that its argument names.
constexpr std::string_view trial_source = R"(#include <cstdio>
__global__ void add(int* sum) { atomicAdd(sum, blockIdx.x * blockDim.x + threadIdx.x); }
int main(int argc, char** argv) {
  int sum = 0;
  int* device = nullptr;
  cudaMalloc(&device, sizeof sum);
  cudaMemset(device, 0, sizeof sum);
  add<<<2, 32>>>(device);
  cudaMemcpy(&sum, device, sizeof sum, cudaMemcpyDeviceToHost);
  cudaFree(device);
  std::printf("%d%s", sum, argc > 1 && std::fopen(argv[1], "r") ? ", and a file that it must not see" : "");
}
)";
constexpr std::string_view trial_output = "2016";

std::string first_line(std::string_view text) { return std::string(split(trimmed(text), '\n').front()); }

/// Throws an Error unless the program compiles, runs and gives the right sum.
void run_trial(const RunOptions& options, const std::stop_token& stop,
               const grading::Sandbox* confined = nullptr) {
  const TemporaryFolder folder;
  // A unique macro bypasses the compilation cache, since a cached program would prove nothing about the
  // compiler.
  const CompileRequest request{
      .files = {folder.path() / "trial.cu"},
      .definitions = {fmt::format("TRIAL={}", std::chrono::system_clock::now().time_since_epoch().count())},
      .wrapper = confined != nullptr ? confined->compiler_wrapper(folder.path()) : std::vector<std::string>(),
      .capability = options.make_device ? oldest_capability : default_card_capability};
  write_scratch_file(request.files.front(), trial_source);
  const Compilation compilation = compile(request, stop);
  if (!compilation.program) throw Error("A small program does not compile: " + first_line(compilation.log));
  const Recording recording = run_program(*compilation.program, options, stop);
  if (!recording.findings.empty())
    throw Error("A small program went wrong: " + recording.findings.front().what);
  if (recording.output != trial_output) {
    throw Error(
        fmt::format("A small program gave '{}', and not {}.", first_line(recording.output), trial_output));
  }
}

}  // namespace

Diagnosis cuda_compiler() {
  const fs::path nvcc = find_nvcc();
  const std::string version = nvcc_version(nvcc);
  const std::string finding = fmt::format("nvcc {}, at {}", version, nvcc.string());
  if (version.starts_with(STRIDELAB_CUDA_MAJOR ".")) return {.finding = finding};
  return {Health::faulty,
          finding + ". The lab was built for CUDA " STRIDELAB_CUDA_MAJOR ", whose calls differ.",
          "Set STRIDELAB_NVCC to an nvcc " STRIDELAB_CUDA_MAJOR ", or build the lab with this toolkit."};
}

// Only nvcc's headers know which host compiler versions it accepts, so this has nvcc preprocess an empty
// file.
Diagnosis host_compiler() {
  const fs::path compiler = find_host_compiler();
  const std::string version =
      first_line(run_command({{compiler, "-dumpfullversion", "-dumpversion"}}).output);
  const std::string finding = fmt::format("Version {}, at {}", version, compiler.string());
  const CommandResult tried =
      run_command({{find_nvcc(), "-ccbin", compiler, "-x", "cu", "-E", "/dev/null", "-o", "/dev/null"}});
  if (tried.exit_code == 0) return {.finding = finding};
  const std::size_t complaint = tried.output.find("unsupported");
  return {
      Health::faulty,
      fmt::format("{}. nvcc refuses it: {}", finding,
                  first_line(tried.output.substr(complaint == std::string::npos ? 0 : complaint))),
      "Set STRIDELAB_CXX to a g++ that this nvcc supports, or use ./lab, which installs a matching pair."};
}

Diagnosis simulator(const std::stop_token& stop) try {
  run_trial({}, stop);
  return {.finding = "A small program compiled, ran and gave the right sum"};
} catch (const runtime::ForbiddenBySystem& error) {
  return {Health::faulty, error.what()};
} catch (const Error& error) {
  return {
      Health::faulty, error.what(),
      fmt::format("Programs are built and started in {}. If that is full, read-only or mounted noexec, set "
                  "STRIDELAB_CACHE to another folder. Otherwise install the lab again.",
                  installation::cache_folder().string())};
}

Diagnosis gpu(const std::stop_token& stop) {
  const GpuSearch found = find_gpus();
  if (found.names.empty())
    return {Health::absent, "None can be used. Only --device gpu needs one.", found.why_none};
  run_trial({.make_device = gpu_maker()}, stop);
  return {.finding = "A small program ran on " + found.names.front()};
}

Diagnosis sandbox(const std::stop_token& stop) {
  const TemporaryFolder outside;
  const fs::path secret = outside.path() / "secret";
  write_scratch_file(secret, "");
  std::string faults;
  for (const char* kind : {"landlock", "bubblewrap"}) {
    const grading::Sandbox tried(kind);
    if (const std::string fault = tried.fault(); !fault.empty()) {
      faults += fmt::format(" With {}: {}.", kind, first_line(fault));
      continue;
    }
    try {
      const TemporaryFolder scratch;
      run_trial({.arguments = {secret}, .wrapper = tried.program_wrapper(scratch.path())}, stop, &tried);
      return {.finding =
                  fmt::format("A small program ran under {}, and could not read a file outside", kind)};
    } catch (const Error& error) {
      return {
          Health::faulty, fmt::format("Under {}: {}", kind, error.what()),
          "The compilers must keep their files in the usual folders beside their bin/, as those of ./lab do. "
          "Set STRIDELAB_NVCC and STRIDELAB_CXX to the compilers themselves, and not to scripts."};
    }
  }
  return {Health::absent, "None works. Only grade needs one." + faults,
          "Use Linux 5.13 or later with Landlock turned on, or allow user namespaces for bubblewrap. For "
          "work that you trust, grade with --sandbox none."};
}

// This opens the real window, hidden and in another process, since a broken OpenGL driver can crash or hang.
Diagnosis display() {
  if (STRIDELAB_GUI == 0) {
    return {Health::absent, "This lab was built without its window.", "For a window, build it with ./lab."};
  }
  if (environment_variable("DISPLAY").empty() && environment_variable("WAYLAND_DISPLAY").empty()) {
    return {Health::absent, "There is none. Only the window needs one.",
            "'stridelab serve' shows the lab in a browser. For the window, connect with 'ssh -X', or on "
            "Windows run 'wsl --update'."};
  }
  const TemporaryFolder folder;
  const Command open{{installation::executable(), "open", "--size", "640x400", "--workspace", folder.path(),
                      "--screenshot", folder.path() / "window.png"}};
  std::stop_source patience;
  auto opening = std::async(std::launch::async, [&] { return run_command(open, patience.get_token()); });
  if (opening.wait_for(time_for_a_window) == std::future_status::timeout) patience.request_stop();
  const CommandResult result = opening.get();
  if (result.exit_code == 0) return {.finding = "The window opened, and drew with OpenGL"};

  constexpr std::string_view speaker = "stridelab: ";
  const std::size_t said = result.output.find(speaker);
  const std::string cause = said == std::string::npos
                                ? "The window crashed or hung as it opened."
                                : first_line(result.output.substr(said + speaker.size()));
  if (contains(cause, "no display")) {
    return {Health::faulty, cause,
            "DISPLAY or WAYLAND_DISPLAY names one that does not answer. Use a terminal on the desktop, or "
            "connect again with 'ssh -X'."};
  }
  return {
      Health::faulty, cause,
      "Install Mesa (on Debian and Ubuntu, libglx-mesa0 and libgl1-mesa-dri). If the card's own driver is at "
      "fault, set LIBGL_ALWAYS_SOFTWARE=1."};
}

Diagnosis course() try {
  return {.finding = fmt::format("{}, in {}", counted(Course().lessons().size(), "lesson"),
                                 installation::share_folder().string())};
} catch (const Error& error) {
  return {Health::faulty, error.what(),
          "Install the lab again. When you move it, move bin/, lib/ and share/ together."};
}

// The workspace is created only on first use, so this tests the nearest folder on its path that exists.
Diagnosis workspace(const fs::path& folder) try {
  const Workspace opened(folder);
  fs::path existing = fs::absolute(opened.folder());
  for (std::error_code unseen; !fs::exists(existing, unseen);) existing = existing.parent_path();
  write_file_atomically(TemporaryFolder(existing).path() / "trial", trial_source);
  if (fs::space(existing).available < least_free_bytes) throw Error(existing.string() + " is nearly full.");
  if (!opened.problem().empty()) {
    return {Health::faulty, opened.problem(),
            "To start the progress afresh, move that file away. Your programs stay."};
  }
  return {.finding = fmt::format("Work can be saved in {}", opened.folder().string())};
} catch (const Error& error) {
  return {
      Health::faulty, error.what(),
      "Make room or mend its permissions, or name another folder with --workspace or STRIDELAB_WORKSPACE."};
}

}  // namespace stridelab::cli::doctor
