// Each scenario runs on a simulated card, and again on a real one in the suite "hardware".
#include <doctest/doctest.h>

#include <thread>

#include "cards/card.hpp"
#include "engine/compile/linked_program.hpp"
#include "gpu/study/cross_check.hpp"
#include "gpu/study/sweep.hpp"
#include "simulated_card.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "text/hardware_report.hpp"
#include "text/sweep_csv.hpp"
#include "tour.hpp"

using namespace stridelab;
using namespace stridelab::gpu::testing;

namespace {

std::string errors_of(const Recording& recording) {
  std::string text;
  for (const Finding& finding : recording.findings) {
    if (finding.severity != Severity::error) continue;
    text += std::string(to_string(finding.kind)) + " at " + std::to_string(finding.line.line) + ";";
  }
  return text;
}

void check_correct_program(const DeviceMaker& maker) {
  for (const bool optimized : {false, true}) {
    CAPTURE(optimized);
    const Program program = tour(optimized);
    const Recording simulated = run(program, "correct");
    const Recording real = run(program, "correct", maker);
    CHECK(errors_of(real) == "");
    const CrossCheck check = cross_check(simulated, real);
    CHECK_MESSAGE((check.agrees() && check.saw_all_accesses && check.saw_all_memory), to_string(check));
    REQUIRE(real.launches.size() == 2);
    CHECK(real.launches[1].counters == simulated.launches[1].counters);
    CHECK(real.launches[0].trace.assignments.empty() == optimized);
    CHECK(real.launches[0].hardware.value().blocks.size() == 3);

    const Recording ordered = run(program, "ordered", maker);
    CHECK(errors_of(ordered) == "");
    CHECK(ordered.output == run(program, "ordered").output);
  }
}

void check_children(const DeviceMaker& maker) {
  const Program program =
      program_from({.files{STRIDELAB_SOURCE_DIR "/tests/engine/runtime/programs/nested.cu"},
                    .capability = oldest_capability});
  const Recording simulated = run(program, "cousins_without_event");
  const Recording real = run(program, "cousins_without_event", maker);
  CHECK(real.launches.size() == 4);
  CHECK(real.has(FindingKind::race));
  CHECK(errors_of(real) == errors_of(simulated));
  const CrossCheck check = cross_check(simulated, real);
  CHECK_MESSAGE(check.agrees(), to_string(check));
}

void check_mistakes(const DeviceMaker& maker) {
  using enum FindingKind;
  const Program program = tour(false);
  const std::array kinds{
      out_of_bounds, out_of_bounds,     race,      barrier_divergence,    bad_warp_mask, timeout,
      timeout,       misaligned_access, assertion, host_pointer_on_device};
  for (std::size_t which = 0; which < kinds.size(); ++which) {
    CAPTURE(which);
    const Recording real = run(program, std::to_string(which), maker);
    CHECK(real.has(kinds[which]));
    CHECK(errors_of(real) == errors_of(run(program, std::to_string(which))));
    if (kinds[which] == timeout) CHECK(real.findings.at(0).title.ends_with("never ends") == (which == 5));
  }
  for (const char* part : {"dropped", "unread"}) {
    const Finding found = run(program, part, maker).findings.at(0);
    CHECK(found.kind == unused_data);
    CHECK(found.message() == run(program, part).findings.at(0).message());
  }
}

void check_long_launches(const DeviceMaker& maker) {
  const Program program = tour(false);
  const Recording simulated = run_program(program, {.arguments{"long"}});
  const Recording real = run_program(program, {.make_device = maker, .arguments{"long"}});
  const CrossCheck check = cross_check(simulated, real);
  CHECK_MESSAGE(check.agrees(), to_string(check));
  CHECK(real.launches.at(0).counters.global_store_requests == 3 * 1500);

  // With no detail to keep, loads take the short path too.
  const Recording brief =
      run_program(program, {.make_device = maker, .arguments{"long"}, .detail{0, 0, 0, 0, 0, 0, 0}});
  CHECK(brief.output == simulated.output);
  CHECK(brief.launches.at(2).counters == simulated.launches.at(2).counters);
}

void check_reconvergence(const DeviceMaker& maker) {
  for (const bool optimized : {false, true}) {
    CAPTURE(optimized);
    const Recording simulated = run(tour(optimized), "rejoin");
    const Recording real = run(tour(optimized), "rejoin", maker);
    CHECK(real.output == simulated.output);
    const Counters& counted = real.launches.at(1).counters;
    CHECK(counted.global_store_requests == simulated.launches.at(1).counters.global_store_requests);
    CHECK(counted.global_load_requests == simulated.launches.at(1).counters.global_load_requests);
  }
}

Recording check_fault_in_timing(const DeviceMaker& maker) {
  const Program program = tour(true);
  Recording real = run(program, "trap", maker);
  CHECK(real.ending == Ending::exited);
  CHECK(real.output == run(program, "trap").output);
  const HardwareRun& trapped = real.launches.at(0).hardware.value();
  CHECK_FALSE(trapped.timing);
  CHECK(trapped.occupancy > 0);
  CHECK(contains(hardware_report(real), "not timed: without the lab's checks it fails on the GPU"));
  return real;
}

void check_timing_through_pointers(const DeviceMaker& maker) {
  const Recording timed = run(tour(true), "pointers", maker);
  CHECK(timed.output == run(tour(true), "pointers").output);
  const HardwareRun& hardware = timed.launches.at(0).hardware.value();
  CHECK_MESSAGE(hardware.timing, hardware.why_untimed);
}

/// CTest takes the line that this prints to mean that the test was skipped.
bool has_gpu() {
  const GpuSearch found = find_gpus();
  if (found.names.empty()) MESSAGE("Skipped for want of a GPU: ", found.why_none);
  return !found.names.empty();
}

}  // namespace

TEST_CASE("a checked kernel gives the simulator's results, accesses and counters") {
  check_correct_program(simulated_gpu_maker());
}

TEST_CASE("a checked kernel may use the instructions of a newer GPU than the probes' own") {
  const TemporaryFolder folder;
  write_scratch_file(folder.path() / "a.cu", R"(#include <cstdio>
    __global__ void least() { if (__reduce_min_sync(~0U, int(threadIdx.x) - 3) == -int(threadIdx.x)) printf("%d", threadIdx.x); }
    int main() { least<<<1, 32>>>(); cudaDeviceSynchronize(); })");
  CHECK(run(program_from({.files = {folder.path() / "a.cu"}, .capability = oldest_capability}), "",
            simulated_gpu_maker())
            .output == "3");
}

TEST_CASE("a checked kernel's mistakes are harmless, and are found on the simulator's lines") {
  check_mistakes(simulated_gpu_maker());
}

TEST_CASE("a launch that outgrows its log is made again from the same memory") {
  check_long_launches(simulated_gpu_maker());
}

TEST_CASE("making a checked kernel's lanes reconverge causes no deadlock") {
  check_reconvergence(simulated_gpu_maker());
}

TEST_CASE("the lab launches the children that a checked kernel logs") {
  check_children(simulated_gpu_maker());
}

TEST_CASE("a loop with no budget of instructions is stopped by the clock") {
  const Recording real = run_program(tour(false), {.make_device = simulated_gpu_maker({}, {.time{1}}),
                                                   .arguments{"6"},
                                                   .limits{.instructions = UINT64_MAX}});
  CHECK(errors_of(real) == errors_of(run(tour(false), "6")));
  CHECK(real.ending == Ending::stopped);
}

TEST_CASE("a kernel that a display's watchdog would stop is not blamed, unless it is endless") {
  const DeviceMaker maker = simulated_gpu_maker({}, {.time{1}}, {.has_watchdog = true});
  const Recording slow =
      run_program(tour(false), {.make_device = maker, .arguments{"6"}, .limits{.instructions = UINT64_MAX}});
  REQUIRE(slow.findings.size() == 1);
  CHECK(slow.findings[0].kind == FindingKind::unsupported);
  CHECK(contains(slow.findings[0].title, "drives a display"));
  CHECK(run(tour(false), "5", simulated_gpu_maker({}, {}, {.has_watchdog = true})).has(FindingKind::timeout));
}

TEST_CASE("a timed kernel is given the card's own addresses, in its parameters and in memory") {
  check_timing_through_pointers(simulated_gpu_maker({.timed = true}, {}, {1000}));
}

TEST_CASE("on a small card, a program can use all the memory that it is told of") {
  const Recording real = run(tour(true), "full", simulated_gpu_maker({.timed = true}, {}, {1000, 32 << 20}));
  CHECK(errors_of(real) == "");
  CHECK(real.ending == Ending::exited);
  CHECK(real.launches.size() == 2);
  CHECK(real.launches.at(1).counters.global_store_requests == 3);
}

TEST_CASE("a kernel that faults while it is timed leaves the run to go on with a fresh card") {
  check_fault_in_timing(simulated_gpu_maker({.timed = true}));
}

TEST_CASE("a program's own clocks tell the time of the optimised kernel, and not of the checked one") {
  const Program program =
      program_from({.files{STRIDELAB_SOURCE_DIR "/tests/engine/gpu/programs/own_timing.cu"},
                    .capability = oldest_capability});
  const Recording timed = run_program(
      program,
      {.make_device = simulated_gpu_maker({}, {}, {750'000}), .card = load_card(), .estimates = true});
  CHECK(contains(timed.output, "plain: 0.750 ms by events, 0.75"));
  CHECK(contains(timed.output, "tiled: 0.750 ms by events, 0.75"));
  CHECK(timed.launches.front().hardware.value().timing);
  CHECK_FALSE(timed.launches.back().hardware.value().timing);
  CHECK_FALSE(timed.launches.back().estimate);
  CHECK(timed.card.name.empty());
  CHECK(contains(timed.findings.back().title, "those of its optimised kernels"));
}

TEST_CASE("ptxas takes the device code that was linked from several files") {
  const Recording real =
      run_program(linked_program(true), {.make_device = simulated_gpu_maker({.timed = true})});
  CHECK(real.output == linked_output);
  // Occupancy is asked of the untouched module, so that has been loaded too.
  CHECK(real.launches.at(0).hardware.value().occupancy > 0);
}

TEST_CASE("a cross-check gives the first difference of each kind") {
  const Recording simulated = run(tour(false), "correct");
  Recording other = simulated;
  REQUIRE(cross_check(simulated, other).agrees());
  CHECK(hardware_report(simulated) == "");

  other.output.insert(0, "b");
  for (Snapshot& snapshot : other.snapshots) {
    if (other.buffers[snapshot.buffer].name == "data") snapshot.bytes.at(9) ^= std::byte{1};
  }
  other.launches[1].trace.accesses.at(0).line.line = 999;
  const CrossCheck check = cross_check(simulated, other);
  CHECK(contains(check.output.value_or(""), "Line 1 is \"last "));
  CHECK(contains(check.memory.value_or(""), "data[2] is 0 on the simulator, and 256 on the GPU"));
  CHECK(contains(check.accesses.value_or(""), "read of data[0] on line 999"));
}

TEST_CASE("a sweep reshapes the launch, and says which points went wrong") {
  const Program program = tour(false);
  const RunOptions options{.shape{.kernel = "churn"}, .arguments{"ordered"}};
  const SweepPoint sound = sweep_point(program, options, "threads", 64);
  CHECK(sound.launch == "churn<<<1, 64>>>");
  CHECK(sound.counters.global_store_requests == 4);
  CHECK(sound.problem == "");
  CHECK_FALSE(sound.time);
  CHECK(sweep_point(program, options, "blocks", 2).problem.starts_with("race"));
  CHECK_THROWS_WITH(sweep_point(program, options, "size", 2),
                    doctest::Contains("no lab::param called 'size'"));
  CHECK(contains(sweep_csv("threads", {{"a \"b\".cu", {sound}}}),
                 "\n\"a \"\"b\"\".cu\",threads,64,\"churn<<<1, 64>>>\",,,,,,,4,"));
}

TEST_SUITE("hardware" * doctest::skip()) {
  TEST_CASE("a GPU gives the simulator's results, accesses and counters") {
    if (!has_gpu()) return;
    check_correct_program(gpu_maker());
    check_long_launches(gpu_maker());
    CHECK(run(tour(false), "texture", gpu_maker()).output == run(tour(false), "texture").output);
  }

  TEST_CASE("lanes on a GPU reconverge after a branch, as they do without the checks") {
    if (has_gpu()) check_reconvergence(gpu_maker());
  }

  TEST_CASE("mistakes on a GPU are harmless, and are found on the simulator's lines") {
    if (has_gpu()) check_mistakes(gpu_maker());
  }

  TEST_CASE("the lab launches the children that a kernel logs on a GPU") {
    if (has_gpu()) check_children(gpu_maker());
  }

  TEST_CASE("timing a kernel does not change the program's result") {
    if (!has_gpu()) return;
    const Program program = tour(true);
    const Recording timed = run(program, "ordered", gpu_maker({.timed = true}));
    CHECK(timed.output == run(program, "ordered").output);
    const MeasuredTime time = timed.launches.at(0).hardware.value().timing.value();
    CHECK(time.bytes == 2 * 80 * sizeof(int));
    CHECK((0 < time.fastest_ms && time.fastest_ms <= time.median_ms && time.median_ms <= time.slowest_ms));
    CHECK(contains(hardware_report(timed), "960 bytes from data to result"));
    CHECK_FALSE(run(program, "0", gpu_maker({.timed = true})).launches.at(0).hardware.value().timing);
  }

  TEST_CASE("a kernel that follows pointers in memory is timed on a GPU") {
    if (has_gpu()) check_timing_through_pointers(gpu_maker({.timed = true}));
  }

  TEST_CASE("device code that was linked from several files runs, and is timed") {
    if (!has_gpu()) return;
    CHECK(run_program(linked_program(false), {.make_device = gpu_maker()}).output == linked_output);
    const Recording timed = run_program(linked_program(true), {.make_device = gpu_maker({.timed = true})});
    CHECK(timed.output == linked_output);
    CHECK(timed.launches.at(0).hardware.value().timing);
  }

  TEST_CASE("after a fault on the GPU, the next launch and the next run start clean") {
    if (!has_gpu()) return;
    const DeviceMaker maker = gpu_maker({.timed = true});
    CHECK(check_fault_in_timing(maker).launches.at(1).hardware.value().timing);
    CHECK(run(tour(true), "ordered", maker).output == run(tour(true), "ordered").output);
  }

  TEST_CASE("a run that is cancelled in a kernel leaves the GPU fit for the next") {
    if (!has_gpu()) return;
    const Program program = tour(false);
    const DeviceMaker maker = gpu_maker();
    std::stop_source stop;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::seconds(3));
      stop.request_stop();
    });
    CHECK(run_program(program, {.make_device = maker, .arguments{"6"}}, stop.get_token()).ending ==
          Ending::cancelled);
    CHECK(run(program, "correct", maker).output == run(program, "correct").output);
  }
}
