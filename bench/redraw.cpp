// Does what the window does when a slider moves or a file is saved, short of painting: compiles or finds the
// program, runs it with full detail, and builds the picture. Usage: redraw FILE.cu N TIMES
#include <cstdio>
#include <exception>
#include <string>

#include "compile/compiler.hpp"
#include "runtime/run.hpp"
#include "support/error.hpp"
#include "views/views.hpp"

using namespace stridelab;

namespace {

void redraw(const Program& program, std::int64_t n) {
  RunOptions options;
  options.parameters = {{"n", n}, {"blocks", (n + 4095) / 4096}, {"threads", 256}};
  const views::Replay replay(run_program(program, options));
  views::ViewState state;
  state.moment = replay.opening_moment();
  const views::Theme theme = views::dark_theme();
  const views::Drawing drawing = views::draw_page(views::View(replay, state, theme), 1600, 1000);
  if (replay.recording().launches.empty() || drawing.shapes.empty()) throw Error("There was nothing to draw");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw Error("Usage: redraw FILE.cu N TIMES");
    const Compilation compilation = compile({.files = {argv[1]}});
    if (!compilation.program) throw Error(compilation.log);
    for (int left = std::stoi(argv[3]); left > 0; --left) redraw(*compilation.program, std::stoll(argv[2]));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
