#include "runtime/forecast.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "support/text.hpp"

using namespace stridelab;
using namespace stridelab::runtime;

namespace {

/// A run that is `seconds` into some work, which would take `total` seconds but for a slow first half second.
RunStanding within_work(const Launch* launch, double seconds, double total) {
  RunStanding run{.time = Seconds(seconds), .work = {{.launch = launch, .function = "cublasSgemm"}}};
  for (int step = 0; step <= 20 * seconds; ++step) {
    run.work->time = Seconds(step / 20.0);
    run.work->share = std::max(0.0, run.work->time.count() - 0.5) / total;
    run.work->pace.add(run.work->time, run.work->share);
  }
  return run;
}

std::string words_for(const RunStanding& run) { return forecast(run).value_or(Forecast{}).text; }

}  // namespace

TEST_CASE("a long launch is forecast from its recent pace, with a size that would be quick") {
  const Launch square{.kernel = "matmul", .grid = {128, 128}, .block = {16, 16}};
  CHECK(words_for(within_work(&square, 1.5, 125)) ==
        "matmul<<<dim3(128, 128), dim3(16, 16)>>> is estimated to take about 2 minutes in the lab. With 1/64 "
        "of the work it would be quick: try a problem for 256 × 256 threads in place of 2048 × 2048, with no "
        "more work for each.");
  const Launch row{.kernel = "add", .grid = {100'000}, .block = {256}};
  CHECK(contains(words_for(within_work(&row, 1.5, 9.4)), "4,194,304 threads in place of 25,600,000"));
  const Launch few{.kernel = "walk", .grid = {8}, .block = {256}};
  CHECK(words_for(within_work(&few, 30, 99)).ends_with("With 1/50 of the work it would be quick."));
  CHECK(contains(words_for(within_work(nullptr, 1.5, 40)),
                 "1/27 of the work it would be quick: try matrices whose sides are 1/3 as long"));
}

TEST_CASE("an estimate that has doubled or halved is given again") {
  const Forecast minute{.time = Seconds(60)};
  CHECK(minute.corrects(Seconds(20)));
  CHECK(minute.corrects(Seconds(200)));
  CHECK_FALSE(minute.corrects(Seconds(40)));
  CHECK_FALSE(minute.corrects(Seconds(100)));
}

TEST_CASE("a launch that starts late in a run is not forecast from its first moments") {
  const Launch launch{.kernel = "add", .grid = {1000}, .block = {256}};
  RunStanding run = within_work(&launch, 0.95, 1000);
  run.time = Seconds(5);
  CHECK(!forecast(run));
}

TEST_CASE("no estimate is made from the first few launches, since repeats of them take no time") {
  RunStanding run{.time = Seconds(4), .launches = {.so_far = 2}, .calls = {.so_far = 7}};
  run.launches.pace.add(Seconds(0.1), 1);
  run.launches.pace.add(Seconds(2.1), 2);
  CHECK(words_for(run).starts_with("The program has made 2 launches in about 4 seconds. That is too few"));

  run.launches.so_far = 10;
  CHECK(words_for(run).ends_with("about 3 minutes. To be quick, each needs a smaller problem."));
}

TEST_CASE("nothing is said of a run that has only begun, or of a launch that is about to end") {
  const Launch launch{.kernel = "add", .grid = {1000}, .block = {256}};
  CHECK(!forecast(within_work(&launch, 1, 1000)));
  CHECK(!forecast(within_work(&launch, 1.5, 1.5)));

  RunStanding setting_up{.time = Seconds(2), .calls = {.so_far = 7}};
  setting_up.calls.pace.add(Seconds(0.1), 1);
  setting_up.calls.pace.add(Seconds(2), 7);
  CHECK(!forecast(setting_up));
}

TEST_CASE("no time is given for what the lab cannot see the end of") {
  const Launch launch{.kernel = "walk", .grid = {1}, .block = {32}};
  CHECK(contains(words_for(within_work(&launch, 2, HUGE_VAL)), "no estimate until a block ends"));
  CHECK(contains(words_for(within_work(nullptr, 2, HUGE_VAL)), "cublasSgemm may take long"));

  RunStanding run{.time = Seconds(1.5), .host_limit = Seconds(900)};
  for (int step = 1; step <= 30; ++step) {
    run.launches.so_far = run.calls.so_far = 10 * step;
    run.launches.pace.add(Seconds(step / 20.0), 10 * step);
  }
  CHECK(
      words_for(run) ==
      "The program has made 300 launches so far, and the lab cannot know how many will follow. At this pace, "
      "10,000 are estimated to take about 50 seconds. Up to about 400 would be quick.");

  run.host_stretch = Seconds(1);
  CHECK(contains(words_for(run), "cannot see how far it has to go"));
  CHECK(contains(words_for(run), "stops host code after 15 minutes"));
  CHECK(!contains(words_for(run), "never"));
}
