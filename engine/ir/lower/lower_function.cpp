#include <map>
#include <ranges>
#include <set>

#include "ir/addresses.hpp"
#include "ir/lower/lowering.hpp"
#include "ir/lower/split_vectors.hpp"

namespace stridelab::ir {
namespace {

bool is_scalar(const ElementType& type) { return type.encoding != Encoding::opaque && type.size <= 8; }

bool is_scalar(const ptx::SourceVariable& variable) {
  return variable.shape.empty() && is_scalar(variable.type);
}

/// Lowers one function statement by statement, and keeps track of its labels, parameters and variables.
class FunctionLowering {
 public:
  FunctionLowering(Module& module, Layout& layout, ConstantPool& pool, std::uint32_t index)
      : builder_(module, layout, pool),
        index_(index),
        function_(module.syntax().functions[index]),
        variables_(module.debug().variables_of(function_)) {}

  Routine lower() {
    Routine& routine = builder_.routine();
    const SourceLine line = builder_.module().debug().line_of(function_);
    builder_.site = {line, line.known()};
    begin();
    find_labels();
    for (const ptx::SourceVariable& variable : variables_) {
      if (!is_scalar(variable)) continue;
      for (const std::string& name : variable.place.registers) holders_[name].insert(&variable);
    }
    add_body();
    builder_.continue_in(exit_);
    if (function_.is_kernel) {
      builder_.emit(action::Exit{});
    } else {
      builder_.emit(action::Return{}, {}, outputs_);
    }
    // An instruction that turned out to be undecodable may have left a block unfinished.
    for (BasicBlock& block : routine.blocks) {
      if (block.code.empty()) block.code.push_back({action::Unsupported{"a malformed instruction"}});
    }
    // Only now is the size of the frame known.
    routine.frame_bytes = std::min(routine.frame_bytes, local_address::stack_limit + 1);
    routine.stack_bytes = routine.frame_bytes;
    routine.blocks[0].code[1].sources[1] = builder_.literal(local_address::advance(routine.frame_bytes));
    if (builder_.layout().has_locals(index_)) mark_as_running();
    return std::move(routine);
  }

 private:
  using LabelKey = std::pair<std::uint32_t, std::string_view>;

  void add_body() {
    Module& module = builder_.module();
    const std::vector<ptx::Site> sites = module.debug().sites_of(function_);
    std::map<std::size_t, SplitVector> vectors;
    if (module.debug().has_variables() && module.debug().line_of(function_).known())
      vectors = find_split_vectors(function_, module);
    for (std::size_t i = 0; i < function_.body.size(); ++i) {
      builder_.site = sites[i];
      if (const auto vector = vectors.find(i); vector != vectors.end()) {
        add_vector(vector->second, std::span(function_.body).subspan(i, vector->second.pieces));
        i += vector->second.pieces - 1;
      } else {
        std::visit([&](const auto& content) { add(content); }, function_.body[i].content);
      }
    }
  }

  /// A struct that appears only in a cast is not in the debugging information, and may have been taken for a
  /// vector. So the pieces stay apart wherever the address would not suit one.
  void add_vector(const SplitVector& vector, std::span<const ptx::Statement> pieces) {
    const Reg address = generic_address(builder_, vector.address, false);
    const Reg excess = builder_.compute("and.b64", {address, builder_.literal(vector.bytes - 1)});
    const Reg is_aligned = builder_.compute("setp.eq.u64", {excess, builder_.literal(0)});
    const std::uint32_t whole = builder_.routine().add_block();
    const std::uint32_t after = builder_.routine().add_block();
    builder_.end_block(action::Branch{}, {is_aligned}, {whole, after + 1});
    for (const ptx::Statement& piece : pieces) add(std::get<ptx::Instruction>(piece.content));
    builder_.continue_in(after);
    builder_.resume(whole);
    add(vector.joined);
    builder_.continue_in(after);
  }

  void mark_as_running() {
    for (Instr& instr : builder_.routine().instructions()) {
      if (instr.is<action::MemoryAccess>() || instr.is<action::Call>()) instr.running = {index_};
    }
  }

  Reg receive(Reg reg) {
    builder_.emit(action::Receive{inputs_++}, {reg});
    return reg;
  }

  void begin() {
    builder_.frame = builder_.temporary(Width::b64);
    if (function_.is_kernel) {
      builder_.move(builder_.frame, builder_.literal(local_address::first_frame));
    } else {
      receive(builder_.frame);
    }
    builder_.stack_top = builder_.compute("add.s64", {builder_.frame, builder_.literal(0)});
    builder_.carry = builder_.temporary(Width::predicate);
    exit_ = builder_.routine().add_block();
    for (std::size_t i = 0; i < function_.parameters.size(); ++i) {
      const ptx::Declaration& parameter = function_.parameters[i];
      if (function_.is_kernel) {
        const std::uint32_t offset = builder_.layout().parameter(i).offset;
        builder_.bind(parameter.name, {Binding::Kind::kernel_parameter, 0, offset, &parameter});
      } else if (!bind_aggregate(parameter)) {
        receive(bind_scalar(parameter));
      }
    }
    for (const ptx::Declaration& result : function_.results) {
      if (!function_.is_kernel && !bind_aggregate(result)) outputs_.push_back(bind_scalar(result));
    }
  }

  /// A struct stays in the caller's frame, and its address is passed.
  bool bind_aggregate(const ptx::Declaration& declaration) {
    if (!declaration.is_array) return false;
    const Reg address = receive(builder_.temporary(Width::b64));
    builder_.bind(declaration.name, {Binding::Kind::frame, address, 0, &declaration});
    return true;
  }

  Reg bind_scalar(const ptx::Declaration& declaration) {
    const Reg reg = builder_.temporary(width_of(declaration.type));
    builder_.bind(declaration.name, {.reg = reg, .declaration = &declaration});
    return reg;
  }

  /// Gives a block to each label that may be jumped to. -G has many more, for its debug information.
  void find_labels() {
    std::set<std::string_view> wanted;
    for (const ptx::Statement& statement : function_.body) {
      const auto* instruction = std::get_if<ptx::Instruction>(&statement.content);
      if (instruction != nullptr && instruction->mnemonic() == "bra" && !instruction->operands.empty()) {
        wanted.insert(instruction->operands[0].name);
      } else if (const auto* targets = std::get_if<ptx::BranchTargets>(&statement.content)) {
        wanted.insert(targets->labels.begin(), targets->labels.end());
        tables_[targets->name] = targets;
      }
    }
    std::vector<std::uint32_t> open{0};
    std::uint32_t opened = 0;
    for (const ptx::Statement& statement : function_.body) {
      if (std::holds_alternative<ptx::ScopeBegin>(statement.content)) open.push_back(++opened);
      if (std::holds_alternative<ptx::ScopeEnd>(statement.content)) open.pop_back();
      const auto* label = std::get_if<ptx::Label>(&statement.content);
      if (label != nullptr && wanted.contains(label->name)) {
        labels_[{open.back(), label->name}] = {label, builder_.routine().add_block()};
        last_label_ = label;
      }
    }
  }

  std::uint32_t block_at(std::string_view label) const {
    for (const std::uint32_t scope : std::views::reverse(open_scopes_)) {
      if (const auto found = labels_.find({scope, label}); found != labels_.end())
        return found->second.second;
    }
    throw Undecodable{"a jump to the unknown label " + std::string(label)};
  }

  /// Line 0 marks code of the compiler's own, such as the copies where paths meet, which is no place to stop.
  void add(const ptx::Location& location) {
    is_at_line_ = location.position.line != 0 && builder_.module().debug().has_variables();
  }

  void add(const ptx::BranchTargets& /*targets*/) {}

  void add(const ptx::ScopeBegin& /*begin*/) {
    builder_.open_scope();
    open_scopes_.push_back(++scopes_opened_);
  }

  void add(const ptx::ScopeEnd& /*end*/) {
    builder_.close_scope();
    open_scopes_.pop_back();
  }

  void add(const ptx::Label& label) {
    const auto found = labels_.find({open_scopes_.back(), label.name});
    if (found != labels_.end() && found->second.first == &label) builder_.continue_in(found->second.second);
    // Every `return` with a value jumps to one last block. That would seem to lie on the line of the last of
    // them, which a thread that returned early never ran.
    if (&label == last_label_ && !function_.results.empty()) is_at_line_ = false;
  }

  void add(const ptx::Declaration& declaration) {
    Binding binding = builder_.declare(declaration);
    if (declaration.space != ptx::StateSpace::local || binding.kind != Binding::Kind::frame) return;
    if (variables_.empty() && builder_.site.is_students) {
      const Buffer all{"local memory", Space::local, {}, declaration.bytes(), {}, 0, 0, builder_.site.line};
      binding.offset += builder_.layout().local({all, index_, binding.offset});
      builder_.bind(declaration.name, binding);
    }
    for (const ptx::SourceVariable& variable : variables_) {
      const bool fits = variable.place.offset < declaration.bytes() &&
                        variable.bytes() <= declaration.bytes() - variable.place.offset;
      if (variable.place.symbol == declaration.name && fits) place_in_depot(variable, binding.offset);
    }
  }

  /// The variable itself or, if it is a small struct, its members. A library marks its private members with
  /// an underscore, and they would mean nothing to the student.
  std::vector<LocalScalar> scalars_of(const ptx::SourceVariable& variable) {
    constexpr std::size_t most_members = 16;
    Module& module = builder_.module();
    if (is_scalar(variable)) return {{module.variable_id(variable, function_), 0, variable.type.size}};
    std::vector<LocalScalar> scalars;
    if (variable.members.size() > most_members) return scalars;
    for (const ptx::Member& member : variable.members) {
      if (!member.is_array && is_scalar(member.type) && member.name.find("._") == std::string::npos)
        scalars.push_back(
            {module.variable_id(variable, function_, &member), member.offset, member.type.size});
    }
    return scalars;
  }

  void place_in_depot(const ptx::SourceVariable& variable, std::uint64_t depot) {
    const std::uint64_t offset = depot + variable.place.offset;
    const bool is_array = !variable.shape.empty();
    const std::uint64_t tag =
        builder_.layout().local({ptx::buffer_for(variable, Space::local), index_, offset, is_array,
                                 variable.members, scalars_of(variable)});
    builder_.depot_variables.push_back({&variable, tag});
    if (tag != 0) builder_.emit(action::CreateLocal{}, {}, {builder_.add(builder_.frame, tag + offset)});
  }

  void add(const ptx::Instruction& instruction) {
    BasicBlock& block = builder_.block();
    ++block.weight;
    const SourceLine line = builder_.site.line;
    if (block.lines.empty() || block.lines.back() != line) block.lines.push_back(line);
    std::vector<SourceLine>& begun = builder_.lines_begun;
    if (is_at_line_ && builder_.site.is_students && (begun.empty() || begun.back() != line))
      begun.push_back(line);

    std::optional<std::uint32_t> after;
    try {
      if (!instruction.guard.empty()) {
        const ptx::Operand guard{.negated = instruction.guard_negated, .name = instruction.guard};
        after = builder_.begin_if(builder_.source(guard, predicate_type));
      }
      const ParsedInstruction parsed(instruction);
      if (!lower_jump(parsed)) lower_instruction(builder_, parsed);
      if (!variables_.empty() && parsed.size() >= 2) report_assignments(parsed);
    } catch (const Undecodable& undecodable) {
      const std::string whole = "the instruction " + std::string(instruction.opcode);
      builder_.end_block(
          action::Unsupported{builder_.module().keep(undecodable.what.empty() ? whole : undecodable.what)});
    }
    if (after) builder_.continue_in(*after);
  }

  bool lower_jump(const ParsedInstruction& parsed) {
    if (parsed.is("bra") || parsed.is("ret")) {
      builder_.end_block(action::Jump{}, {}, {parsed.is("ret") ? exit_ : block_at(parsed[0].name)});
      return true;
    }
    if (!parsed.is("brx")) return false;
    const auto table = tables_.find(parsed[1].name);
    if (table == tables_.end()) throw Undecodable{};
    std::vector<std::uint32_t> targets;
    for (const std::string_view label : table->second->labels) targets.push_back(block_at(label));
    builder_.end_block(action::Switch{}, {builder_.source(parsed[0], u32_type)}, std::move(targets));
    return true;
  }

  void assign(const ptx::SourceVariable& variable, const ptx::Operand& operand, ptx::Type type) {
    const auto bytes = static_cast<std::uint8_t>(variable.type.size);
    builder_.emit(action::Assign{builder_.module().variable_id(variable, function_), bytes}, {},
                  {builder_.value(operand, type)});
  }

  void report_assignments(const ParsedInstruction& parsed) {
    if (parsed[0].kind == ptx::Operand::Kind::address) {
      const ptx::Operand& address = parsed[0].members[0];
      if (!parsed.is("st") || address.name != "%SP" || parsed.vector_length() != 1) return;
      for (const DepotVariable& depot : builder_.depot_variables) {
        if (is_scalar(*depot.variable) && depot.variable->place.offset == address.bits) {
          assign(*depot.variable, parsed[1], parsed.type());
        }
      }
      return;
    }
    if (parsed.is("ld") && parsed[1].kind == ptx::Operand::Kind::address) {
      for (const ptx::SourceVariable& variable : variables_) {
        const bool is_source =
            !variable.place.symbol.empty() && variable.place.symbol == parsed[1].members[0].name;
        if (parsed.has("param") && is_source && is_scalar(variable)) assign(variable, parsed[0], u64_type);
      }
    }
    if (parsed.is("bar") || parsed.is("barrier") || parsed.is("brx")) return;
    for (const ptx::Operand& result : members_of(parsed[0])) report_register(parsed, result);
  }

  void report_register(const ParsedInstruction& parsed, const ptx::Operand& result) {
    const auto holder = holders_.find(result.name);
    if (holder == holders_.end()) return;
    // Where paths meet, nvcc copies a variable from one of its registers to another. That is not an
    // assignment.
    const auto copied = parsed.is("mov") ? holders_.find(parsed[1].name) : holders_.end();
    for (const ptx::SourceVariable* variable : holder->second) {
      if (copied == holders_.end() || !copied->second.contains(variable)) assign(*variable, result, u64_type);
    }
  }

  Builder builder_;
  std::uint32_t index_;
  const ptx::Function& function_;
  const std::vector<ptx::SourceVariable>& variables_;
  /// The variables that each register holds.
  std::map<std::string_view, std::set<const ptx::SourceVariable*>> holders_;
  std::map<LabelKey, std::pair<const ptx::Label*, std::uint32_t>> labels_;
  std::map<std::string_view, const ptx::BranchTargets*> tables_;
  std::vector<std::uint32_t> open_scopes_{0};
  std::uint32_t scopes_opened_ = 0;
  std::uint32_t inputs_ = 0;
  std::vector<Reg> outputs_;
  std::uint32_t exit_ = 0;
  const ptx::Label* last_label_ = nullptr;
  bool is_at_line_ = false;
};

}  // namespace

Routine lower_function(Module& module, Layout& layout, ConstantPool& pool, std::uint32_t function) {
  return FunctionLowering(module, layout, pool, function).lower();
}

}  // namespace stridelab::ir
