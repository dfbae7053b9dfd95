#include "web/editor_help.hpp"

#include "presentation/code.hpp"
#include "support/utf8.hpp"
#include "text/code_help.hpp"

namespace stridelab::web {
namespace {

// JavaScript counts a string in UTF-16 units, of which a character outside the basic plane takes two.
std::size_t units_of(utf8::Character character) { return character.code > 0xFFFF ? 2 : 1; }

std::size_t units_before(std::string_view text, std::size_t offset) {
  std::size_t units = 0;
  for (std::size_t at = 0; at < offset; at += utf8::decode(text, at).size)
    units += units_of(utf8::decode(text, at));
  return units;
}

std::size_t offset_after(std::string_view text, std::size_t units) {
  std::size_t at = 0;
  for (std::size_t seen = 0; seen < units && at < text.size(); at += utf8::decode(text, at).size)
    seen += units_of(utf8::decode(text, at));
  return at;
}

Json call_json(const CallHelp& call) {
  const std::string_view signature = call.function->signature;
  const std::size_t from = call.parameter.empty() ? 0 : call.parameter.data() - signature.data();
  return {{"signature", signature},
          {"help", call.function->help},
          {"from", units_before(signature, from)},
          {"to", units_before(signature, from + call.parameter.size())}};
}

}  // namespace

Json completions_json(const Json& request) {
  const auto& text = request.at("text").get_ref<const std::string&>();
  const std::size_t cursor = offset_after(text, request.at("cursor").get<std::size_t>());
  const std::vector<SyntaxKind> kinds = highlight(text);
  const Completions found = completions_at(text, kinds, cursor, request.value("asked", false));
  const std::optional<CallHelp> call = call_at(text, kinds, cursor);
  const auto name_json = [](const CudaName* name) {
    return Json{{"name", name->name}, {"signature", name->signature}, {"help", name->help}};
  };
  return {{"from", units_before(text, found.names.empty() ? cursor : found.begin)},
          {"to", units_before(text, found.names.empty() ? cursor : found.end)},
          {"names", each(found.names, name_json)},
          {"call", call ? call_json(*call) : Json()}};
}

Json explanation_json(const presentation::Screen& screen, const Json& request) {
  const auto name = request.at("name").get<std::string>();
  std::vector<std::string> lines;
  if (screen.view) lines = presentation::value_of_name(screen, name, request.at("line").get<std::uint32_t>());
  if (const CudaName* known = find_cuda_name(name); known != nullptr && lines.empty())
    lines = {std::string(known->signature), std::string(known->help)};
  return {{"lines", lines}};
}

}  // namespace stridelab::web
