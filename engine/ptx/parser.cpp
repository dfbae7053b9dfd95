#include <algorithm>
#include <bit>
#include <utility>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"
#include "ptx/operands.hpp"
#include "support/error.hpp"

namespace stridelab::ptx {
namespace {

constexpr std::uint64_t most_elements = std::uint64_t{1} << 40;

std::optional<StateSpace> space_named(std::string_view directive) {
  if (directive == ".reg") return StateSpace::reg;
  if (directive == ".param") return StateSpace::param;
  if (directive == ".local") return StateSpace::local;
  if (directive == ".shared") return StateSpace::shared;
  if (directive == ".global") return StateSpace::global;
  if (directive == ".const") return StateSpace::constant;
  return std::nullopt;
}

bool is_octal(char c) { return c >= '0' && c <= '7'; }

std::string unquoted(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (i + 4 < quoted.size() && std::ranges::all_of(quoted.substr(i + 1, 3), is_octal)) {
      text += static_cast<char>((quoted[i + 1] & 7) * 64 + (quoted[i + 2] & 7) * 8 + (quoted[i + 3] & 7));
      i += 3;
    } else {
      text += quoted[++i];
    }
  }
  return text;
}

class Parser {
 public:
  explicit Parser(Module& module) : module_(module), lexer_(*module.text) {}

  void parse_module() {
    lexer_.expect(".version");
    lexer_.expect(Token::Kind::number, "a version");
    while (!lexer_.at(Token::Kind::end)) parse_directive();
  }

 private:
  std::string_view name() { return lexer_.expect(Token::Kind::name, "a name"); }
  std::uint32_t count() { return parse_count(lexer_); }

  void skip_statement() {
    while (!lexer_.at(";") && !lexer_.at(Token::Kind::end)) lexer_.take();
    lexer_.expect(";");
  }

  Span since(std::uint32_t begin) const { return {begin, lexer_.last_end()}; }

  void parse_directive() {
    const std::uint32_t begin = lexer_.here();
    if (lexer_.accept(".target")) {
      do {
        module_.targets.push_back(name());
      } while (lexer_.accept(","));
    } else if (lexer_.accept(".address_size")) {
      lexer_.expect("64");
      module_.header_span = since(0);
    } else if (lexer_.accept(".file")) {
      parse_file();
      module_.debug_spans.push_back(since(begin));
    } else if (lexer_.accept(".section")) {
      parse_section();
      module_.debug_spans.push_back(since(begin));
    } else if (lexer_.accept(".alias")) {
      parse_alias();
    } else if (lexer_.accept(".pragma")) {
      skip_statement();
    } else {
      parse_definition();
    }
  }

  void parse_file() {
    const std::uint32_t index = count();
    module_.files[index] = unquoted(lexer_.expect(Token::Kind::string, "a path"));
    while (lexer_.accept(",")) parse_count(lexer_, UINT64_MAX);
  }

  void parse_section() {
    Data& data = module_.sections[lexer_.expect(Token::Kind::directive, "a section's name")];
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (lexer_.at(Token::Kind::name)) {
        lexer_.take();
        lexer_.expect(":");
        continue;
      }
      const std::optional<Type> type = peek_type();
      if (!type) lexer_.fail_expecting("a type");
      lexer_.take();
      do {
        parse_data(lexer_, *type, data);
      } while (lexer_.accept(","));
    }
  }

  void parse_alias() {
    const std::string_view alias = name();
    lexer_.expect(",");
    const auto original = module_.function_indices.find(lexer_.peek().text);
    if (original == module_.function_indices.end()) lexer_.fail_expecting("a function");
    module_.function_indices[alias] = original->second;
    skip_statement();
  }

  Linkage parse_linkage() {
    if (lexer_.accept(".extern")) return Linkage::external;
    if (lexer_.accept(".visible")) return Linkage::visible;
    return lexer_.accept(".weak") || lexer_.accept(".common") ? Linkage::weak : Linkage::local;
  }

  void parse_definition() {
    const Linkage linkage = parse_linkage();
    if (lexer_.at(".entry") || lexer_.at(".func")) return add_function(parse_function(linkage));
    const std::uint32_t begin = lexer_.here();
    for (Declaration& variable : parse_declarations()) {
      variable.linkage = linkage;
      variable.span = since(begin);
      module_.variables.push_back(std::move(variable));
    }
  }

  void add_function(Function function) {
    const auto [entry, is_new] = module_.function_indices.emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.is_defined) {
      module_.functions[entry->second] = std::move(function);
    }
  }

  std::optional<Type> peek_type() const {
    return lexer_.at(Token::Kind::directive) ? type_named(lexer_.peek().text.substr(1)) : std::nullopt;
  }

  /// Whether they include .managed.
  bool parse_attributes() {
    bool managed = false;
    lexer_.expect("(");
    for (int depth = 1; depth > 0; lexer_.take()) {
      if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("')'");
      managed |= lexer_.at(".managed");
      depth += static_cast<int>(lexer_.at("(")) - static_cast<int>(lexer_.at(")"));
    }
    return managed;
  }

  /// Everything before the name.
  Declaration parse_qualifiers() {
    const std::optional<StateSpace> space = space_named(lexer_.peek().text);
    if (!space) lexer_.fail_expecting("a declaration");
    lexer_.take();
    Declaration declaration{.space = *space, .alignment = 0};
    std::optional<Type> type;
    bool of_pointee = false;
    while (lexer_.at(Token::Kind::directive)) {
      if (lexer_.accept(".align")) {
        const std::uint32_t alignment = parse_count(lexer_, 1 << 20);
        if (!std::has_single_bit(alignment)) lexer_.fail("an alignment must be a power of two");
        if (!of_pointee) declaration.alignment = alignment;
      } else if (lexer_.accept(".attribute")) {
        declaration.is_managed = parse_attributes();
      } else if (lexer_.at(".v2") || lexer_.at(".v4")) {
        declaration.elements = lexer_.take().text == ".v2" ? 2 : 4;
      } else if (lexer_.at(".ptr") || (of_pointee && space_named(lexer_.peek().text))) {
        lexer_.take();
        of_pointee = true;
      } else {
        type = peek_type();
        if (!type) lexer_.fail_expecting("a type");
        lexer_.take();
      }
    }
    if (!type) lexer_.fail_expecting("a type");
    declaration.type = *type;
    if (declaration.alignment == 0) declaration.alignment = declaration.bytes();
    return declaration;
  }

  Declaration parse_declarator(Declaration declaration) {
    declaration.name = name();
    if (lexer_.accept("<")) {
      declaration.series = count();
      lexer_.expect(">");
    }
    while (lexer_.accept("[")) {
      declaration.is_array = true;
      const std::uint64_t room = most_elements / std::max<std::uint64_t>(declaration.elements, 1);
      declaration.elements *= lexer_.at("]") ? 0 : parse_count(lexer_, room);
      lexer_.expect("]");
    }
    if (lexer_.accept("=")) {
      parse_data(lexer_, declaration.type, declaration.initial);
      const std::uint64_t given = declaration.initial.bytes.size() / declaration.type.bytes;
      if (declaration.elements == 0) declaration.elements = given;
      if (given > declaration.elements) lexer_.fail("there are more initial values than elements");
    }
    return declaration;
  }

  std::vector<Declaration> parse_declarations() {
    const Declaration common = parse_qualifiers();
    std::vector<Declaration> declarations;
    do {
      declarations.push_back(parse_declarator(common));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return declarations;
  }

  std::vector<Declaration> parse_parameters() {
    std::vector<Declaration> parameters;
    if (!lexer_.accept("(") || lexer_.accept(")")) return parameters;
    do {
      parameters.push_back(parse_declarator(parse_qualifiers()));
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return parameters;
  }

  void parse_tuning(Function& function) {
    const std::string_view directive = lexer_.take().text;
    if (directive == ".pragma") return skip_statement();
    if (!lexer_.at(Token::Kind::number)) return;
    std::uint64_t product = 1;
    do {
      product = std::min<std::uint64_t>(product * count(), UINT32_MAX);
    } while (lexer_.accept(","));
    if (directive == ".maxntid" || directive == ".reqntid") function.most_threads = product;
  }

  Function parse_function(Linkage linkage) {
    const std::uint32_t begin = lexer_.here();
    Function function{.is_kernel = lexer_.take().text == ".entry", .linkage = linkage};
    if (lexer_.accept(".attribute")) parse_attributes();
    function.results = parse_parameters();
    function.name = name();
    function.parameters = parse_parameters();
    while (lexer_.at(Token::Kind::directive)) parse_tuning(function);
    function.heading_span = since(begin);
    if (!lexer_.accept(";")) parse_body(function);
    return function;
  }

  void parse_body(Function& function) {
    function.is_defined = true;
    function.body_span.begin = lexer_.here();
    lexer_.expect("{");
    for (std::uint32_t depth = 0; depth > 0 || !lexer_.at("}");) {
      if (lexer_.at("{")) ++depth;
      if (lexer_.at("}")) --depth;
      parse_statement(function.body);
    }
    lexer_.take();
    function.body_span.end = lexer_.last_end();
  }

  void parse_statement(std::vector<Statement>& body) {
    const std::uint32_t begin = lexer_.here();
    const auto add = [&](auto content) { body.push_back({since(begin), std::move(content)}); };
    if (lexer_.accept(";")) return;
    if (lexer_.accept("{")) return add(ScopeBegin{});
    if (lexer_.accept("}")) return add(ScopeEnd{});
    if (lexer_.accept(".loc")) return add(parse_location());
    if (lexer_.accept(".pragma")) return skip_statement();
    if (lexer_.at(Token::Kind::directive)) {
      const Linkage linkage = parse_linkage();
      for (Declaration& declaration : parse_declarations()) {
        declaration.linkage = linkage;
        add(std::move(declaration));
      }
      return;
    }
    Instruction instruction;
    if (lexer_.accept("@")) {
      instruction.guard_negated = lexer_.accept("!");
      instruction.guard = name();
    }
    const std::string_view word = lexer_.expect(Token::Kind::name, "an instruction");
    if (instruction.guard.empty() && lexer_.accept(":")) {
      if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) return skip_statement();
      return lexer_.accept(".branchtargets") ? add(parse_branch_targets(word)) : add(Label{word});
    }
    instruction.opcode = word;
    instruction.operands = parse_operands(lexer_, instruction.mnemonic() == "call");
    lexer_.expect(";");
    add(std::move(instruction));
  }

  BranchTargets parse_branch_targets(std::string_view label) {
    BranchTargets targets{.name = label};
    do {
      targets.labels.push_back(name());
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return targets;
  }

  Position parse_position() { return {count(), count(), count()}; }

  Location parse_location() {
    Location location{.position = parse_position()};
    while (lexer_.accept(",")) {
      if (lexer_.accept("inlined_at")) {
        location.inlined_at = parse_position();
      } else {
        lexer_.expect("function_name");
        Data unused;
        parse_data(lexer_, Type{}, unused);
      }
    }
    return location;
  }

  Module& module_;
  Lexer lexer_;
};

}  // namespace

Module parse(std::string text) {
  if (text.size() >= UINT32_MAX) throw Error("Cannot read the PTX: it is 4 GiB or longer");
  Module module{.text = std::make_unique<const std::string>(std::move(text))};
  Parser(module).parse_module();
  return module;
}

}  // namespace stridelab::ptx
