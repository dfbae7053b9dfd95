// The lab builds what nvcc builds, and says which flags that takes.
#include <fmt/format.h>

#include <algorithm>

#include "compile/toolchain.hpp"
#include "engine/compile/folder.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

using namespace stridelab;

namespace {

/// Runs a command as a student's shell would, with the real nvcc.
CommandResult plain_nvcc(const Folder& folder, const std::string& command) {
  const std::string script = fmt::format(R"(nvcc() {{ '{}' -ccbin '{}' "$@"; }}; {})", find_nvcc().string(),
                                         find_host_compiler().string(), command);
  return run_command({{"/bin/sh", "-c", script}, folder.path()});
}

void check_plain_nvcc_builds(const Folder& folder, const Program& program) {
  const CommandResult built = plain_nvcc(folder, program.build_command);
  CHECK_MESSAGE(built.exit_code == 0, program.build_command, "\n", built.output);
  CHECK(fs::exists(folder.path() / "a.out"));
}

/// The command up to its first file.
std::string flags_of(const Compilation& compilation) {
  REQUIRE_MESSAGE(compilation.program, compilation.log);
  const std::string& command = compilation.program->build_command;
  return command.substr(0, std::min(command.find(" /"), command.find(" '")));
}

std::vector<std::uint32_t> lines_of(const Finding& finding) {
  std::vector<std::uint32_t> lines = {finding.line.line};
  for (const SourceLine line : finding.related_lines) lines.push_back(line.line);
  std::ranges::sort(lines);
  return lines;
}

Compilation refusal_of(const Folder& folder, std::string_view source) {
  Compilation compilation = compile({.files = {folder.write("a.cu", source)}});
  CHECK_FALSE(compilation.program);
  CHECK_FALSE(compilation.compiler_failed);
  return compilation;
}

}  // namespace

TEST_CASE("a program gets the flags that it needs, one note, and a command that plain nvcc accepts") {
  const Folder folder;
  folder.write("inc/step.h", "#define STEP 1");
  fs::create_directory(folder.path() / "unused");
  const CompileRequest request{.files = {folder.write("it's mine.cu", R"(#include <algorithm>
    #include <cstdio>
    #include <string>
    #include <step.h>
    template <class F> __global__ void put(int* v, F f) { *v = std::min(f(), *v); }
    __managed__ int least = 9;
    int main() {
      put<<<1, 1>>>(&least, [] __device__() { return START + STEP; });
      cudaDeviceSynchronize();
      int threads = 0;
      #pragma omp parallel num_threads(3) reduction(+ : threads)
      ++threads;
      printf("%d %d %d", least, threads, std::string("a.cu").ends_with(".cu"));
    })")},
                               .include_folders = {folder.path() / "unused", folder.path() / "inc"},
                               .definitions = {"START=(2 * 2)"},
                               .libraries = {"m"}};
  const Compilation compilation = compile(request);
  CHECK(output_of(compilation) == "5 3 1");
  CHECK(compilation.log.empty());
  const Program& program = *compilation.program;
  CHECK(program.build_command ==
        fmt::format(
            "nvcc -arch=sm_90 --extended-lambda -std=c++20 --expt-relaxed-constexpr -Xcompiler=-fopenmp "
            "-I{0}/inc '-DSTART=(2 * 2)' '{0}/it'\\''s mine.cu'",
            folder.path().string()));
  check_plain_nvcc_builds(folder, program);
  REQUIRE(program.findings.size() == 1);
  CHECK(program.findings[0].kind == FindingKind::needs_flag);
  CHECK(lines_of(program.findings[0]) == std::vector<std::uint32_t>{5, 8, 11, 13});

  const Compilation again = compile(request);
  REQUIRE(again.from_cache);
  CHECK(again.program->build_command == program.build_command);
  CHECK(lines_of(again.program->findings.at(0)) == lines_of(program.findings[0]));
}

TEST_CASE("a harness from before C++11 is built as C++03, unless it has other errors that way") {
  const Folder folder;
  const std::string old = R"(#include <stdio.h>
    #define FATAL(text) printf("Error: "text"\n")
    int main() { FATAL("none"); cudaThreadSynchronize(); })";
  const Compilation built = compile({.files = {folder.write("old.cu", old)}});
  REQUIRE_MESSAGE(built.program, built.log);
  CHECK(contains(built.program->build_command, " -std=c++03 "));
  CHECK(std::ranges::count(built.program->findings, "A string joined to a name is out of date",
                           &Finding::title) == 1);
  const Compilation newer = refusal_of(folder, old + "\nconstexpr int one = 1;");
  CHECK(contains(newer.log, "A name follows a string"));
  CHECK_FALSE(contains(newer.log, "constexpr"));
}

TEST_CASE("a newer GPU's intrinsics get the oldest architecture that has them, and run") {
  const Folder folder;
  const Compilation compilation = compile({.files = {folder.write("a.cu", R"(#include <cstdio>
    __global__ void reduce() {
      const int x = int(threadIdx.x) - 2;
      const unsigned half = threadIdx.x < 16 ? 0xffff : 0xffff0000, all = ~0U, bits = threadIdx.x | 64;
      const int sum = __reduce_add_sync(half, x), low = __reduce_min_sync(all, x), high = __reduce_max_sync(all, x);
      const unsigned least = __reduce_min_sync(all, unsigned(x)), most = __reduce_max_sync(all, unsigned(x));
      const unsigned both = __reduce_and_sync(all, bits), any = __reduce_or_sync(all, bits);
      const unsigned odd = __reduce_xor_sync(all, threadIdx.x + 1);
      if (threadIdx.x == 31) printf("%d %d %d %u %x %u %u %u ", sum, low, high, least, most, both, any, odd);
    }
    int main() {
      reduce<<<1, 32>>>();
      cudaDeviceSynchronize();
      cudaFuncAttributes attributes;
      cudaFuncGetAttributes(&attributes, reduce);
      printf("%d", attributes.ptxVersion);
    })")}});
  CHECK(output_of(compilation) == "344 -2 29 0 ffffffff 64 95 32 90");
  CHECK(flags_of(compilation) == "nvcc -arch=sm_90");
  CHECK(contains(compilation.program->findings.at(0).title, "-arch=sm_80"));
  CHECK(compilation.program->findings.at(0).line.known());
}

TEST_CASE("comments and strings change neither the flags nor the findings") {
  const Folder folder;
  const Compilation compilation = compile(
      {.files = {folder.write("a.cu", R"source(#include <cstdio>
    // This requires a concept, <span>, [] __device__ () {}, __shfl(x), <<<1, 1>>> and #pragma omp parallel.
    extern "C" int three();
    int main() {
      const char* unused = "a: undefined reference to `cublasFoo' --extended-lambda a.cu(1): error: x";
      int requires = three();
      #pragma unroll
      for (int i = 0; i < 1; ++i) printf("%d", requires);
    })source"),
                 folder.write("b.c", "/* <<< __device__ */ int three(void) { int new = 3; return new; }")}});
  CHECK(output_of(compilation) == "3");
  CHECK(flags_of(compilation) == "nvcc -arch=sm_90");
  CHECK(compilation.program->findings.empty());
  CHECK(std::ranges::count(compilation.diagnostics, Severity::error, &Diagnostic::severity) == 0);
}

TEST_CASE("a file is built with -x cu only if it holds CUDA under another name") {
  const Folder folder;
  const fs::path host_only = folder.write("main.cpp", "void greet();\nint main() { greet(); }");
  const std::string kernel = R"(#include <cstdio>
    #include "word.h"
    __global__ void hello() { printf(WORD); }
    void greet() { hello<<<1, 1>>>(); cudaDeviceSynchronize(); })";
  folder.write("word.h", "#define WORD \"far\"");
  folder.write("lib/word.h", "#define WORD \"near\"");
  const Compilation usual = compile({.files = {host_only, folder.write("lib/greet.cu", kernel)}});
  CHECK(output_of(usual) == "near");
  CHECK(flags_of(usual) == "nvcc -arch=sm_90");
  const Compilation misnamed = compile({.files = {host_only, folder.write("lib/greet.cpp", kernel)}});
  CHECK(output_of(misnamed) == "near");
  CHECK(flags_of(misnamed) == "nvcc -arch=sm_90 -x cu");
  check_plain_nvcc_builds(folder, *misnamed.program);
}

TEST_CASE("a constexpr host function works even where nvcc would silently drop its call") {
  const Folder folder;
  // Thrust calls its functors in this way.
  const fs::path file = folder.write("a.cu", R"(#include <cstdio>
    #include <thrust/version.h>
    struct Add { constexpr int operator()(int a, int b) const { return a + b; } };
    #pragma nv_exec_check_disable
    template <class F> __host__ __device__ int apply(F f, int x) { return f(x, x); }
    __global__ void show(int x) { printf("%d", apply(Add(), x)); }
    int main() { show<<<1, 1>>>(4); cudaDeviceSynchronize(); })");
  for (const bool optimized : {false, true}) {
    const Compilation compilation = compile({.files = {file}, .optimized = optimized});
    CHECK(output_of(compilation) == "8");
    CHECK(flags_of(compilation) == "nvcc -arch=sm_90 --expt-relaxed-constexpr");
  }
}

TEST_CASE("what no flag cures is refused, with the program's own errors") {
  const Folder folder;
  SUBCASE("too much constant or shared memory, over several variables") {
    const Compilation compilation = refusal_of(folder, R"(__constant__ float small[8000];
      __constant__ float large[9000];
      __device__ float helper() { __shared__ float part[6000]; part[threadIdx.x] = 1; return part[0]; }
      __global__ void fits(float* y) { __shared__ float all[12288]; all[threadIdx.x] = 1; *y = all[0]; }
      __global__ void tile(float* y) { __shared__ float rest[7000]; rest[threadIdx.x] = helper(); *y = rest[0]; }
      int main() {})");
    REQUIRE(compilation.diagnostics.size() == 2);
    CHECK(compilation.diagnostics[0].file == folder.path() / "a.cu");
    CHECK(compilation.diagnostics[0].line == 2);
    CHECK(contains(compilation.diagnostics[0].message, "68,000 bytes"));
    CHECK(compilation.diagnostics[1].line == 5);
    CHECK(
        contains(compilation.diagnostics[1].message, "tile(float*) uses too much shared data: 52,000 bytes"));
  }
  SUBCASE("an instruction that does not exist") {
    const Compilation compilation =
        refusal_of(folder, "int main() {}\n__global__ void k() {\n asm(\"dance;\");\n}");
    CHECK(compilation.diagnostics.at(0).line == 3);
    CHECK(contains(compilation.diagnostics.at(0).message, "dance"));
  }
  SUBCASE("a name that <cmath> has too") {
    CHECK(contains(refusal_of(folder, "using namespace\nstd; float beta; int main() { return beta; }").log,
                   "ambiguous"));
  }
  SUBCASE("a slip in a C++20 program, on a line with a dash in a string") {
    const Compilation compilation =
        refusal_of(folder, "consteval int one() { return 1; }\nint main() { return on() + *\"–\"; }");
    REQUIRE(compilation.diagnostics.size() == 1);
    CHECK(compilation.diagnostics[0].message == "identifier \"on\" is undefined");
  }
  SUBCASE("the student's own header or function, named like a library's") {
    CHECK(contains(refusal_of(folder, "#include \"npp_mine.h\"").log, "npp_mine.h: No such file"));
    const Compilation compilation = refusal_of(folder, R"(#include <cuda.h>
      extern "C" { void cuAdd(); void cublasLike(); }
      int main() { cuAdd(); cublasLike(); })");
    CHECK(contains(compilation.log, "cuAdd is declared but not defined"));
    CHECK(compilation.diagnostics.at(0).line == 3);
  }
}

TEST_CASE("an instruction that the card lacks is named") {
  const Folder folder;
  const Compilation compilation =
      compile({.files = {folder.write("a.cu", R"(__global__ void k() { asm("wgmma.fence.sync.aligned;"); }
                                                 int main() {})")}});
  REQUIRE(compilation.program);
  CHECK(compilation.program->findings.at(0).title == "The lab cannot run the instruction wgmma.fence");
}

TEST_CASE("a newer instruction that a program can do without does not raise the -arch that it needs") {
  const Folder folder;
  const Compilation compilation = compile({.files = {folder.write("a.cu", R"(#warning This line needs no flag.
    __global__ void k(int* x) {
      *x = __reduce_add_sync(~0U, 1);
    #if __CUDA_ARCH__ >= 900
      asm volatile("fence.proxy.async;");
    #endif
    }
    int main() {})")}});
  REQUIRE(compilation.program);
  const Finding& note = compilation.program->findings.at(0);
  CHECK(note.title == "Outside the lab, nvcc needs -arch=sm_80");
  CHECK(note.line.line == 3);
}

TEST_CASE("warnings that always mean a bug become findings, and the others are printed once and counted") {
  const Folder folder;
  const Compilation compilation = compile({.files = {folder.write("a.cu", R"(#include <cstdio>
    __device__ int total;
    int& dangling() { int local = 1; return local; }
    int silent(int) {}
    __global__ void show(float x, size_t n) {
      printf("%d\n", x);
      printf("%d %d\n", 1);
      printf("%d\n", n);
    }
    int sign(bool negative) { switch (int(negative)) { case 0: return 1; case 1: return -1; } }
    int main() {
      int idle;
      total = 1;
    })")}});
  REQUIRE_MESSAGE(compilation.program, compilation.log);
  std::vector<std::pair<std::uint32_t, std::string_view>> found;
  for (const Finding& finding : compilation.program->findings)
    found.emplace_back(finding.line.line, to_string(finding.kind));
  std::ranges::sort(found);
  CHECK(found == decltype(found){{3, "use-after-free"},
                                 {4, "uninitialized-read"},
                                 {6, "bad-printf"},
                                 {7, "bad-printf"},
                                 {13, "device-pointer-on-host"}});

  std::vector<std::uint32_t> printed;
  for (const std::string_view line : split(compilation.log, '\n')) {
    if (contains(line, "warning"))
      printed.push_back(std::stoi(std::string(line.substr(line.find("a.cu") + 5))));
  }
  std::ranges::sort(printed);
  CHECK(printed == std::vector<std::uint32_t>{8, 10, 12});
  CHECK(compilation.program->compiler_warnings == 3);
}
