#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "book/article.hpp"

namespace stridelab::notebooks {

/// Escapes text so that neither Markdown, nor HTML, nor a notebook's mathematics gives any of it a meaning.
std::string markdown_text(std::string_view text);
std::string markdown_listing(std::string_view code, bool is_cuda);

/// Writes an article's blocks as a notebook's Markdown. All of the author's text is escaped. A figure is only
/// its caption, since its picture needs a cell of its own.
struct ArticleMarkdown {
  const book::Article& glossary;
  /// Returns the address of what a link leads to, or an empty string if the notebooks lack that.
  std::function<std::string(const book::Link&)> address_of;

  std::string text(const book::RichText& spans) const;
  /// The result has no line ending after its last line.
  std::string blocks(std::span<const book::Block> all) const;

 private:
  std::string block(const book::Block& one) const;
  std::string list(const book::Block& one) const;
  std::string table(const book::Table& cells) const;
};

}  // namespace stridelab::notebooks
