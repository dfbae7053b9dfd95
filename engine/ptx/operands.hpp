#pragma once

#include <cstdint>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

// The grammar below statements: constant expressions, operands and lists of data.
namespace stridelab::ptx {

/// A plain number that is at most `largest`.
std::uint64_t parse_count(Lexer& lexer, std::uint64_t largest = UINT32_MAX);

/// Everything between an opcode and its semicolon. Parentheses hold lists only in a call.
std::vector<Operand> parse_operands(Lexer& lexer, bool is_call);

/// Appends one number or address, or any nest of them in braces, as values of `type`.
void parse_data(Lexer& lexer, Type type, Data& data);

}  // namespace stridelab::ptx
