// The video instructions: arithmetic on the bytes and half words of a register, one at a time or all at once.
#include <algorithm>

#include "isa/families.hpp"

namespace stridelab::isa {
namespace {

enum class Kind : u8 { add, sub, absdiff, min, max, avrg, set, shl, shr, mad };

/// Bit fields, so as to fit in a Mode.
struct Video {
  Kind kind : 4;
  bool accumulates : 1;
  bool signed_d : 1;
  bool signed_a : 1;
  bool signed_b : 1;
  bool sat : 1;
  bool plus_one : 1;
  bool wraps : 1;
  u8 outcomes : 3;  ///< For which vset holds: less, equal and greater, from the lowest bit.

  u8 parts : 3;  ///< 1, 2 or 4.
  /// With one part, `a` and `b` are the codes of Pieces. Otherwise `d` is a mask of parts, and they have four
  /// bits for each part, which choose among the parts of both sources.
  u8 d;
  u16 a;
  u16 b;
};

/// A byte, a half word or the whole of a word.
struct Piece {
  int index = 0;
  int bits = 32;

  static Piece from_code(u16 code) { return {code % 4, code / 4}; }
  u8 code() const { return bits * 4 + index; }
};

s64 saturated(s64 value, int bits, bool is_signed) {
  const s64 count = s64{1} << bits;
  return is_signed ? std::clamp(value, -count / 2, count / 2 - 1) : std::clamp<s64>(value, 0, count - 1);
}

u32 merged(u32 into, s64 value, Piece piece) {
  const u32 mask = (~0U >> (32 - piece.bits)) << (piece.index * piece.bits);
  return (into & ~mask) | ((static_cast<u32>(value) << (piece.index * piece.bits)) & mask);
}

s64 combine(Video how, s64 a, s64 b) {
  const s64 shift = how.wraps ? b & 31 : std::min<s64>(b, 32);
  switch (how.kind) {
    case Kind::add: return a + b;
    case Kind::sub: return a - b;
    case Kind::absdiff: return a < b ? b - a : a - b;
    case Kind::min: return std::min(a, b);
    case Kind::max: return std::max(a, b);
    case Kind::avrg: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Kind::set: return (how.outcomes >> (a < b ? 0 : a == b ? 1 : 2)) & 1;
    case Kind::shl: return a << shift;
    default: return a >> shift;
  }
}

u32 one_part(Video how, u32 a, u32 b, u32 c) {
  const auto source = [](u32 word, u16 code, bool is_signed) {
    const Piece piece = Piece::from_code(code);
    return field(word, piece.index, piece.bits, is_signed);
  };
  const s64 x = source(a, how.a, how.signed_a);
  const s64 y = source(b, how.b, how.signed_b);
  return (how.kind == Kind::mad ? static_cast<u64>(x) * y + how.plus_one : combine(how, x, y)) + c;
}

u32 all_parts(Video how, u32 a, u32 b, u32 c) {
  const int bits = 32 / how.parts;
  for (int part = 0; part < how.parts; ++part) {
    if (((how.d >> part) & 1) == 0) continue;
    const auto source = [&](u16 choices, bool is_signed) {
      const int chosen = (choices >> (4 * part)) & 15;
      return field(chosen < how.parts ? a : b, chosen % how.parts, bits, is_signed);
    };
    s64 value = combine(how, source(how.a, how.signed_a), source(how.b, how.signed_b));
    if (how.sat) value = saturated(value, bits, how.signed_d);
    c = how.accumulates ? c + value : merged(c, value, {part, bits});
  }
  return c;
}

/// The digits of a selector such as "b3210", four bits each.
u16 digits(std::string_view selector) {
  u16 packed = 0;
  for (const char digit : selector.substr(1)) packed = packed << 4 | ((digit - '0') & 7);
  return packed;
}

u8 piece_code(std::string_view selector) {
  if (selector.empty()) return Piece{}.code();
  return (selector[0] == 'b' ? Piece{digits(selector) % 4, 8} : Piece{digits(selector) % 2, 16}).code();
}

void take_selectors(Spelling& spelling, Video& video) {
  const std::string_view a = spelling.take_selector(1);
  const std::string_view b = spelling.take_selector(2);
  if (video.parts == 1) {
    video.a = piece_code(a);
    video.b = piece_code(b);
    return;
  }
  video.a = a.empty() ? 0x3210 : digits(a);
  video.b = b.empty() ? (video.parts == 2 ? 0x32 : 0x7654) : digits(b);
  const std::string_view d = spelling.take_selector(0);
  video.d = d.empty() ? 15 : 0;
  for (std::size_t at = 1; at < d.size(); ++at) video.d |= 1 << ((d[at] - '0') & 3);
}

}  // namespace

Implementation find_video(Spelling& spelling) {
  constexpr std::array<std::string_view, 10> names{"vadd",  "vsub", "vabsdiff", "vmin", "vmax",
                                                   "vavrg", "vset", "vshl",     "vshr", "vmad"};
  std::string_view name = spelling.opcode();
  Video video{};
  video.parts = name.ends_with('2') ? 2 : name.ends_with('4') ? 4 : 1;
  if (video.parts > 1) name.remove_suffix(1);
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return {};
  video.kind = static_cast<Kind>(found - names.begin());

  // vset has no type for its result.
  const std::size_t first_source = video.kind == Kind::set ? 0 : 1;
  video.signed_d = video.kind != Kind::set && is_signed(spelling.type(0));
  video.signed_a = is_signed(spelling.type(first_source));
  video.signed_b = is_signed(spelling.type(first_source + 1));
  // On one part, a GPU's saturation, scaling, merging, .min and .max are not what the manual says. They are
  // left untaken, which makes those forms unknown.
  video.sat = video.parts > 1 && spelling.take("sat");
  video.plus_one = spelling.take("po");
  video.wraps = spelling.take_one_of({"clamp", "wrap"}) == 1;
  video.accumulates = spelling.take("add");
  video.outcomes = spelling.take_one_of({"lt", "eq", "le", "gt", "ne", "ge"}).value_or(0) + 1;
  take_selectors(spelling, video);

  if (video.parts > 1)
    return lane_by_lane(video, [](Video how, u32 a, u32 b, u32 c) { return all_parts(how, a, b, c); });
  if (spelling.sources() == 2)
    return lane_by_lane(video, [](Video how, u32 a, u32 b) { return one_part(how, a, b, 0); });
  return lane_by_lane(video, [](Video how, u32 a, u32 b, u32 c) { return one_part(how, a, b, c); });
}

}  // namespace stridelab::isa
