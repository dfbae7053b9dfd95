#include "course/checks/vocabulary.hpp"

using namespace stridelab;
using namespace stridelab::checks;

namespace {
const Cases cases{{{"data", "n", 1000, 900'000}},
                  {"n"},
                  {{2}, {5}, {128}, {300}, {512}},
                  false};
// A ragged end leaves lanes idle, whatever the kernel does.
const Cases whole_blocks = cases.only({{128}, {512}});

int after(double start, std::int64_t rounds, bool grows) {
  int value = static_cast<int>(start);
  for (; rounds > 0; --rounds) value += grows ? value / 16 + 1 : -(value / 16);
  return value;
}

const Answer two_ways{"two_ways", "n", [](const Run& run, auto i) {
                        return after(run.input("data", i), 20, i % 2 == 0);
                      }};
const Answer uneven{"uneven", "n", [](const Run& run, auto i) {
                      return after(run.input("data", i), i % 4 * 12, true);
                    }};

std::vector<Rule> regrouped(const Answer& answer, const char* aim) {
  return {
      runs_safely(answer),
      is_right(answer).explain(
          "Regrouping must not change the work. Every element still needs one "
          "thread, and is treated by its own index, not by its thread's."),
      at_least_active_lanes(answer, 30).on(whole_blocks).explain(aim)};
}
}  // namespace

TEST_CASE("Regroup a branch") {
  judge(cases, regrouped(two_ways,
                         "A warp is 32 consecutive threads, and all 32 need "
                         "elements of the same parity."));
}

TEST_CASE("Regroup a loop") {
  judge(cases, regrouped(uneven,
                         "A warp loops until its slowest lane is done, so all "
                         "32 lanes need the same i % 4."));
}
