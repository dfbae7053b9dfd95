// mov, with its forms that pack and unpack, and the operations that choose one of two values.
#include "isa/families.hpp"
#include "isa/float_rules.hpp"

namespace stridelab::isa {
namespace {

/// Calls `choose` with a type that carries the bits of any value of `type`.
Implementation by_any(Type type, auto choose) {
  if (is_half(type)) return bits_of(type) == 16 ? choose(u16{}) : choose(u32{});
  return is_integer(type) ? by_width(type, choose) : by_float(type, choose);
}

Implementation packing(Type type, std::size_t parts) {
  if (type == Type::b16 && parts == 2) return lane_by_lane([](u8 a, u8 b) -> u16 { return a | b << 8; });
  if (type == Type::b32 && parts == 2) return vectorized([](u16 a, u16 b) { return a | u32{b} << 16; });
  if (type == Type::b64 && parts == 2) return vectorized([](u32 a, u32 b) { return a | u64{b} << 32; });
  if (type == Type::b32) {
    return lane_by_lane([](u8 a, u8 b, u8 c, u8 d) { return a | u32{b} << 8 | u32{c} << 16 | u32{d} << 24; });
  }
  if (type != Type::b64) return {};
  return lane_by_lane(
      [](u16 a, u16 b, u16 c, u16 d) { return a | u64{b} << 16 | u64{c} << 32 | u64{d} << 48; });
}

Implementation unpacking(Type type, std::size_t parts) {
  if (type == Type::b16 && parts == 2)
    return lane_by_lane([](u16 a) { return std::tuple<u8, u8>(a, a >> 8); });
  if (type == Type::b32 && parts == 2)
    return lane_by_lane([](u32 a) { return std::tuple<u16, u16>(a, a >> 16); });
  if (type == Type::b64 && parts == 2)
    return lane_by_lane([](u64 a) { return std::tuple<u32, u32>(a, a >> 32); });
  if (type == Type::b32) {
    return lane_by_lane([](u32 a) { return std::tuple<u8, u8, u8, u8>(a, a >> 8, a >> 16, a >> 24); });
  }
  if (type != Type::b64) return {};
  return lane_by_lane([](u64 a) { return std::tuple<u16, u16, u16, u16>(a, a >> 16, a >> 32, a >> 48); });
}

Implementation select_by_sign(Spelling& spelling) {
  if (spelling.type(1) == Type::s32) {
    return by_any(spelling.type(),
                  []<class T>(T) { return lane_by_lane([](T a, T b, s32 c) { return c >= 0 ? a : b; }); });
  }
  if (spelling.type(1) != Type::f32) return {};
  return by_any(spelling.type(), [ftz = spelling.take("ftz")]<class T>(T) {
    return lane_by_lane(ftz, [](bool flush, T a, T b, float c) { return flushed(c, flush) >= 0 ? a : b; });
  });
}

}  // namespace

Implementation find_move(Spelling& spelling) {
  const Type type = spelling.type();
  if (spelling.is("selp")) {
    return by_any(type, []<class T>(T) { return vectorized([](T a, T b, bool c) { return c ? a : b; }); });
  }
  if (spelling.is("slct")) return select_by_sign(spelling);
  if (!spelling.is("mov")) return {};
  if (spelling.sources() > 1) return packing(type, spelling.sources());
  if (spelling.results() > 1) return unpacking(type, spelling.results());
  return by_any(type, []<class T>(T) { return vectorized([](T a) { return a; }); });
}

}  // namespace stridelab::isa
