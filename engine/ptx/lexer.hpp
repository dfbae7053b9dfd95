#pragma once

#include <cstdint>
#include <string_view>

namespace stridelab::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    name,       ///< With its dotted parts: `ld.global.u32`, `%tid.x`.
    directive,  ///< One dot and one word: `.reg`.
    number,
    string,  ///< With its quotes.
    symbol,
    end,
  };

  Kind kind = Kind::end;
  std::string_view text;
};

/// Reads tokens one ahead. All its complaints are Errors with a line and a column.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  Token take();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` is for the complaint: "a name".
  std::string_view expect(Token::Kind kind, std::string_view what);

  /// Where the next token begins, and where the last one ended.
  std::uint32_t here() const { return token_.text.data() - text_.data(); }
  std::uint32_t last_end() const { return last_end_; }

  [[noreturn]] void fail_expecting(std::string_view what) const;
  [[noreturn]] void fail(std::string_view complaint) const { fail_at(here(), complaint); }

 private:
  [[noreturn]] void fail_at(std::size_t offset, std::string_view complaint) const;
  char letter(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  void skip_blanks();
  Token::Kind scan();
  void scan_word();
  void scan_name();
  void scan_number();
  void scan_string();

  std::string_view text_;
  std::size_t next_ = 0;
  std::uint32_t last_end_ = 0;
  Token token_;
};

}  // namespace stridelab::ptx
