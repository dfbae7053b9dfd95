// The map's shapes, footprints, images, marks and scales, judged by its draw records.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "pictures/coloring.hpp"
#include "pictures/flow_regions.hpp"
#include "pictures/grid_shape.hpp"
#include "pictures/navigation.hpp"
#include "program_from.hpp"
#include "runtime/run.hpp"
#include "support/text.hpp"

using namespace stridelab;
using namespace stridelab::views;

namespace {

using Settings = std::map<std::string, std::int64_t>;

/// The room that the map has at 1280x720 beside the code.
constexpr Rect pane{0, 0, 676, 358};

Recording run_of_file(const std::string& file, const Settings& parameters) {
  return run_program(program_from({.files = {std::filesystem::path(STRIDELAB_SOURCE_DIR) / file}}),
                     {.parameters = parameters});
}
Recording matrices(const Settings& parameters = {}) {
  return run_of_file("tests/views/pictures/programs/matrices.cu", parameters);
}
Recording images(const Settings& parameters) {
  return run_of_file("tests/views/pictures/programs/images.cu", parameters);
}
const Replay& indexing() {
  static const Replay replay(run_of_file("tests/views/pictures/programs/indexing.cu", {}));
  return replay;
}
ViewState after_first(const Replay& replay, const std::string& kernel) {
  return {.moment = Moment{replay.recording().launches[replay.launches_of(kernel).front()].call}};
}

/// A drawn map, with ways to ask what it shows.
struct DrawnMap {
  explicit DrawnMap(const Replay& replay, ViewState chosen = {}, Rect area = pane,
                    const View* beside = nullptr)
      : state(std::move(chosen)), view(replay, state, dark_theme()) {
    view.beside = beside;
    draw_picture(drawing, view, area);
  }

  const std::string& name_of(BufferId buffer) const { return view.recording.buffers[buffer].name; }
  std::vector<GridPlacement> grids(const std::string& name) const {
    std::vector<GridPlacement> found = drawing.grids;
    std::erase_if(found, [&](const GridPlacement& grid) { return name_of(grid.buffer) != name; });
    REQUIRE_MESSAGE(!found.empty(), name, " has no grid");
    return found;
  }
  GridPlacement grid(const std::string& name) const { return grids(name).front(); }
  std::string shape(const std::string& name) const {
    return std::to_string(grid(name).rows) + "x" + std::to_string(grid(name).columns);
  }
  static Rect cell(const GridPlacement& of, double row, double column) {
    const auto side = static_cast<float>(of.cell);
    return {static_cast<float>(of.area.x + (column - of.column) * side),
            static_cast<float>(of.area.y + (row - of.row) * side), side, side};
  }
  Rect cell(const std::string& name, double row, double column) const {
    return cell(grid(name), row, column);
  }

  template <class Kind>
  std::vector<Kind> all() const {
    std::vector<Kind> found;
    for (const Shape& shape : drawing.shapes) {
      if (const auto* one = std::get_if<Kind>(&shape)) found.push_back(*one);
    }
    return found;
  }
  bool says(const std::string& words) const {
    return std::ranges::any_of(
        all<Label>(), [&](const Label& label) { return label.text.find(words) != std::string::npos; });
  }
  std::vector<std::string> labels_in(const Rect& rect) const {
    std::vector<std::string> found;
    for (const Label& label : all<Label>()) {
      if (rect.contains(label.at)) found.push_back(label.text);
    }
    return found;
  }
  /// The fills inside a rectangle, the lowest first.
  std::vector<Color> fills_in(const Rect& rect) const {
    std::vector<Color> found;
    for (const Box& box : all<Box>()) {
      if (box.fill.visible() && rect.contains(box.rect.center()) && box.rect.width <= rect.width + 0.1F)
        found.push_back(box.fill);
    }
    return found;
  }
  /// The rows and columns around which the bold outline runs: top, left, bottom and right.
  std::vector<long> outline_on(const std::string& name) const {
    const GridPlacement of = grid(name);
    std::set<long> rows, columns;
    for (const Line& line : all<Line>()) {
      if (line.color != dark_theme().text || line.width != 2 || !of.area.inset(-1).contains(line.from))
        continue;
      rows.insert(std::lround((line.from.y - of.area.y) / of.cell));
      columns.insert(std::lround((line.from.x - of.area.x) / of.cell));
    }
    if (rows.empty()) return {};
    return {*rows.begin(), *columns.begin(), *rows.rbegin(), *columns.rbegin()};
  }
  Rect marker(ThreadId thread) const {
    for (const Hit& hit : drawing.hits) {
      if (const auto* found = std::get_if<ThreadId>(&hit.target); found != nullptr && *found == thread)
        return hit.rect;
    }
    FAIL("the thread is not drawn");
    return {};
  }

  ViewState state;
  View view;
  Drawing drawing;
};

Color pixel_of(const Bitmap& bitmap, double across, double down) {
  const auto& [width, height, rgba] = *bitmap.pixels;
  const std::size_t at =
      4 * (static_cast<std::size_t>(down * height) * width + static_cast<std::size_t>(across * width));
  return {rgba[at], rgba[at + 1], rgba[at + 2], rgba[at + 3]};
}

ViewState first_state(const Replay& replay) {
  ViewState state;
  choose_first_coloring(state, replay);
  return state;
}

}  // namespace

TEST_CASE("matrices and tiles keep their shapes together, however they are indexed") {
  for (const std::int64_t which : {0, 1, 2}) {
    CAPTURE(which);
    const Replay replay(matrices({{"which", which}, {"m", 7}, {"k", 10}, {"n", 13}}));
    for (const Rect area : {pane, Rect{0, 0, 370, 290}}) {
      const DrawnMap map(replay, {}, area);
      CHECK(map.shape("A") == "7x10");
      CHECK(map.shape("B") == "10x13");
      CHECK(map.shape("C") == "7x13");
      CHECK(map.grid("A").cell == doctest::Approx(map.grid("C").cell).epsilon(0.01));
      if (which == 1) CHECK(map.shape("As") + " " + map.shape("Bs") == "4x4 4x4");
      for (const GridPlacement& one : map.drawing.grids) {
        CHECK(std::ranges::count_if(map.drawing.grids, [&](const GridPlacement& other) {
                return !one.area.within(other.area).empty();
              }) == 1);
      }
    }
    CHECK(first_state(replay).color_by == ColorBy::block);
  }
  const Replay by_rows(matrices({{"which", 3}}));
  const DrawnMap map(by_rows);
  CHECK(map.shape("A") + " " + map.shape("B") + " " + map.shape("C") == "8x12 12x16 8x16");
}

TEST_CASE("a buffer has its true shape or none, even where its index is unusual or wrong") {
  const std::map<std::string, std::string> shapes{{"flat_product", "6x10 10x14 6x14"},
                                                  {"flat_transpose", "12x20 20x12"},
                                                  {"flat_stencil", "20x28 20x28"},
                                                  {"shrink", "24x39 8x13"},
                                                  {"two_rows", "16x24"},
                                                  {"batched", "6x10 10x14 6x14"},
                                                  {"histogram", "20x28 flat flat"},
                                                  {"scan_step", "flat flat"},
                                                  {"height_for_width", "28x20"},
                                                  {"block_for_width", "20x28"},
                                                  {"wrong_product", "6x10 10x14 6x14"},
                                                  {"unguarded", "24x20"},
                                                  {"unguarded_transpose", "12x28"}};
  for (const auto& entry : shapes) {
    const ViewState state = after_first(indexing(), entry.first);
    const View view(indexing(), state, dark_theme());
    std::string found;
    for (const BufferId buffer : view.launch->launch().arguments) {
      const GridShape shape(view, buffer);
      found +=
          shape.shaped ? " " + std::to_string(shape.rows) + "x" + std::to_string(shape.columns) : " flat";
    }
    CHECK_MESSAGE(found.substr(1) == entry.second, entry.first);
  }
}

TEST_CASE("a lone missed element is marked, however many others are") {
  const DrawnMap map(indexing(), after_first(indexing(), "nearly_all"));
  const GridPlacement grid = map.drawing.grids.at(0);
  std::vector<Box> marks = map.all<Box>();
  std::erase_if(marks, [&](const Box& box) {
    return box.stroke != dark_theme().warning || !grid.area.contains(box.rect.center()) ||
           box.rect.x < grid.area.center().x + 10;
  });
  REQUIRE(marks.size() == 1);
  CHECK(marks[0].rect.inset(-1).contains(DrawnMap::cell(grid, 101, 984).center()));
}

TEST_CASE("a tensor has slices in either order of its axes, and a tiled one is given no false rows") {
  const Replay replay(run_of_file("solutions/11-tensors-3d.cu", {}));
  const auto after = [&](LaunchId launch) {
    return ViewState{.moment = Moment{replay.recording().launches.at(launch).call}};
  };
  const DrawnMap columns(replay, after(1));
  CHECK(columns.shape("tensor") + " " + columns.shape("columns") == "4x6 4x3");
  const DrawnMap tiles(replay, after(2));
  CHECK(tiles.view.extents(tiles.grid("tiled").buffer).columns == 0);
}

TEST_CASE("a two-dimensional launch is drawn in two dimensions") {
  const Replay replay(matrices({{"n", 8}}));
  const DrawnMap map(replay);
  CHECK(map.marker({0, 4}).x == map.marker({0, 0}).x);
  CHECK(map.marker({0, 4}).y > map.marker({0, 3}).y);
  CHECK(map.marker({1, 0}).y == map.marker({0, 0}).y);
  CHECK(map.marker({2, 0}).x == map.marker({0, 0}).x);
  CHECK(map.marker({2, 0}).y > map.marker({0, 15}).y);
}

TEST_CASE("a chosen block shows its footprint, and its tiles slide along A and down B") {
  const Replay replay(matrices());
  ViewState state;
  choose(state, View(replay, state, dark_theme()), BlockTarget{6});  // It is block (2, 1).
  const DrawnMap whole(replay, state);
  CHECK(whole.outline_on("A") == std::vector<long>{4, 0, 8, 12});
  CHECK(whole.outline_on("B") == std::vector<long>{0, 8, 12, 12});
  CHECK(whole.outline_on("C") == std::vector<long>{4, 8, 8, 12});
  CHECK(whole.fills_in(whole.cell("A", 5, 0)) == std::vector{block_color(whole.view, 6)});
  CHECK(whole.fills_in(whole.cell("A", 3, 0)) == std::vector{dark_theme().raised});

  const LaunchReplay& launch = replay.launch(0);
  std::set<long> starts;
  for (std::uint32_t step = 1; step < launch.steps().size(); ++step) {
    if (launch.steps()[step - 1].phase % 2 == 0) continue;
    const long start = launch.steps()[step - 1].phase / 2 * 4;
    state.moment = Moment{launch.launch().call, step};
    const DrawnMap map(replay, state);
    CHECK(map.outline_on("A") == std::vector<long>{4, start, 8, start + 4});
    CHECK(map.outline_on("B") == std::vector<long>{start, 8, start + 4, 12});
    starts.insert(start);
  }
  CHECK(starts == std::set<long>{0, 4, 8});
}

TEST_CASE("the cells of a chosen block count only its own touches") {
  for (const auto& [which, label] : std::map<std::int64_t, std::string>{{0, "×4"}, {1, "2,1"}}) {
    const Replay replay(matrices({{"which", which}}));
    const DrawnMap map(replay, {.thread = ThreadId{6, 0}, .whole_block = true}, {0, 0, 1400, 900});
    CHECK(map.labels_in(map.cell("A", 5, 2)) == std::vector{label});
  }
}

TEST_CASE("a cell that several blocks read has all their colours, or none of them") {
  const Replay replay(matrices());
  const DrawnMap map(replay);
  CHECK(map.fills_in(map.cell("B", 0, 5)) ==
        std::vector{several_color(dark_theme()), block_color(map.view, 1), block_color(map.view, 5)});
  CHECK(map.says("Grey cells have several"));
  const Replay wide(matrices({{"n", 24}}));
  const DrawnMap many(wide);
  CHECK(many.fills_in(many.cell("A", 0, 0)) == std::vector{several_color(dark_theme())});
}

TEST_CASE("a stride lines up in a column, and its label covers no cell") {
  for (const std::int64_t threads : {5, 7, 8}) {
    const Replay replay(run_of_file("kernels/grid-stride.cu", {{"threads", threads}}));
    const DrawnMap map(replay);
    CHECK(map.grid("dy").columns == 3 * threads);
    for (const Label& label : map.all<Label>()) {
      if (label.text.find('+') != std::string::npos) CHECK(label.at.y + 8 <= map.grid("dy").area.y);
    }
    CHECK(map.says("+" + std::to_string(3 * threads)));
  }
}

TEST_CASE("small buffers grow to fill the pane") {
  const Replay replay(run_of_file("kernels/grid-stride.cu", {{"n", 10}}));
  CHECK(DrawnMap(replay).grid("dy").area.width > 0.9 * pane.width);
  const Replay tiny(matrices({{"m", 2}, {"k", 3}, {"n", 2}, {"which", 0}}));
  CHECK(DrawnMap(tiny).grid("C").cell >= 50);
}

TEST_CASE("colour and grey images are drawn as images, input beside output") {
  // The sun is at (0.8, 0.25), where the picture is white, and green and blue are 0.8 and 0.25 of 200.
  const auto is_sun = [](Color color) {
    return color.r == 255 && std::abs(color.g - 160) < 4 && std::abs(color.b - 50) < 4;
  };
  const std::map<std::int64_t, std::function<bool(const Bitmap&)>> outputs{
      {0, [](const Bitmap& grey) { return pixel_of(grey, 0.8, 0.25) == rgb(0x9B9B9B); }},
      {1, [](const Bitmap& inverted) { return pixel_of(inverted, 0.8, 0.25).r == 0; }},
      {2, [&](const Bitmap& mirrored) { return is_sun(pixel_of(mirrored, 0.2, 0.25)); }},
      {3, [](const Bitmap& darker) { return pixel_of(darker, 0.8, 0.25).r == 127; }}};
  for (const auto& [which, is_right] : outputs) {
    INFO("which = ", std::int64_t{which});
    const Replay replay(images({{"which", which}}));
    const DrawnMap map(replay, first_state(replay));
    const auto bitmaps = map.all<Bitmap>();
    REQUIRE(bitmaps.size() == 2);
    CHECK(bitmaps[0].pixels->width == 150);
    CHECK(bitmaps[1].pixels->height == 100);
    CHECK(bitmaps[0].rect.width == doctest::Approx(1.5 * bitmaps[0].rect.height));
    CHECK(is_sun(pixel_of(bitmaps[0], 0.8, 0.25)));
    CHECK(is_right(bitmaps[1]));
    CHECK(map.says("0 missed"));
  }
}

TEST_CASE("images zoom together, down to cells that give their channels") {
  const Replay replay(images({{"which", 0}}));
  ViewState state = first_state(replay);
  const DrawnMap whole(replay, state);
  zoom(state, whole.view, whole.grid("in"), 30, whole.cell("in", 25, 120).center());
  const DrawnMap close(replay, state);
  CHECK(close.all<Bitmap>().empty());
  CHECK(close.labels_in(close.cell("in", 25, 120)) == std::vector<std::string>{"255", "160", "50"});
  CHECK(close.labels_in(close.cell("out", 25, 120)) == std::vector<std::string>{"155"});
}

TEST_CASE("padding is shown as padding") {
  const Replay replay(images({{"which", 4}, {"w", 20}, {"h", 10}}));
  const DrawnMap map(replay);
  CHECK(map.says("200 written once"));
  CHECK(map.says("1080 padding"));
  CHECK(map.shape("out") == "10x22");
  CHECK(std::ranges::count(map.all<Box>(), dark_theme().warning, &Box::stroke) == 1);  // It is the legend's.
  CHECK(DrawnMap(replay, {.main_buffer = "tile"}).says("8 padding"));
  CHECK(describe(map.view, Cell{map.grid("out").buffer, 148}).at(1) ==
        "row 1, column 20: padding, which holds no data");
}

TEST_CASE("a stencil's border is not missed, and a wrong row length does not bend the image") {
  const Replay right(images({{"which", 5}, {"w", 64}, {"h", 48}}));
  CHECK(DrawnMap(right).says("220 on the border"));
  const Replay wrong(images({{"which", 6}, {"w", 64}, {"h", 48}}));
  const DrawnMap map(wrong);
  CHECK(map.shape("u") + " " + map.shape("v") == "48x64 48x64");
  CHECK(map.says("missed"));
}

TEST_CASE("wrong cells are marked, beside the values that they should have") {
  CHECK(Replay(matrices()).unmet_expectations().empty());
  const Replay replay(matrices({{"m", 3}, {"k", 2}, {"n", 3}, {"slip", 1}}));
  const DrawnMap map(replay, first_state(replay));
  const auto grids = map.grids("C");
  REQUIRE(grids.size() == 2);
  CHECK(grids[0].area.y == grids[1].area.y);
  // The first row of B is 0, 2, 1, so the slip spoils only two of the products in C's second row.
  CHECK(map.says("2 wrong"));
  CHECK(count_wrong_results(replay.recording()) == 2);
  CHECK(map.says("C[4] is 12, and should be 10."));
  CHECK(map.labels_in(DrawnMap::cell(grids[0], 1, 1)) == std::vector<std::string>{"12"});
  CHECK(map.labels_in(DrawnMap::cell(grids[1], 1, 1)) == std::vector<std::string>{"10"});
  const auto is_marked = [&](int row, int column) {
    return std::ranges::count(map.fills_in(DrawnMap::cell(grids[0], row, column)), dark_theme().bad) > 0;
  };
  CHECK((is_marked(1, 1) && is_marked(1, 2) && !is_marked(1, 0) && !is_marked(0, 1)));
}

TEST_CASE("a float is judged against its own size, where that is above the mean") {
  const auto wrong_among = [](float handed, float expected) {
    Recording recording;
    for (const auto& [name, first] : {std::pair("c", handed), std::pair("expected c", expected)}) {
      std::vector<float> values(10'000);
      values[0] = first;
      const auto bytes = std::as_bytes(std::span(values));
      recording.results.push_back({name, 0, {"float", 4, Encoding::floating}, {bytes.begin(), bytes.end()}});
    }
    return count_wrong_results(recording);
  };
  CHECK(wrong_among(1000.001F, 1000) == 0);
  CHECK(wrong_among(1001, 1000) == 1);
  CHECK(wrong_among(NAN, 1000) == 1);
  CHECK(wrong_among(NAN, NAN) == 0);
  CHECK(wrong_among(1, INFINITY) == 1);
}

TEST_CASE("tallies follow the timeline") {
  const Replay replay(run_of_file("kernels/grid-stride.cu", {}));
  const CallId launch = replay.opening_moment().call;
  for (const std::uint32_t steps : {0, 1, 3}) {
    const DrawnMap map(replay, {.moment = Moment{launch, steps}});
    CHECK(map.says(std::to_string(24 * steps) + " written once"));
    CHECK(map.says(std::to_string(100 - 24 * steps) + " not yet"));
  }
}

TEST_CASE("all launches of a kernel share a colour scale, and so do the sides of a comparison") {
  const Replay steps(images({{"which", 5}, {"w", 64}, {"h", 48}}));
  std::set<double> tops;
  for (const Launch& launch : steps.recording().launches) {
    const DrawnMap map(steps, {.color_by = ColorBy::value, .moment = Moment{launch.call, 1}});
    for (const GridPlacement& grid : map.drawing.grids) tops.insert(Coloring(map.view, grid.buffer).most());
  }
  CHECK(tops == std::set<double>{255});

  const Replay plain(matrices({{"which", 0}}));
  const Replay tiled(matrices({{"which", 1}}));
  const ViewState state{.color_by = ColorBy::count, .touching = Touching::reads};
  const View plain_view(plain, state, dark_theme());
  const View tiled_view(tiled, state, dark_theme());
  const DrawnMap left(plain, state, pane, &tiled_view);
  const DrawnMap right(tiled, state, pane, &plain_view);
  // The plain kernel reads each element of A 16 times, and the tiled one 4 times.
  CHECK(left.fills_in(left.cell("A", 0, 0)).at(0) == ramp(1));
  CHECK(right.fills_in(right.cell("A", 0, 0)).at(0) == ramp(3.0 / 15));
}

TEST_CASE("a correct program comes to rest at its end, with nothing stale") {
  const Replay replay(matrices());
  ViewState state;
  const View view(replay, state, dark_theme());
  CHECK(view.moment == replay.last_moment());
  for (const Shape& shape : draw_page(view, 1400, 800).shapes) {
    if (const auto* label = std::get_if<Label>(&shape)) CHECK_FALSE(label->text.starts_with("stale"));
  }
  Playback playback;
  playback.play(state, replay);
  while (playback.playing()) playback.advance(state, replay, 0.25);
  CHECK(state.moment == replay.last_moment());
  const Replay wrong(matrices({{"slip", 1}}));
  CHECK(wrong.resting_moment() == Moment{wrong.recording().launches.at(0).call});
}

TEST_CASE("a correct program does not rest while a result has yet to come back") {
  const Replay replay(run_of_file("solutions/08-error-checking.cu", {}));
  REQUIRE(replay.launch_at(replay.opening_moment().call) == 0U);
  const ViewState state;
  for (const Shape& shape : draw_page(View(replay, state, dark_theme()), 1400, 800).shapes) {
    if (const auto* label = std::get_if<Label>(&shape)) CHECK_FALSE(label->text.starts_with("stale"));
  }
}

TEST_CASE("in a correct program, elements that the data did not choose are not missed") {
  for (const std::int64_t which : {7, 8}) {
    const Replay replay(images({{"which", which}, {"w", 20}, {"h", 10}}));
    const DrawnMap map(replay, {.main_buffer = "counts"});
    CHECK(map.says("not written"));
    CHECK_FALSE(map.says("missed"));
  }
}

TEST_CASE("an arc stays below its buffer's heading") {
  const Replay replay(matrices({{"which", 3}}));
  const DrawnMap map(replay, {.main_buffer = "A"}, {0, 0, 1400, 900});
  std::size_t arcs = 0;
  for (const Line& line : map.all<Line>()) {
    if (!line.control) continue;
    ++arcs;
    CHECK((line.from.y + line.to.y) / 4 + line.control->y / 2 >= map.grid("A").area.y - 4);
  }
  CHECK(arcs > 0);
}

TEST_CASE("an arc along a row stays clear of the numbers in the row above") {
  const Replay replay(run_of_file("kernels/grid-stride.cu", {{"blocks", 1}, {"threads", 4}}));
  const DrawnMap map(replay);
  const GridPlacement grid = map.grid("dy");
  std::size_t arcs = 0;
  for (const Line& line : map.all<Line>()) {
    if (!line.control || line.from.y != line.to.y || line.from.y < grid.area.y + grid.cell) continue;
    ++arcs;
    CHECK((line.from.y - line.control->y) / 2 <= 0.25 * grid.cell);
  }
  CHECK(arcs > 0);
}

TEST_CASE("with nothing chosen, Flow explains a scan's last element and not its first") {
  const Replay replay(run_of_file("solutions/27-scan.cu", {}));
  ViewState state = after_first(replay, "scan_inclusive");
  state.picture = Picture::flow;
  CHECK(DrawnMap(replay, state).says("What inclusive[15] was computed from"));
}

TEST_CASE("Flow's description says what each value was computed from, beginning with the result") {
  const Replay replay(run_of_file("solutions/27-scan.cu", {}));
  ViewState state = after_first(replay, "scan_inclusive");
  state.picture = Picture::flow;
  const std::vector<std::string> sentences = flow_sentences(View(replay, state, dark_theme()));
  REQUIRE(sentences.size() > 16);
  CHECK(sentences[0].starts_with("inclusive[15] = "));
  CHECK(contains(sentences[0], "was written by thread 15 of block 0, from "));
  CHECK(contains(sentences[1], "(after barrier "));
  CHECK(contains(sentences[1], " and "));
}

TEST_CASE("revealing an answer moves no cell") {
  const Replay outside(run_of_file("kernels/missing-guard.cu", {}));
  const Replay wrong(matrices({{"slip", 1}}));
  for (const Replay* replay : {&outside, &wrong}) {
    for (const Rect area : {pane, Rect{0, 0, 370, 290}}) {
      ViewState state;
      start_prediction(state, View(*replay, state, dark_theme()));
      const DrawnMap asked(*replay, state, area);
      reveal(state, asked.view);
      const DrawnMap answered(*replay, state, area);
      CHECK(std::ranges::equal(asked.drawing.grids, answered.drawing.grids, [](const auto& a, const auto& b) {
        return a.area.x == b.area.x && a.area.y == b.area.y && a.cell == b.cell && a.columns == b.columns;
      }));
    }
  }
}
