#include "text/json_report.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "replay/block_schedule.hpp"
#include "support/text.hpp"
#include "text/hardware_report.hpp"

namespace stridelab {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

template <class Triple>
Json triple(Triple value) {
  return Json::array({value.x, value.y, value.z});
}

void add_line(Json& object, const Recording& recording, SourceLine line) {
  const bool known = line.known() && line.file < recording.sources.size();
  object["file"] = known ? Json(recording.sources[line.file].path) : Json();
  object["line"] = known ? Json(line.line) : Json();
}

void add_thread(Json& object, const std::string& prefix, const Launch* launch,
                std::optional<ThreadId> thread) {
  const bool known = launch != nullptr && thread;
  object[prefix + "block"] = known ? triple(launch->grid.at(thread->block)) : Json();
  object[prefix + "thread"] = known ? triple(launch->block.at(thread->thread)) : Json();
}

Json finding_json(const Recording& recording, const Finding& finding) {
  Json object;
  object["kind"] = to_string(finding.kind);
  object["severity"] = to_string(finding.severity);
  object["title"] = finding.title;
  object["message"] = finding.message();
  add_line(object, recording, finding.line);
  object["related_lines"] = Json::array();
  object["related_files"] = Json::array();
  for (const SourceLine line : finding.related_lines) {
    object["related_lines"].push_back(line.line);
    object["related_files"].push_back(recording.sources.at(line.file).path);
  }
  object["buffer"] = finding.buffer ? Json(recording.buffers.at(*finding.buffer).name) : Json();
  object["related_buffers"] = Json::array();
  for (const BufferId buffer : finding.related_buffers) {
    object["related_buffers"].push_back(recording.buffers.at(buffer).name);
  }
  object["index"] = finding.index ? Json(*finding.index) : Json();
  object["launch"] = finding.launch ? Json(*finding.launch) : Json();
  const Launch* launch = finding.launch ? &recording.launches.at(*finding.launch) : nullptr;
  add_thread(object, "", launch, finding.thread);
  add_thread(object, "other_", launch, finding.other_thread);
  object["count"] = finding.count;
  return object;
}

Json counters_json(const Counters& counters, bool with_zeros) {
  Json object = Json::object();
  for (const CounterField& field : counter_fields) {
    if (with_zeros || counters.*field.value != 0) object[std::string(field.name)] = counters.*field.value;
  }
  return object;
}

Json use_json(const Recording& recording, const BufferUse& use) {
  const Buffer& buffer = recording.buffers.at(use.buffer);
  return {{"buffer", buffer.name}, {"space", to_string(buffer.space)}, {"reads", use.reads},
          {"writes", use.writes},  {"atomics", use.atomics},           {"out_of_bounds", use.outside}};
}

Json timing_json(const std::optional<MeasuredTime>& time) {
  if (!time) return {};
  return {{"median_ms", time->median_ms},
          {"fastest_ms", time->fastest_ms},
          {"slowest_ms", time->slowest_ms},
          {"repeats", time->repeats},
          {"bytes", time->bytes},
          {"gb_per_s", time->gb_per_s()},
          {"peak_gb_per_s", time->peak_gb_per_s > 0 ? Json(time->peak_gb_per_s) : Json()}};
}

Json hardware_json(const HardwareRun& run) {
  const auto if_known = [&](auto figure) { return run.registers > 0 ? Json(figure) : Json(); };
  return {{"multiprocessors", run.multiprocessors},
          {"multiprocessors_used", views::BlockSchedule(run).multiprocessors.size()},
          {"limits",
           {{"threads", run.limits.threads},
            {"blocks", run.limits.blocks},
            {"registers", run.limits.registers},
            {"shared_bytes", run.limits.shared_bytes}}},
          {"shared_bytes", run.shared_bytes},
          {"registers", if_known(run.registers)},
          {"blocks_per_multiprocessor", if_known(run.blocks_per_multiprocessor)},
          {"occupancy", if_known(run.occupancy)},
          {"checked_ms", run.checked_ms},
          {"timing", timing_json(run.timing)},
          {"why_untimed", run.why_untimed.empty() ? Json() : Json(run.why_untimed)}};
}

Json times_json(const LaunchEstimate& estimate) {
  constexpr std::array resources = {"launch_overhead", "block_starts", "issue_slots",   "arithmetic",
                                    "l1_and_shared",   "l2",           "device_memory", "latency",
                                    "atomics",         "bus"};
  static_assert(resources.size() == resource_count);
  Json object{{"ms", estimate.ms}, {"limit", resources.at(static_cast<std::size_t>(estimate.limit))}};
  for (std::size_t i = 0; i < resource_count; ++i)
    object["alone_ms"][resources.at(i)] = estimate.alone_ms.at(i);
  object["flops"] = estimate.flops;
  if (estimate.tensor_peak_flops > 0) object["tensor_peak_flops"] = estimate.tensor_peak_flops;
  object["requested_bytes"] = estimate.requested_bytes;
  object["device_memory_bytes"] = estimate.device_memory_bytes;
  return object;
}

Json estimate_json(const Recording& recording, const LaunchEstimate& estimate) {
  constexpr std::array occupancy_limits = {"warps", "blocks", "registers", "shared_memory"};
  Json object = times_json(estimate);
  const LaunchOccupancy& occupancy = estimate.occupancy;
  object["occupancy"] = {{"registers", occupancy.registers_per_thread},
                         {"shared_bytes", occupancy.shared_bytes_per_block},
                         {"blocks_per_multiprocessor", occupancy.blocks_per_multiprocessor},
                         {"limit", occupancy_limits.at(static_cast<std::size_t>(occupancy.limit))}};
  const SpeedAdvice& advice = estimate.advice;
  object["advice"] = {{"message", advice.text},
                      {"improved_ms", advice.improved_ms ? Json(*advice.improved_ms) : Json()}};
  add_line(object["advice"], recording, advice.line);
  return object;
}

Json copy_json(const Recording& recording, const Call* call) {
  Json object;
  object["function"] = call->function;
  add_line(object, recording, call->line);
  object["source"] = recording.buffers.at(call->source->buffer).name;
  object["target"] = recording.buffers.at(call->target->buffer).name;
  object["timing"] = timing_json(call->timing);
  return object;
}

Json origin_json(const Recording& recording, const CallOrigin& origin) {
  constexpr std::array streams = {"block", "thread", "named", "fire-and-forget", "tail"};
  Json object{{"launch", origin.launch}};
  add_thread(object, "", &recording.launches.at(origin.launch), origin.thread);
  object["stream"] = streams.at(static_cast<std::size_t>(origin.stream));
  return object;
}

Json launch_json(const Recording& recording, const Launch& launch) {
  const Call& call = recording.calls.at(launch.call);
  Json object;
  object["kernel"] = launch.kernel;
  object["grid"] = triple(launch.grid);
  object["block"] = triple(launch.block);
  object["dynamic_shared_bytes"] = launch.dynamic_shared_bytes;
  add_line(object, recording, call.line);
  object["stream"] = call.stream;
  object["parent"] = call.origin ? origin_json(recording, *call.origin) : Json();
  object["error"] = call.succeeded() ? Json() : Json(call.error);
  object["in_library"] = launch.in_library;
  object["overridden"] = launch.overridden;
  object["counters"] = counters_json(launch.counters, true);
  object["lines"] = Json::array();
  for (const LineCounters& line : launch.lines) {
    Json entry;
    add_line(entry, recording, line.line);
    entry["counters"] = counters_json(line.counters, false);
    object["lines"].push_back(std::move(entry));
  }
  object["buffers"] = Json::array();
  for (const BufferUse& use : launch.uses) object["buffers"].push_back(use_json(recording, use));
  object["hardware"] = launch.hardware ? hardware_json(*launch.hardware) : Json();
  object["estimate"] = launch.estimate ? estimate_json(recording, *launch.estimate) : Json();
  return object;
}

Json operand_json(const Recording& recording, const LibraryOperand& operand) {
  return {{"name", operand.name},         {"buffer", recording.buffers.at(operand.buffer).name},
          {"offset", operand.offset},     {"type", operand.type.name},
          {"rows", operand.rows},         {"columns", operand.columns},
          {"row_step", operand.row_step}, {"column_step", operand.column_step},
          {"batch", operand.batch},       {"transposed", operand.is_transposed},
          {"read", operand.is_read},      {"written", operand.is_written}};
}

Json library_call_json(const Recording& recording, const LibraryCall& work) {
  const Call& call = recording.calls.at(work.call);
  Json object{{"function", call.function}, {"formula", work.formula}};
  add_line(object, recording, call.line);
  object["stream"] = call.stream;
  object["error"] = call.succeeded() ? Json() : Json(call.error);
  object["operands"] = Json::array();
  for (const LibraryOperand& operand : work.operands)
    object["operands"].push_back(operand_json(recording, operand));
  object["estimate"] = work.estimate ? times_json(*work.estimate) : Json();
  return object;
}

Json program_json(const Recording& recording) {
  constexpr std::array endings = {"exited", "crashed", "stopped", "cancelled"};
  Json object{
      {"exit_code", recording.exit_code}, {"ending", endings.at(static_cast<std::size_t>(recording.ending))},
      {"device", recording.device},       {"optimized", recording.optimized},
      {"seed", recording.seed},           {"parameters", Json::object()}};
  object["build"] = recording.build_command.empty() ? Json() : Json(recording.build_command);
  object["card"] = recording.card.name.empty() ? Json() : Json(recording.card.name);
  for (const Parameter& parameter : recording.parameters)
    object["parameters"][parameter.name] = parameter.value;
  return object;
}

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Appends a JSON array with one item on each line. Items are converted one at a time, so that a run with a
/// million launches never needs one huge JSON tree.
template <class Item, class Convert>
void append_list(std::string& text, const Recording& recording, const std::vector<Item>& items,
                 Convert convert) {
  text += '[';
  for (const Item& item : items) {
    text += &item == items.data() ? "\n  " : ",\n  ";
    text += compact(convert(recording, item));
  }
  text += ']';
}

bool is_json_report(const std::filesystem::path& file) {
  const std::string start = first_bytes(file);
  return start.starts_with("{\"format\":") && contains(start, ",\n \"program\":{");
}

}  // namespace

const FileKind json_report_kind{"a JSON report", is_json_report};

std::string json_report(const Recording& recording) {
  std::string text = "{\"format\":" + std::to_string(format_version);
  text += ",\n \"program\":" + compact(program_json(recording));
  text += ",\n \"findings\":";
  append_list(text, recording, recording.findings, finding_json);
  text += ",\n \"launches\":";
  append_list(text, recording, recording.launches, launch_json);
  std::vector<const Call*> copies;
  for (const Call& call : recording.calls) {
    if (is_timed_copy(call)) copies.push_back(&call);
  }
  text += ",\n \"timed_copies\":";
  append_list(text, recording, copies, copy_json);
  text += ",\n \"library_calls\":";
  append_list(text, recording, recording.library_calls, library_call_json);
  text += "}\n";
  return text;
}

}  // namespace stridelab
