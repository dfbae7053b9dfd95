#include "ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"

namespace stridelab::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_letter(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { take(); }

Token Lexer::take() {
  const Token taken = token_;
  last_end_ = next_;
  skip_blanks();
  const std::size_t begin = next_;
  token_.kind = scan();
  token_.text = text_.substr(begin, next_ - begin);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take().text;
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::end)) fail(fmt::format("expected {}, but the text ends", what));
  fail(fmt::format("expected {}, but found {:?}", what, token_.text.substr(0, 40)));
}

void Lexer::fail_at(std::size_t offset, std::string_view complaint) const {
  const std::string_view before = text_.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  throw Error(fmt::format("Cannot read the PTX at line {}, column {}: {}",
                          std::ranges::count(before, '\n') + 1, offset - line_start + 1, complaint));
}

void Lexer::skip_blanks() {
  while (next_ < text_.size()) {
    const char c = text_[next_];
    if (c == ' ' || c == '\0' || (c >= '\t' && c <= '\r')) {
      ++next_;
    } else if (c == '/' && letter(next_ + 1) == '/') {
      next_ = std::min(text_.find('\n', next_), text_.size());
    } else if (c == '/' && letter(next_ + 1) == '*') {
      const std::size_t close = text_.find("*/", next_ + 2);
      if (close == std::string_view::npos) fail_at(next_, "this comment never ends");
      next_ = close + 2;
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan() {
  if (next_ == text_.size()) return Token::Kind::end;
  const char first = text_[next_++];
  if (is_digit(first)) {
    scan_number();
    return Token::Kind::number;
  }
  if (is_word_letter(first) || (first == '%' && is_word_letter(letter(next_)))) {
    scan_name();
    return Token::Kind::name;
  }
  if (first == '.' && is_word_letter(letter(next_))) {
    scan_word();
    return Token::Kind::directive;
  }
  if (first == '"') {
    scan_string();
    return Token::Kind::string;
  }
  if ((first == '<' || first == '>') && letter(next_) == first) ++next_;
  return Token::Kind::symbol;
}

void Lexer::scan_word() {
  while (is_word_letter(letter(next_))) ++next_;
}

void Lexer::scan_name() {
  while (true) {
    scan_word();
    if (letter(next_) == '.' && is_word_letter(letter(next_ + 1))) {
      next_ += 1;
    } else if (letter(next_) == ':' && letter(next_ + 1) == ':') {
      next_ += 2;
    } else {
      return;
    }
  }
}

void Lexer::scan_number() {
  const bool decimal = is_digit(letter(next_)) || !is_word_letter(letter(next_)) || letter(next_) == 'e';
  scan_word();
  if (!decimal) return;
  if (letter(next_) == '.') {
    ++next_;
    scan_word();
  }
  const bool in_exponent = text_[next_ - 1] == 'e' || text_[next_ - 1] == 'E';
  if (in_exponent && (letter(next_) == '-' || letter(next_) == '+')) {
    ++next_;
    scan_word();
  }
}

void Lexer::scan_string() {
  const std::size_t opening = next_ - 1;
  while (next_ < text_.size() && text_[next_] != '"') next_ += text_[next_] == '\\' ? 2 : 1;
  if (next_ >= text_.size()) fail_at(opening, "this string never ends");
  ++next_;
}

}  // namespace stridelab::ptx
