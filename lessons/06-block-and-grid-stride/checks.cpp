#include "course/checks/vocabulary.hpp"

using namespace stridelab;
using namespace stridelab::checks;

namespace {
const Quantity cells = Quantity("rows") * "n";
const Cases cases{
    {{"data", "n", 1000, 90'000}, {"table", cells, 200'000, 900'000}},
    {"n", "rows", "blocks", "threads"},
    {{1, 1, 1, 1},
     {2, 2, 1, 1},
     {2, 1, 2, 1},
     {5, 3, 2, 2},
     {7, 2, 3, 8},
     {601, 5, 3, 8}}};

double twice(const Run& run, std::int64_t i) {
  return 2 * run.input("data", i);
}

const Answer by_block{"by_block", "n", twice};
const Answer by_grid{"by_grid", "n", twice};
const Answer into{"into", "n", twice};
const Answer rows{"rows", cells, [](const Run& run, auto i) {
                    return 2 * run.input("table", i);
                  }};

std::vector<Rule> stride_loop(const Answer& answer) {
  return {each_written_once(answer).explain(
              gives(answer, answer.element),
              "The output is right all the same, so no test of the output "
              "would show this waste."),
          runs_safely(answer), is_right(answer), work_is_shared(answer),
          neighbours_write_neighbours(answer)};
}
}  // namespace

TEST_CASE("Block stride") {
  judge(cases, stride_loop(by_block));
}

TEST_CASE("Grid stride") {
  judge(cases, stride_loop(by_grid));
}

TEST_CASE("Out of place") {
  judge(cases, stride_loop(into));
}

TEST_CASE("A row for each block") {
  const auto owner = [](const Run& run, auto i) {
    return i / run["n"] % run["blocks"];
  };
  judge(cases, {written_by_block(rows, owner)
                    .explain("Row r starts at element r * n, and belongs to "
                             "one block. The blocks stride over the rows, and "
                             "a block's threads along its row."),
                each_written_once(rows), runs_safely(rows), is_right(rows),
                work_is_shared(rows)});
}
