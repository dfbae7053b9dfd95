#include "pictures/library_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pictures/picture_parts.hpp"
#include "support/words.hpp"

namespace stridelab::views {
namespace {

constexpr float operand_title_height = 20;
constexpr float operand_gap = 8;
constexpr float largest_element = 34;
/// With less room than this for each element, only bands of columns are drawn.
constexpr float smallest_element = 7;
constexpr std::uint64_t most_bands = 48;

struct MatrixPlace {
  std::uint64_t row = 0;
  std::uint64_t column = 0;
};

/// An operand's elements, counted in its own type from the start of its buffer.
class OperandLayout {
 public:
  OperandLayout(const LibraryOperand& operand, const Buffer& buffer)
      : operand_(operand), room_(static_cast<std::int64_t>(buffer.bytes / operand.type.size)) {}

  std::int64_t room() const { return room_; }
  bool is_inside(std::int64_t index) const { return index >= 0 && index < room_; }
  std::int64_t index_of(MatrixPlace place) const {
    return operand_.offset_of(place.row, place.column) / std::int64_t{operand_.type.size};
  }
  std::int64_t first() const {
    return std::min(index_of({}), index_of({operand_.rows - 1, operand_.columns - 1}));
  }
  std::int64_t last() const {
    return std::max(index_of({}), index_of({operand_.rows - 1, operand_.columns - 1}));
  }

  /// A matrix is stored as runs of neighbouring elements, which are its columns unless it is stored by rows.
  bool runs_are_rows() const { return operand_.is_matrix && operand_.row_step != 1; }
  std::uint64_t runs() const { return runs_are_rows() ? operand_.rows : operand_.columns; }
  std::uint64_t run_length() const { return runs_are_rows() ? operand_.columns : operand_.rows; }
  std::uint64_t run_of(MatrixPlace place) const { return runs_are_rows() ? place.row : place.column; }
  MatrixPlace place_in(std::uint64_t run, std::uint64_t along) const {
    return runs_are_rows() ? MatrixPlace{run, along} : MatrixPlace{along, run};
  }

  /// The element at an index, if there is one. Where runs overlap, it is that of the latest.
  std::optional<MatrixPlace> place_at(std::int64_t index) const {
    const std::int64_t distance = index - index_of({});
    const std::int64_t step =
        operand_.is_matrix && !runs_are_rows() ? operand_.column_step : operand_.row_step;
    if (step == 0 || distance / step < 0) return distance == 0 ? std::optional(MatrixPlace{}) : std::nullopt;
    const auto steps = static_cast<std::uint64_t>(distance / step);
    if (!operand_.is_matrix)
      return distance % step == 0 && steps < operand_.rows ? std::optional(MatrixPlace{steps}) : std::nullopt;
    const std::uint64_t run = std::min(steps, runs() - 1);
    const auto along = static_cast<std::uint64_t>(distance - static_cast<std::int64_t>(run) * step);
    return along < run_length() ? std::optional(place_in(run, along)) : std::nullopt;
  }

 private:
  const LibraryOperand& operand_;
  std::int64_t room_;
};

/// What an element of an operand holds at the view's moment, or once the call has ended if that is earlier.
std::string element_text(const View& view, const LibraryOperand& operand, std::int64_t index) {
  if (view.recording.buffers[operand.buffer].type.size != operand.type.size) return "";
  const Moment moment{std::min(view.moment.call, view.library->call)};
  return view.replay.value({operand.buffer, index}, moment).text(operand.type);
}

class OperandPicture {
 public:
  OperandPicture(Drawing& drawing, const View& view, const LibraryOperand& operand)
      : drawing_(drawing),
        view_(view),
        operand_(operand),
        buffer_(view.recording.buffers[operand.buffer]),
        layout_(operand, buffer_) {}

  void draw(Rect area) {
    const Rect title = area.cut_top(operand_title_height);
    drawing_.text_line(title, {operand_words(view_.recording, operand_), operand_.name}, view_.theme.text,
                       13);
    drawing_.hits.push_back({title, BufferTarget{operand_.buffer}});
    if (area.height < smallest_element) return;
    if (operand_.is_matrix) {
      draw_grid(area.cut_left(area.width * 0.3F));
      area.cut_left(16);
    }
    draw_buffer(area);
  }

 private:
  Color run_color(std::uint64_t run) const { return view_.theme.category(run); }

  void draw_element(const Rect& rect, std::int64_t index, std::optional<MatrixPlace> place) {
    const Theme& theme = view_.theme;
    const Rect face = with_gap(rect);
    const Cell cell{operand_.buffer, buffer_.index_of(index * operand_.type.size)};
    if (layout_.is_inside(index)) {
      const Color fill = place ? run_color(layout_.run_of(*place)) : theme.raised;
      drawing_.add(Box{face, fill, corner_radius(face)});
      if (rect.width >= 14)
        drawing_.text_inside(face, element_text(view_, operand_, index), place ? ink_on(fill) : theme.muted,
                             12);
    } else if (place) {
      mark_outside(drawing_, theme, face);
    } else {
      return drawing_.add(Box{face, {}, corner_radius(face), theme.border, 1, true});
    }
    drawing_.hits.push_back({rect, cell});
    if (view_.state.cell == cell) drawing_.add(Box{face, {}, corner_radius(face), theme.text, 2.5F});
  }

  /// Calls `draw` with each of a few bands of runs that together cover the matrix.
  void for_each_band(const auto& draw) const {
    const std::uint64_t bands = std::min(layout_.runs(), most_bands);
    for (std::uint64_t band = 0; band < bands; ++band)
      draw(band, band * layout_.runs() / bands, (band + 1) * layout_.runs() / bands);
  }

  /// The width that a cell needs for the longest of the matrix's values. A large matrix shows none.
  float width_of_values() const {
    constexpr std::uint64_t most_labelled = 256;
    const std::uint64_t count = operand_.rows * operand_.columns;
    float width = 0;
    for (std::uint64_t i = 0; i < count && count <= most_labelled; ++i) {
      const std::int64_t index = layout_.index_of({i % operand_.rows, i / operand_.rows});
      if (layout_.is_inside(index))
        width = std::max(width, text_width(element_text(view_, operand_, index), 12, Font::mono) + 8);
    }
    return width;
  }

  void draw_grid(const Rect& area) {
    const float side =
        std::min({largest_element, area.width / operand_.columns, area.height / operand_.rows});
    if (side >= smallest_element) {
      const float width = std::clamp(width_of_values(), side, std::max(side, area.width / operand_.columns));
      for (std::uint64_t i = 0; i < operand_.rows * operand_.columns; ++i) {
        const MatrixPlace place{i % operand_.rows, i / operand_.rows};
        draw_element({area.x + place.column * width, area.y + place.row * side, width, side},
                     layout_.index_of(place), place);
      }
      return;
    }
    const Rect whole{area.x, area.y, std::max(side * operand_.columns, 4.0F),
                     std::max(side * operand_.rows, 4.0F)};
    for_each_band([&](std::uint64_t band, std::uint64_t begin, std::uint64_t end) {
      const float from = static_cast<float>(begin) / layout_.runs();
      const float share = static_cast<float>(end - begin) / layout_.runs();
      const Rect rect = layout_.runs_are_rows()
                            ? Rect{whole.x, whole.y + from * whole.height, whole.width, share * whole.height}
                            : Rect{whole.x + from * whole.width, whole.y, share * whole.width, whole.height};
      const bool fits =
          layout_.is_inside(layout_.index_of(layout_.place_in(end - 1, layout_.run_length() - 1)));
      drawing_.add(Box{rect, fits ? run_color(band) : view_.theme.bad});
    });
  }

  void draw_buffer(Rect area) {
    const std::int64_t begin = std::min<std::int64_t>(layout_.first(), 0);
    const std::int64_t count = std::max(layout_.room(), layout_.last() + 1) - begin;
    // One line reads most easily as memory, so the elements wrap only if their values would not fit.
    float side = std::min({largest_element, area.height, std::max(area.width / count, 22.0F)});
    const auto across = [&] {
      return std::max<std::int64_t>(static_cast<std::int64_t>(area.width / side + 0.01F), 1);
    };
    const auto lines = [&] { return (count - 1) / across() + 1; };
    while (side >= smallest_element && lines() * side > area.height) side -= 1;
    if (side < smallest_element) return draw_bar(area.cut_top(std::min(area.height, 40.0F)), begin, count);
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t line = i / across();
      draw_element({area.x + (i % across()) * side, area.y + line * side, side, side}, begin + i,
                   layout_.place_at(begin + i));
    }
  }

  /// Draws a buffer that is too long for its elements to be told apart.
  void draw_bar(Rect area, std::int64_t begin, std::int64_t count) {
    const Theme& theme = view_.theme;
    if (area.height > 30) {
      drawing_.text_line(area.cut_bottom(16),
                         {fmt::format("{}: {}", buffer_.name, counted(layout_.room(), "element"))},
                         theme.muted, 11.5F);
    }
    const auto stretch = [&](std::int64_t from, std::int64_t to) {
      const double pitch = static_cast<double>(area.width) / count;
      return Rect{area.x + static_cast<float>((from - begin) * pitch), area.y,
                  std::max(static_cast<float>((to - from) * pitch), 1.0F), area.height};
    };
    drawing_.add(Box{stretch(0, layout_.room()), theme.raised});
    for_each_band([&](std::uint64_t band, std::uint64_t first, std::uint64_t end) {
      const auto [from, to] =
          std::minmax({layout_.index_of(layout_.place_in(first, 0)),
                       layout_.index_of(layout_.place_in(end - 1, layout_.run_length() - 1))});
      drawing_.add(Box{stretch(from, to + 1), run_color(band)});
    });
    if (begin < 0) drawing_.add(Box{stretch(begin, 0), theme.bad});
    if (begin + count > layout_.room()) drawing_.add(Box{stretch(layout_.room(), begin + count), theme.bad});
  }

  Drawing& drawing_;
  const View& view_;
  const LibraryOperand& operand_;
  const Buffer& buffer_;
  OperandLayout layout_;
};

void draw_library_heading(Drawing& drawing, const View& view, Rect& area) {
  const Call& call = view.recording.calls[view.library->call];
  const std::string what =
      call.succeeded() ? ": " + view.library->formula : " was refused with " + call.error;
  drawing.text_line(area.cut_top(24), {call.function + what},
                    call.succeeded() ? view.theme.text : view.theme.bad, 15, Font::bold);
  const auto& operands = view.library->operands;
  const auto matrix = std::ranges::find(operands, true, &LibraryOperand::is_matrix);
  if (matrix == operands.end() || area.height < 160) return;
  const char* run = matrix->row_step == 1 ? "column" : "row";
  drawing.text_line(
      area.cut_bottom(16),
      {fmt::format("Left: each matrix as cuBLAS sees it. Right: its buffer, in order. A colour is a {}, or a "
                   "band of them.",
                   run),
       "Left: as cuBLAS sees it. Right: its buffer, in order.", "Left: the matrix. Right: its buffer."},
      view.theme.muted, 11.5F);
}

}  // namespace

std::string operand_words(const Recording& recording, const LibraryOperand& operand) {
  std::string words =
      fmt::format("{} {} {}", operand.name, operand.is_matrix ? "is" : "has", size_words(operand));
  const std::int64_t step =
      operand.is_matrix && operand.row_step == 1 ? operand.column_step : operand.row_step;
  if (operand.is_matrix || step != 1) words += fmt::format(", with {} = {}", operand.step_name, step);
  const char* use = operand.is_read ? (operand.is_written ? "is updated in" : "is read from")
                                    : (operand.is_written ? "is written to" : "lies in");
  return fmt::format("{}, and {} {}", words, use, recording.buffers[operand.buffer].name);
}

void draw_library_call(Drawing& drawing, const View& view, Rect area) {
  draw_library_heading(drawing, view, area);
  const auto& operands = view.library->operands;
  if (operands.empty()) {
    return draw_notice(drawing, view.theme, area, "There is nothing to draw",
                       "The call was given no array in device memory.");
  }
  // A matrix gets room for its rows, as far as they can be told apart, and a vector for one or two lines.
  const auto lines = [](const LibraryOperand& one) {
    return one.is_matrix ? std::clamp<float>(one.rows, 2, 8) : 1.5F;
  };
  float total = 0;
  for (const LibraryOperand& operand : operands) total += lines(operand);
  const float room = area.height - operands.size() * (operand_title_height + operand_gap);
  const float pitch = std::clamp(room / total, 0.0F, largest_element);
  for (const LibraryOperand& operand : operands) {
    area.cut_top(operand_gap);
    if (area.height < operand_title_height - 1) break;
    OperandPicture(drawing, view, operand).draw(area.cut_top(operand_title_height + lines(operand) * pitch));
  }
}

std::vector<std::string> describe_library_cell(const View& view, Cell cell) {
  const Buffer& buffer = view.recording.buffers[cell.buffer];
  std::vector<std::string> lines{buffer.element_name(cell.index)};
  for (const LibraryOperand& operand : view.library->operands) {
    if (operand.buffer != cell.buffer) continue;
    const std::int64_t index = cell.index * buffer.type.size / operand.type.size;
    if (const std::string text = element_text(view, operand, index); lines.size() == 1 && !text.empty())
      lines[0] = buffer.element_name(cell.index) + "   " + text;
    const std::optional<MatrixPlace> place = OperandLayout(operand, buffer).place_at(index);
    if (!place) continue;
    lines.push_back(operand.is_matrix
                        ? fmt::format("Row {}, column {} of {}", place->row, place->column, operand.name)
                        : fmt::format("Element {} of {}", place->row, operand.name));
  }
  if (cell.index < 0 || static_cast<std::uint64_t>(cell.index) >= buffer.elements())
    lines.push_back(
        fmt::format("Out of bounds: {} has {}", buffer.name, counted(buffer.elements(), "element")));
  return lines;
}

}  // namespace stridelab::views
