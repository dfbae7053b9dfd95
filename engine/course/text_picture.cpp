#include "course/text_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace stridelab {
namespace {

constexpr std::size_t most_rows = 12;

struct Cell {
  std::optional<ThreadId> writer;
  bool shared = false;
};

const Launch* opening_launch(const Recording& recording, const OpeningView& view) {
  const auto named = std::ranges::find(recording.launches, view.kernel, &Launch::kernel);
  if (named != recording.launches.end()) return &*named;
  return recording.launches.empty() ? nullptr : &recording.launches.front();
}

std::optional<BufferId> most_written(const Recording& recording, const Launch& launch) {
  const auto writes = [&](const BufferUse& use) {
    const Space space = recording.buffers[use.buffer].space;
    return space == Space::shared || space == Space::local ? 0 : use.writes + use.atomics;
  };
  const auto most = std::ranges::max_element(launch.uses, {}, writes);
  if (most == launch.uses.end() || writes(*most) == 0) return std::nullopt;
  return most->buffer;
}

std::vector<Cell> cells_of(const Launch& launch, BufferId id, const Buffer& buffer, std::size_t count) {
  std::vector<Cell> cells(count);
  for (const TracedAccess& access : launch.trace.accesses) {
    if (access.buffer != id || access.op == Op::read) continue;
    for_each_lane(access.lanes & ~access.outside, [&](std::uint32_t lane) {
      const auto index = static_cast<std::size_t>(buffer.index_of(launch.trace.at(access.offsets, lane)));
      if (index >= count) return;
      Cell& cell = cells[index];
      cell.shared = cell.shared || (cell.writer && cell.writer != access.warp.thread(lane));
      cell.writer = access.warp.thread(lane);
    });
  }
  return cells;
}

std::string label(const Cell& cell, std::size_t width, TerminalStyle style) {
  if (!cell.writer || cell.shared) return fmt::format("{:>{}}", cell.shared ? "many" : "-", width);
  constexpr std::array colours = {36, 33, 35, 32, 34};
  std::string text =
      fmt::format("{:>{}}", fmt::format("{}.{}", cell.writer->block, cell.writer->thread), width);
  return style.color ? fmt::format("\033[{}m{}\033[0m", colours.at(cell.writer->block % colours.size()), text)
                     : text;
}

}  // namespace

std::string text_picture(const Recording& recording, const OpeningView& view, TerminalStyle style) {
  const Launch* launch = opening_launch(recording, view);
  const std::optional<BufferId> id = launch == nullptr ? std::nullopt : most_written(recording, *launch);
  if (!id) return "  No kernel writes anything, so there is no map.\n";
  const Buffer& buffer = recording.buffers[*id];

  const std::size_t width = std::max<std::size_t>(
      fmt::formatted_size(" {}.{}", launch->grid.count() - 1, launch->block.count() - 1), 5);
  const std::size_t fit = std::max<std::size_t>(std::max(style.columns - 8, 0) / width, 1);
  const auto row_length = std::ranges::find(recording.parameters, view.columns, &Parameter::name);
  const bool has_rows = row_length != recording.parameters.end() && row_length->value > 0 &&
                        std::cmp_less_equal(row_length->value, fit);
  const std::size_t columns = has_rows ? row_length->value : std::bit_floor(fit);
  const std::vector<Cell> cells =
      cells_of(*launch, *id, buffer, std::min(buffer.elements(), columns * most_rows));

  std::string text = fmt::format("  {} in {}, each element as the block.thread that wrote it:\n", buffer.name,
                                 spelling(*launch));
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (index % columns == 0) text += fmt::format("\n{:5} |", index);
    text += label(cells[index], width, style);
  }
  if (cells.size() < buffer.elements())
    text += fmt::format("\n        and {} more", buffer.elements() - cells.size());
  return text + "\n";
}

}  // namespace stridelab
