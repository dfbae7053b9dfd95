#include "ptx/operands.hpp"

#include <bit>
#include <charconv>

namespace stridelab::ptx {
namespace {

using Kind = Operand::Kind;

// Bounds the recursion, so that no text can overflow the stack.
constexpr int deepest_nesting = 32;

void check_depth(const Lexer& lexer, int depth) {
  if (depth > deepest_nesting) lexer.fail("this is nested too deeply");
}

template <class Number, class... Base>
Number read_number(const Lexer& lexer, std::string_view digits, Base... base) {
  Number value = 0;
  const char* const end = digits.data() + digits.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end is passed too
  const std::from_chars_result result = std::from_chars(digits.data(), end, value, base...);
  if (result.ec != std::errc{} || result.ptr != end) lexer.fail_expecting("a number");
  return value;
}

Operand parse_number(Lexer& lexer) {
  if (!lexer.at(Token::Kind::number)) lexer.fail_expecting("a number");
  std::string_view text = lexer.peek().text;
  if (text.ends_with('U')) text.remove_suffix(1);
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
  Operand number{.kind = Kind::integer};
  if (prefix == 'f' || prefix == 'd' || prefix == 'x' || prefix == 'b') {
    if (prefix == 'f') number.kind = Kind::f32;
    if (prefix == 'd') number.kind = Kind::f64;
    number.bits = read_number<std::uint64_t>(lexer, text.substr(2), prefix == 'b' ? 2 : 16);
  } else if (text.size() > 1 && text.find_first_of(".eE") != std::string_view::npos) {
    number.kind = Kind::f64;
    number.bits = std::bit_cast<std::uint64_t>(read_number<double>(lexer, text));
  } else {
    number.bits = read_number<std::uint64_t>(lexer, text, text[0] == '0' ? 8 : 10);
  }
  lexer.take();
  return number;
}

int precedence(const Token& token) {
  if (token.kind != Token::Kind::symbol) return 0;
  switch (token.text[0]) {
    case '*':
    case '/': return 6;
    case '+':
    case '-': return 5;
    case '<':
    case '>': return token.text.size() == 2 ? 4 : 0;
    case '&': return 3;
    case '^': return 2;
    case '|': return 1;
    default: return 0;
  }
}

std::uint64_t apply(const Lexer& lexer, char operation, std::uint64_t a, std::uint64_t b) {
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  switch (operation) {
    case '*': return a * b;
    case '/':
      if (b == 0) lexer.fail("this constant divides by zero");
      return signed_b == -1 ? -a : signed_a / signed_b;
    case '+': return a + b;
    case '-': return a - b;
    case '<': return a << (b % 64);
    case '>': return signed_a >> (b % 64);
    case '&': return a & b;
    case '^': return a ^ b;
    default: return a | b;
  }
}

Operand parse_constant(Lexer& lexer, int depth, int weakest = 1);

Operand parse_unary(Lexer& lexer, int depth) {
  check_depth(lexer, depth);
  if (lexer.at(Token::Kind::number)) return parse_number(lexer);
  if (lexer.accept("(")) {
    Operand inner = parse_constant(lexer, depth + 1);
    lexer.expect(")");
    return inner;
  }
  if (!lexer.at("-") && !lexer.at("+") && !lexer.at("~")) lexer.fail_expecting("an operand");
  const char sign = lexer.take().text[0];
  Operand value = parse_unary(lexer, depth + 1);
  if (sign == '~') value.bits = ~value.bits;
  if (sign == '-' && value.kind == Kind::integer) value.bits = -value.bits;
  if (sign == '-' && value.kind != Kind::integer) value.bits ^= 1ULL << (value.kind == Kind::f32 ? 31 : 63);
  return value;
}

Operand parse_constant(Lexer& lexer, int depth, int weakest) {
  Operand left = parse_unary(lexer, depth);
  for (int strength = precedence(lexer.peek()); strength >= weakest; strength = precedence(lexer.peek())) {
    const char operation = lexer.take().text[0];
    const Operand right = parse_constant(lexer, depth + 1, strength + 1);
    if (left.kind != Kind::integer || right.kind != Kind::integer)
      lexer.fail("only integers can be combined");
    left.bits = apply(lexer, operation, left.bits, right.bits);
  }
  return left;
}

std::uint64_t parse_addend(Lexer& lexer) {
  return lexer.at("+") || lexer.at("-") ? parse_constant(lexer, 0).bits : 0;
}

Operand parse_operand(Lexer& lexer, bool is_call, int depth);

Operand parse_group(Lexer& lexer, Kind kind, std::string_view closing, int depth) {
  Operand group{.kind = kind};
  if (kind == Kind::list && lexer.accept(closing)) return group;
  do {
    group.members.push_back(parse_operand(lexer, false, depth + 1));
  } while (lexer.accept(","));
  lexer.expect(closing);
  return group;
}

Operand parse_single(Lexer& lexer, bool is_call, int depth) {
  if (lexer.accept("[")) return parse_group(lexer, Kind::address, "]", depth);
  if (lexer.accept("{")) return parse_group(lexer, Kind::vector, "}", depth);
  if (is_call && lexer.accept("(")) return parse_group(lexer, Kind::list, ")", depth);
  const bool negated = lexer.accept("!");
  if (!negated && !lexer.at(Token::Kind::name)) return parse_constant(lexer, depth);
  Operand named{.negated = negated, .name = lexer.expect(Token::Kind::name, "a predicate")};
  named.bits = parse_addend(lexer);
  return named;
}

Operand parse_operand(Lexer& lexer, bool is_call, int depth) {
  check_depth(lexer, depth);
  const std::uint32_t begin = lexer.here();
  Operand operand = parse_single(lexer, is_call, depth);
  operand.span = {begin, lexer.last_end()};
  if (!lexer.accept("|")) return operand;
  Operand pair{.kind = Kind::pair};
  pair.members.push_back(std::move(operand));
  pair.members.push_back(parse_operand(lexer, false, depth + 1));
  pair.span = {begin, lexer.last_end()};
  return pair;
}

Data::Reference parse_reference(Lexer& lexer) {
  Data::Reference reference;
  if (!lexer.at(Token::Kind::name) && !lexer.at(Token::Kind::directive)) lexer.fail_expecting("a name");
  reference.symbol = lexer.take().text;
  if (reference.symbol == "generic" && lexer.accept("(")) {
    reference.symbol = lexer.expect(Token::Kind::name, "a name");
    lexer.expect(")");
  }
  // The difference of two labels, in debug sections, is a code size, which means nothing to a reader of PTX.
  if (Lexer ahead = lexer; ahead.accept("-") && ahead.at(Token::Kind::name)) {
    ahead.take();
    lexer = ahead;
  }
  reference.addend = parse_addend(lexer);
  return reference;
}

void parse_datum(Lexer& lexer, Type type, Data& data, int depth) {
  check_depth(lexer, depth);
  if (lexer.accept("{")) {
    while (!lexer.accept("}")) {
      parse_datum(lexer, type, data, depth + 1);
      if (!lexer.at("}")) lexer.expect(",");
    }
    return;
  }
  std::uint64_t bits = 0;
  std::optional<Data::Reference> reference;
  if (lexer.at(Token::Kind::name) || lexer.at(Token::Kind::directive)) {
    reference = parse_reference(lexer);
  } else {
    bits = parse_constant(lexer, depth).bits_as(type);
  }
  if (bits != 0 && lexer.accept("(")) {  // 0xFF00(name) is the second byte of an address.
    reference = parse_reference(lexer);
    reference->shift = std::countr_zero(bits);
    lexer.expect(")");
  }
  if (reference) {
    reference->offset = data.bytes.size();
    reference->size = type.bytes;
    data.references.push_back(*reference);
    bits = 0;
  }
  for (int i = 0; i < type.bytes; ++i, bits >>= 8) data.bytes.push_back(static_cast<std::byte>(bits));
}

}  // namespace

std::uint64_t parse_count(Lexer& lexer, std::uint64_t largest) {
  const Lexer before = lexer;
  const Operand number = parse_number(lexer);
  if (number.kind != Kind::integer) before.fail_expecting("a whole number");
  if (number.bits > largest) before.fail("this number is too large");
  return number.bits;
}

std::vector<Operand> parse_operands(Lexer& lexer, bool is_call) {
  std::vector<Operand> operands;
  if (lexer.at(";")) return operands;
  operands.reserve(3);
  do {
    operands.push_back(parse_operand(lexer, is_call, 0));
  } while (lexer.accept(","));
  return operands;
}

void parse_data(Lexer& lexer, Type type, Data& data) { parse_datum(lexer, type, data, 0); }

}  // namespace stridelab::ptx
