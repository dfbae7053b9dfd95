#include "runtime/library_work.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/phrases.hpp"
#include "analysis/poison.hpp"
#include "runtime/allocations.hpp"
#include "runtime/library_findings.hpp"
#include "runtime/work.hpp"

namespace stridelab::runtime {
namespace {

using Use = LibraryRun::Use;

bool is_read(Use use) { return use == Use::read || use == Use::update; }
bool is_written(Use use) { return use == Use::write || use == Use::update; }

std::int64_t bytes_in_element(const Matrix& matrix) { return libraries::element_type(matrix.type).size; }

/// Whether an operand spans so much that its offsets might overflow. No allocation is nearly so large.
bool is_impossibly_large(const Operand& operand) {
  constexpr double most_elements = 0x1p40;
  const auto span = [](std::int64_t count, std::int64_t step) {
    return static_cast<double>(count) * std::max(std::abs(static_cast<double>(step)), 1.0);
  };
  const Matrix& shape = operand.shape;
  return span(shape.rows, shape.row_step) + span(shape.columns, shape.column_step) +
             span(operand.batch - 1, operand.batch_step) >
         most_elements;
}

/// Adds the bytes of a matrix that lie within its memory. If `finds_overlap` is set, it returns the first of
/// them that was in the set already.
std::optional<std::uint64_t> insert_bytes(Matrix matrix, ByteSet& bytes, bool finds_overlap) {
  std::optional<std::uint64_t> overlap;
  if (matrix.row_step != 1 && matrix.column_step == 1 && matrix.columns > 1) matrix = matrix.transposed();
  const std::int64_t size = bytes_in_element(matrix);
  const auto insert = [&](std::int64_t begin, std::int64_t count) {
    const std::int64_t end = std::min(begin + count * size, std::ssize(matrix.memory));
    begin = std::max<std::int64_t>(begin, 0);
    if (begin >= end) return;
    const ByteRange range{static_cast<std::uint64_t>(begin), static_cast<std::uint64_t>(end)};
    if (finds_overlap && !overlap && bytes.contains_any(range)) overlap = bytes.ranges(range).front().begin;
    bytes.insert(range);
  };
  for (std::int64_t column = 0; column < matrix.columns; ++column) {
    const auto [first, end] = matrix.stored_rows(column);
    if (matrix.row_step == 0 || matrix.row_step == 1) {
      insert(matrix.offset_of(first, column), matrix.row_step == 0 ? 1 : end - first);
      continue;
    }
    for (std::int64_t row = first; row < end; ++row) insert(matrix.offset_of(row, column), 1);
  }
  return overlap;
}

LibraryOperand as_recorded(const Operand& operand, const Allocation& allocation, std::uint64_t address,
                           Use use) {
  const Matrix& shape = operand.shape;
  return {.name = std::string(operand.name),
          .buffer = allocation.buffer,
          .offset = static_cast<std::int64_t>(address - allocation.address) + shape.offset,
          .type = libraries::element_type(shape.type),
          .rows = static_cast<std::uint64_t>(shape.rows),
          .columns = static_cast<std::uint64_t>(shape.columns),
          .row_step = shape.row_step,
          .column_step = shape.column_step,
          .step_name = std::string(operand.step_name),
          .batch = static_cast<std::uint64_t>(operand.batch),
          .is_matrix = operand.is_matrix(),
          .is_transposed = operand.is_transposed,
          .is_read = is_read(use),
          .is_written = is_written(use)};
}

bool is_mirror(const Allocation& allocation) { return !is_device_address(allocation.address); }

/// The allocation that an operand points into, if it is near enough to one for its place to be recorded.
const Allocation* allocation_near(const Runtime& runtime, std::uint64_t address) {
  constexpr std::uint64_t furthest = std::uint64_t{1} << 40;
  const Allocation* allocation = runtime.memory.nearest(address);
  return allocation != nullptr && address - allocation->address + furthest < 2 * furthest ? allocation
                                                                                          : nullptr;
}

void add_to_key(const Matrix& matrix, WorkKey& key) {
  key.add(matrix.type, matrix.rows, matrix.columns, matrix.row_step, matrix.column_step, matrix.stored,
          matrix.is_symmetric, matrix.has_unit_diagonal, matrix.is_conjugated, matrix.memory.data(),
          matrix.offset);
}

void add_to_key(const libraries::Product& product, WorkKey& key) {
  key.add(product.arithmetic, product.alpha.real(), product.alpha.imag(), product.beta.real(),
          product.beta.imag(), product.activation, product.bias.has_value());
  for (const Matrix& matrix : {product.a, product.b, product.c, product.d, product.bias.value_or(Matrix{})})
    add_to_key(matrix, key);
}

/// About how many instructions the simulator would run in the time that a product takes.
std::uint64_t cost_in_instructions(const libraries::Product& product) {
  constexpr std::uint64_t terms_for_an_instruction = 64;
  const std::uint64_t results = product.d.rows * product.d.columns;
  return results + product.a.rows * product.a.columns + product.b.rows * product.b.columns +
         results * product.a.columns / terms_for_an_instruction;
}

}  // namespace

// Every matrix of a batch may have the same fault.
void LibraryRun::report(Finding finding) {
  const bool is_repeat = !findings_.empty() && findings_.back().kind == finding.kind &&
                         findings_.back().buffer == finding.buffer;
  if (!is_repeat) findings_.push_back(std::move(finding));
}

void LibraryRun::fault(cudaError_t error) {
  has_failed_ = true;
  if (error == cudaSuccess || runtime_.repairer.wanted().contains_faults) return;
  if (runtime_.errors.late == cudaSuccess) runtime_.errors.late = error;
  runtime_.errors.ever_stuck = true;
}

std::vector<std::uint64_t> LibraryRun::addresses_in(const Operand& operand) {
  constexpr std::int64_t largest_batch = 1 << 22;
  if (operand.batch > largest_batch) throw Unsupported{"a batch of more than four million matrices"};
  std::vector<std::uint64_t> addresses(operand.batch);
  if (!operand.is_table) {
    for (std::int64_t i = 0; i < operand.batch; ++i)
      addresses[i] = operand.address + i * operand.batch_step * bytes_in_element(operand.shape);
    return addresses;
  }
  const std::string name = fmt::format("the array of pointers to {}", operand.name);
  const std::size_t listed = listed_.operands.size();
  const Matrix table = read(vector_operand(name, operand.address, NumberType::address, operand.batch));
  touched_.back().operand.name = operand.name;
  listed_.operands.resize(listed);
  for (std::int64_t i = 0; i < operand.batch && !has_failed_; ++i)
    libraries::store_number(NumberType::address, table(i), reinterpret_cast<std::byte*>(&addresses[i]));
  return addresses;
}

const Allocation* LibraryRun::usable_allocation(const Touched& touched, std::uint64_t address) {
  const OperandUse use{runtime_.recording.calls[listed_.call].function, touched.operand,
                       is_written(touched.use)};
  const Allocation* allocation = allocation_near(runtime_, address);
  if (allocation == nullptr) {
    if (!has_failed_) report(operand_not_on_device(runtime_, use, address));
    fault(cudaErrorIllegalAddress);
    return nullptr;
  }
  runtime_.names.improve(*allocation, runtime_.caller.stack);
  if (allocation->freed()) {
    report(use_after_free(runtime_, *allocation, fmt::format("{} {}", use.function, use.verb())));
    fault(cudaSuccess);
  } else if (address % bytes_in_element(touched.operand.shape) != 0) {
    report(operand_is_misaligned(runtime_.recording, use, *allocation, address));
    fault(cudaErrorMisalignedAddress);
  } else {
    return allocation;
  }
  return nullptr;
}

Matrix LibraryRun::locate(Touched& touched, std::uint64_t address, std::int64_t place) {
  const Operand& operand = touched.operand;
  Matrix matrix = operand.shape;
  const Allocation* allocation = usable_allocation(touched, address);
  if (allocation == nullptr) return matrix;
  const OperandUse use{runtime_.recording.calls[listed_.call].function, operand, is_written(touched.use)};
  if (is_impossibly_large(operand)) {
    report(operand_is_vast(runtime_.recording, use, allocation->buffer));
    fault(cudaErrorIllegalAddress);
    return matrix;
  }
  if (place == 0 && operand.form != Operand::Form::number)
    listed_.operands.push_back(as_recorded(operand, *allocation, address, touched.use));
  runtime_.memory.touch(*allocation);
  matrix.memory = {allocation->data, allocation->size};
  matrix.offset += static_cast<std::int64_t>(address - allocation->address);
  const auto [first, last] =
      std::minmax({matrix.offset_of(0, 0), matrix.offset_of(matrix.rows - 1, matrix.columns - 1)});
  if (first < 0 || last + bytes_in_element(matrix) > std::ssize(matrix.memory)) {
    report(operand_overruns(runtime_.recording, use, {allocation->buffer, matrix, place}));
    // A card maps memory in pages of 2 MiB, so a smaller overrun goes unnoticed there.
    constexpr double page_bytes = 2 << 20;
    const double bytes = static_cast<double>(matrix.rows) * matrix.columns * bytes_in_element(matrix);
    if (bytes > 4 * (allocation->size + page_bytes)) fault(cudaErrorIllegalAddress);
  }
  if (has_failed_) return matrix;
  const auto [bytes, is_new] = touched.bytes.try_emplace(allocation);
  if (is_new && is_mirror(*allocation) && !runtime_.host.read(allocation->address, matrix.memory))
    fail(cudaErrorInvalidValue, "Host memory that is still registered has been freed.");
  if (is_new) runtime_.snapshots.catch_up(*allocation, listed_.call);
  if (const auto overlap = insert_bytes(matrix, bytes->second, use.writes && place > 0))
    report(batch_overlaps_itself(runtime_.recording, use, {allocation->buffer, *overlap}, place));
  if (place == 0 && is_read(touched.use) && findings_.empty()) {
    const Place start{allocation->buffer, address - allocation->address};
    if (auto mixup = operand_has_wrong_type(runtime_.recording, use, start)) report(std::move(*mixup));
  }
  return matrix;
}

// As for a kernel, an element counts as set if any of its bytes is. The host writes some memory unseen.
void LibraryRun::check_is_set(const Touched& touched, const Allocation& allocation, const ByteSet& bytes) {
  const ByteSet& set = runtime_.analyses.set_bytes(allocation.buffer);
  const auto size = static_cast<std::uint64_t>(bytes_in_element(touched.operand.shape));
  const bool host_writes = is_host_visible(allocation.space);
  // Smaller elements hold the poison byte too often by chance.
  if (host_writes && size < sizeof(std::uint16_t)) return;
  std::optional<UnsetOperand> unset;
  for (const ByteRange range : bytes.ranges()) {
    if (set.contains_all(range)) continue;
    for (std::uint64_t at = range.begin; at + size <= range.end; at += size) {
      const std::uint64_t word = size < sizeof(int) ? at / sizeof(int) * sizeof(int) : at;
      const std::span<const std::byte> around(allocation.data + word,
                                              std::min(std::max(size, sizeof(int)), allocation.size - word));
      if (set.contains_any({at, at + size}) || (host_writes && !is_poison(around))) continue;
      if (!unset) unset = UnsetOperand{.first = {allocation.buffer, at}};
      ++unset->count;
    }
  }
  if (!unset) return;
  const OperandUse use{runtime_.recording.calls[listed_.call].function, touched.operand,
                       is_written(touched.use)};
  report(operand_is_unset(runtime_.recording, use, *unset, set));
}

std::vector<Matrix> LibraryRun::batch(const Operand& operand, Use use) {
  std::vector<Matrix> matrices;
  if (use == Use::none || operand.is_empty()) {
    matrices.push_back(operand.shape);
  } else {
    const std::vector<std::uint64_t> addresses =
        is_impossibly_large(operand) ? std::vector{operand.address} : addresses_in(operand);
    Touched touched{operand, use};
    for (const std::uint64_t address : addresses)
      matrices.push_back(locate(touched, address, std::ssize(matrices)));
    for (const auto& [allocation, bytes] : touched.bytes) {
      if (is_read(use)) check_is_set(touched, *allocation, bytes);
    }
    bytes_ +=
        static_cast<double>(operand.shape.rows) * operand.shape.columns * bytes_in_element(operand.shape) *
        (operand.batch_step != 0 || operand.is_table ? operand.batch : 1) * (use == Use::update ? 2 : 1);
    touched_.push_back(std::move(touched));
  }
  if (operand.is_transposed) std::ranges::transform(matrices, matrices.begin(), &Matrix::transposed);
  return matrices;
}

Number LibraryRun::value(const Factor& factor) {
  return factor.value ? *factor.value : read(factor.operand)(0);
}

void LibraryRun::require_separate_output(std::string_view allowed) {
  if (touched_.empty() || has_failed_) return;
  const Touched& output = touched_.back();
  const std::string& function = runtime_.recording.calls[listed_.call].function;
  for (const Touched& input : std::span(touched_).first(touched_.size() - 1)) {
    for (const auto& [allocation, bytes] : input.bytes) {
      const auto written = output.bytes.find(allocation);
      if (written == output.bytes.end() || input.operand.name == allowed) continue;
      if (const auto offset = bytes.first_common(written->second)) {
        return report(operands_overlap(runtime_.recording, {function, output.operand, true}, input.operand,
                                       {allocation->buffer, *offset}));
      }
    }
  }
}

void LibraryRun::compute(std::string formula, libraries::Workload workload,
                         const std::function<void()>& arithmetic) {
  listed_.formula = std::move(formula);
  if (has_failed_) return;
  arithmetic();
  if (runtime_.stop.stop_requested()) throw RunEnded{RunEnded::Cause::cancelled};
  workload.bytes = bytes_;
  listed_.estimate = runtime_.clock.library_call_ended(workload);
}

void LibraryRun::multiply(std::size_t count, const std::function<libraries::Product(std::size_t)>& product) {
  constexpr std::size_t largest_remembered_batch = 4096;
  const Footprint used = footprint();
  Repeats::Attempt::Effects effects{.footprint = used,
                                    .instructions = count * cost_in_instructions(product(0))};
  std::optional<Repeats::Attempt> attempt;
  if (runtime_.options.skips_repeats && count <= largest_remembered_batch) {
    WorkKey key;
    key.add('p', count);
    for (std::size_t i = 0; i < count; ++i) add_to_key(product(i), key);
    // Storage can be reused once it has been freed, and a buffer's number cannot.
    for (const auto& [buffer, use] : used.buffers) key.add(buffer);
    if (attempt.emplace(runtime_.repeats, std::move(key)).replay()) {
      if (runtime_.options.skipped) runtime_.options.skipped(listed_.call);
      return;
    }
    attempt->watch();
  }
  const ProgressMeter::Running running(runtime_.progress, runtime_.recording.calls[listed_.call].function);
  for (std::size_t i = 0; i < count; ++i) {
    libraries::multiply(product(i), runtime_.options.threads, runtime_.stop, [&](double share) {
      runtime_.progress.share_done((static_cast<double>(i) + share) / static_cast<double>(count));
    });
  }
  for (const auto& [buffer, use] : used.buffers) {
    effects.is_written[buffer] = !use.written.empty();
    if (!use.written.empty()) runtime_.repeats.changed(buffer);
  }
  if (attempt && !runtime_.stop.stop_requested()) attempt->finish(effects);
}

Footprint LibraryRun::footprint() const {
  Footprint footprint;
  for (const Touched& touched : touched_) {
    for (const auto& [allocation, bytes] : touched.bytes) {
      Footprint::Use& use = footprint.buffers[allocation->buffer];
      for (const ByteRange range : bytes.ranges()) {
        if (is_read(touched.use)) use.read.insert(range);
        if (is_written(touched.use) && !has_failed_) use.written.insert(range);
      }
    }
  }
  return footprint;
}

Footprint LibraryRun::finish() {
  for (const Touched& touched : touched_) {
    if (!is_written(touched.use) || has_failed_) continue;
    for (const auto& [allocation, bytes] : touched.bytes) {
      runtime_.repeats.changed(allocation->buffer);
      for (const ByteRange range : bytes.ranges()) {
        runtime_.analyses.set_bytes(allocation->buffer).insert(range);
        if (is_mirror(*allocation) && !runtime_.host.write(allocation->address + range.begin,
                                                           {allocation->data + range.begin, range.size()}))
          break;
      }
      runtime_.snapshots.take(*allocation, listed_.call);
    }
  }
  for (Finding& finding : findings_) {
    finding.call = listed_.call;
    finding.line = runtime_.recording.calls[listed_.call].line;
    // Work that has failed leaves its output unset, which is then no mistake of its own.
    for (const LibraryOperand& operand : listed_.operands) {
      if (has_failed_ && operand.is_written) analysis::relate(finding, operand.buffer);
    }
    runtime_.report(std::move(finding));
  }
  runtime_.recording.library_calls.push_back(std::move(listed_));
  return footprint();
}

void submit_library_work(Runtime& runtime, Handle stream, std::function<void(LibraryRun&)> routine,
                         bool host_waits) {
  Work work{.call = runtime.caller.call, .host_waits = host_waits};
  work.call.kind = CallKind::library;
  work.call.blocks_host = host_waits;
  work.perform = [routine = std::move(routine)](Runtime& running, CallId id) {
    LibraryRun run(running, id);
    routine(run);
    return run.finish();
  };
  submit(runtime, stream, std::move(work));
}

Factor read_factor(Runtime& runtime, const Operand& operand, bool is_on_device) {
  if (operand.address == 0)
    fail(cudaErrorInvalidValue, fmt::format("Its {} is a null pointer.", operand.name),
         "cuBLAS takes each factor by its address, so the value needs a variable.");
  if (is_on_device) return {operand};
  std::array<std::byte, sizeof(Number)> bytes{};
  if (!runtime.host.read(operand.address, std::span(bytes).first(bytes_in_element(operand.shape)))) {
    if (!is_device_address(operand.address)) Runtime::fail_for_pointer(operand.address);
    runtime.report(factor_is_on_device(runtime, operand));
    throw RunEnded{RunEnded::Cause::explained};
  }
  return {operand, libraries::load_number(operand.shape.type, bytes.data())};
}

void store_on_host(Runtime& runtime, const Operand& result, Number number) {
  std::array<std::byte, sizeof(Number)> bytes{};
  libraries::store_number(result.shape.type, number, bytes.data());
  if (!runtime.host.write(result.address, std::span(bytes).first(bytes_in_element(result.shape))))
    Runtime::fail_for_pointer(result.address);
}

void refuse_library_call(Runtime& runtime, std::span<const Operand> operands, ApiError error) {
  runtime.caller.call.kind = CallKind::library;
  LibraryCall listed{.call = runtime.record()};
  for (const Operand& operand : operands) {
    const Allocation* allocation = allocation_near(runtime, operand.address);
    if (allocation == nullptr || operand.is_table || operand.is_empty() || is_impossibly_large(operand))
      continue;
    runtime.names.improve(*allocation, runtime.caller.stack);
    runtime.snapshots.catch_up(*allocation, listed.call);
    listed.operands.push_back(as_recorded(operand, *allocation, operand.address, Use::none));
    if (error.finding) analysis::relate(*error.finding, allocation->buffer);
  }
  runtime.recording.library_calls.push_back(std::move(listed));
  throw std::move(error);
}

}  // namespace stridelab::runtime
