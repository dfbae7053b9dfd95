// Asynchronous copies from global to shared memory, and the barrier objects (mbarrier) that can wait for
// them.
//
// A copy becomes an ordinary load and store, which are marked so that the analyses know that the data must
// not be used before a wait. A barrier object becomes atomics on its 8 bytes. Both devices thus run the same
// code for these, and the race check sees the order that a barrier gives.
#include <functional>

#include "ir/barrier_state.hpp"
#include "ir/lower/lowering.hpp"

namespace stridelab::ir {
namespace {

using Copy = action::MemoryAccess::Copy;

using barrier_state::arrivals_shift;
using barrier_state::bytes_shift;
using barrier_state::parity_shift;

/// Emits the operations on one barrier object.
class BarrierObject {
 public:
  BarrierObject(Builder& builder, Reg address) : builder_(builder), address_(address) {}

  void initialize(Reg count) const {
    const Reg state = builder_.compute("add.s64", {count, at(arrivals_shift, count)});
    builder_.emit(action::MemoryAccess{.op = Op::write, .element_bytes = 8, .opcode = "st.shared.b64"}, {},
                  {address_, builder_.literal_32(0), state});
  }

  /// A count, moved to the place of one of the fields.
  Reg at(std::uint32_t shift, Reg count) const {
    return builder_.compute("shl.b64", {count, builder_.literal_32(shift)});
  }
  Reg negated(Reg change) const { return builder_.compute("neg.s64", {change}); }

  /// Adds to the state, starts the next phase if that completes this one, and returns the earlier state.
  Reg update(Reg change, Ordering ordering) const {
    const Reg before = add(change, ordering);
    const Reg after = builder_.compute("add.s64", {before, change});
    const std::uint32_t done = builder_.begin_if(
        builder_.compute("setp.lt.u64", {after, builder_.literal(std::uint64_t{1} << bytes_shift)}));
    constexpr std::uint64_t parity_bit = std::uint64_t{1} << parity_shift;
    const Reg is_odd = builder_.compute("setp.ge.u64", {after, builder_.literal(parity_bit)});
    const Reg flip =
        builder_.compute("selp.b64", {builder_.literal(-parity_bit), builder_.literal(parity_bit), is_odd});
    // The shift leaves only the field of the expected arrivals.
    add(builder_.compute("add.s64", {flip, at(arrivals_shift, after)}), Ordering::relaxed);
    builder_.continue_in(done);
    return before;
  }

  /// Returns the token of an arrival that found the state `before`. A warp's lanes all arrive before the
  /// phase can turn, so those that the phase did not expect are given the next one's parity.
  Reg token(Reg before, Reg change) const {
    constexpr std::uint64_t parity_bit = std::uint64_t{1} << parity_shift;
    // Half an arrival is added so that a negative count of bytes does not borrow one.
    const Reg after =
        builder_.compute("add.s64", {builder_.compute("add.s64", {before, change}),
                                     builder_.literal(std::uint64_t{1} << (arrivals_shift - 1))});
    const Reg is_surplus = builder_.compute(
        "setp.gt.u64", {builder_.compute("shr.u64", {after, builder_.literal_32(arrivals_shift)}),
                        builder_.compute("and.b64", {before, builder_.literal(parity_bit - 1)})});
    return builder_.compute(
        "xor.b64", {before, builder_.compute("selp.b64", {builder_.literal(parity_bit), builder_.literal(0),
                                                          is_surplus})});
  }

  Reg parity_of(Reg state) const {
    return builder_.compute("bfe.u32", {state, builder_.literal_32(parity_shift), builder_.literal_32(1)});
  }

  /// Whether the latest phase with this parity is complete.
  Reg has_passed(Reg parity, Ordering ordering) const {
    const Reg state = builder_.temporary(Width::b64);
    builder_.emit(
        action::MemoryAccess{
            .ordering = ordering, .scope = Scope::block, .element_bytes = 8, .opcode = "ld.shared.b64"},
        {state}, {address_, builder_.literal_32(0)});
    const Reg passed = builder_.compute("setp.ne.u32", {parity_of(state), parity});
    builder_.emit(action::CopySync{CopyStep::pass}, {},
                  {builder_.compute("selp.b64", {address_, builder_.literal(0), passed}), state});
    return passed;
  }

  void attach_copies() const { builder_.emit(action::CopySync{CopyStep::attach}, {}, {address_}); }

 private:
  Reg add(Reg change, Ordering ordering) const {
    const isa::AtomicFunction sum = isa::find_atomic("add", "u64", true);
    const Reg before = builder_.temporary(Width::b64);
    builder_.emit(action::MemoryAccess{.op = Op::atomic,
                                       .ordering = ordering,
                                       .scope = Scope::block,
                                       .atomic = AtomicKind::arrival,
                                       .element_bytes = 8,
                                       .update = sum,
                                       .update_shared = sum,
                                       .opcode = "atom.release.cta.shared.add.u64"},
                  {before}, {address_, builder_.literal_32(0), change, change});
    return before;
  }

  Builder& builder_;
  Reg address_;
};

/// Emits `for (offset = 0; offset < end; offset += step) body(offset)`.
void emit_copy_loop(Builder& builder, Reg end, std::uint32_t step, const std::function<void(Reg)>& body) {
  const Reg offset = builder.temporary(Width::b32);
  builder.move(offset, builder.literal_32(0));
  const std::uint32_t after = builder.begin_if(builder.compute("setp.ne.u32", {end, builder.literal_32(0)}));
  const std::uint32_t header = builder.routine().add_block();
  builder.continue_in(header);
  body(offset);
  builder.move(offset, builder.compute("add.u32", {offset, builder.literal_32(step)}));
  builder.end_block(action::Branch{}, {builder.compute("setp.lt.u32", {offset, end})}, {header, after});
  builder.continue_in(after);
}

/// The two halves of a copy of 4, 8 or 16 bytes, and the registers between them.
class CopiedWords {
 public:
  CopiedWords(Builder& builder, std::uint32_t bytes, Copy copy, bool bypasses_l1)
      : builder_(builder),
        load_{.element_bytes = 4,
              .elements = static_cast<std::uint8_t>(bytes / 4),
              .opcode = bypasses_l1 ? "ld.global.cg.nc" : "ld.global.nc",
              .copy = copy} {
    while (words_.size() < load_.elements) words_.push_back(builder.temporary(Width::b32));
  }

  void load(Reg source) const { builder_.emit(load_, words_, {source, builder_.literal_32(0)}); }

  /// Loads only the first `bytes`, and fills the rest with zeros.
  void load_start(Reg source, Reg bytes) const {
    const std::uint32_t whole = builder_.routine().add_block();
    const std::uint32_t after = builder_.routine().add_block();
    const Reg is_whole = builder_.compute("setp.ge.u32", {bytes, builder_.literal_32(load_.width())});
    builder_.end_block(action::Branch{}, {is_whole}, {whole, after + 1});
    for (const Reg word : words_) builder_.move(word, builder_.literal_32(0));
    emit_copy_loop(builder_, bytes, 1, [&](Reg offset) { load_byte(source, offset); });
    builder_.continue_in(after);
    builder_.resume(whole);
    load(source);
    builder_.continue_in(after);
  }

  void store(Reg target) const {
    action::MemoryAccess store = load_;
    store.op = Op::write;
    store.opcode = "st.shared";
    std::vector<Reg> sources{target, builder_.literal_32(0)};
    sources.insert(sources.end(), words_.begin(), words_.end());
    builder_.emit(store, {}, std::move(sources));
  }

 private:
  void load_byte(Reg source, Reg offset) const {
    action::MemoryAccess access = load_;
    access.element_bytes = access.elements = 1;
    const Reg byte = builder_.temporary(Width::b32);
    builder_.emit(access, {byte}, {builder_.compute("add.s64", {source, offset}), builder_.literal_32(0)});
    // A shift by 32 or more gives 0, so the byte reaches only its own word.
    for (std::uint32_t i = 0; i < words_.size(); ++i) {
      const Reg shift =
          builder_.compute("mad.lo.u32", {offset, builder_.literal_32(8), builder_.literal_32(-32 * i)});
      builder_.move(words_[i],
                    builder_.compute("or.b32", {words_[i], builder_.compute("shl.b32", {byte, shift})}));
    }
  }

  Builder& builder_;
  action::MemoryAccess load_;
  std::vector<Reg> words_;
};

void lower_thread_copy(Builder& builder, const ParsedInstruction& parsed) {
  const std::uint64_t bytes = parsed[2].bits;
  if (!parsed[2].is_literal() || (bytes != 4 && bytes != 8 && bytes != 16)) throw Undecodable{};
  const Reg target = generic_address(builder, parsed[0], true);
  const Reg source = generic_address(builder, parsed[1], false);
  const CopiedWords words(builder, bytes, Copy::asynchronous, parsed.has("cg"));
  if (parsed.size() == (parsed.has("L2::cache_hint") ? 4 : 3)) {
    words.load(source);
  } else {
    // The fourth operand is how much of the source to read, or a predicate that says to read none.
    Reg wanted = builder.value(parsed[3], u32_type);
    if (builder.width(wanted) == Width::predicate)
      wanted = builder.compute("selp.b32", {builder.literal_32(0), builder.literal_32(bytes), wanted});
    words.load_start(source, builder.fit(wanted, Width::b32));
  }
  words.store(target);
}

/// On compute capability 9.0, cuda::memcpy_async and CUB use this plainest form of the bulk copy wherever
/// their data is aligned. The forms for tensors, for clusters and for the other direction are not known.
void lower_bulk_copy(Builder& builder, const ParsedInstruction& parsed) {
  if (!parsed.has("global") || !parsed.has("mbarrier::complete_tx::bytes") || parsed.has("tensor") ||
      parsed.has("multicast::cluster"))
    throw Undecodable{};
  constexpr std::uint32_t piece = 16;
  const Reg target = generic_address(builder, parsed[0], true);
  const Reg source = generic_address(builder, parsed[1], false);
  const Reg bytes = builder.source(parsed[2], u32_type);
  const BarrierObject barrier(builder, generic_address(builder, parsed[3], true));
  emit_copy_loop(builder, bytes, piece, [&](Reg offset) {
    const CopiedWords words(builder, piece, Copy::bulk, true);
    words.load(builder.compute("add.s64", {source, offset}));
    words.store(builder.compute("add.s64", {target, offset}));
  });
  barrier.attach_copies();
  barrier.update(barrier.negated(barrier.at(bytes_shift, bytes)), Ordering::release);
}

void lower_arrival(Builder& builder, const ParsedInstruction& parsed, const BarrierObject& barrier) {
  const bool expects_bytes = parsed.has("expect_tx");
  const Reg operand = parsed.size() > 2 ? builder.source(parsed[2], u32_type) : builder.literal_32(1);
  const Reg count = expects_bytes ? builder.literal_32(1) : operand;
  Reg change = barrier.negated(barrier.at(arrivals_shift, count));
  if (expects_bytes) change = builder.compute("add.s64", {change, barrier.at(bytes_shift, operand)});
  if (parsed.has("arrive_drop")) change = builder.compute("sub.s64", {change, count});
  const Reg before = barrier.update(change, parsed.has("relaxed") ? Ordering::relaxed : Ordering::release);
  builder.move(builder.result(parsed[0], Width::b64), barrier.token(before, change));
}

}  // namespace

void lower_async_copy(Builder& builder, const ParsedInstruction& parsed) {
  if (!parsed.has("async") || parsed.has("reduce")) throw Undecodable{};
  if (parsed.has("bulk")) return lower_bulk_copy(builder, parsed);
  if (parsed.has("commit_group")) return builder.emit(action::CopySync{CopyStep::commit});
  if (parsed.has("wait_group"))
    return builder.emit(action::CopySync{CopyStep::wait, static_cast<std::uint32_t>(parsed[0].bits)});
  if (parsed.has("wait_all")) {
    builder.emit(action::CopySync{CopyStep::commit});
    return builder.emit(action::CopySync{CopyStep::wait});
  }
  if (!parsed.has("mbarrier")) return lower_thread_copy(builder, parsed);
  // The copies have been made already. So an arrival that is added now, to be made when they end, cancels
  // out.
  const BarrierObject barrier(builder, generic_address(builder, parsed[0], parsed.has_space("shared")));
  barrier.attach_copies();
  if (parsed.has("noinc"))
    barrier.update(builder.literal(-(std::uint64_t{1} << arrivals_shift)), Ordering::release);
}

void lower_barrier_object(Builder& builder, const ParsedInstruction& parsed) {
  if (parsed.has("inval")) return;
  if (parsed.has("pending_count")) {
    const Reg state = builder.source(parsed[1], u64_type);
    return builder.move(builder.result(parsed[0], Width::b32),
                        builder.compute("shr.u64", {state, builder.literal_32(arrivals_shift)}));
  }
  const bool arrives = parsed.has("arrive") || parsed.has("arrive_drop");
  const bool tests = parsed.has("test_wait") || parsed.has("try_wait");
  const BarrierObject barrier(
      builder, generic_address(builder, parsed[arrives || tests ? 1 : 0], parsed.has_space("shared")));
  if (arrives) return lower_arrival(builder, parsed, barrier);
  if (tests) {
    const Reg parity =
        parsed.has("parity")
            ? builder.compute("and.b32", {builder.source(parsed[2], u32_type), builder.literal_32(1)})
            : barrier.parity_of(builder.source(parsed[2], u64_type));
    return builder.move(
        builder.result(parsed[0], Width::predicate),
        barrier.has_passed(parity, parsed.has("relaxed") ? Ordering::relaxed : Ordering::acquire));
  }
  const Reg count = builder.source(parsed[1], u32_type);
  if (parsed.has("init")) return barrier.initialize(count);
  if (!parsed.has("expect_tx") && !parsed.has("complete_tx")) throw Undecodable{};
  const Reg bytes = barrier.at(bytes_shift, count);
  barrier.update(parsed.has("expect_tx") ? bytes : barrier.negated(bytes), Ordering::relaxed);
}

}  // namespace stridelab::ir
