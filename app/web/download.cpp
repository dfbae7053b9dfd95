#include "web/download.hpp"

#include <fmt/ranges.h>

#include "export/markup.hpp"
#include "export/png.hpp"
#include "export/raster.hpp"
#include "export/svg.hpp"
#include "pictures/description.hpp"
#include "text/sweep_csv.hpp"
#include "web/canvas.hpp"
#include "web/lab.hpp"

namespace stridelab::web {
namespace {

/// Returns the canvas that the request names, or else the whole page of pictures, on its background.
Painting painting_to_export(const presentation::Screen& screen, const Json& request,
                            const views::Theme& theme) {
  if (request.contains("canvas")) {
    if (std::optional<Painting> one = paint(screen, Canvas(request.at("canvas")), theme)) {
      std::vector<views::Shape>& shapes = one->drawing.shapes;
      shapes.insert(shapes.begin(), views::Box{{0, 0, one->width, one->height}, theme.panel});
      return *std::move(one);
    }
  } else if (screen.view) {
    const views::ViewState still = screen.view->state.still();
    const views::ComparedView compared({screen.view->replay, still, theme}, screen.bench().other_run());
    const exports::PageSize size = screen.other_view ? exports::comparison_page_size : exports::PageSize{};
    return {.drawing = views::draw_page(compared.view(), size.width, size.height),
            .width = size.width,
            .height = size.height,
            .description = views::describe_picture(compared.view())};
  }
  throw Error("There is no picture to save yet.");
}

}  // namespace

Json download_json(const presentation::Screen& screen, const Json& request, const views::Theme& theme) {
  const auto format = request.at("format").get<std::string>();
  const auto& bench = screen.snapshot.workbench;
  const auto file = [&](const char* media_type, const std::string& bytes) {
    return Json{{"name", bench->subject.path.filename().replace_extension(format).string()},
                {"mediaType", media_type},
                {"base64", exports::base64(bytes)}};
  };
  if (format == "csv") {
    if (!bench || !bench->sweep) throw Error("There is no sweep to save.");
    return file("text/csv", sweep_csv(bench->sweep->range.axis, bench->sweep->series));
  }
  if (format != "svg" && format != "png") throw Refused(400, "The format must be svg, png or csv.");
  const Painting painting = painting_to_export(screen, request, theme);
  const exports::PageSize size{painting.width, painting.height};
  if (format == "svg") {
    return file("image/svg+xml", exports::to_svg(painting.drawing, size,
                                                 fmt::to_string(fmt::join(painting.description, " "))));
  }
  const exports::Image image = exports::rasterize(painting.drawing, size, 2);
  return file("image/png", exports::to_png(image.width, image.height, image.rgba));
}

}  // namespace stridelab::web
