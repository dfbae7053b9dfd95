#include <doctest/doctest.h>

#include <cstdlib>

#include "gpu/gpu.hpp"
#include "support/text.hpp"

using namespace stridelab;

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

void open_card(const char* fault, std::uint32_t card = 0) {
  const FakeDriver driver(fault);
  std::vector<Buffer> buffers;
  std::vector<Variable> variables;
  Memory memory(buffers);
  gpu_maker({.card = card})({memory, variables, {}, {}});
}

}  // namespace

TEST_CASE("the search lists the cards, or says why there are none") {
  {
    const FakeDriver driver("");
    CHECK(find_gpus().names == std::vector<std::string>{"new card", "old card"});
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
