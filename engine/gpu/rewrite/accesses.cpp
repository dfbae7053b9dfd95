// Loads, stores and atomics: each is checked, made at its real address, and logged.
#include <fmt/ranges.h>

#include <array>

#include "gpu/probe_format.hpp"
#include "gpu/rewrite/writer.hpp"
#include "sim/addresses.hpp"
#include "support/text.hpp"

namespace stridelab::gpu {
namespace {

using sim::action::Access;

constexpr std::size_t first_value = 2;  // Among an access's sources.

class AccessWriter {
 public:
  AccessWriter(Writer& writer, const sim::Instr& instr, bool is_quiet)
      : writer_(writer),
        is_quiet_(is_quiet),
        instr_(instr),
        access_(std::get<Access>(instr.what)),
        width_(access_.element_bytes == 8 ? sim::Width::b64 : sim::Width::b32),
        address_(address()),
        lanes_(is_quiet ? Value{} : writer.active_lanes()),
        real_(writer.temporary(64)),
        place_(writer.temporary(64)) {
    if (is_quiet) {
      locate_in_frame();
      return;
    }
    writer.call_inline("probe_locate",
                       {address_,
                        literal_32(access_.width()),
                        literal_32(static_cast<std::uint32_t>(access_.op)),
                        {"%stack", 64}},
                       place_);
    writer.emit("and.b64 {}, {}, {:#x}", real_, place_, ~quiet_bit);
  }

  void load() {
    std::vector<Value> loaded;
    while (loaded.size() < access_.elements) loaded.push_back(writer_.temporary(bits_of(width_)));
    writer_.emit("ld{} {}, [{}]", modifiers(), as_operand(loaded), real_);
    note(words_are_detail | (is_ordered() ? ordered | already_made : 0), loaded);
    for (std::size_t index = 0; index < loaded.size(); ++index) {
      writer_.move(writer_.value(instr_.results[index]), loaded[index], access_.is_signed);
    }
  }

  /// It is logged first, so that no load that sees it can have an earlier ticket.
  void store() {
    const std::vector<Value> stored = operands(access_.elements);
    note(is_ordered() ? std::uint32_t{ordered} : 0U, stored);
    writer_.emit("st{} [{}], {}", modifiers(), real_, as_operand(stored));
  }

  void update() {
    const bool compares = access_.atomic == AtomicKind::compare;
    const bool needs_lock = access_.is_result_used || compares || access_.atomic == AtomicKind::exchange;
    const std::vector<Value> given = operands(compares ? 2 : 1);
    needs_lock ? writer_.call("probe_lock", {lanes_, address_}) : note(ordered, given);

    const int bits = 8 * access_.element_bytes;
    const Value old = writer_.temporary(bits);
    std::vector<Value> fitted;
    fitted.reserve(given.size());
    for (const Value& operand : given) fitted.push_back(writer_.resized(operand, bits));
    writer_.emit("{} {}, [{}], {}", generic_atomic(), old, real_, fmt::join(fitted, ", "));
    if (!needs_lock) return;
    note(ordered | already_made, given);
    writer_.call("probe_unlock", {lanes_, address_});
    if (!instr_.results.empty()) writer_.move(writer_.value(instr_.results[0]), old);
  }

 private:
  bool is_ordered() const { return access_.ordering != Ordering::weak; }

  void locate_in_frame() {
    using namespace sim::local_address;
    writer_.emit(
        "bfe.u64 {0}, {1}, {2}, 16; mad.lo.u64 {0}, {0}, {3}, %stack; and.b64 {4}, {1}, {5}; add.s64 {0}, "
        "{0}, {4}",
        real_, address_, frame_shift, frame_alignment, place_, bias - 1);
  }

  Value address() {
    Value sum = writer_.temporary(64);
    writer_.emit("add.s64 {}, {}, {:#x}", sum, writer_.value(instr_.sources[0]), access_.offset);
    if (access_.scale == 0) return sum;
    writer_.emit("xor.b32 {0}, {1}, {2:#x}; mad.wide.u32 {3}, {0}, {4}, {3}", writer_.temporary(32),
                 writer_.value(instr_.sources[1]), access_.flip, sum, access_.scale);
    return sum;
  }

  std::vector<Value> operands(std::size_t count) {
    std::vector<Value> values;
    while (values.size() < count) {
      values.push_back(
          writer_.resized(writer_.value(instr_.sources[first_value + values.size()]), bits_of(width_)));
    }
    return values;
  }

  static std::string as_operand(const std::vector<Value>& values) {
    return values.size() == 1 ? values[0].text : fmt::format("{{{}}}", fmt::join(values, ", "));
  }

  std::string modifiers() const {
    constexpr std::array orderings{"", ".volatile", ".relaxed", ".acquire", ".release", ".relaxed"};
    constexpr std::array scopes{".cta", ".gpu", ".sys"};
    return fmt::format("{}{}{}.{}{}", orderings.at(static_cast<std::size_t>(access_.ordering)),
                       access_.ordering > Ordering::volatile_access
                           ? scopes.at(static_cast<std::size_t>(access_.scope))
                           : "",
                       access_.elements > 1 ? fmt::format(".v{}", access_.elements) : "",
                       access_.is_signed ? 's' : 'u', 8 * access_.element_bytes);
  }

  /// The instruction as an atom on a generic address, even if it was a red.
  std::string generic_atomic() const {
    std::string opcode = "atom";
    for (const std::string_view word : split(access_.opcode.substr(access_.opcode.find('.') + 1), '.')) {
      if (word != "global" && !word.starts_with("shared")) opcode.append(".").append(word);
    }
    return opcode;
  }

  void note(std::uint32_t noting, const std::vector<Value>& values) {
    if (is_quiet_) return;
    Access replayed = access_;
    replayed.flip = replayed.scale = replayed.offset = 0;
    Site site{{.what = replayed, .sources{replay_slot::first, replay_slot::zero}}};
    while (site.logged.size() < values.size())
      site.logged.push_back(replay_slot::operand(site.logged.size(), width_));
    std::vector<sim::Slot>& slots = access_.op == Op::read ? site.action.results : site.action.sources;
    slots.insert(slots.end(), site.logged.begin(), site.logged.end());
    if (access_.op == Op::atomic && values.size() == 1) slots.push_back(slots.back());

    writer_.note(writer_.add_site(std::move(site)), lanes_, noting, address_, values, place_);
  }

  Writer& writer_;
  bool is_quiet_;
  const sim::Instr& instr_;
  const Access& access_;
  sim::Width width_;
  Value address_;
  Value lanes_;
  Value real_;
  Value place_;
};

}  // namespace

void write_access(Writer& writer, const sim::Instr& instr, bool is_quiet) {
  AccessWriter access(writer, instr, is_quiet);
  switch (std::get<Access>(instr.what).op) {
    case Op::read: return access.load();
    case Op::write: return access.store();
    case Op::atomic: return access.update();
  }
}

}  // namespace stridelab::gpu
