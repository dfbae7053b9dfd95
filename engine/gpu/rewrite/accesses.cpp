// Loads, stores and atomics: each is checked, made at its real address, and logged.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "gpu/probe_format.hpp"
#include "gpu/rewrite/writer.hpp"
#include "support/text.hpp"

namespace stridelab::gpu {
namespace {

using action::MemoryAccess;

// An access's sources are its base, its index, and then its values.
constexpr std::size_t first_value = 2;

ir::Width register_width(const MemoryAccess& access) {
  return access.element_bytes == 8 ? ir::Width::b64 : ir::Width::b32;
}

/// How many values it loads, stores or gives to an atomic.
std::size_t value_count(const MemoryAccess& access) {
  if (access.op != Op::atomic) return access.elements;
  return access.atomic == AtomicKind::compare ? 2 : 1;
}

std::string as_operand(const std::vector<Value>& values) {
  return values.size() == 1 ? values[0].text : fmt::format("{{{}}}", fmt::join(values, ", "));
}

std::string modifiers(const MemoryAccess& access) {
  constexpr std::array orderings{"", ".volatile", ".relaxed", ".acquire", ".release", ".relaxed"};
  constexpr std::array scopes{".cta", ".gpu", ".sys"};
  const bool has_scope = access.ordering > Ordering::volatile_access;
  return fmt::format("{}{}{}.{}{}", orderings.at(static_cast<std::size_t>(access.ordering)),
                     has_scope ? scopes.at(static_cast<std::size_t>(access.scope)) : "",
                     access.elements > 1 ? fmt::format(".v{}", access.elements) : "",
                     access.is_signed ? 's' : 'u', 8 * access.element_bytes);
}

/// The instruction as an atom on a generic address, even if it was a red.
std::string generic_atomic(const MemoryAccess& access) {
  std::string opcode = "atom";
  for (const std::string_view word : split(access.opcode.substr(access.opcode.find('.') + 1), '.')) {
    const bool is_left_out = word == "global" || word.starts_with("shared") || word.starts_with("L2::") ||
                             word == "v2" || word == "v4";
    if (!is_left_out) opcode.append(".").append(word);
  }
  return opcode;
}

/// Registers for a load to fill, or those that hold what a store or an atomic is given.
std::vector<Value> values_of(Writer& writer, const ir::Instr& instr) {
  const auto& access = std::get<MemoryAccess>(instr.what);
  const int bits = bits_of(register_width(access));
  std::vector<Value> values;
  while (values.size() < value_count(access)) {
    values.push_back(access.op == Op::read
                         ? writer.temporary(bits)
                         : writer.resized(writer.value(instr.sources[first_value + values.size()]), bits));
  }
  return values;
}

void deliver_loaded(Writer& writer, const ir::Instr& instr, const std::vector<Value>& loaded) {
  for (std::size_t index = 0; index < loaded.size(); ++index)
    writer.move(writer.value(instr.results[index]), loaded[index],
                std::get<MemoryAccess>(instr.what).is_signed);
}

Value address_of(Writer& writer, const ir::Instr& instr) {
  const auto& access = std::get<MemoryAccess>(instr.what);
  Value sum = writer.temporary(64);
  writer.emit("add.s64 {}, {}, {:#x}", sum, writer.value(instr.sources[0]), access.offset);
  if (access.scale == 0) return sum;
  writer.emit("xor.b32 {0}, {1}, {2:#x}; mad.wide.u32 {3}, {0}, {4}, {3}", writer.temporary(32),
              writer.value(instr.sources[1]), access.flip, sum, access.scale);
  return sum;
}

/// Returns the site for an access. Its action takes its address and values from the slots that a record is
/// unpacked into.
LogSite site_of(MemoryAccess access) {
  access.flip = access.scale = access.offset = 0;
  LogSite site{{.what = access, .sources{replay_slot::first, replay_slot::zero}}};
  while (site.logged.size() < value_count(access))
    site.logged.push_back(replay_slot::operand(site.logged.size(), register_width(access)));
  std::vector<ir::Slot>& slots = access.op == Op::read ? site.action.results : site.action.sources;
  slots.insert(slots.end(), site.logged.begin(), site.logged.end());
  if (access.op == Op::atomic && site.logged.size() == 1) slots.push_back(slots.back());
  return site;
}

/// All that differs between two accesses of one form.
struct AccessOperands {
  Value site;
  Value lanes;
  Value address;
  std::vector<Value> values;
};

class AccessWriter {
 public:
  AccessWriter(Writer& writer, const MemoryAccess& access, const AccessOperands& operands)
      : writer_(writer),
        access_(access),
        operands_(operands),
        real_(writer.temporary(64)),
        place_(writer.temporary(64)) {
    writer.call_inline("probe_locate",
                       {operands.address,
                        literal_32(access.width()),
                        literal_32(static_cast<std::uint32_t>(access.op)),
                        {"%stack", 64}},
                       place_);
    writer.emit("and.b64 {}, {}, {:#x}", real_, place_, ~unlogged_bit);
  }

  /// A store is logged first, so that no load that sees it can have an earlier ticket.
  void load_or_store() {
    const bool is_ordered = access_.ordering != Ordering::weak;
    if (access_.op == Op::read) {
      writer_.emit("ld{} {}, [{}]", modifiers(access_), as_operand(operands_.values), real_);
      log_record(words_are_detail | (is_ordered ? ordered | already_made : 0));
    } else {
      log_record(is_ordered ? std::uint32_t{ordered} : 0U);
      writer_.emit("st{} [{}], {}", modifiers(access_), real_, as_operand(operands_.values));
    }
  }

  /// Writes an atomic, and returns the register that holds the old value.
  Value update() {
    const bool needs_lock = access_.is_result_used || access_.atomic == AtomicKind::compare ||
                            access_.atomic == AtomicKind::exchange;
    needs_lock ? writer_.call("probe_lock", {operands_.lanes, operands_.address}) : log_record(ordered);

    const int bits = 8 * access_.element_bytes;
    Value old = writer_.temporary(bits);
    std::vector<Value> fitted;
    fitted.reserve(operands_.values.size());
    for (const Value& operand : operands_.values) fitted.push_back(writer_.resized(operand, bits));
    writer_.emit("{} {}, [{}], {}", generic_atomic(access_), old, real_, fmt::join(fitted, ", "));
    if (needs_lock) {
      log_record(ordered | already_made);
      writer_.call("probe_unlock", {operands_.lanes, operands_.address});
    }
    return old;
  }

 private:
  void log_record(std::uint32_t options) {
    writer_.log_record(operands_.site, operands_.lanes, options, operands_.address, operands_.values, place_);
  }

  Writer& writer_;
  const MemoryAccess& access_;
  const AccessOperands& operands_;
  Value real_;
  Value place_;
};

/// The arguments of a helper function, in order.
std::vector<Value> helper_inputs(const Writer& writer, const MemoryAccess& access,
                                 const AccessOperands& operands) {
  std::vector<Value> inputs{{"%stack", 64}, writer.line,    writer.pass,
                            operands.site,  operands.lanes, operands.address};
  if (access.op == Op::write) inputs.insert(inputs.end(), operands.values.begin(), operands.values.end());
  return inputs;
}

std::string helper_text(Writer writer, std::string_view name, const MemoryAccess& access) {
  const int bits = bits_of(register_width(access));
  AccessOperands operands{writer.temporary(32), writer.temporary(32), writer.temporary(64)};
  while (operands.values.size() < access.elements) operands.values.push_back(writer.temporary(bits));
  std::vector<std::string> parameters;
  for (const Value& input : helper_inputs(writer, access, operands)) {
    writer.emit("ld.param.b{} {}, [input{}]", input.bits, input, parameters.size());
    parameters.push_back(fmt::format(".param .b{} input{}", input.bits, parameters.size()));
  }
  AccessWriter(writer, access, operands).load_or_store();
  if (access.op == Op::read) writer.emit("st.param.b{} [output], {}", bits, operands.values[0]);
  writer.emit("ret");
  return fmt::format(".func {}{}({})\n{}",
                     access.op == Op::read ? fmt::format("(.param .b{} output) ", bits) : "", name,
                     fmt::join(parameters, ", "), writer.finish(""));
}

/// Makes the access by calling a helper function. The assembler's time grows faster than a function's length,
/// so each access is kept to one short call.
void call_helper(Writer& writer, const MemoryAccess& access, const AccessOperands& operands) {
  std::string name = (access.op == Op::read ? "checked_ld" : "checked_st") + modifiers(access);
  std::ranges::replace(name, '.', '_');
  if (!writer.helpers().contains(name))
    writer.helpers()[name] = helper_text(writer.for_helper(), name, access);
  writer.call(name, helper_inputs(writer, access, operands),
              access.op == Op::read ? std::optional(operands.values[0]) : std::nullopt);
}

void write_any_access(Writer& writer, const MemoryAccess& access, const AccessOperands& operands) {
  // A vector load cannot use a helper, because a PTX function has only one result.
  if (access.op == Op::read && access.elements > 1)
    return AccessWriter(writer, access, operands).load_or_store();
  call_helper(writer, access, operands);
}

/// Writes an access with a fast path for a whole warp on neighbouring elements (see probe/rows.cuh). Any
/// other pattern takes the usual path.
void write_row_access(Writer& writer, const MemoryAccess& access, const AccessOperands& operands) {
  const Value width = literal_32(access.width());
  const Value is_row = writer.temporary(32);
  const std::string otherwise = writer.new_label();
  const std::string after = writer.new_label();
  writer.call_inline("probe_is_row",
                     {operands.lanes,
                      operands.address,
                      width,
                      literal_32(static_cast<std::uint32_t>(access.op)),
                      writer.pass,
                      {"%thread"}},
                     is_row);
  writer.emit("setp.eq.u32 {0}, {1}, 0; @{0} bra {2}", writer.temporary(1), is_row, otherwise);

  const bool loads = access.op == Op::read;
  const Value real = writer.temporary(64);
  writer.call_inline("probe_locate_row", {operands.address}, real);
  if (loads) writer.emit("ld.global{} {}, [{}]", modifiers(access), as_operand(operands.values), real);
  std::vector<Value> arguments{operands.site, writer.line, operands.address, width, writer.pass, {"%thread"}};
  std::ranges::copy(writer.as_words(loads ? std::vector<Value>() : operands.values),
                    std::back_inserter(arguments));
  writer.call_inline("probe_log_row", arguments);
  if (!loads) writer.emit("st.global{} [{}], {}", modifiers(access), real, as_operand(operands.values));
  writer.emit("bra {}", after);

  writer.place(otherwise);
  write_any_access(writer, access, operands);
  writer.place(after);
}

}  // namespace

void write_access(Writer& writer, const ir::Instr& instr) {
  const auto& access = std::get<MemoryAccess>(instr.what);
  const AccessOperands operands{writer.add_site(site_of(access)), writer.active_lanes(),
                                address_of(writer, instr), values_of(writer, instr)};
  if (access.op == Op::atomic) {
    const Value old = AccessWriter(writer, access, operands).update();
    if (!instr.results.empty()) writer.move(writer.value(instr.results[0]), old);
    return;
  }
  if (writer.options().inlines && access.ordering == Ordering::weak) {
    write_row_access(writer, access, operands);
  } else {
    write_any_access(writer, access, operands);
  }
  if (access.op == Op::read) deliver_loaded(writer, instr, operands.values);
}

void write_unchecked_access(Writer& writer, const ir::Instr& instr, FramePlace place) {
  const auto& access = std::get<MemoryAccess>(instr.what);
  const std::vector<Value> values = values_of(writer, instr);
  const std::string address =
      fmt::format("[{}+{}]", place.is_in_own_frame ? "%frame" : "%frames", place.offset);
  if (access.op == Op::write)
    return writer.emit("st.local{} {}, {}", modifiers(access), address, as_operand(values));
  writer.emit("ld.local{} {}, {}", modifiers(access), as_operand(values), address);
  deliver_loaded(writer, instr, values);
}

}  // namespace stridelab::gpu
