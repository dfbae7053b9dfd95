#include "authoring/notebooks/article_markdown.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "export/markup.hpp"
#include "support/replaced.hpp"
#include "support/text.hpp"

namespace stridelab::notebooks {
namespace {

/// Returns a row of at least `least` backticks, which the code does not hold.
std::string fence_for(std::string_view code, std::size_t least) {
  std::string fence(least, '`');
  while (contains(code, fence)) fence += '`';
  return fence;
}

std::string span_markdown(const book::Span& span) {
  // Backticks cannot hold these three in every place: a table, for one, ends its cell at any bar.
  const bool fits_backticks = !span.text.empty() && span.text.find_first_of("`|$") == std::string::npos;
  std::string words = markdown_text(span.text);
  if (span.is_code) words = fits_backticks ? '`' + span.text + '`' : "<code>" + words + "</code>";
  // Asterisks mean emphasis only between certain neighbours, whereas a tag always does.
  if (span.is_emphasized) words = "<em>" + words + "</em>";
  return span.is_strong ? "<strong>" + words + "</strong>" : words;
}

/// Keeps a paragraph that starts with "- " or "1. " from becoming a list.
std::string as_paragraph(std::string words) {
  const std::size_t mark = words.find_first_not_of("0123456789");
  if (mark != std::string::npos && contains(mark == 0 ? "-+" : ".)", words.substr(mark, 1)))
    words.insert(mark, "\\");
  return words;
}

}  // namespace

std::string markdown_text(std::string_view text) {
  std::string words;
  for (const char letter : text) {
    switch (letter) {
      case '\n': words += "<br>"; break;
      case '&': words += "&amp;"; break;
      case '<': words += "&lt;"; break;
      case '>': words += "&gt;"; break;
      case '\\': words += "&#92;"; break;
      // Mathematics is looked for again in the finished page, but never across elements.
      case '$': words += "<span>&#36;</span>"; break;
      default:
        if (contains("`*_[]|~#!", std::string(1, letter))) words += '\\';
        words += letter;
    }
  }
  return words;
}

std::string markdown_listing(std::string_view code, bool is_cuda) {
  return fmt::format("{0}{1}\n{2}{3}{0}", fence_for(code, 3), is_cuda ? "cpp" : "text", code,
                     code.ends_with('\n') ? "" : "\n");
}

std::string ArticleMarkdown::text(const book::RichText& spans) const {
  std::string markdown;
  for (auto span = spans.begin(); span != spans.end();) {
    const book::Link& link = span->link;
    std::string words;
    for (; span != spans.end() && span->link == link; ++span) words += span_markdown(*span);
    const std::string address = link.kind == book::Link::Kind::none ? "" : address_of(link);
    if (address.empty()) {
      markdown += words;
      continue;
    }
    // A term's meaning is its tooltip, which works even where the notebook has been parted from the glossary.
    std::string tooltip;
    if (link.is_term()) {
      const std::string meaning = replaced(plain_text(glossary.section(link.anchor)), "\n", " ");
      tooltip = fmt::format(R"( "{}")", exports::escaped(replaced(meaning, "`", "")));
    }
    markdown += fmt::format("[{}](<{}>{})", words, exports::escaped(address), replaced(tooltip, "|", "\\|"));
  }
  return markdown;
}

std::string ArticleMarkdown::table(const book::Table& cells) const {
  constexpr std::array alignments{":--|", ":-:|", "--:|"};
  std::string markdown;
  for (const std::vector<book::RichText>& row : cells.rows) {
    const bool is_heading = markdown.empty();
    markdown += is_heading ? "|" : "\n|";
    for (const book::RichText& cell : row) markdown += fmt::format(" {} |", text(cell));
    if (!is_heading) continue;
    markdown += "\n|";
    for (const book::Table::Align column : cells.columns)
      markdown += alignments.at(static_cast<std::size_t>(column));
  }
  return markdown;
}

std::string ArticleMarkdown::list(const book::Block& one) const {
  std::vector<std::string> items;
  for (const book::Block& item : one.children) {
    const std::string mark = one.number < 0 ? "- " : fmt::format("{}. ", one.number + items.size());
    items.push_back(mark + replaced(block(item), "\n", "\n" + std::string(mark.size(), ' ')));
  }
  return fmt::to_string(fmt::join(items, "\n"));
}

std::string ArticleMarkdown::block(const book::Block& one) const {
  using Kind = book::Block::Kind;
  switch (one.kind) {
    case Kind::heading:
      // Each kind of notebook makes other anchors from a heading, so the links get one of their own.
      return fmt::format("<a id=\"{}\"></a>\n\n{} {}", exports::escaped(one.name),
                         std::string(std::max(one.number, 2), '#'), text(one.text));
    case Kind::paragraph: return as_paragraph(text(one.text));
    case Kind::code: return markdown_listing(one.code, one.is_cuda);
    case Kind::list: return list(one);
    case Kind::item: return blocks(one.children);
    case Kind::quote: return "> " + replaced(blocks(one.children), "\n", "\n> ");
    case Kind::table: return table(one.table);
    case Kind::figure: return fmt::format("**Figure {}.** {}", one.number, text(one.text));
    case Kind::rule: break;
  }
  return "***";
}

std::string ArticleMarkdown::blocks(std::span<const book::Block> all) const {
  std::string markdown;
  for (const book::Block& one : all) markdown += (markdown.empty() ? "" : "\n\n") + block(one);
  return markdown;
}

}  // namespace stridelab::notebooks
