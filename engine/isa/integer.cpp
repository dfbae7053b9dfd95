// Integer arithmetic: sums, products, quotients, carries and dot products.
#include <algorithm>
#include <limits>

#include "isa/families.hpp"

namespace stridelab::isa {
namespace {

/// Holds any product of two T.
template <class T>
using Wide = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 2, s32, std::conditional_t<sizeof(T) == 4, s64, __int128_t>>,
    std::conditional_t<sizeof(T) == 2, u32, std::conditional_t<sizeof(T) == 4, u64, __uint128_t>>>;

/// The value in a type whose arithmetic wraps round.
template <class T>
auto wrapping(T value) {
  return static_cast<std::conditional_t<sizeof(T) == 8, u64, u32>>(value);
}

template <class T>
Wide<T> product(T a, T b) {
  return Wide<T>{a} * b;
}

template <class T>
T high_half(T a, T b) {
  return static_cast<T>(product(a, b) >> (8 * sizeof(T)));
}

s32 saturated(s64 value) {
  return std::clamp<s64>(value, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max());
}

/// A GPU raises nothing on a division by zero: the quotient and the remainder have every bit set.
template <class T>
T quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == T(-1);
  const T divisor = b == 0 || negates ? 1 : b;
  T result;
  if constexpr (sizeof(T) < 8) {
    // Exact for 32 bits, and there is no vector instruction that divides integers.
    result = static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
  } else {
    result = a / divisor;
  }
  result = negates ? -wrapping(result) : result;
  return b == 0 ? T(-1) : result;
}

template <class T>
T remainder(T a, T b) {
  const T result = wrapping(a) - wrapping(quotient(a, b)) * wrapping(b);
  return b == 0 ? T(-1) : result;
}

enum class Part : u8 { low, high, wide };

std::optional<Part> take_part(Spelling& spelling) {
  const auto position = spelling.take_one_of({"lo", "hi", "wide"});
  return position ? std::optional(static_cast<Part>(*position)) : std::nullopt;
}

Implementation multiply(Type type, Part part) {
  if (part == Part::low) {
    return by_width(
        type, []<class T>(T) { return vectorized([](T a, T b) -> T { return wrapping(a) * wrapping(b); }); });
  }
  return by_integer(type, [part]<class T>(T) -> Implementation {
    const auto high = [](T a, T b) { return high_half(a, b); };
    if constexpr (sizeof(T) == 8) {
      return part == Part::high ? lane_by_lane(high) : Implementation{};
    } else {
      return part == Part::high ? vectorized(high) : vectorized([](T a, T b) { return product(a, b); });
    }
  });
}

Implementation multiply_add(Spelling& spelling, Part part) {
  const Type type = spelling.type();
  if (part == Part::low) {
    return by_width(type, []<class T>(T) {
      return vectorized([](T a, T b, T c) -> T { return wrapping(a) * wrapping(b) + wrapping(c); });
    });
  }
  if (part == Part::high && type == Type::s32 && spelling.take("sat")) {
    return lane_by_lane([](s32 a, s32 b, s32 c) { return saturated(s64{high_half(a, b)} + c); });
  }
  return by_integer(type, [part]<class T>(T) -> Implementation {
    if (part == Part::high) {
      return lane_by_lane([](T a, T b, T c) -> T { return wrapping(high_half(a, b)) + wrapping(c); });
    }
    if constexpr (sizeof(T) < 8) {
      return vectorized([](T a, T b, Wide<T> c) -> Wide<T> { return wrapping(product(a, b)) + wrapping(c); });
    }
    return {};
  });
}

struct Narrow {
  bool is_signed;
  bool high;
  bool saturates;

  s32 product(u32 a, u32 b) const {
    const auto extended = [&](u32 x) {
      return is_signed ? s64{static_cast<s32>(x << 8) >> 8} : s64{x & 0xFFFFFF};
    };
    return static_cast<s32>((extended(a) * extended(b)) >> (high ? 16 : 0));
  }
};

Implementation multiply_24(Spelling& spelling) {
  const auto part = take_part(spelling);
  if (!part || part == Part::wide || bits_of(spelling.type()) != 32) return {};
  Narrow form{is_signed(spelling.type()), part == Part::high, false};
  if (spelling.is("mul24"))
    return lane_by_lane(form, [](Narrow how, u32 a, u32 b) { return how.product(a, b); });
  form.saturates = spelling.take("sat");
  return lane_by_lane(form, [](Narrow how, u32 a, u32 b, s32 c) {
    const s64 sum = s64{how.product(a, b)} + c;
    return how.saturates ? saturated(sum) : static_cast<s32>(sum);
  });
}

struct Dot {
  u8 terms;
  u8 first_byte;  ///< Of b.
  bool signed_a;
  bool signed_b;
};

Implementation dot_product(Spelling& spelling) {
  Dot form{4, 0, is_signed(spelling.type(0)), is_signed(spelling.type(1))};
  if (spelling.is("dp2a")) {
    const auto part = take_part(spelling);
    if (!part || part == Part::wide) return {};
    form.terms = 2;
    form.first_byte = part == Part::high ? 2 : 0;
  }
  return lane_by_lane(form, [](Dot how, u32 a, u32 b, u32 c) {
    for (int term = 0; term < how.terms; ++term) {
      c += field(a, term, 32 / how.terms, how.signed_a) * field(b, how.first_byte + term, 8, how.signed_b);
    }
    return c;
  });
}

template <class T>
std::tuple<T, bool> sum_with_carry(T a, T b, bool carry) {
  const T sum = a + b + carry;
  return {sum, carry ? sum <= a : sum < a};
}

struct Chained {
  bool subtracts;
  bool high;
  bool is_signed;

  /// The flag holds the carry of `a + ~b + 1` after a subtraction, which shows when the two kinds are mixed.
  template <class T>
  std::tuple<T, bool> sum(T a, T b, bool carry) const {
    return sum_with_carry<T>(a, subtracts ? ~b : b, carry);
  }

  template <class T>
  std::tuple<T, bool> multiply_add(T a, T b, T c, bool carry) const {
    if (!high) return sum_with_carry<T>(a * b, c, carry);
    return sum_with_carry<T>(is_signed ? high_half<std::make_signed_t<T>>(a, b) : high_half(a, b), c, carry);
  }
};

template <class T>
Implementation chained(Chained form, bool multiplies, bool reads, bool writes) {
  if (multiplies) {
    if (!reads)
      return lane_by_lane(form, [](Chained how, T a, T b, T c) { return how.multiply_add(a, b, c, false); });
    if (writes) {
      return lane_by_lane(form,
                          [](Chained how, T a, T b, T c, bool in) { return how.multiply_add(a, b, c, in); });
    }
    return lane_by_lane(
        form, [](Chained how, T a, T b, T c, bool in) { return get<0>(how.multiply_add(a, b, c, in)); });
  }
  if (!reads) return lane_by_lane(form, [](Chained how, T a, T b) { return how.sum(a, b, how.subtracts); });
  if (writes) return lane_by_lane(form, [](Chained how, T a, T b, bool in) { return how.sum(a, b, in); });
  return lane_by_lane(form, [](Chained how, T a, T b, bool in) { return get<0>(how.sum(a, b, in)); });
}

Implementation with_carry(Spelling& spelling, bool reads, bool writes) {
  const std::string_view kind = spelling.opcode().substr(0, 3);
  const bool multiplies = kind == "mad";
  const auto part = multiplies ? take_part(spelling) : Part::low;
  const int bits = bits_of(spelling.type());
  if (!part || part == Part::wide || bits < 32) return {};
  const Chained form{kind == "sub", part == Part::high, is_signed(spelling.type())};
  Implementation found = (bits == 32 ? chained<u32> : chained<u64>)(form, multiplies, reads, writes);
  found.reads_carry = reads;
  found.writes_carry = writes;
  return found;
}

Implementation add_or_subtract(Spelling& spelling) {
  const bool adds = spelling.is("add");
  if (spelling.type() == Type::s32 && spelling.take("sat")) {
    return lane_by_lane(adds,
                        [](bool add, s32 a, s32 b) { return saturated(add ? s64{a} + b : s64{a} - b); });
  }
  return by_width(spelling.type(), [adds]<class T>(T) {
    return adds ? vectorized([](T a, T b) -> T { return a + b; })
                : vectorized([](T a, T b) -> T { return a - b; });
  });
}

template <class T>
Implementation signed_matters(const Spelling& spelling) {
  const auto best = [](auto compute) {
    if constexpr (sizeof(T) == 4) {
      return vectorized(compute);
    } else {
      return lane_by_lane(compute);
    }
  };
  if (spelling.is("div")) return best([](T a, T b) { return quotient(a, b); });
  if (spelling.is("rem")) return best([](T a, T b) { return remainder(a, b); });
  if (spelling.is("min")) return best([](T a, T b) { return a < b ? a : b; });
  if (spelling.is("max")) return best([](T a, T b) { return a > b ? a : b; });
  if (spelling.is("sad")) {
    return lane_by_lane([](T a, T b, T c) -> T {
      return wrapping(c) + (a < b ? wrapping(b) - wrapping(a) : wrapping(a) - wrapping(b));
    });
  }
  if constexpr (std::is_signed_v<T>) {
    if (spelling.is("neg")) return vectorized([](T a) -> T { return -wrapping(a); });
    if (spelling.is("abs")) return best([](T a) -> T { return a < 0 ? -wrapping(a) : wrapping(a); });
  }
  return {};
}

}  // namespace

Implementation find_integer(Spelling& spelling) {
  if (!is_integer(spelling.type())) return {};
  if (spelling.is("addc") || spelling.is("subc") || spelling.is("madc")) {
    return with_carry(spelling, true, spelling.take("cc"));
  }
  const bool sums = spelling.is("add") || spelling.is("sub");
  if ((sums || spelling.is("mad")) && spelling.take("cc")) return with_carry(spelling, false, true);
  if (sums) return add_or_subtract(spelling);
  if (spelling.is("mul") || spelling.is("mad")) {
    const auto part = take_part(spelling);
    if (!part) return {};
    return spelling.is("mul") ? multiply(spelling.type(), *part) : multiply_add(spelling, *part);
  }
  if (spelling.is("mul24") || spelling.is("mad24")) return multiply_24(spelling);
  if (spelling.is("dp2a") || spelling.is("dp4a")) return dot_product(spelling);
  return by_integer(spelling.type(), [&]<class T>(T) { return signed_matters<T>(spelling); });
}

}  // namespace stridelab::isa
