#include "web/text_json.hpp"

#include <algorithm>
#include <array>

#include "presentation/reading.hpp"
#include "text/highlight.hpp"

namespace stridelab::web {

using namespace presentation;

namespace {

constexpr auto link_kinds =
    std::to_array<std::string_view>({"none", "glossary", "chapter", "program", "web"});

std::string_view name_among(auto choice, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<std::size_t>(choice)];
}

Json spans_json(const book::RichText& text) {
  return each(text, [](const book::Span& span) {
    Json json{{"text", span.text}};
    if (span.is_code) json["code"] = true;
    if (span.is_strong) json["strong"] = true;
    if (span.is_emphasized) json["emphasized"] = true;
    if (const book::Link& link = span.link; link.kind != book::Link::Kind::none) {
      json["link"] = {{"kind", link_kinds.at(static_cast<std::size_t>(link.kind))},
                      {"target", link.target},
                      {"anchor", link.anchor}};
    }
    return json;
  });
}

Json table_json(const book::Table& table) {
  const auto align = [](book::Table::Align column) {
    return name_among(column, {"left", "center", "right"});
  };
  return {{"kind", "table"},
          {"columns", each(table.columns, align)},
          {"rows", each(table.rows, [](const auto& row) { return each(row, spans_json); })}};
}

Json block_json(const book::Block& block) {
  using Kind = book::Block::Kind;
  switch (block.kind) {
    case Kind::heading:
      return {{"kind", "heading"},
              {"level", block.number},
              {"anchor", block.name},
              {"text", spans_json(block.text)}};
    case Kind::paragraph: return {{"kind", "paragraph"}, {"text", spans_json(block.text)}};
    case Kind::code: return {{"kind", "code"}, {"tokens", tokens_json(block.code, block.is_cuda)}};
    case Kind::list:
      return {{"kind", "list"},
              {"start", block.number < 0 ? Json() : Json(block.number)},
              {"items", each(block.children, block_json)}};
    case Kind::item: return blocks_json(block.children);
    case Kind::quote: return {{"kind", "quote"}, {"blocks", blocks_json(block.children)}};
    case Kind::table: return table_json(block.table);
    case Kind::figure:
      return {
          {"kind", "figure"}, {"index", block.number - 1}, {"caption", spans_json(numbered_caption(block))}};
    case Kind::rule: break;
  }
  return {{"kind", "rule"}};
}

}  // namespace

std::string_view name_of(Tone tone) {
  return name_among(tone, {"plain", "muted", "good", "note", "warning", "error"});
}

std::string_view name_of(Details details) {
  return name_among(details, {"findings", "output", "input", "counters", "thread", "gpu"});
}

std::string_view name_of(Outcome outcome) { return name_among(outcome, {"waiting", "failed", "passed"}); }

book::Link link_from(const Json& link) {
  const auto* kind = std::ranges::find(link_kinds, link.at("kind").get<std::string>());
  return {static_cast<book::Link::Kind>(kind == link_kinds.end() ? 0 : kind - link_kinds.begin()),
          link.value("target", ""), link.value("anchor", "")};
}

Json tokens_json(std::string_view code, bool is_cuda) {
  const std::vector<SyntaxKind> kinds =
      is_cuda ? highlight(code) : std::vector(code.size(), SyntaxKind::plain);
  Json tokens = Json::array();
  for (std::size_t begin = 0, end = 0; begin < code.size(); begin = end) {
    while (end < code.size() && kinds[end] == kinds[begin]) ++end;
    const std::string_view kind =
        name_among(kinds[begin], {"plain", "keyword", "cuda", "number", "string", "comment", "directive"});
    tokens.push_back(Json::array({kind, code.substr(begin, end - begin)}));
  }
  return tokens;
}

Json blocks_json(std::span<const book::Block> blocks) { return each(blocks, block_json); }

Json prose_json(std::string_view prose) { return blocks_json(book::blocks_of_prose(prose)); }

Json Actions::action(const Offer& offer, const std::string& scope) {
  std::string id = scope.empty() ? offer.name : scope + "/" + offer.name;
  // Two GPUs of one model have the same name.
  while (!offered_.try_emplace(id, offer).second) id += '+';
  return {{"id", id},
          {"label", offer.words()},
          {"tip", offer.tip},
          {"selected", offer.selected ? Json(*offer.selected) : Json()},
          {"command", {{"type", "press"}, {"id", id}}}};
}

Json Actions::action(const std::optional<Offer>& offer, const std::string& scope) {
  return offer ? action(*offer, scope) : Json();
}

Json Actions::actions(const std::vector<std::optional<Offer>>& offers, const std::string& scope) {
  Json array = Json::array();
  for (const std::optional<Offer>& offer : offers) {
    if (offer) array.push_back(action(*offer, scope));
  }
  return array;
}

Json Actions::actions(const std::vector<Offer>& offers, const std::string& scope) {
  return each(offers, [&](const Offer& offer) { return action(offer, scope); });
}

Json Actions::menu(const std::string& label, const std::vector<MenuGroup>& groups, const std::string& scope) {
  return {{"label", label}, {"groups", each(groups, [&](const MenuGroup& group) {
                               return Json{{"heading", group.heading},
                                           {"items", actions(group.items, scope)}};
                             })}};
}

Json Actions::note(const std::optional<Note>& note, const std::string& scope) {
  if (!note) return {};
  Json paragraphs = Json::array();
  for (const Paragraph& paragraph : note->paragraphs) {
    if (!paragraph.text.empty())
      paragraphs.push_back({{"tone", name_of(paragraph.tone)}, {"blocks", prose_json(paragraph.text)}});
  }
  return {{"title", note->title},
          {"tone", name_of(note->tone)},
          {"paragraphs", std::move(paragraphs)},
          {"actions", actions(note->offers, scope)}};
}

Json Actions::notes(const std::vector<std::optional<Note>>& notes) {
  Json array = Json::array();
  for (const std::optional<Note>& one : notes) {
    if (one && !(one->title.empty() && one->offers.empty() &&
                 std::ranges::all_of(one->paragraphs, &std::string::empty, &Paragraph::text)))
      array.push_back(note(one));
  }
  return array;
}

const Offer* Actions::find(const std::string& id) const {
  const auto found = offered_.find(id);
  return found == offered_.end() ? nullptr : &found->second;
}

}  // namespace stridelab::web
