#include <doctest/doctest.h>
#include <fmt/format.h>

#include "desk.hpp"
#include "support/text.hpp"

namespace stridelab {
namespace {

struct Project : Desk {
  explicit Project(const char* name = "make") {
    fs::copy(fs::path(STRIDELAB_SOURCE_DIR "/tests/app/cli/projects") / name, path(),
             fs::copy_options::recursive);
  }

  /// Runs a script that must succeed, with CMake and Ninja in PATH, and returns what it printed.
  std::string must(const std::string& script) const {
    const CommandResult result = run(fmt::format("set -e; PATH=\"$PATH:{}\"; {}", STRIDELAB_TOOLS, script));
    REQUIRE_MESSAGE(result.exit_code == 0, script, "\n", result.output);
    return result.output;
  }
};

void check_mentions(const std::string& text, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) CHECK_MESSAGE(contains(text, part), part, " is not in:\n", text);
}

}  // namespace

TEST_SUITE_BEGIN("make");

TEST_CASE("a Makefile's program runs by itself, with its own output and status") {
  const Project project;
  project.must(R"("$lab" exec make)");
  project.must("./scale values.txt 3 >out 2>report");
  CHECK(project.read("out") == "3 6 9 12 15\n");
  check_mentions(project.read("report"), {"1 launch ran 32 threads", "Estimated for the H100"});
  const CommandResult misused = project.run("./scale");
  CHECK(misused.exit_code == 2);
  CHECK(misused.output.empty());

  project.must(
      "mkdir away; strip -o away/scale scale || cp scale away; cd away; mv ../*.cu ../*.cpp .;"
      "STRIDELAB_OPTIONS='--card t4 --json ../out.json' ./scale ../values.txt 2 >../out;"
      "mv *.cu *.cpp ..");
  CHECK(project.read("out") == "2 4 6 8 10\n");
  check_mentions(project.read("out.json"), {R"("card":"t4")", R"("estimate":{)", "scale.cu"});

  project.must(R"("$lab" export scale -o page.html -- values.txt 3)");
  check_mentions(project.read("page.html"), {"multiply"});
  check_mentions(project.run(R"("$lab" run scale -DX)").output, {"compiled already"});
  check_mentions(project.run(R"("$lab" run scale --json scale)").output, {"will not write over it"});
  check_mentions(project.run(R"("$lab" run /bin/sh)").output, {"`stridelab exec`"});

  // The buffer's name comes from a file that the host's compiler has optimised.
  project.must(R"(rm scale.o; "$lab" exec make DEFINES=-DUNGUARDED NVCC=/usr/local/cuda-11.8/bin/nvcc)");
  const CommandResult faulty = project.run(R"("$lab" run scale -- values.txt 3)");
  CHECK(faulty.exit_code == 1);
  check_mentions(faulty.output, {"device[5]", "scale.cu:6"});
}

TEST_CASE("nvcc takes a build's flags, and names those that it cannot honour") {
  const Project project;
  project.write("flags.txt", "-I 'my headers' -DSTATUS=7\n-Xcompiler -Wall,-O2");
  project.must("mkdir 'my headers'; echo '#define WORD \"old\"' >'my headers/word.h'");
  project.write("old.cu", R"(#include <cstdlib>
#include <cstdio>
#include <word.h>
__global__ void speak() { printf("%s %ld\n", WORD, __cplusplus); }
int main() {
  speak<<<1, 1>>>();
  cudaThreadSynchronize();
  return STATUS;
})");
  const std::string log = project.must(
      R"("$lab" exec nvcc -std=c++11 -arch=sm_35 -Xptxas -v --options-file flags.txt -MMD -MP -dc old.cu;
         "$lab" exec nvcc -lib old.o -o libold.a; touch none.c;
         "$lab" exec nvcc none.c -L. -lold -lcublas -lcuda)");
  check_mentions(log, {"-Xptxas has no effect", "sm_75 in place of sm_35"});
  check_mentions(project.read("old.d"), {"old.o : ", "old.cu", "my\\ headers/word.h:"});
  const CommandResult result = project.run("./a.out");
  CHECK(result.exit_code == 7);
  check_mentions(result.output, {"old 201103\n", "cudaThreadSynchronize() is out of date", "old.cu:7"});

  check_mentions(
      project.must(R"("$lab" exec nvcc -M -arch=sm_20 -std=c++11 -include thrust/sort.h scale.cu)"),
      {"scale.o :", "scale.h"});
  project.write("blas.c",
                "#include <cublas_v2.h>\nint main(void) { cublasHandle_t h; return cublasCreate(&h) + 9; }");
  CHECK(project.run(R"("$lab" exec gcc blas.c -lcublas -o blas && ./blas)").exit_code == 9);
  project.write("closed.cu", "#include <cuda.h>\nint main() { return cuCtxSynchronize(); }");
  check_mentions(project.run(R"("$lab" exec nvcc closed.cu -lcuda -o closed && ./closed)").output,
                 {"the CUDA driver API (cuCtxSynchronize)", "closed.cu:2"});
  project.write("lone.cu", "__device__ int far();\n__global__ void k(int* x) { *x = far(); }");
  for (const auto& [arguments, cause] : {std::pair{"-shared scale.cu", "cannot honour -shared"},
                                         {"-fPIC -c scale.cu", "-Xcompiler -fPIC"},
                                         {"-c scale.cu -o", "-o needs a value"},
                                         {"-c scale.cu -o scale.cu", "is an input"},
                                         {"-c gone.cu", "No such file"},
                                         {"values.txt", "values.txt"},
                                         {"-rdc=true -dlink lone.cu", "undefined reference to `far()'"}}) {
    const CommandResult refused = project.run(fmt::format(R"("$lab" exec nvcc {})", arguments));
    CHECK(refused.exit_code == 1);
    check_mentions(refused.output, {cause});
  }
}

TEST_CASE("a C program that only links libcudart runs by itself") {
  const Project project;
  project.write("query.c", R"(#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char** words) {
  struct cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%s %s %d %c\n", words[0], words[1], device.major, getchar());
  fflush(stdout);
  if (count > 2) abort();
})");
  project.must(R"("$lab" exec sh -c 'cc -O2 -L/usr/local/cuda/lib64 -lcudart query.c -o query')");
  CHECK(project.must("echo z | ./query --") == "./query -- 9 z\n");
  CHECK(project.run("./query a b").exit_code == 134);
}

TEST_CASE("run takes nvcc's usual flags with several files") {
  const Project project;
  const std::string output = project.must(
      R"("$lab" run -std=c++11 -O3 -lineinfo -gencode arch=compute_61,code=sm_61 main.cpp scale.cu \
                      -Xcompiler -Wall --use_fast_math -I. -lm --json out.json -- values.txt 2)");
  check_mentions(output, {"2 4 6 8 10\n", "sm_75 in place of sm_61"});
  check_mentions(project.read("out.json"), {"nvcc -arch=sm_75 -std=c++11 -Xcompiler=-Wall --use_fast_math "});
  CHECK_FALSE(contains(project.read("out.json"), "needs-flag"));
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("cmake");

TEST_CASE("CMake builds a static library with separate compilation") {
  const Project project("cmake");
  project.must(R"("$lab" exec cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release;
                  "$lab" exec cmake --build build)");
  project.must("STRIDELAB_OPTIONS='--json out.json' build/squares >out");
  CHECK(project.read("out") == "0 1 4 9\n");
  check_mentions(project.read("out.json"), {R"("estimate":{)"});
  check_mentions(project.run("build/squares more").output, {"on_device[4]", "lib/fill.cu:3"});

  // The build sees a change to a header, and works outside `exec` once it has been configured.
  project.must("sed -i 's/offset = 0/offset = 1/' lib/squares.h; cmake --build build; build/squares >out");
  CHECK(project.read("out") == "1 2 5 10\n");
}

TEST_CASE("CMake's old FindCUDA finds the lab") {
  const Project project("cmake");
  project.must(R"("$lab" exec sh -c 'cmake -S old -B build && cmake --build build'; build/squares >out)");
  CHECK(project.read("out") == "0 1 4 9\n");
}

TEST_SUITE_END();

}  // namespace stridelab
