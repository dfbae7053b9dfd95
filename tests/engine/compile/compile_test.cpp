#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <algorithm>

#include "compile/compiler.hpp"
#include "compile/diagnostics.hpp"
#include "compile/libraries.hpp"
#include "compile/phases.hpp"
#include "compile/source_text.hpp"
#include "compile/stage.hpp"
#include "engine/compile/folder.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

using namespace stridelab;

namespace {

std::string as_utf16(std::string_view ascii, bool little_endian) {
  std::string bytes;
  for (const char letter : ascii) bytes += little_endian ? std::string{letter, 0} : std::string{0, letter};
  return bytes;
}

}  // namespace

TEST_CASE("source reads the same however it was saved") {
  const Folder folder;
  const std::string clean = "int a;\nint b;\n";
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, std::string("int a;\r\nint b;\r\n"), std::string("int a;\rint b;\r"),
        "\xFF\xFE" + as_utf16("int a;\r\nint b;\r\n", true), "\xFE\xFF" + as_utf16(clean, false),
        as_utf16(clean, true)}) {
    CHECK(read_source(folder.write("a.cu", saved)) == clean);
  }
  CHECK(read_source(folder.write("a.cu",
                                 "// t\xE2"
                                 "ches \x93x\x94")) == "// tâches “x”");
  CHECK(read_source(folder.write("a.cu", "// tâches")) == "// tâches");
  CHECK_THROWS_WITH_AS(read_source(folder.write("a.cu", std::string_view("\x7F"
                                                                         "ELF\0\0",
                                                                         6))),
                       doctest::Contains("is not text"), Error);
  CHECK_THROWS_WITH_AS(read_source(folder.path()), doctest::Contains("is not a file"), Error);
  fs::resize_file(folder.path() / "a.cu", 17 << 20);
  CHECK_THROWS_WITH_AS(read_source(folder.path() / "a.cu"), doctest::Contains("the limit is 16 MiB"), Error);
}

TEST_CASE("a compile error has the student's path and line, and names a pasted quote") {
  const Folder folder;
  const fs::path file = folder.write("my file.cu", "#include <cstdio>\nint main() {\n  puts(“hi”);\n}\n");
  const Compilation compilation = compile({.files = {file}});
  CHECK_FALSE(compilation.program);
  REQUIRE_FALSE(compilation.diagnostics.empty());
  CHECK(compilation.diagnostics[0].file == file);
  CHECK(compilation.diagnostics[0].line == 3);
  CHECK(contains(compilation.diagnostics[0].explanation.value().title, "curly quote"));
  CHECK(contains(compilation.log, file.string()));
}

TEST_CASE("nvcc's steps are split into the host's and the device's") {
  const std::string steps = R"steps(#$ PATH=/a b/bin
#$ g++ -D__CUDA_ARCH__=750 -E "a.cu" -o "a.cpp1.ii"
#$ g++ -E "a.cu" -o "a.cpp4.ii"
#$ cudafe++ --gen_c_file_name "a.cudafe1.cpp" --gen_module_id_file --module_id_file_name "a.id" "a.cpp4.ii"
#$ "$CICC_PATH/cicc" -ftz=0 "a.cpp1.ii" -o "a.ptx"
#$ fatbinary --create="a.fatbin"
#$ g++ -c "a.cudafe1.cpp" -o "a.o"
)steps";
  const std::optional<Phases> phases = split_into_phases(steps);
  REQUIRE(phases);
  CHECK(phases->environment == std::vector<std::string>{"PATH=/a b/bin"});
  CHECK(phases->host ==
        R"(g++ -E "a.cu" -o "a.cpp4.ii" -MD -MP -MF "a.cpp4.ii.d" && )"
        R"(cudafe++ --gen_c_file_name "a.cudafe1.cpp" --module_id_file_name "a.id" "a.cpp4.ii")");
  CHECK(phases->device.ends_with(R"(-o "a.ptx" && fatbinary --create="a.fatbin")"));
  CHECK(phases->join == R"(g++ -c "a.cudafe1.cpp" -o "a.o")");
  CHECK(phases->module_id_file == "a.id");
  CHECK_FALSE(split_into_phases(steps + "#$ postlink \"a.o\"\n"));
  CHECK_FALSE(split_into_phases("nvcc warning : something new\n" + steps));
}

TEST_CASE("two files may have private kernels of one name, and a device lambda may hide in a macro") {
  const Folder folder;
  const std::string kernel =
      "namespace { template <class F> __global__ void put(int* v, F f) { *v += f(); } }\n";
  folder.write("one.h", "#ifdef __CUDA_ARCH__\n#include \"device.h\"\n#else\n#define ONE 0\n#endif");
  folder.write("device.h", "#define ONE 1");
  const Compilation compilation = compile({.files = {folder.write("a.cu", kernel + R"(#include <cstdio>
    #include "one.h"
    #define ON_DEVICE __device__
    void other(int* v);
    __managed__ int total;
    int main() {
      put<<<1, 1>>>(&total, [] ON_DEVICE() { return ONE; });
      other(&total);
      cudaDeviceSynchronize();
      printf("%d", total);
    })"),
                                                     folder.write("b.cu", kernel + R"(
    struct Ten { __device__ int operator()() { return 10; } };
    void other(int* v) { put<<<1, 1>>>(v, Ten{}); })")}});
  CHECK(output_of(compilation) == "11");
  // A header that only the device's side reads must be watched too.
  CHECK(std::ranges::count(compilation.program->sources, (folder.path() / "device.h").string(),
                           &SourceFile::path) == 1);
}

TEST_CASE("a program searches a library's folder as it starts, unless that is one of the system's") {
  CHECK(link_flags_for("/opt/my libs/libmine.so").back() == "-rpath=/opt/my libs");
  CHECK_FALSE(contains(link_flags_for("/usr/lib/libglut.so").back(), "rpath"));
}

TEST_CASE("diagnostics are read from nvcc, GCC and the linker") {
  constexpr std::string_view log = R"log(a (1).cu(7): warning #177-D: variable "x" is unused
      puts("b.cu(1): error: quoted");
a (1).cu:2:10: fatal error: gone.h: No such file or directory
/toolkit/sort.h(90): error: no operator "<"
            instantiation of "void sort(T)" at line 12 of a (1).cu
a (1).cu(7): warning #177-D: variable "x" is unused
      puts("a.cu: undefined reference to `quoted'");
a.cu:(.text+0x9): undefined reference to `f()'
/bin/ld: a (1).cu:4:(.text+0x19): undefined reference to `g()'
collect2: error: ld returned 1 exit status
)log";
  const std::vector<Diagnostic> expected = {
      {Severity::warning, "a (1).cu", 7, "variable \"x\" is unused"},
      {Severity::error, "a (1).cu", 2, "gone.h: No such file or directory"},
      {Severity::error, "a (1).cu", 12, "no operator \"<\""},
      {Severity::error, "", 0, "undefined reference to `f()'"},
      {Severity::error, "a (1).cu", 4, "undefined reference to `g()'"}};
  const std::vector<Complaint> complaints = parse_log(log, {{"a (1).cu", ""}}).complaints;
  CHECK(std::vector<Diagnostic>(complaints.begin(), complaints.end()) == expected);
  CHECK(complaints.at(0).code == "177");
}

TEST_CASE("under a wrapper, the lab reads no header from outside the program's folders") {
  const Folder folder;
  folder.write("secret.h", "");
  folder.write("work/own.h", "");
  fs::create_symlink("../secret.h", folder.path() / "work/link.h");
  const StagingArea stage({.files = {folder.write("work/a.cu", "")}, .wrapper = {"env"}});
  const std::string link = stage.links().front().name;
  CHECK(stage.locate(link + "/own.h") == folder.path() / "work/own.h");
  CHECK(stage.locate(link + "/../secret.h").empty());
  CHECK(stage.locate(link + "/link.h").empty());
}

TEST_CASE("outdated spellings run, with notes, and so does C++20") {
  const Folder folder;
  const Compilation compilation = compile({.files = {folder.write("old.cu", R"(#include <cstdio>
    #include <span>
    __global__ void next(int* v) { v[threadIdx.x] = __shfl_down(int(threadIdx.x), 1) + __any(threadIdx.x == 9); }
    int main() {
      int *v, clockRate = 5;
      cudaDeviceProp properties;
      cudaGetDeviceProperties(&properties, 0);
      cudaMallocManaged(&v, 128);
      cudaMemPrefetchAsync(v, 128, 0);
      next<<<1, 32>>>(v);
      cudaThreadSynchronize();
      printf("%d %d %d\n", std::span(v, 32)[3], properties.deviceOverlap, clockRate);
      printf("%d %d %d %d\n", properties.clockRate > 0, properties.memoryClockRate > 0,
             properties.maxTexture1DLinear, properties.singleToDoublePrecisionPerfRatio);
      cudaFree(v);
    })")}});
  CHECK(output_of(compilation) == "5 1 5\n1 1 268435456 32\n");
  const Recording recording = run_program(*compilation.program, {});
  CHECK_FALSE(recording.has(Severity::error));
  const auto hint_at = [&](std::uint32_t line) {
    const auto note = std::ranges::find_if(recording.findings, [&](const Finding& finding) {
      return finding.kind == FindingKind::outdated && finding.line.line == line;
    });
    return note != recording.findings.end() ? note->hint : "";
  };
  CHECK(contains(hint_at(3), "_sync"));
  // CUDA 12 still has it.
  CHECK(hint_at(11) == (CUDART_VERSION >= 13000 ? "Use cudaDeviceSynchronize()." : ""));
}

TEST_CASE("so does NVTX's old header") {
  const Folder folder;
  const Compilation compilation = compile(
      {.files = {folder.write("old.cu", "#include <nvToolsExt.h>\nint main() { nvtxMarkA(\"here\"); }\n")}});
  CHECK(output_of(compilation).empty());
  REQUIRE(compilation.program->findings.size() == 1);
  CHECK(compilation.program->findings[0].hint == "Use #include <nvtx3/nvToolsExt.h>.");
}

TEST_CASE("a texture reference is named as the cause") {
  const Folder folder;
  const Compilation compilation =
      compile({.files = {folder.write("old.cu", "texture<float, 2> t;\nint main() {}\n")}});
  REQUIRE(compilation.program);
  CHECK(contains(compilation.program->findings.at(0).title, "texture and surface references"));
}

TEST_CASE(
    "a name that a closed library's stand-in lacks is unsupported at its line, but a slip is an error") {
  const Folder folder;
  const Compilation compilation = compile(
      {.files = {folder.write("net.cu", "#include <cudnn.h>\nint main() { cudnnFusedOpsPlan_t x; }\n")}});
  REQUIRE(compilation.program);
  const Recording recording = run_program(*compilation.program, {});
  REQUIRE(recording.findings.size() == 1);
  CHECK(recording.findings[0].kind == FindingKind::unsupported);
  CHECK(contains(recording.findings[0].title, "cuDNN"));
  CHECK(recording.findings[0].line.line == 2);
  CHECK_FALSE(
      compile({.files = {folder.write("slip.cu", "#include <cublas_v2.h>\nint main() { cublasSgem(); }\n")}})
          .program);
}

TEST_CASE("the plain build links the closed libraries that the program calls, and no other") {
  const Folder folder;
  const Compilation compilation = compile({.files = {folder.write("blas.cu", R"(#include <cublas_v2.h>
    #include <cufft.h>
    int main() { cublasHandle_t handle; return cublasCreate(&handle); })")}});
  REQUIRE(compilation.program);
  CHECK(compilation.program->build_command.ends_with("blas.cu -lcublas"));
  CHECK_FALSE(contains(compilation.program->build_command, " -I"));
}

TEST_CASE("all that nvcc's own headers bring is there for a program that includes nothing") {
  const Folder folder;
  const fs::path file = folder.write("a.cu", R"(extern "C" int printf(const char*, ...);
    int main() { printf("%d %g", std::min(std::numeric_limits<short>::max() + 0, 40000), std::beta(1.0, 4.0)); })");
  CHECK(output_of(compile({.files = {file}})) == "32767 0.25");
}
