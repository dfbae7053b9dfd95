#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ptx/debug_entries.hpp"
#include "ptx/module.hpp"
#include "recording/buffer.hpp"
#include "recording/source.hpp"

namespace stridelab::ptx {

/// A part of a variable that is not itself a struct.
struct Member {
  std::string name;  ///< With the variable's: "ray.origin.x".
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool is_array = false;
  bool is_pointer = false;
  ElementType type;  ///< Of one element, if it is an array.
};

/// A variable as the student declared it.
struct SourceVariable {
  std::string name;
  std::string function;              ///< Empty at file scope.
  ElementType type;                  ///< Of one element, if it is an array.
  std::vector<std::uint64_t> shape;  ///< Empty unless it is an array. An extent that was left out is 0.
  SourceLine line;
  Place place;
  std::optional<std::uint32_t> parameter;  ///< Its position, if it is a parameter of the PTX function itself.
  /// Its parts, except for bit fields. A scalar has one, and an array none.
  std::vector<Member> members;
  std::string_view scope_begin;  ///< With `scope_end`, the labels around the code of its scope.
  std::string_view scope_end;

  std::uint64_t bytes() const;
};

/// The line that some code belongs to: the innermost one in the student's files, as far as its own function
/// can tell.
struct Site {
  SourceLine line;
  bool is_students = false;  ///< The code was written on that line, and not inlined there from a header.
};

/// What a module says about the student's source. Without -G there are lines but no variables.
class DebugInfo {
 public:
  using SourceIndex = std::function<std::optional<std::uint32_t>(std::string_view path)>;

  /// `module` must outlive this.
  DebugInfo(const Module& module, const SourceIndex& source_index);

  /// Unknown unless the position is in the student's files.
  SourceLine line_of(Position position) const;
  /// Where a function is defined. Unknown for a library's.
  SourceLine line_of(const Function& function) const;
  /// Whether the module was built with -G.
  bool has_variables() const { return has_variables_; }
  /// One for each statement of the function's body.
  std::vector<Site> sites_of(const Function& function) const;

  /// The student's parameters and local variables in a function, and in those that nvcc inlined into it.
  const std::vector<SourceVariable>& variables_of(const Function& function) const;
  /// The last line of the scope of one of those variables, or 0 if that is not known.
  std::uint32_t last_line_of(const SourceVariable& variable, const Function& function) const;
  /// A shared, constant or global variable with its name, type, shape and line, as far as they are known.
  /// Its address is left to the caller.
  Buffer describe(const Declaration& declaration) const;
  /// Whether device code has pointers to, or arrays of, a struct that is just `count` scalars of this type,
  /// and that is not one of CUDA's vector types. The debugging information does not give its alignment.
  bool has_struct_of(Type scalar, std::size_t count) const;

 private:
  std::map<std::uint32_t, std::uint32_t> sources_;
  bool has_variables_ = false;
  /// For `has_struct_of`: whether the scalars are floating-point numbers, their size, and the struct's size.
  std::set<std::tuple<bool, std::uint64_t, std::uint64_t>> uniform_structs_;
  std::map<std::string_view, SourceVariable> by_symbol_;
  std::map<std::string_view, std::vector<SourceVariable>> by_first_label_;
};

/// A buffer with the variable's name, type, shape, size and line.
Buffer buffer_for(const SourceVariable& variable, Space space);

}  // namespace stridelab::ptx
