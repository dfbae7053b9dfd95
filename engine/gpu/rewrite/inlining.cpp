#include "gpu/rewrite/inlining.hpp"

#include <algorithm>

namespace stridelab::gpu {
namespace {

/// The name in an operand such as `[name+4]`, if there is such an operand.
std::string_view address_name(const ptx::Instruction& instruction) {
  const auto address =
      std::ranges::find(instruction.operands, ptx::Operand::Kind::address, &ptx::Operand::kind);
  return address == instruction.operands.end() ? "" : address->members.front().name;
}

/// What takes the place of an instruction that reaches outside the function, or nothing.
std::string replacement(const ptx::Module& probe, const ptx::Function& callee,
                        const ptx::Instruction& instruction, const std::vector<Value>& arguments,
                        const std::optional<Value>& result) {
  if (instruction.mnemonic() == "ret") return "bra $returned;";
  const std::string_view name = address_name(instruction);
  if (result && name == callee.results.front().name) {
    return fmt::format("mov.b{} {}, {};", result->bits, *result,
                       probe.spelling(instruction.operands[1].span));
  }
  const auto parameter = std::ranges::find(callee.parameters, name, &ptx::Declaration::name);
  if (parameter == callee.parameters.end()) return "";
  // A load may be of part of a parameter, and into a wider register; cvt allows both too.
  const Value& argument = arguments[parameter - callee.parameters.begin()];
  const ptx::Type type = ptx::type_named(instruction.modifiers().back()).value();
  return fmt::format(
      "{{ .reg .b{0} %given; mov.b{0} %given, {1}; shr.b{0} %given, %given, {5}; cvt.{2}{3}.{2}{3} {4}, "
      "%given; }}",
      argument.bits, argument, type.kind == ptx::Type::Kind::signed_int ? 's' : 'u', 8 * type.bytes,
      instruction.operands[0].name, 8 * instruction.operands[1].members.front().bits);
}

}  // namespace

std::string inlined(const ptx::Module& probe, std::string_view function, const std::vector<Value>& arguments,
                    const std::optional<Value>& result) {
  const ptx::Function& callee = *probe.find_function(function);
  std::string text;
  std::uint32_t copied = callee.body_span.begin;
  for (const ptx::Statement& statement : callee.body) {
    const auto* instruction = std::get_if<ptx::Instruction>(&statement.content);
    const std::string instead =
        instruction == nullptr ? "" : replacement(probe, callee, *instruction, arguments, result);
    if (instead.empty()) continue;
    text.append(probe.spelling({copied, statement.span.begin})).append(instead);
    copied = probe.text->find(';', statement.span.begin) + 1;
  }
  return text.append(probe.spelling({copied, callee.body_span.end - 1})).append("$returned:\n}\n");
}

}  // namespace stridelab::gpu
