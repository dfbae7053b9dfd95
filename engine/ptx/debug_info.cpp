#include "ptx/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>

#include "support/demangle.hpp"

namespace stridelab::ptx {
namespace {

// Damaged information can hold cycles.
constexpr int longest_chain = 32;

Encoding encoding_of(std::uint32_t dwarf_encoding) {
  switch (dwarf_encoding) {
    case DW_ATE_boolean: return Encoding::boolean;
    case DW_ATE_float: return Encoding::floating;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return Encoding::signed_int;
    default: return Encoding::unsigned_int;
  }
}

/// Follows the references between entries.
class Entries {
 public:
  explicit Entries(const Module& module) : entries_(read_debug_entries(module)) {
    for (const DebugEntry& entry : entries_) {
      if (entry.member_offset && !entry.is_bit_field) members_.emplace(entry.parent, &entry);
    }
  }

  const std::vector<DebugEntry>& all() const { return entries_; }

  /// The entry that holds the name, type and line of this one.
  const DebugEntry& declaration_of(const DebugEntry& entry) const {
    const DebugEntry* current = &entry;
    for (int i = 0; i < longest_chain && current->name.empty() && at(current->origin) != nullptr; ++i) {
      current = at(current->origin);
    }
    return *current;
  }

  const DebugEntry* enclosing_function(const DebugEntry& entry, bool counting_inlined) const {
    for (std::uint32_t up = entry.parent; up != DebugEntry::no_parent; up = entries_[up].parent) {
      const std::uint32_t tag = entries_[up].tag;
      if (tag == DW_TAG_subprogram || (counting_inlined && tag == DW_TAG_inlined_subroutine)) {
        return &entries_[up];
      }
    }
    return nullptr;
  }

  /// The innermost block or function around an entry whose code is known.
  const DebugEntry* enclosing_scope(const DebugEntry& entry) const {
    for (std::uint32_t up = entry.parent; up != DebugEntry::no_parent; up = entries_[up].parent) {
      if (!entries_[up].end_label.empty()) return &entries_[up];
    }
    return nullptr;
  }

  /// Appends the extents of any arrays to `shape`, and gives the type of their elements.
  ElementType element_type(std::uint32_t offset, std::vector<std::uint64_t>& shape, int depth = 0) const {
    const DebugEntry* type = at(offset);
    if (type == nullptr || depth > longest_chain) return {"void", 1, Encoding::opaque};
    const std::string name(type->name);
    const auto size = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(type->size, 1, UINT32_MAX));
    switch (type->tag) {
      case DW_TAG_base_type: return {name, size, encoding_of(type->encoding)};
      case DW_TAG_enumeration_type: return {name, size, Encoding::signed_int};
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
      case DW_TAG_pointer_type: {
        std::vector<std::uint64_t> unused;
        const char* const sign = type->tag == DW_TAG_pointer_type ? "*" : "&";
        return {element_type(type->type, unused, depth + 1).name + sign, 8, Encoding::pointer};
      }
      case DW_TAG_array_type:
        for (const DebugEntry* next = type + 1; is_dimension(next); ++next) shape.push_back(next->size);
        return element_type(type->type, shape, depth + 1);
      case DW_TAG_typedef: {
        const std::size_t dimensions = shape.size();
        ElementType element = element_type(type->type, shape, depth + 1);
        if (shape.size() == dimensions) element.name = name;
        return element;
      }
      case DW_TAG_const_type:
      case DW_TAG_volatile_type:
      case DW_TAG_restrict_type: return element_type(type->type, shape, depth + 1);
      default:
        if (name == "__half") return {name, size, Encoding::floating};
        return {name, size, name == "__nv_bfloat16" ? Encoding::bfloat : Encoding::opaque};
    }
  }

  /// Appends the parts of `whole`, which has the type at `offset`.
  void add_members(std::uint32_t offset, Member whole, std::vector<Member>& members, int depth = 0) const {
    constexpr std::size_t most_members = 256;
    constexpr int deepest_nesting = 6;
    if (members.size() == most_members || depth > deepest_nesting) return;
    const DebugEntry* type = struct_at(offset);
    if (type == nullptr) {
      SourceVariable part;
      part.type = element_type(offset, part.shape);
      members.push_back({std::move(whole.name), whole.offset, part.bytes(), !part.shape.empty(),
                         part.type.encoding == Encoding::pointer, part.type});
      return;
    }
    for (auto [child, end] = members_.equal_range(type - entries_.data()); child != end; ++child) {
      const DebugEntry& member = *child->second;
      // nvcc describes a base class as a member with a name of this form.
      const bool is_named =
          member.tag == DW_TAG_member && !member.name.empty() && !member.name.starts_with("__b_");
      add_members(member.type,
                  {is_named ? whole.name + "." + std::string(member.name) : whole.name,
                   whole.offset + member.member_offset.value_or(0)},
                  members, depth + 1);
    }
  }

  /// The struct that this entry points to or holds, if it does. A struct that no entry leads to in this way
  /// is only ever the type of plain variables.
  const DebugEntry* struct_behind(const DebugEntry& entry) const {
    switch (entry.tag) {
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
      case DW_TAG_array_type:
      case DW_TAG_member: return struct_at(entry.type);
      default: return nullptr;
    }
  }

  /// The position of a parameter among those of its function, unless that function has been inlined.
  std::optional<std::uint32_t> parameter_position(const DebugEntry& entry) const {
    if (entry.tag != DW_TAG_formal_parameter || entry.parent == DebugEntry::no_parent ||
        entries_[entry.parent].tag != DW_TAG_subprogram)
      return std::nullopt;
    return std::count_if(&entries_[entry.parent], &entry, [&](const DebugEntry& other) {
      return other.tag == DW_TAG_formal_parameter && other.parent == entry.parent;
    });
  }

 private:
  /// The struct, class or union that a type stands for. Null for any other type, and for a half.
  const DebugEntry* struct_at(std::uint32_t offset) const {
    const DebugEntry* type = at(offset);
    for (int i = 0; i < longest_chain && type != nullptr; ++i, type = at(type->type)) {
      const std::uint32_t tag = type->tag;
      if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
        return type->name == "__half" || type->name == "__nv_bfloat16" ? nullptr : type;
      if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type) break;
    }
    return nullptr;
  }

  const DebugEntry* at(std::uint32_t offset) const {
    const auto found = std::ranges::lower_bound(entries_, offset, {}, &DebugEntry::offset);
    return found != entries_.end() && found->offset == offset ? &*found : nullptr;
  }

  bool is_dimension(const DebugEntry* entry) const {
    return entry != entries_.data() + entries_.size() && entry->tag == DW_TAG_subrange_type;
  }

  std::vector<DebugEntry> entries_;
  std::multimap<std::uint32_t, const DebugEntry*> members_;  ///< By the index of their struct.
};

/// The one type that all the parts of a small struct have, unless it is a vector type such as float4.
std::optional<ElementType> uniform_type_of(const DebugEntry& entry, const Entries& entries,
                                           const Module& module) {
  constexpr std::uint64_t largest_vector = 16;
  if ((entry.tag != DW_TAG_structure_type && entry.tag != DW_TAG_class_type) || entry.size > largest_vector)
    return std::nullopt;
  const auto file = module.files.find(entry.file);
  if (file != module.files.end() && file->second.ends_with("/vector_types.h")) return std::nullopt;
  std::vector<Member> members;
  entries.add_members(entry.offset, {}, members);
  const auto differs = [&](const Member& member) { return member.type.size != members.front().type.size; };
  if (members.empty() || std::ranges::any_of(members, differs)) return std::nullopt;
  return members.front().type;
}

std::string unqualified(const std::string& name) { return name.substr(name.rfind(':') + 1); }

/// For a module without DWARF, where only the name can tell.
bool looks_like_a_librarys(std::string_view symbol, std::string_view name) {
  if (symbol.starts_with('$') || symbol.starts_with("__") || symbol.starts_with("_ZT")) return true;
  const std::string_view scopes = name.substr(0, name.find_first_of("(<"));
  return std::ranges::any_of(std::array{"thrust::", "cub::", "cuda::", "cooperative_groups::"},
                             [&](const char* scope) { return scopes.find(scope) != std::string_view::npos; });
}

ElementType element_type_of(Type type) {
  const bool wide = type.bytes == 8;
  if (type.kind == Type::Kind::floating && type.bytes >= 4) {
    return {wide ? "double" : "float", type.bytes, Encoding::floating};
  }
  if (type.bytes == 4 || wide) return {wide ? "long long" : "int", type.bytes, Encoding::signed_int};
  return {};
}

}  // namespace

std::uint64_t SourceVariable::bytes() const {
  std::uint64_t total = type.size;
  for (const std::uint64_t extent : shape) total *= extent;
  return total;
}

DebugInfo::DebugInfo(const Module& module, const SourceIndex& source_index) {
  for (const auto& [file, path] : module.files) {
    if (const std::optional<std::uint32_t> index = source_index(path)) sources_[file] = *index;
  }
  const Entries entries(module);
  has_variables_ = !entries.all().empty();
  for (const DebugEntry& entry : entries.all()) {
    if (const DebugEntry* held = entries.struct_behind(entry)) {
      if (const std::optional<ElementType> scalar = uniform_type_of(*held, entries, module))
        uniform_structs_.emplace(scalar->encoding == Encoding::floating && scalar->size > 2, scalar->size,
                                 held->size);
    }
    if (entry.tag != DW_TAG_variable && entry.tag != DW_TAG_formal_parameter) continue;
    if (entry.place.symbol.empty() && entry.place.registers.empty()) continue;
    const DebugEntry& declared = entries.declaration_of(entry);
    SourceVariable variable{.line = line_of(Position{declared.file, declared.line})};
    if (!variable.line.known() || declared.name.empty()) continue;
    variable.name = unqualified(demangled(declared.name));
    variable.place = entry.place;
    variable.type = entries.element_type(declared.type, variable.shape);
    variable.parameter = entries.parameter_position(entry);
    if (variable.shape.empty()) entries.add_members(declared.type, {variable.name}, variable.members);
    if (const DebugEntry* scope = entries.enclosing_scope(entry)) {
      variable.scope_begin = scope->first_label;
      variable.scope_end = scope->end_label;
    }
    if (const DebugEntry* function = entries.enclosing_function(entry, true)) {
      variable.function = entries.declaration_of(*function).name;
    }
    if (const DebugEntry* function = entries.enclosing_function(entry, false)) {
      by_first_label_[function->first_label].push_back(variable);
    }
    by_symbol_.emplace(entry.place.symbol, std::move(variable));
  }
}

SourceLine DebugInfo::line_of(Position position) const {
  const auto found = sources_.find(position.file);
  return found == sources_.end() || position.line == 0 ? SourceLine{}
                                                       : SourceLine{found->second, position.line};
}

SourceLine DebugInfo::line_of(const Function& function) const {
  for (const Statement& statement : function.body) {
    if (const auto* location = std::get_if<Location>(&statement.content)) return line_of(location->position);
  }
  return {};
}

std::vector<Site> DebugInfo::sites_of(const Function& function) const {
  const SourceLine definition = line_of(function);
  std::map<Position, SourceLine> latest;
  std::vector<Site> sites;
  sites.reserve(function.body.size());
  Site site{definition, definition.known()};
  for (const Statement& statement : function.body) {
    const auto* location = std::get_if<Location>(&statement.content);
    if (location != nullptr && location->position.line != 0) {
      SourceLine line = line_of(location->position);
      site.is_students = line.known();
      if (!line.known() && location->inlined_at) {
        line = line_of(*location->inlined_at);
        if (!line.known()) line = latest[*location->inlined_at];
      }
      latest[location->position] = line;
      // -G does not say where it inlined a header's function, but the call's own line comes just before.
      if (line.known() || !definition.known()) site.line = line;
    }
    sites.push_back(site);
  }
  return sites;
}

const std::vector<SourceVariable>& DebugInfo::variables_of(const Function& function) const {
  static const std::vector<SourceVariable> none;
  for (const Statement& statement : function.body) {
    if (const auto* label = std::get_if<Label>(&statement.content)) {
      const auto found = by_first_label_.find(label->name);
      return found == by_first_label_.end() ? none : found->second;
    }
  }
  return none;
}

std::uint32_t DebugInfo::last_line_of(const SourceVariable& variable, const Function& function) const {
  std::uint32_t last = variable.line.line;
  SourceLine line;
  bool is_inside = false;
  for (const Statement& statement : function.body) {
    if (const auto* location = std::get_if<Location>(&statement.content)) {
      line = line_of(location->position);
    } else if (const auto* label = std::get_if<Label>(&statement.content)) {
      is_inside |= label->name == variable.scope_begin;
      if (is_inside && label->name == variable.scope_end) return last;
    } else if (is_inside && line.file == variable.line.file) {
      last = std::max(last, line.line);
    }
  }
  return 0;
}

Buffer DebugInfo::describe(const Declaration& declaration) const {
  Space space = declaration.is_managed ? Space::managed : Space::global;
  if (declaration.space == StateSpace::shared) space = Space::shared;
  if (declaration.space == StateSpace::constant) space = Space::constant;
  Buffer buffer{.space = space};
  if (const auto found = by_symbol_.find(declaration.name); found != by_symbol_.end()) {
    buffer = buffer_for(found->second, space);
  } else {
    const std::string name = demangled(declaration.name);
    // A library's symbols can be too long for the demangler, which then returns them as they are.
    buffer.name = name.starts_with("_Z") ? "temporary" : unqualified(name);
    buffer.type = element_type_of(declaration.type);
    buffer.in_library = has_variables_ || looks_like_a_librarys(declaration.name, name);
  }
  buffer.bytes = declaration.bytes();
  return buffer;
}

bool DebugInfo::has_struct_of(Type scalar, std::size_t count) const {
  return uniform_structs_.contains({scalar.kind == Type::Kind::floating, scalar.bytes, scalar.bytes * count});
}

Buffer buffer_for(const SourceVariable& variable, Space space) {
  Buffer buffer{.name = variable.name, .space = space, .type = variable.type, .line = variable.line};
  buffer.bytes = variable.bytes();
  if (variable.shape.size() > 1 && buffer.bytes != 0) buffer.shape = variable.shape;
  return buffer;
}

}  // namespace stridelab::ptx
