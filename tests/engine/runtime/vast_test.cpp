#include <doctest/doctest.h>
#include <sys/stat.h>

#include "cards/card.hpp"
#include "marked_scenes.hpp"
#include "program_from.hpp"

using namespace stridelab;

TEST_CASE("memory that is poisoned on first use is checked like any other") {
  const Program program =
      program_from({.files = {STRIDELAB_SOURCE_DIR "/tests/engine/runtime/programs/vast.cu"}});
  for (const MarkedScene& scene : scenes_in(program.sources[0])) {
    if (scene.name == "kernel_reads_unset") {
      CHECK(run_program(program, {.arguments = {scene.name}}).has(FindingKind::uninitialized_read));
      continue;
    }
    const bool prefetches = contains(scene.name, "prefetch");
    check_scene(program, scene,
                {.card = load_card(default_card), .estimates = prefetches, .detail = {.snapshots = 0}});
  }
}

TEST_CASE("a vast managed allocation takes room only where it is touched") {
  constexpr std::uint64_t mebibyte = 1 << 20;
  std::vector<Buffer> buffers;
  Memory memory(buffers);
  const auto resident_bytes = [&] {
    struct stat file{};
    REQUIRE(::fstat(memory.shared_file(), &file) == 0);
    return static_cast<std::uint64_t>(file.st_blocks) * 512;
  };
  const Allocation& vast = *memory.allocate({.space = Space::managed, .bytes = 4096 * mebibyte});
  CHECK(resident_bytes() == 0);
  const std::uint64_t place = 3000 * mebibyte + 5;
  memory.touch(vast, {place, place + 1});
  CHECK(vast.data[place] == poison);
  vast.data[place] = std::byte{1};
  memory.touch(vast, {place, place + 2});
  CHECK(vast.data[place] == std::byte{1});
  CHECK(resident_bytes() == 2 * mebibyte);
}
