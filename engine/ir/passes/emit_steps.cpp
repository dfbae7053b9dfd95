#include <algorithm>
#include <set>

#include "ir/addresses.hpp"
#include "ir/passes/passes.hpp"
#include "ir/special_registers.hpp"

namespace stridelab::ir {
namespace {

/// Returns the functions with local objects that may be running when a call that was not inlined is made.
std::set<std::uint32_t> running_beneath_calls(const std::vector<FinishedRoutine>& routines) {
  std::set<std::uint32_t> functions;
  for (const FinishedRoutine& finished : routines) {
    for (const Instr& instr : finished.routine.instructions()) {
      if (instr.is<action::Call>()) functions.insert(instr.running.begin(), instr.running.end());
    }
  }
  return functions;
}

class Emitter {
 public:
  Emitter(ConstantPool& pool, ModuleId module, Kernel& kernel)
      : pool_(pool), module_(module), kernel_(kernel) {}

  /// `callers` are the functions with local objects that may be running when the routine is entered.
  void emit(FinishedRoutine& finished, const std::set<std::uint32_t>& callers) {
    callers_ = &callers;
    routine_ = &finished.routine;
    is_reentrant_ = finished.is_reentrant;
    plan_ = allocate_registers(finished.routine, pool_, file_);
    kernel_.entry = kernel_.entries[function_address(module_, finished.function)] = kernel_.steps.size();
    add_loops();

    const std::size_t first_run = kernel_.straight_runs.size();
    const std::size_t first_action = kernel_.actions.size();
    std::vector<std::uint32_t> starts;
    for (const BasicBlock& block : routine_->blocks) {
      starts.push_back(kernel_.steps.size());
      block_ = &block;
      std::for_each(block.code.begin(), block.code.end() - 1, [&](const Instr& instr) { emit(instr); });
      emit_ending(block.code.back());
    }
    for (StraightLineRun& run : std::span(kernel_.straight_runs).subspan(first_run)) {
      run.next = starts[run.next];
      run.taken = starts[run.taken];
    }
    for (Action& action : std::span(kernel_.actions).subspan(first_action)) {
      for (std::uint32_t& target : action.targets) target = starts[target];
    }
  }

  void finish() {
    for (Action& action : kernel_.actions) {
      const auto* call = std::get_if<action::Call>(&action.what);
      if (call == nullptr) continue;
      if (call->function) action.targets = {kernel_.entries.at(function_address(module_, *call->function))};
      kernel_.calls_lack_lines |= action.line.known();
    }
    // The kernel's own entry was the last to be added, and nothing may call it.
    std::erase_if(kernel_.entries, [&](const auto& entry) { return entry.second == kernel_.entry; });
    kernel_.register_file_bytes = file_.bytes();
  }

 private:
  void add_loops() {
    first_loop_ = kernel_.loops.size();
    unsteady_slots_.clear();
    for (const RoutineLoop& shaped : routine_->loops) {
      Loop loop = shaped.facts;
      loop.parent = loop_number(loop.parent);
      if (shaped.is_students) loop.passes = file_.add(Width::b32).offset;
      loop.state = slots(routine_->blocks[shaped.latch].code.back().sources);
      kernel_.loops.push_back(std::move(loop));
      unsteady_slots_.push_back(find_unsteady_slots(shaped));
    }
  }

  /// Whether an instruction leaves a slot as it was, or adds to it a number that is the same in all lanes.
  bool only_shifts_slot(const Instr& instr) const {
    const auto is_result = [&](Reg reg) {
      return !is_constant(reg) && plan_.slots[reg].offset == plan_.slots[instr.results[0]].offset;
    };
    if (instr.is<action::Move>()) return is_result(instr.sources[0]);
    if (instr.spelling() != "add.s32" && instr.spelling() != "add.s64") return false;
    const Reg added = instr.sources[1];
    return is_result(instr.sources[0]) && is_constant(added) && pool_[added].kind != Constant::Kind::special;
  }

  /// Returns the offsets of the slots whose lanes a loop may move closer together or further apart.
  std::set<std::uint32_t> find_unsteady_slots(const RoutineLoop& loop) const {
    std::set<std::uint32_t> offsets;
    for (std::uint32_t block = loop.header; block <= loop.latch; ++block) {
      for (const Instr& instr : routine_->blocks[block].code) {
        if (only_shifts_slot(instr)) continue;
        for (const Reg reg : instr.results) offsets.insert(plan_.slots[reg].offset);
      }
    }
    return offsets;
  }

  std::uint32_t loop_number(std::uint32_t loop) const { return loop == none ? none : first_loop_ + loop; }

  /// The pass counters of the student's loops around the current block, innermost first.
  std::vector<Slot> pass_counters() const {
    std::vector<Slot> counters;
    for (std::uint32_t loop = loop_number(block_->loop); loop != none; loop = kernel_.loops[loop].parent) {
      if (kernel_.loops[loop].passes != none) counters.push_back({kernel_.loops[loop].passes});
    }
    return counters;
  }

  Slot slot(Reg reg) {
    if (!is_constant(reg)) return plan_.slots[reg];
    const auto [entry, is_new] = constants_.try_emplace(reg);
    if (is_new) {
      const Constant& constant = pool_[reg];
      entry->second = file_.add(constant.width);
      const bool of_warp =
          constant.kind == Constant::Kind::special && special_register(constant.value).differs_between_warps;
      (of_warp ? kernel_.warp_constants : kernel_.launch_constants).push_back({constant, entry->second});
    }
    return entry->second;
  }

  std::vector<Slot> slots(const std::vector<Reg>& regs) {
    std::vector<Slot> found;
    found.reserve(regs.size());
    for (const Reg reg : regs) found.push_back(slot(reg));
    return found;
  }

  /// Returns the slot through which the argument or result in this position passes between a caller and its
  /// callee.
  Slot transfer_slot(std::size_t position, Width width) {
    const auto [entry, is_new] = transfer_slots_.try_emplace({position, width});
    if (is_new) entry->second = file_.add(width);
    return entry->second;
  }

  void emit_move(Slot to, Slot from) {
    if (to.offset == from.offset) return;
    constexpr std::array spellings{"mov.pred", "mov.b32", "mov.b64"};
    const isa::Operation& move = pool_.primitive(spellings[static_cast<int>(to.width)], 1, 1)->operation;
    kernel_.steps.push_back(
        {.run = move.run, .mode = move.mode, .slots = {to.offset, from.offset}, .results = 1, .sources = 1});
  }

  void move_to_transfer_slots(const std::vector<Slot>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) emit_move(transfer_slot(i, values[i].width), values[i]);
  }

  Action& emit_action(const Instr& instr) {
    KernelStep::Kind kind = KernelStep::Kind::other;
    if (instr.is<action::MemoryAccess>()) kind = KernelStep::Kind::access;
    if (instr.is<action::Assign>()) kind = KernelStep::Kind::assign;
    kernel_.steps.push_back({.kind = kind, .index = static_cast<std::uint32_t>(kernel_.actions.size())});
    const std::vector<Slot> counters = pass_counters();
    return kernel_.actions.emplace_back(Action{.what = instr.what,
                                               .results = slots(instr.results),
                                               .sources = slots(instr.sources),
                                               .line = instr.site.line,
                                               .passes = counters.empty() ? none : counters[0].offset,
                                               .lines_begun = instr.lines_begun});
  }

  void emit_access(const Instr& instr) {
    Action& access = emit_action(instr);
    std::vector<std::uint32_t>& running = access.running.emplace(instr.running);
    running.insert(running.end(), callers_->begin(), callers_->end());
    if (block_->loop != none) {
      const std::set<std::uint32_t>& unsteady = unsteady_slots_[block_->loop];
      access.keeps_form =
          !unsteady.contains(access.sources[0].offset) && !unsteady.contains(access.sources[1].offset);
    }
    access.index_operations = instr.index_operations;
    for (IndexOperation& operation : std::views::reverse(access.index_operations)) {
      for (Slot* operand : {&operation.right, &operation.left}) {
        *operand = access.sources.back();
        access.sources.pop_back();
      }
    }
  }

  void emit_call(const Instr& instr) {
    std::vector<Slot> arguments = slots(instr.sources);
    if (!std::get<action::Call>(instr.what).function) arguments.pop_back();
    move_to_transfer_slots(arguments);
    Action& call = emit_action(instr);
    if (is_reentrant_) {
      call.saved = pass_counters();
      std::ranges::copy(plan_.kept_across[&instr], std::back_inserter(call.saved));
    }
    const std::vector<Slot> results = call.results;
    for (std::size_t i = 0; i < results.size(); ++i)
      emit_move(results[i], transfer_slot(i, results[i].width));
  }

  void emit(const Instr& instr) {
    if (const auto* compute = std::get_if<action::Compute>(&instr.what)) {
      KernelStep step{compute->primitive->operation.run, compute->primitive->operation.mode};
      std::size_t next = 0;
      for (const Reg reg : instr.results) step.slots[next++] = slot(reg).offset;
      for (const Reg reg : instr.sources) step.slots[next++] = slot(reg).offset;
      step.results = instr.results.size();
      step.sources = instr.sources.size();
      kernel_.steps.push_back(step);
    } else if (const auto* receive = std::get_if<action::Receive>(&instr.what)) {
      const Slot to = slot(instr.results[0]);
      emit_move(to, transfer_slot(receive->input, to.width));
    } else if (instr.is<action::Move>()) {
      emit_move(slot(instr.results[0]), slot(instr.sources[0]));
    } else if (instr.is<action::Call>()) {
      emit_call(instr);
    } else if (instr.is<action::MemoryAccess>()) {
      emit_access(instr);
    } else {
      emit_action(instr);
    }
  }

  void emit_ending(const Instr& instr) {
    StraightLineRun run{.weight = std::max(block_->weight, 1U),
                        .loop = loop_number(block_->loop),
                        .lines_begun = instr.lines_begun};
    std::ranges::copy_if(block_->lines, std::back_inserter(run.lines), &SourceLine::known);
    if (!block_->successors.empty()) run.next = block_->successors.back();
    KernelStep::Kind kind = KernelStep::Kind::leave;
    if (instr.is<action::Jump>()) kind = KernelStep::Kind::jump;
    if (instr.is<action::Repeat>()) kind = KernelStep::Kind::repeat;
    if (const auto* enter = std::get_if<action::EnterLoop>(&instr.what)) {
      kind = KernelStep::Kind::enter_loop;
      run.loop = loop_number(enter->loop);
    }
    if (instr.is<action::Branch>()) {
      kind = KernelStep::Kind::branch;
      run.taken = block_->successors[0];
      run.condition = slot(instr.sources[0]).offset;
    }
    if (instr.is<action::Return>()) move_to_transfer_slots(slots(instr.sources));
    kernel_.steps.push_back(
        {.kind = kind, .index = static_cast<std::uint32_t>(kernel_.straight_runs.size())});
    kernel_.straight_runs.push_back(std::move(run));
    if (kind != KernelStep::Kind::leave) return;
    Action& leaving = emit_action(instr);
    leaving.targets = block_->successors;
    leaving.lines_begun.clear();  // The run has them already.
  }

  ConstantPool& pool_;
  ModuleId module_;
  Kernel& kernel_;
  RegisterFileLayout file_;
  std::map<Reg, Slot> constants_;
  std::map<std::pair<std::size_t, Width>, Slot> transfer_slots_;

  const Routine* routine_ = nullptr;
  const std::set<std::uint32_t>* callers_ = nullptr;
  const BasicBlock* block_ = nullptr;
  bool is_reentrant_ = false;
  RegisterPlan plan_;
  std::uint32_t first_loop_ = 0;
  std::vector<std::set<std::uint32_t>> unsteady_slots_;  ///< For each of the routine's loops.
};

}  // namespace

void emit_steps(std::vector<FinishedRoutine>& routines, ConstantPool& pool, ModuleId module, Kernel& kernel) {
  Emitter emitter(pool, module, kernel);
  const std::set<std::uint32_t> callers = running_beneath_calls(routines);
  for (FinishedRoutine& callee : std::span(routines).first(routines.size() - 1))
    emitter.emit(callee, callers);
  emitter.emit(routines.back(), {});
  emitter.finish();
}

}  // namespace stridelab::ir
