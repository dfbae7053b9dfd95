#include <algorithm>
#include <set>

#include "ir/flow.hpp"
#include "ir/passes/passes.hpp"

namespace stridelab::ir {
namespace {

FunctionSummary summarize(const Instr& instr, const FunctionSummaries& callees) {
  if (const auto* call = std::get_if<action::Call>(&instr.what)) {
    const auto known = call->function ? callees.find(*call->function) : callees.end();
    return known == callees.end() ? FunctionSummary{} : known->second;
  }
  const auto* access = std::get_if<action::MemoryAccess>(&instr.what);
  const bool reads_strongly =
      access != nullptr && access->ordering != Ordering::weak && access->is_result_used;
  return {.polls = reads_strongly || instr.is<action::Sleep>(),
          .stops_threads =
              instr.is<action::Exit>() || instr.is<action::Fail>() || instr.is<action::Unsupported>()};
}

/// Classifies one loop by what its exit depends on, by following the exit conditions back through the loop's
/// code.
class LoopAnalysis {
 public:
  LoopAnalysis(Routine& routine, const Dominators& dominators, std::uint32_t index,
               const FunctionSummaries& callees)
      : routine_(routine), dominators_(dominators), index_(index), loop_(routine.loops[index]) {
    for (std::uint32_t block = loop_.header; block <= loop_.latch; ++block) {
      for (const Instr& instr : routine.blocks[block].code) {
        for (const Reg reg : instr.results) writers_.emplace(reg, Writer{&instr, block});
        note(instr, summarize(instr, callees));
      }
      if (leaves(block)) exits_.push_back(block);
    }
  }

  void analyze(const std::vector<Reg>& live_at_header) {
    name_lines();
    // An instruction that runs exactly once in each iteration depends on no branch. If the exit depends on
    // any other, it may depend on every branch in the loop.
    trace(exits_);
    if (depends_on_branches_) {
      std::vector<std::uint32_t> all;
      for (std::uint32_t block = loop_.header; block < loop_.latch; ++block) all.push_back(block);
      trace(all);
    }
    Loop& facts = loop_.facts;
    facts.exit = is_opaque_ ? Loop::Exit::anything : Loop::Exit::memory;
    facts.may_wait = depends_on_others_;
    facts.polls &= facts.may_wait;
    if (!depends_on_others_ && !calls_may_stop_) facts.exit = Loop::Exit::registers;
    if (facts.exit == Loop::Exit::anything) return;
    // A register that does not decide the exit, such as a count of tries, matters only if it can reach other
    // threads.
    const bool all_matter = facts.exit == Loop::Exit::memory && (facts.stores || facts.synchronizes);
    for (const Reg reg : live_at_header) {
      if (writers_.contains(reg) && (all_matter || deciding_.contains(reg))) {
        routine_.blocks[loop_.latch].code.back().sources.push_back(reg);
      }
    }
  }

 private:
  struct Writer {
    const Instr* instr = nullptr;
    std::uint32_t block = 0;
  };

  bool leaves(std::uint32_t block) const {
    return !std::ranges::all_of(routine_.blocks[block].successors,
                                [&](std::uint32_t next) { return loop_.contains(next); });
  }

  void note(const Instr& instr, FunctionSummary summary) {
    Loop& facts = loop_.facts;
    facts.polls |= summary.polls;
    calls_may_stop_ |= summary.stops_threads;
    if (const auto* access = std::get_if<action::MemoryAccess>(&instr.what)) {
      facts.stores |= access->op != Op::read;
      return;
    }
    facts.synchronizes |= instr.is<action::Barrier>() || instr.is<action::Exchange>();
    const bool is_repeatable = instr.is_pure() || instr.results.empty() || instr.is<action::Print>();
    is_opaque_ |= instr.is<action::Call>() || !is_repeatable;
  }

  void note_block(std::uint32_t block) {
    depends_on_branches_ |=
        routine_.blocks[block].loop != index_ || !dominators_.dominates(block, loop_.latch);
  }

  /// Finds every register that the last instructions of these blocks depend on.
  void trace(const std::vector<std::uint32_t>& blocks) {
    std::vector<Writer> pending;
    pending.reserve(blocks.size());
    for (const std::uint32_t block : blocks) {
      const Instr& last = routine_.blocks[block].code.back();
      if (!last.is<action::Repeat>()) pending.push_back({&last, block});
    }
    while (!pending.empty()) {
      const Writer writer = pending.back();
      pending.pop_back();
      note_block(writer.block);
      for (const Reg reg : writer.instr->sources) {
        if (!deciding_.insert(reg).second) continue;
        for (auto [next, end] = writers_.equal_range(reg); next != end; ++next) {
          depends_on_others_ |= !next->second.instr->is_pure();
          pending.push_back(next->second);
        }
      }
    }
  }

  /// The test that ends a loop is on its `for` or `while` line, even where the optimiser has moved it.
  void name_lines() {
    std::uint32_t test = exits_.empty() ? loop_.header : exits_.front();
    if (!exits_.empty() && exits_.back() + 1 == loop_.latch && routine_.blocks[loop_.latch].weight == 0) {
      test = exits_.back();
    }
    const ptx::Site site = routine_.blocks[test].code.back().site;
    loop_.is_students = site.is_students;
    loop_.facts.in_library = !site.is_students;
    std::set<SourceLine> others;
    for (std::uint32_t block = loop_.header; block <= loop_.latch; ++block) {
      others.insert(routine_.blocks[block].lines.begin(), routine_.blocks[block].lines.end());
    }
    if (site.line.known()) loop_.facts.lines.push_back(site.line);
    for (const SourceLine line : others) {
      if (line.known() && line != site.line) loop_.facts.lines.push_back(line);
    }
  }

  Routine& routine_;
  const Dominators& dominators_;
  std::uint32_t index_;
  RoutineLoop& loop_;
  std::multimap<Reg, Writer> writers_;
  std::vector<std::uint32_t> exits_;
  std::set<Reg> deciding_;
  bool calls_may_stop_ = false;
  bool is_opaque_ = false;
  bool depends_on_branches_ = false;
  bool depends_on_others_ = false;
};

}  // namespace

FunctionSummary summarize(const Routine& routine, const FunctionSummaries& callees) {
  FunctionSummary summary{.stops_threads = false};
  for (const Instr& instr : routine.instructions()) {
    const FunctionSummary own = summarize(instr, callees);
    summary = {summary.polls || own.polls, summary.stops_threads || own.stops_threads};
  }
  return summary;
}

void analyze_loops(Routine& routine, const FunctionSummaries& callees) {
  if (routine.loops.empty()) return;
  const Dominators dominators(routine);
  const std::vector<std::vector<Reg>> live = live_registers(routine);
  for (std::uint32_t index = 0; index < routine.loops.size(); ++index) {
    LoopAnalysis(routine, dominators, index, callees).analyze(live[routine.loops[index].header]);
  }
}

}  // namespace stridelab::ir
