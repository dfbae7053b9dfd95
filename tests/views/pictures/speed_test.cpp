#include <doctest/doctest.h>

#include <algorithm>

#include "pictures/navigation.hpp"
#include "pictures/speed_parts.hpp"
#include "views/estimated_run.hpp"

namespace stridelab::views {
namespace {

Drawing speed_picture(const Replay& replay, const ViewState& state = {.picture = Picture::speed},
                      Rect area = {0, 0, 680, 440}) {
  Drawing drawing;
  draw_picture(drawing, View(replay, state, dark_theme()), area);
  return drawing;
}

/// All the labels in order, so that a wrapped sentence can be found whole.
std::string words_in(const Drawing& drawing) {
  std::string words;
  for (const Shape& shape : drawing.shapes) {
    if (const auto* label = std::get_if<Label>(&shape)) words += label->text + " ";
  }
  return words;
}

std::vector<Rect> boxes_in(const Drawing& drawing, Color fill) {
  std::vector<Rect> rects;
  for (const Shape& shape : drawing.shapes) {
    if (const auto* box = std::get_if<Box>(&shape); box != nullptr && box->fill == fill)
      rects.push_back(box->rect);
  }
  return rects;
}

/// The first label that leaves the page or runs into another.
std::string misplaced_label(const Drawing& drawing, const Rect& page) {
  std::vector<Rect> taken;
  for (const Shape& shape : drawing.shapes) {
    const auto* label = std::get_if<Label>(&shape);
    if (label == nullptr) continue;
    const float width = text_width(label->text, label->size, label->font);
    const Rect rect{label->at.x - width * static_cast<float>(label->align) / 2, label->at.y - label->size / 2,
                    width, label->size};
    const auto meets = [&](const Rect& other) { return !rect.inset(0.1F).within(other).empty(); };
    if (!page.contains({rect.x, rect.y}) || !page.contains({rect.right(), rect.bottom()}) ||
        std::ranges::any_of(taken, meets))
      return label->text;
    taken.push_back(rect);
  }
  return "";
}

const Color kernel_color = work_color(dark_theme(), WorkKind::kernel);

TEST_CASE("a library's kernel is named without its inner namespaces") {
  EstimatedRun run;
  run.launch("cub::CUB_300001_SM_900::detail::DeviceReduceKernel<a::b>", 0.01).in_library = true;
  run.launch("mine::inner::reduce<256>", 0.02);
  const SpeedSummary summary(run.recording);
  REQUIRE(summary.groups().size() == 2);
  CHECK(summary.groups()[0].name == "cub::DeviceReduceKernel");
  CHECK(summary.groups()[1].name == "mine::inner::reduce<256>");
}

TEST_CASE("repeats share a bar, and a kernel of ever-changing shape has just one") {
  EstimatedRun run;
  run.upload(0.02);
  for (int i = 0; i < 300; ++i) run.launch("step", i == 0 ? 0.011 : 0.01);
  for (std::uint32_t blocks = 100; blocks > 0; --blocks)
    run.launch("eliminate", 0.01 * blocks, Resource::l2, blocks);
  run.launch("scan", 0.01, Resource::l2, 1);
  run.launch("scan", 0.01, Resource::l2, 2);
  run.launch("gather", 0.01);
  run.launch("gather", 0.08);
  const SpeedSummary summary(run.recording);
  std::vector<std::string> names;
  for (const WorkGroup& group : summary.groups()) names.push_back(group.name);
  CHECK(names == std::vector<std::string>{"step", "eliminate", "scan<<<1, 256>>>", "scan<<<2, 256>>>",
                                          "gather, launch 403", "gather, launch 404", "copy x → dx"});
  CHECK(summary.groups()[0].count == 300);
  CHECK(summary.groups()[0].ms == 0.01);
  CHECK(summary.groups()[0].total_ms == doctest::Approx(3.001));
  CHECK(summary.groups()[1].count == 100);
  CHECK(summary.group_of(0) == 6);
  CHECK(summary.group_of(350) == 1);
}

TEST_CASE("bars are to scale, give the ratio to the chosen one, and say which version is faster and why") {
  EstimatedRun run;
  run.launch("naive", 0.085).counters.global_load_sectors = 800;
  run.launch("tiled", 0.017, Resource::l1_and_shared).counters.global_load_sectors = 100;
  run.upload(0.034);
  const Replay replay(run.recording);
  ViewState state{.picture = Picture::speed};
  const Drawing drawing = speed_picture(replay, state);
  const std::vector<Rect> bars = boxes_in(drawing, kernel_color);
  CHECK(bars.at(0).width == doctest::Approx(5 * bars.at(1).width));
  for (const char* words :
       {"estimated for the H100 ", "5.0× faster", "2.5× faster", "85 µs, limited by device memory",
        "tiled is 5.0× as fast as naive. It moves 8.0× fewer sectors of global memory",
        "on device memory, not 80 µs", "Line 2 fetches 8 times"})
    CHECK_MESSAGE(words_in(drawing).find(words) != std::string::npos, std::string(words));
  CHECK(costly_line(View(replay, state, dark_theme())) == SourceLine{0, 2});

  choose(state, View(replay, state, dark_theme()), drawing.hit_at(bars.at(1).center())->target);
  CHECK(words_in(speed_picture(replay, state)).find("2.0× slower") != std::string::npos);
  CHECK(words_in(speed_picture(replay, state)).find("limited by L1 and shared memory") != std::string::npos);
}

TEST_CASE("times that differ a thousandfold all have a bar that can be seen, on a scale that is named") {
  EstimatedRun run;
  run.launch("one", 52, Resource::latency, 1);
  run.launch("many", 0.012);
  const Drawing drawing = speed_picture(Replay(run.recording));
  CHECK(boxes_in(drawing, kernel_color).at(1).width > 20);
  CHECK(words_in(drawing).find("Logarithmic") != std::string::npos);
  CHECK(words_in(drawing).find("4333× faster") != std::string::npos);
}

TEST_CASE("bars that do not fit can be scrolled to, and keep their ratio to the chosen one") {
  EstimatedRun run;
  for (int i = 1; i <= 40; ++i) run.launch("kernel_" + std::to_string(i), 0.01 * i);
  const Replay replay(run.recording);
  ViewState state{.picture = Picture::speed};
  for (int clicks = 0; clicks < 40 && words_in(speed_picture(replay, state)).find("↓") != std::string::npos;
       ++clicks) {
    const Drawing drawing = speed_picture(replay, state);
    const auto down = std::find_if(drawing.hits.rbegin(), drawing.hits.rend(), [](const Hit& hit) {
      return std::holds_alternative<RowsTarget>(hit.target);
    });
    choose(state, View(replay, state, dark_theme()), down->target);
  }
  CHECK(words_in(speed_picture(replay, state)).find("40× slower") != std::string::npos);
}

TEST_CASE("estimates are labelled with their card, and kept apart from measurements and from older runs") {
  EstimatedRun run;
  run.recording.card.is_calibrated = false;
  run.recording.device = "Real card";
  Launch& launch = run.launch("add", 0.085);
  for (const Picture picture : {Picture::speed, Picture::roofline, Picture::occupancy}) {
    CHECK(words_in(speed_picture(Replay(run.recording), {.picture = picture}))
              .find("stimated for the H100 (unverified)") != std::string::npos);
  }
  launch.hardware = HardwareRun{.timing = MeasuredTime{.median_ms = 0.091}};
  const std::string both = words_in(speed_picture(Replay(run.recording)));
  CHECK(both.find("Measured on the Real card") != std::string::npos);
  CHECK(both.find("91 µs 85 µs") != std::string::npos);

  launch.hardware.reset();
  launch.estimate.reset();
  CHECK(words_in(speed_picture(Replay(run.recording)))
            .starts_with("This run has no estimates It was recorded without"));
}

TEST_CASE("blocks are dealt out in waves") {
  EstimatedRun run;
  const Waves waves(run.launch("add", 0.085, Resource::l2, 2 * 792 + 133), run.recording.card);
  CHECK(waves.count == 3);
  CHECK(waves.blocks_on(131, 1) == 6);
  CHECK(waves.blocks_on(0, 2) == 2);
  CHECK(waves.blocks_on(1, 2) == 1);
  const std::string words = words_in(speed_picture(Replay(run.recording), {.picture = Picture::occupancy}));
  CHECK(words.find("48 of its 64 warps, or 75% occupancy. Registers limit it") != std::string::npos);
  CHECK(words.find("3 waves of 792") != std::string::npos);
  CHECK(wave_words(run.launch("add", 1, Resource::latency, 1), run.recording.card) ==
        "With 1 block, 131 of the 132 multiprocessors are idle.");
}

TEST_CASE("a launch that uses all of memory's bandwidth lies on the roof's slope") {
  EstimatedRun run;
  LaunchEstimate& estimate = *run.launch("add", 1).estimate;
  estimate.device_memory_bytes = 3.35e9;
  estimate.flops = 3.35e9;
  const Drawing drawing = speed_picture(Replay(run.recording), {.picture = Picture::roofline});
  const Point mark = boxes_in(drawing, kernel_color).back().center();
  const auto slope = std::ranges::find_if(drawing.shapes, [](const Shape& shape) {
    return std::holds_alternative<Line>(shape) && std::get<Line>(shape).color == dark_theme().text;
  });
  REQUIRE(slope != drawing.shapes.end());
  const Line& roof = std::get<Line>(*slope);
  CHECK((mark.x - roof.from.x) / (roof.to.x - roof.from.x) ==
        doctest::Approx((mark.y - roof.from.y) / (roof.to.y - roof.from.y)).epsilon(0.001));

  estimate.flops = 0;
  CHECK(roofline_words(*run.recording.launches[0].estimate, run.recording.card) ==
        "It does no floating-point arithmetic. It uses 100% of device memory's 3350 GB/s.");
}

TEST_CASE("a launch that uses tensor cores is measured against a second roof") {
  EstimatedRun run;
  LaunchEstimate& estimate = *run.launch("multiply", 1).estimate;
  estimate.flops = 200e9;
  const auto words = [&] {
    return words_in(speed_picture(Replay(run.recording), {.picture = Picture::roofline}));
  };
  CHECK(words().find("tensor cores") == std::string::npos);
  estimate.tensor_peak_flops = 800e12;
  for (const char* wanted : {"25% of the tensor cores' peak", "tensor cores 800 TFLOP/s", "floats 6"})
    CHECK_MESSAGE(words().find(wanted) != std::string::npos, wanted);
  estimate.tensor_peak_flops = 1070e12;
  CHECK(words().find("tensor cores 1.07 PFLOP/s") != std::string::npos);
  CHECK(words().find("e+0") == std::string::npos);
}

TEST_CASE("one side of a comparison leaves no blank band under its bars, whatever its size") {
  EstimatedRun run;
  run.upload(0.4);
  run.launch("add", 0.1);
  const Replay replay(run.recording);
  for (const float width : {420.0F, 760.0F}) {
    for (int height = 240; height <= 680; height += 40) {
      CAPTURE(width);
      CAPTURE(height);
      const Rect area{0, 0, width, static_cast<float>(height)};
      const Drawing drawing = speed_picture(replay, {.picture = Picture::speed}, area);
      float lowest = 0;
      for (const Shape& shape : drawing.shapes) {
        if (const auto* label = std::get_if<Label>(&shape)) lowest = std::max(lowest, label->at.y);
        if (const auto* box = std::get_if<Box>(&shape)) lowest = std::max(lowest, box->rect.bottom());
      }
      CHECK(lowest > 0.8F * area.height);
      CHECK(misplaced_label(drawing, area) == "");
    }
  }
}

TEST_CASE("beside the Speed view the timeline is to scale, work overlaps, and long idle time is folded") {
  EstimatedRun run;
  run.stream = 1;
  run.upload(0.4);
  run.stream = 2;
  run.now_ms = 0.2;
  run.launch("add", 0.1);
  run.now_ms = 500;
  run.launch("add", 0.2);
  const Replay replay(run.recording);
  const ViewState state{.picture = Picture::speed};
  const View view(replay, state, dark_theme());
  Drawing drawing;
  draw_timeline(drawing, view, {0, 0, 666, timeline_height(view)});
  const Rect copy = boxes_in(drawing, work_color(dark_theme(), WorkKind::upload)).at(0).inset(-0.5F);
  const std::vector<Rect> kernels = boxes_in(drawing, kernel_color);
  REQUIRE(kernels.size() == 2);
  CHECK(copy.width == doctest::Approx(400));
  CHECK(kernels[0].inset(-0.5F).x == doctest::Approx(copy.center().x));
  CHECK(kernels[0].inset(-0.5F).width == doctest::Approx(100));
  CHECK(kernels[0].y > copy.bottom());
  CHECK(kernels[1].inset(-0.5F).x == doctest::Approx(copy.right() + 10));
  CHECK(words_in(drawing).find("skips idle time") != std::string::npos);

  INFO("zooming centres the chosen call, and leaves out what lies beyond the ends");
  const ViewState zoomed{.picture = Picture::speed, .moment = Moment{1}, .time_zoom = 4};
  drawing = {};
  draw_timeline(drawing, View(replay, zoomed, dark_theme()), {0, 0, 666, timeline_height(view)});
  REQUIRE(boxes_in(drawing, kernel_color).size() == 1);
  CHECK(boxes_in(drawing, kernel_color)[0].inset(-0.5F).width == doctest::Approx(405));
  CHECK(boxes_in(drawing, kernel_color)[0].center().x == doctest::Approx(56 + 305));
}

TEST_CASE("a larger run grows the sizes, and the blocks only if there is a thread for each element") {
  using Values = std::map<std::string, std::int64_t>;
  EstimatedRun run;
  run.recording.parameters = {{"n", 100}, {"blocks", 1}, {"stride", 8}};
  Launch& launch = run.launch("add", 0.006, Resource::launch_overhead, 1);
  CHECK(larger_run(run.recording, launch).parameters == Values{{"n", 100 << 16}, {"blocks", 1 << 16}});
  launch.block = {8};
  CHECK(larger_run(run.recording, launch).parameters == Values{{"n", 100 << 16}});

  INFO("a product of matrices grows only as far as can be simulated");
  run.recording.parameters = {{"n", 16}};
  run.recording.buffers[1].bytes = 16 * 16 * 4;
  launch.uses[0].reads = 2 * 16 * 16 * 16 + 256;
  CHECK(larger_run(run.recording, launch).parameters == Values{{"n", 512}});

  run.recording.parameters.clear();
  const std::string words = words_in(speed_picture(Replay(run.recording)));
  CHECK(words.find("too small") != std::string::npos);
  CHECK(words.find("lab::param") != std::string::npos);
}

TEST_CASE("no label of the Speed view leaves its page or meets another, at any size") {
  for (const int kernels : {1, 3, 30}) {
    EstimatedRun run;
    for (int i = 0; i < kernels; ++i) {
      run.stream = i % 11;
      run.upload(0.3);
      run.launch(std::string(1 + 7 * i, 'k'), 0.006 + i * i * i, static_cast<Resource>(i % resource_count),
                 1 << i);
    }
    const Replay replay(run.recording);
    for (const Point size :
         {Point{360, 360}, {390, 680}, {560, 560}, {720, 600}, {1000, 400}, {960, 720}, {3840, 2160}}) {
      for (const Picture picture : {Picture::speed, Picture::roofline, Picture::occupancy}) {
        for (const CallId call : {0, 1, 2 * kernels - 1}) {
          const ViewState state{.picture = picture, .moment = Moment{call}};
          INFO(kernels, " kernels at ", size.x, "x", size.y, ", picture ", static_cast<int>(picture),
               ", call ", call);
          CHECK(misplaced_label(draw_page(View(replay, state, light_theme()), size.x, size.y),
                                {0, 0, size.x, size.y}) == "");
        }
      }
    }
  }
}

}  // namespace
}  // namespace stridelab::views
