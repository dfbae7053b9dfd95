#include <doctest/doctest.h>

#include <cstring>

#include "cards/card.hpp"
#include "program_from.hpp"
#include "runtime/run.hpp"
#include "storage/recording_file.hpp"
#include "support/files.hpp"

using namespace stridelab;

namespace {

const Program& repeating_program() {
  static const Program program =
      program_from({.files = {STRIDELAB_SOURCE_DIR "/tests/engine/runtime/programs/repeats.cu"}});
  return program;
}

struct CountedRun {
  Recording recording;
  int skipped = 0;
};

/// With no room for a trace, any launch may be skipped.
RunOptions untraced(std::vector<std::string> arguments) {
  return {.threads = 1,
          .arguments = std::move(arguments),
          .detail = {.accesses = 0, .assignments = 0, .history = 0, .host_values = 0}};
}

CountedRun run_counting(RunOptions options) {
  CountedRun run;
  options.skipped = [&](CallId) { ++run.skipped; };
  run.recording = run_program(repeating_program(), options);
  return run;
}

/// The whole Recording as its file, but for the host's addresses, which differ from run to run.
std::string as_file(Recording recording) {
  for (Buffer& buffer : recording.buffers) {
    if (!is_device_address(buffer.address)) buffer.address = 0;
  }
  // Snapshots are compared one by one, since compressing them would take most of this test's time.
  recording.snapshots.clear();
  const TemporaryFolder folder;
  save_recording(recording, folder.path() / "run");
  return read_file(folder.path() / "run");
}

bool is_same_snapshot(const Snapshot& a, const Snapshot& b) {
  return a.buffer == b.buffer && a.after == b.after && a.bytes.size() == b.bytes.size() &&
         std::memcmp(a.bytes.data(), b.bytes.data(), a.bytes.size()) == 0 && a.set.ranges() == b.set.ranges();
}

/// Checks that skipping changes nothing, and returns how many pieces of work were skipped.
int skipped_harmlessly(RunOptions options) {
  const CountedRun quick = run_counting(options);
  options.skips_repeats = false;
  const CountedRun plain = run_counting(options);
  REQUIRE(plain.recording.ending == Ending::exited);
  CHECK(plain.skipped == 0);
  CHECK(quick.recording.output == plain.recording.output);
  CHECK(std::ranges::equal(quick.recording.snapshots, plain.recording.snapshots, is_same_snapshot));
  CHECK((as_file(quick.recording) == as_file(plain.recording)));
  return quick.skipped;
}

}  // namespace

TEST_CASE("skipping repeats changes nothing in the Recording of any sequence of calls") {
  const char* asked = std::getenv("STRIDELAB_FUZZ_ROUNDS");
  const int seeds = asked != nullptr ? std::stoi(asked) : 60;
  int skipped = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    INFO("seed ", seed);
    RunOptions options = untraced({std::to_string(seed)});
    if (seed % 7 == 0) options.detail = {.accesses = 100'000, .assignments = 200'000, .host_values = 0};
    skipped += skipped_harmlessly(options);
  }
  CHECK(skipped > 5 * seeds);
}

TEST_CASE("the loops of benchmarks are skipped after their first rounds") {
  // Each letter is a call: see the program.
  for (const std::string calls : {"s", "zc", "ub", "za", "f", "t", "o", "r", "g", "uG"}) {
    INFO(calls);
    CHECK(skipped_harmlessly(untraced({calls})) == 8);
  }
  CHECK(skipped_harmlessly(untraced({"sSt"})) == 24);
  const std::string managed = "4";
  CHECK(skipped_harmlessly(untraced({"s", managed})) >= 7);
}

TEST_CASE("work that could turn out differently is always run") {
  for (const std::string calls : {"a", "c", "G", "k", "p", "m", "n"}) {
    INFO(calls);
    CHECK(run_counting(untraced({calls})).skipped == 0);
  }
  RunOptions options = untraced({"s"});
  SUBCASE("with a seed") { options.seed = 1; }
  SUBCASE("while there is room to trace it") { options.detail = {}; }
  SUBCASE("while a lesson spoils stores") {
    options.hooks.stored = [](const Access&, const Allocation&) {};
  }
  SUBCASE("if it reads unset memory") { options.arguments.emplace_back("3"); }
  CHECK(run_counting(options).skipped == 0);
}

TEST_CASE("what a lesson writes before a launch is seen by it") {
  RunOptions options = untraced({"s"});
  options.hooks.launching = [](const Launching& launching) {
    const float value = launching.launch.call % 8 == 0 ? 1 : 2;
    launching.write(launching.pointers.front(), std::as_bytes(std::span(&value, 1)));
  };
  CHECK(skipped_harmlessly(options) > 0);
}

TEST_CASE("a repeat has its own estimate and its own place on the timeline") {
  RunOptions options = untraced({"zcs"});
  options.card = load_card(default_card);
  options.estimates = true;
  const CountedRun quick = run_counting(options);
  options.skips_repeats = false;
  const CountedRun plain = run_counting(options);
  CHECK(quick.skipped == 16);
  REQUIRE(quick.recording.launches.size() == plain.recording.launches.size());
  for (std::size_t i = 0; i < plain.recording.launches.size(); ++i) {
    const Launch& launch = quick.recording.launches[i];
    REQUIRE(launch.estimate);
    CHECK(launch.estimate->ms == plain.recording.launches[i].estimate->ms);
    CHECK(quick.recording.calls[launch.call].estimate->end_ms ==
          plain.recording.calls[launch.call].estimate->end_ms);
  }
}
