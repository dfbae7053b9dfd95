#include "web/drawing_json.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "export/markup.hpp"
#include "replay/images.hpp"
#include "support/overloaded.hpp"

namespace stridelab::web {
namespace {

using namespace views;

std::string css_color(Color color) {
  return fmt::format("#{:02x}{:02x}{:02x}{:02x}", color.r, color.g, color.b, color.a);
}

/// Writes nested JSON arrays and objects. Each value is followed by a comma, which `close` takes back.
class DrawingWriter {
 public:
  std::string write(const Painting& painting, const Theme& theme) && {
    const Drawing& drawing = painting.drawing;
    out_ += '{';
    field("width", painting.width);
    field("height", painting.height);
    field("background", css_color(theme.panel));
    field("selection", painting.selection);
    list("description", painting.description, [this](const std::string& words) { value(words); });
    list("shapes", drawing.shapes,
         [this](const Shape& shape) { std::visit([this](const auto& one) { this->shape(one); }, shape); });
    list("hits", drawing.hits, [&](const Hit& hit) {
      tuple(hit.rect, Plain{target_name(hit.target, painting.is_other_side(hit))});
    });
    list("grids", drawing.grids, [this](const GridPlacement& grid) { tuple(grid.area); });
    list("colors", colors_, [this](Color color) { value(Plain{css_color(color)}); });
    out_.back() = '}';
    return std::move(out_);
  }

 private:
  /// A string of the lab's own, which needs no escaping.
  struct Plain {
    std::string_view text;
  };

  void shape(const Box& box) {
    tuple(Plain{"box"}, box.rect, box.fill, box.radius, box.stroke, box.stroke_width, box.dashed);
  }
  void shape(const Label& label) {
    constexpr std::array fonts{"regular", "bold", "mono"};
    constexpr std::array aligns{"left", "center", "right"};
    tuple(Plain{"label"}, label.at, label.text, label.color, label.size,
          Plain{fonts.at(static_cast<std::size_t>(label.font))},
          Plain{aligns.at(static_cast<std::size_t>(label.align))});
  }
  void shape(const Line& line) {
    line.control ? tuple(Plain{"arc"}, line.from, line.to, line.color, line.width, *line.control)
                 : tuple(Plain{"line"}, line.from, line.to, line.color, line.width);
  }
  void shape(const Triangle& triangle) {
    tuple(Plain{"triangle"}, triangle.a, triangle.b, triangle.c, triangle.fill);
  }
  void shape(const Bitmap& bitmap) {
    const Pixels& pixels = *bitmap.pixels;
    tuple(Plain{"bitmap"}, bitmap.rect, pixels.width, pixels.height,
          Plain{exports::base64({reinterpret_cast<const char*>(pixels.rgba.data()), pixels.rgba.size()})});
  }

  void value(int number) { fmt::format_to(std::back_inserter(out_), "{},", number); }
  /// A hundredth of a pixel is finer than any screen shows.
  void value(float length) {
    fmt::format_to(std::back_inserter(out_), "{},",
                   std::isfinite(length) ? std::round(double{length} * 100) / 100 : 0);
  }
  void value(bool truth) { out_ += truth ? "true," : "false,"; }
  void value(Plain plain) { out_.append("\"").append(plain.text).append("\","); }
  void value(const std::string& text) {
    out_.append(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) += ',';
  }
  void value(Point point) {
    value(point.x);
    value(point.y);
  }
  void value(const Rect& rect) {
    for (const float length : {rect.x, rect.y, rect.width, rect.height}) value(length);
  }
  void value(Color color) {
    if (!color.visible()) return value(-1);
    const auto [place, is_new] = places_.try_emplace(std::bit_cast<std::uint32_t>(color), colors_.size());
    if (is_new) colors_.push_back(color);
    value(place->second);
  }

  void close() {
    if (out_.back() == ',') out_.pop_back();
    out_ += "],";
  }
  void tuple(const auto&... values) {
    out_ += '[';
    (value(values), ...);
    close();
  }
  void field(std::string_view name, const auto& one) {
    out_.append("\"").append(name).append("\":");
    value(one);
  }
  void list(std::string_view name, const auto& items, const auto& add) {
    out_.append("\"").append(name).append("\":[");
    for (const auto& item : items) add(item);
    close();
  }

  std::string out_;
  std::vector<Color> colors_;
  std::unordered_map<std::uint32_t, int> places_;
};

}  // namespace

std::string target_name(const Target& target, bool in_comparison) {
  const auto name = [&](std::string_view kind, auto... numbers) {
    std::string words = (in_comparison ? "other " : "") + std::string(kind);
    (words.append(" ").append(std::to_string(numbers)), ...);
    return words;
  };
  return std::visit(
      Overloaded{[&](Cell cell) { return name("cell", cell.buffer, cell.index); },
                 [&](ThreadId thread) { return name("thread", thread.block, thread.thread); },
                 [&](BlockTarget block) { return name("block", block.block); },
                 [&](BufferTarget buffer) { return name("buffer", buffer.buffer); },
                 [&](SliceTarget slice) { return name("slice", slice.buffer, slice.slice); },
                 [&](AccessTarget access) { return name("access", access.access); },
                 [&](Moment moment) { return name("moment", moment.call, moment.steps); },
                 [&](Resource resource) { return name("resource", static_cast<int>(resource)); },
                 [&](SourceLine line) { return name("line", line.file, line.line); },
                 [&](RowsTarget rows) { return name("rows", rows.first); },
                 [&](LargerRunTarget) { return name("larger run"); }},
      target);
}

std::string drawing_json(const Painting& painting, const Theme& theme) {
  return DrawingWriter().write(painting, theme);
}

}  // namespace stridelab::web
