#include "course/checks/vocabulary.hpp"

using namespace stridelab;
using namespace stridelab::checks;

namespace {
const Cases ints{
    {}, {"pieces", "types", "longest"}, {{2, 1, 13}, {12, 1, 13}}, false};
const Cases mixed = ints.only({{3, 3, 13}, {14, 3, 11}});
const Cases many = ints.only({{60, 3, 13}, {40, 3, 400}});

std::int64_t length(const Run& run, std::int64_t piece) {
  return 1 + piece * 7 % run["longest"];
}

const Answer sums{"sums", "pieces", [](const Run& run, auto piece) {
                    return (piece + 1) * length(run, piece);
                  }};

// Any two blocks in a row hold more than one block's worth, or the second was
// not needed.
const Rule few_blocks("A few blocks serve all the pieces", [](const Run& run) {
  std::int64_t bytes = 0, blocks = 0;
  for (std::int64_t piece = 0; piece < run["pieces"]; ++piece)
    bytes +=
        length(run, piece) * std::array{4, 1, 8}[piece % run["types"]] + 16;
  for (const Buffer& buffer : run.recording().buffers)
    blocks += buffer.space == Space::managed ? 1 : 0;
  if (blocks == 0) return fail("The pieces must come from managed memory.");
  if (blocks <= 1 + bytes / 1024 * 2) return pass();
  return fail("The pool calls cudaMallocManaged " + std::to_string(blocks) +
              " times for " + std::to_string(run["pieces"]) +
              " pieces. Allocate a new block only when the current one has no "
              "room left.");
});

const Rule safe =
    runs_safely(sums)
        .explain(FindingKind::race,
                 "Two pieces overlap. Each must start after the last byte of "
                 "the one before.")
        .explain(FindingKind::misaligned_access,
                 "Round the offset up to a multiple of the alignment, before "
                 "you hand the piece out.")
        .explain(FindingKind::out_of_bounds,
                 "A piece runs off the end of its block. Check that it fits, "
                 "and make the new block large enough for it.");
}  // namespace

TEST_CASE("Carve a block") {
  judge(ints, {few_blocks, safe, is_right(sums)});
}

TEST_CASE("Align") {
  needs("Carve a block");
  judge(mixed, {safe, is_right(sums), few_blocks});
}

TEST_CASE("Grow") {
  needs("Align");
  judge(many, {safe, is_right(sums), few_blocks});
}

TEST_CASE("Give it all back") {
  needs("Grow");
  judge(many, {frees_everything(sums).explain(
                  "The pool must remember every block, not just the newest.")});
}
