// A lesson and a program of the student's own, through the protocol.

#include "app/serve/client.hpp"
#include "support/installation.hpp"

namespace stridelab::web {
namespace {

Json canvas_called(const char* name) { return {{"name", name}, {"width", 800}, {"height", 500}}; }

Json all_canvases() {
  return {canvas_called("picture"), canvas_called("memory"), canvas_called("timeline"),
          canvas_called("thread")};
}

Json pressing(const std::string& id) { return {{"type", "press"}, {"id", id}}; }

bool says(const Json& part, std::string_view words) { return contains(part.dump(), words); }

/// Returns the name of the picture's target whose tooltip begins with `heading`, and leaves the pointer on
/// it.
std::string hover_over(Client& client, const std::string& index, const std::string& heading) {
  const Json hits = client.drawings["picture"]["hits"];
  for (const Json& hit : hits) {
    const std::string target = hit[4];
    if (!target.starts_with("cell") || !target.ends_with(" " + index)) continue;
    client.options["hover"] = {{"canvas", "picture"}, {"target", target}};
    client.poll();
    if (client.parts["tooltip"]["lines"][0].get<std::string>().starts_with(heading)) return target;
  }
  FAIL("The picture has no ", heading);
  return "";
}

/// Looks at the finished program in every way that the page can, while the solution is locked.
void study_example(Client& client) {
  client.settle(pressing("Show all controls"));
  REQUIRE(says(client.parts["picture"]["banners"], "The finished program draws this"));
  for (const char* picture : {"map", "flow", "warp", "speed", "roofline", "occupancy"}) {
    client.settle({{"type", "setPicture"}, {"picture", picture}});
    CHECK(client.drawings["picture"]["description"].size() > 1);
    std::map<std::string, std::string> one_of_each_kind;
    for (const Json& hit : client.drawings["picture"]["hits"])
      one_of_each_kind[std::string(split(hit[4].get_ref<const std::string&>(), ' ').front())] = hit[4];
    for (const auto& [kind, target] : one_of_each_kind) {
      client.options["hover"] = {{"canvas", "picture"}, {"target", target}};
      client.poll();
      CHECK(client.parts["tooltip"].is_object());
    }
  }
  client.options.erase("hover");
  client.settle({{"type", "setPicture"}, {"picture", "map"}});
  client.settle(pressing("Read the solution"));
}

}  // namespace

TEST_SUITE_BEGIN("programs");

TEST_CASE_FIXTURE(Served,
                  "strided-add goes from its chapter to seven ticks, and only then is its solution sent") {
  const std::string solution = read_text(installation::share_folder() / "solutions/05-strided-add.cu");
  client.options["canvases"] = {canvas_called("figure:0")};
  client.settle({{"type", "openLesson"}, {"id", "strided-add"}});
  REQUIRE(client.parts["status"]["screen"] == "chapter");
  CHECK(client.parts["chapter"]["exercise"].size() == 7);
  CHECK_FALSE(client.parts["chapter"]["definitions"].empty());
  CHECK_FALSE(client.drawings["figure:0"]["description"].empty());
  const Json slider = client.parts["figures"][0]["sliders"].at(0);
  client.received.clear();
  client.settle(
      {{"type", "setFigureSlider"}, {"figure", 0}, {"name", slider["name"]}, {"value", slider["most"]}});
  CHECK(contains(client.received, "\"shapes\""));
  CHECK_FALSE(contains(client.received, "\"kicker\""));

  client.options["canvases"] = all_canvases();
  client.settle({{"type", "showChapter"}, {"on", false}});
  CHECK_FALSE(says(client.parts["steps"], "each needs its own"));
  client.settle(client.parts["steps"]["steps"][0]["hint"]["command"]);
  CHECK(says(client.parts["steps"], "each needs its own"));
  study_example(client);
  client.type("#include \"" + (installation::share_folder() / "solutions/05-strided-add.cu").string() +
              "\"\nint main() {}\n");
  for (const char* line : {"sum[i] != x[i] + y[i]) right", "step over the whole grid", "cudaFree(dx)"})
    CHECK_FALSE(contains(client.received, line));

  client.type(solution);
  CHECK(client.parts["status"]["words"] == "7 of 7 steps pass");
  client.settle({{"type", "setSlider"}, {"name", "n"}, {"value", 1000}});
  const Json& description = client.drawings["picture"]["description"];
  CHECK(description.at(0) == "add<<<3, 8>>>, with 24 threads.");
  CHECK(description.at(1) == "dy has 1000 elements: 1000 written once.");
  CHECK(says(description, "reads dy[1], writes dy[1], reads dy[25]"));

  const std::string cell = hover_over(client, "57", "dy[57]");
  CHECK(says(client.parts["tooltip"], "1 × 8 + 1 = 9"));
  CHECK(client.parts["code"]["hoveredLine"] == 10);
  const Json choice{{"type", "choose"}, {"canvas", canvas_called("picture")}, {"target", cell}};
  CHECK(client.command(choice)["details"] == "thread");
  client.settle({{"type", "moveCell"}, {"canvas", canvas_called("picture")}, {"columns", 1}, {"rows", 0}});
  CHECK(client.drawings["picture"]["selection"].get<std::string>().starts_with("dy[58]"));
  client.settle(pressing("Quiz me"));
  CHECK_FALSE(says(client.drawings["picture"]["description"], "writes"));
  client.settle(pressing("Read the solution"));
  CHECK(client.parts["document"]["readOnly"] == true);
  CHECK(client.parts["document"]["text"] == solution);
}

TEST_CASE_FIXTURE(Served, "a program of the student's own is drawn, studied and exported") {
  client.options["canvases"] = all_canvases();
  client.settle({{"type", "newFile"}, {"template", "vector.cu"}, {"file", "mine"}});
  CHECK(client.parts["output"]["text"] == "99 squared is 9801\n");
  const Json whole = client.drawings["picture"]["shapes"];
  const Json grid = client.drawings["picture"]["grids"].at(0);
  Json zoom{{"type", "zoom"}, {"canvas", canvas_called("picture")}, {"factor", 3}};
  zoom.update({{"x", grid[0].get<double>() + 5}, {"y", grid[1].get<double>() + 5}});
  client.settle(zoom);
  CHECK(client.drawings["picture"]["shapes"] != whole);
  const Json before = client.drawings["timeline"]["selection"];
  client.settle({{"type", "stepTime"}, {"forwards", false}});
  CHECK(client.drawings["timeline"]["selection"] != before);
  // A target that the picture lacks, such as one from an earlier run, is ignored.
  client.settle({{"type", "choose"}, {"canvas", canvas_called("picture")}, {"target", "buffer 4000"}});

  client.settle({{"type", "setSlider"}, {"name", "blocks"}, {"value", 2}});
  CHECK(says(client.drawings["picture"]["description"], "64 written once and 36 missed"));
  CHECK(client.parts["details"]["findings"][0]["tone"] == "error");
  CHECK(client.command(client.parts["details"]["findings"][0]["actions"][0]["command"])["line"].is_number());
  client.settle(pressing("Reset"));
  client.settle({{"type", "setBreakpoint"}, {"line", 6}, {"condition", "i == 37"}});
  CHECK(client.parts["code"]["currentLine"] == 6);
  CHECK(says(client.call("explain", {{"name", "i"}, {"line", 6}}), "37"));
  CHECK(client.call("export", {{"format", "svg"}})["name"] == "mine.svg");
  client.settle({{"type", "sweep"}, {"axis", "blocks"}, {"from", 4}, {"to", 8}});
  CHECK(says(client.drawings["picture"]["description"], "At blocks = 8"));
  CHECK(client.call("export", {{"format", "csv"}})["mediaType"] == "text/csv");
}

TEST_CASE_FIXTURE(Served, "a file outside the workspace is not sent because a program includes it") {
  write_scratch_file(folder.path() / "outside.cuh", "// PRIVATE\n");
  client.edit("mine.cu", "#include \"../outside.cuh\"\nint main() {}\n", "");
  client.settle({{"type", "openFile"}, {"file", "mine.cu"}});
  CHECK(says(client.parts["picture"]["message"], "outside the workspace"));
  CHECK(client.parts["code"]["tabs"].size() == 1);
  client.settle(pressing("File/outside.cuh"));
  write_scratch_file(folder.path() / "outside.cuh", "#error PRIVATE\n");
  client.settle({{"type", "run"}});
  CHECK(client.parts["details"]["failedToCompile"] == true);
  CHECK_FALSE(contains(client.received, "PRIVATE"));
}

TEST_SUITE_END();

}  // namespace stridelab::web
