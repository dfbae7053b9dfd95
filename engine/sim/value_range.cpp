#include "sim/value_range.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace stridelab::sim {
namespace {

using MaybeRange = std::optional<ValueRange>;

MaybeRange sum_of(MaybeRange a, ValueRange b) {
  ValueRange sum;
  if (!a || __builtin_add_overflow(a->least, b.least, &sum.least) ||
      __builtin_add_overflow(a->most, b.most, &sum.most)) {
    return std::nullopt;
  }
  return sum;
}

MaybeRange product_of(ValueRange a, ValueRange b) {
  ValueRange product{INT64_MAX, INT64_MIN};
  for (const std::int64_t x : {a.least, a.most}) {
    for (const std::int64_t y : {b.least, b.most}) {
      std::int64_t corner = 0;
      if (__builtin_mul_overflow(x, y, &corner)) return std::nullopt;
      product = {std::min(product.least, corner), std::max(product.most, corner)};
    }
  }
  return product;
}

ValueRange is_less(ValueRange a, ValueRange b) {
  return {a.most < b.least ? 1 : 0, a.least < b.most ? 1 : 0};
}
ValueRange opposite(ValueRange truth) { return {1 - truth.most, 1 - truth.least}; }
ValueRange either(ValueRange a, ValueRange b) { return {a.least | b.least, a.most | b.most}; }

MaybeRange comparison(std::string_view relation, ValueRange a, ValueRange b) {
  if (relation == "lt") return is_less(a, b);
  if (relation == "gt") return is_less(b, a);
  if (relation == "le") return opposite(is_less(b, a));
  if (relation == "ge") return opposite(is_less(a, b));
  if (relation == "ne") return either(is_less(a, b), is_less(b, a));
  if (relation == "eq") return opposite(either(is_less(a, b), is_less(b, a)));
  return std::nullopt;
}

MaybeRange logic(std::string_view operation, std::span<const ValueRange> in) {
  if (operation == "not") return opposite(in[0]);
  if (operation == "or") return either(in[0], in[1]);
  if (operation == "and") return opposite(either(opposite(in[0]), opposite(in[1])));
  return std::nullopt;
}

/// `operation` has no type. The result is exact, so it is right wherever it fits its register.
MaybeRange arithmetic(std::string_view operation, std::span<const ValueRange> in) {
  if (operation == "add") return sum_of(in[0], in[1]);
  if (operation == "sub") return sum_of(product_of(in[1], {-1, -1}), in[0]);
  if (operation == "mul.lo" || operation == "mul.wide") return product_of(in[0], in[1]);
  if (operation == "mad.lo") return sum_of(product_of(in[0], in[1]), in[2]);
  if (operation == "shl" && in[1].is_one_value() && in[1].least >= 0 && in[1].least < 31) {
    return product_of(in[0], {1 << in[1].least, 1 << in[1].least});
  }
  if (operation == "cvt.s32" || operation == "cvt.u32" || operation == "cvt.s64" || operation == "cvt.u64")
    return in[0];
  if (operation.starts_with("setp.") && in.size() == 2) return comparison(operation.substr(5), in[0], in[1]);
  return std::nullopt;
}

}  // namespace

MaybeRange range_of_result(std::string_view spelling, std::span<const ValueRange> sources) {
  const std::size_t dot = spelling.rfind('.');
  const std::string_view operation = spelling.substr(0, dot);
  const std::string_view type = spelling.substr(dot + 1);
  if (type == "pred") return logic(operation, sources);
  if (type.size() != 3 || !contains("sub", type.substr(0, 1)) ||
      !(type.ends_with("32") || type.ends_with("64"))) {
    return std::nullopt;
  }
  const bool may_be_negative = std::ranges::any_of(sources, [](ValueRange range) { return range.least < 0; });
  if (type.starts_with('u') && may_be_negative) return std::nullopt;
  return arithmetic(operation, sources);
}

}  // namespace stridelab::sim
