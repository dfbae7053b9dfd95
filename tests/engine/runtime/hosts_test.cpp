// Runs programs on systems that forbid or imitate what the lab usually relies on.

#include <doctest/doctest.h>
#include <seccomp.h>

#include <future>
#include <memory>

#include "marked_scenes.hpp"
#include "program_from.hpp"
#include "runtime/host/program_memory.hpp"

using namespace stridelab;

namespace {

Program hosts_program() {
  return program_from({.files = {STRIDELAB_SOURCE_DIR "/tests/engine/runtime/programs/hosts.cu"}});
}

void check_every_scene(const Program& program, const RunOptions& options) {
  const std::vector<MarkedScene> scenes = scenes_in(program.sources[0]);
  CHECK(scenes.size() == 4);
  for (const MarkedScene& scene : scenes) check_scene(program, scene, options);
}

/// Works in a thread of its own, since a filter binds a thread and its children for good.
void with_calls_refused(const std::vector<int>& calls, const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                                   seccomp_release);
    for (const int call : calls) REQUIRE(seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EPERM), call, 0) == 0);
    REQUIRE(seccomp_load(filter.get()) == 0);
    work();
  }).get();
}

}  // namespace

TEST_CASE("programs run wherever the lab can read their memory") {
  const Program program = hosts_program();
  std::vector<int> refused;
  SUBCASE("with nothing refused") {}
  SUBCASE("through /proc alone") { refused = {SCMP_SYS(process_vm_readv), SCMP_SYS(process_vm_writev)}; }
  SUBCASE("with no way to write it, as under gVisor") {
    refused = {SCMP_SYS(process_vm_readv), SCMP_SYS(process_vm_writev), SCMP_SYS(pwritev)};
  }
  with_calls_refused(refused, [&] { check_every_scene(program, {}); });
}

TEST_CASE("a system that keeps the lab out is named as the cause, and the program is not blamed") {
  const Program program = hosts_program();
  const auto run = [&] { run_program(program, {.arguments = {"round_trip"}}); };
  CHECK_THROWS_WITH_AS(with_calls_refused({SCMP_SYS(process_vm_readv), SCMP_SYS(preadv)}, run),
                       doctest::Contains("does not let the lab read"), runtime::ForbiddenBySystem);
  CHECK_THROWS_WITH_AS(with_calls_refused({SCMP_SYS(process_vm_writev), SCMP_SYS(pwrite64)}, run),
                       doctest::Contains("does not let the lab write"), runtime::ForbiddenBySystem);
}

TEST_CASE("programs run under QEMU's user mode" * doctest::test_suite("qemu")) {
  check_every_scene(hosts_program(), {.wrapper = {"qemu-x86_64"}});
}
