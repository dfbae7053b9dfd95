#include <doctest/doctest.h>

#include <cstdlib>
#include <thread>

#include "gpu/card_device.hpp"
#include "gpu/worker_card.hpp"
#include "support/text.hpp"
#include "tour.hpp"

using namespace stridelab;
using namespace stridelab::gpu::testing;

namespace {

/// While this lasts, workers load the fake driver.
class FakeDriver {
 public:
  explicit FakeDriver(const char* fault) {
    const char* path = std::getenv("LD_LIBRARY_PATH");
    path_ = path == nullptr ? "" : path;
    ::setenv("LD_LIBRARY_PATH", (STRIDELAB_FAKE_DRIVER_FOLDER ":" + path_).c_str(), 1);
    ::setenv("FAKE_DRIVER", fault, 1);
  }
  FakeDriver(const FakeDriver&) = delete;
  FakeDriver& operator=(const FakeDriver&) = delete;
  ~FakeDriver() { ::setenv("LD_LIBRARY_PATH", path_.c_str(), 1); }

 private:
  std::string path_;
};

DeviceProperties open_card(const char* fault, std::uint32_t card = 0) {
  const FakeDriver driver(fault);
  std::vector<Buffer> buffers;
  std::vector<Variable> variables;
  Memory memory(buffers);
  return gpu_maker({.card = card})({memory, variables, {}, {}})->properties();
}

}  // namespace

TEST_CASE("the search lists the cards, or says why there are none") {
  {
    const FakeDriver driver("");
    CHECK(find_gpus().names == std::vector<std::string>{"new card", "old card"});
    // The fake cards have compute capability 8.8 and 6.6.
    CHECK(find_gpus().capability_for(0) == 88);
    CHECK(find_gpus().capability_for(1) == oldest_capability);
  }
  const FakeDriver driver("no card");
  const GpuSearch found = find_gpus();
  CHECK(found.names.empty());
  CHECK(contains(found.why_none, "finds no GPU"));
}

TEST_CASE("a card that cannot be used is refused with its cause") {
  using doctest::Contains;
  CHECK_THROWS_WITH(open_card("old"), Contains("too old: it supports CUDA 11.4"));
  CHECK_THROWS_WITH(open_card("no card"), Contains("finds no GPU"));
  CHECK_THROWS_WITH(open_card("full"), Contains("memory is full"));
  CHECK_THROWS_WITH(open_card("busy"), Contains("Another program has the GPU"));
  CHECK_THROWS_WITH(open_card("crash"), Contains("ended unexpectedly"));
  CHECK_THROWS_WITH(open_card("", 1), Contains("old card has compute capability 6.6"));
  CHECK_THROWS_WITH(open_card("", 2), Contains("There is no GPU 2: this machine has 2 GPUs"));
}

TEST_CASE("a kernel that never answers is killed with its worker") {
  const Program program = tour(false);
  const FakeDriver driver("hang");
  auto card = std::make_shared<gpu::WorkerCard>();
  const Recording recording = run(program, "long", [&](DeviceContext context) {
    return gpu::make_card_device([&] { return card; }, std::move(context), {}, {.time{100}});
  });
  CHECK(recording.ending == Ending::stopped);
  REQUIRE(recording.findings.size() == 1);
  CHECK(recording.findings[0].title == "churn did not end in time");
  CHECK_FALSE(contains(recording.findings[0].what, "0 warp instructions"));
  CHECK_THROWS_WITH(card->ask(gpu::request::FreeMemory{}), doctest::Contains("ended unexpectedly"));
}

TEST_CASE("a fault in a checked kernel is not the student's, and the next run has a new worker") {
  const Program program = tour(false);
  const DeviceMaker maker = gpu_maker();
  {
    const FakeDriver driver("fault");
    const Recording recording = run(program, "long", maker);
    REQUIRE(recording.findings.size() == 1);
    CHECK(recording.findings[0].kind == FindingKind::unsupported);
    CHECK(contains(recording.findings[0].title, "CUDA_ERROR_LAUNCH_FAILED"));
  }
  // Only a new worker reads the variable again.
  const FakeDriver driver("busy");
  CHECK_THROWS_WITH(run(program, "long", maker), doctest::Contains("Another program has the GPU"));
}

TEST_CASE("a driver of CUDA 12 is given a kernel that it can load, and launches it") {
  const Program program = tour(false);
  const FakeDriver driver("CUDA 12");
  // Every launch on the fake driver ends so.
  CHECK(contains(run(program, "long", gpu_maker()).findings.at(0).title, "CUDA_ERROR_LAUNCH_FAILED"));
}

TEST_CASE("a reset by a display's watchdog is not the student's mistake") {
  const Program program = tour(false);
  const FakeDriver driver("watchdog");
  const Recording recording = run(program, "long", gpu_maker());
  REQUIRE(recording.findings.size() == 1);
  CHECK(recording.findings[0].kind == FindingKind::unsupported);
  CHECK(contains(recording.findings[0].title, "drives a display"));
}

TEST_CASE("a 4 GB card offers a program less than is free on it, to leave room for the log") {
  const DeviceProperties device = open_card("");
  CHECK(device.memory_bytes == std::min(std::uint64_t{9} << 28, device.installed_bytes));
}

TEST_CASE("a run can be cancelled while the driver is stuck in opening the card") {
  const Program program = tour(false);
  const FakeDriver driver("stuck");
  std::stop_source stop;
  const DeviceMaker maker = [&](DeviceContext context) {
    const std::jthread canceller([&] { stop.request_stop(); });
    return gpu_maker()(std::move(context));
  };
  CHECK(run_program(program, {.make_device = maker, .arguments{"long"}}, stop.get_token()).ending ==
        Ending::cancelled);
}
