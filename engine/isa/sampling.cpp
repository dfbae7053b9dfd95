#include "isa/sampling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/float_format.hpp"
#include "isa/float_rules.hpp"

namespace stridelab::isa {
namespace {

using Addressing = Texture::Addressing;
using Position = std::array<std::int64_t, 3>;

/// The texture unit places a point to within this fraction of a texel.
constexpr std::int64_t steps = 256;

/// Where a coordinate falls on one axis: between `first` and the next texel, `weight` steps towards the next.
struct Span {
  std::int64_t first = 0;
  std::int64_t weight = 0;
};

/// A point on one face of a cube, in normalised coordinates.
struct FacePoint {
  std::int64_t face;
  std::array<float, 3> at;
};

FacePoint project(float x, float y, float z) {
  const auto on = [](std::int64_t face, float major, float s, float t) {
    const float scale = 0.5F / std::abs(major);
    return FacePoint{face + (std::signbit(major) ? 1 : 0), {s * scale + 0.5F, t * scale + 0.5F, 0}};
  };
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) return on(4, z, std::signbit(z) ? -x : x, -y);
  if (std::abs(y) >= std::abs(x)) return on(2, y, x, std::signbit(y) ? -z : z);
  return on(0, x, std::signbit(x) ? z : -z, -y);
}

class Sampler {
 public:
  Sampler(const Texture& texture, std::span<const std::byte> texels, const Lookup& lookup)
      : texture_(texture), texels_(texels), lookup_(lookup), addressing_(texture.addressing) {
    const Geometry geometry = lookup.geometry;
    const bool cube = geometry == Geometry::cube || geometry == Geometry::layered_cube;
    const bool layered = geometry >= Geometry::layered_line && geometry != Geometry::cube;
    axes_ = geometry == Geometry::volume                                       ? 3
            : geometry == Geometry::line || geometry == Geometry::layered_line ? 1
                                                                               : 2;
    sizes_ = {at_least_one(texture.width), at_least_one(texture.height), at_least_one(texture.depth)};
    normalized_ = (texture.normalized_coordinates || cube) && !lookup.integer_coordinates;
    interpolates_ = (texture.interpolates || lookup.gather) && !lookup.integer_coordinates;

    const std::uint32_t* bits = lookup.coordinates.data() + (layered ? 1 : 0);
    std::array<float, 3> at{};
    std::memcpy(at.data(), bits, sizeof at);
    const std::int64_t slices_in_layer = cube ? 6 : 1;
    const std::int64_t last_layer = at_least_one(sizes_[2] / slices_in_layer) - 1;
    if (layered)
      spans_[2].first = std::min<std::int64_t>(lookup.coordinates[0] & 0xFFFF, last_layer) * slices_in_layer;
    if (cube) {
      const FacePoint point = project(at[0], at[1], at[2]);
      spans_[2].first += point.face;
      at = point.at;
    }
    for (int axis = 0; axis < axes_; ++axis) {
      Addressing& mode = addressing_[axis];
      if (texture.linear_memory) mode = Addressing::border;
      if (!normalized_ && mode != Addressing::border) mode = Addressing::clamp;
      spans_[axis] =
          lookup.integer_coordinates ? Span{static_cast<std::int32_t>(bits[axis])} : locate(at[axis], axis);
    }
  }

  Texel result() const {
    if (lookup_.gather) {
      const auto channel = [&](unsigned corner) { return fetch(corner)[*lookup_.gather % 4]; };
      return {channel(2), channel(3), channel(1), channel(0)};
    }
    return interpolates_ && gives_floats() ? blend() : fetch(0);
  }

 private:
  static std::int64_t at_least_one(std::uint64_t size) { return std::max<std::int64_t>(size, 1); }

  bool gives_floats() const {
    return texture_.channel == Texture::Channel::floating || texture_.normalized_values;
  }

  Span locate(float coordinate, int axis) const {
    double at = std::isnan(coordinate) ? 0 : std::clamp(flushed(coordinate), -0x1p30F, 0x1p30F);
    if (normalized_) at *= sizes_[axis];
    if (!interpolates_) return {static_cast<std::int64_t>(std::floor(at))};
    const auto fixed = static_cast<std::int64_t>(std::floor((at - 0.5) * steps + 0.5));
    return {fixed >> 8, fixed & (steps - 1)};
  }

  /// The texel that an index stands for, or none for the border.
  std::optional<std::int64_t> resolve(std::int64_t index, int axis) const {
    const std::int64_t size = sizes_[axis];
    const auto modulo = [&](std::int64_t period) { return (index % period + period) % period; };
    switch (addressing_[axis]) {
      case Addressing::wrap: return modulo(size);
      case Addressing::mirror: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
      case Addressing::clamp: return std::clamp<std::int64_t>(index, 0, size - 1);
      default: return index >= 0 && index < size ? std::optional(index) : std::nullopt;
    }
  }

  /// Bit k of `corner` chooses the later texel on axis k.
  Texel fetch(unsigned corner) const {
    Position position{0, 0, spans_[2].first};
    for (int axis = 0; axis < axes_; ++axis) {
      const auto index = resolve(spans_[axis].first + ((corner >> axis) & 1), axis);
      if (!index) return border();
      position[axis] = *index;
    }
    const std::uint64_t texel_bytes = std::uint64_t{texture_.channels} * texture_.channel_bytes;
    const std::uint64_t offset =
        (position[2] * sizes_[1] + position[1]) * texture_.pitch + position[0] * texel_bytes;
    Texel texel{};
    if (offset + texel_bytes > texels_.size()) return texel;
    for (std::uint32_t channel = 0; channel < texture_.channels; ++channel) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, &texels_[offset + channel * texture_.channel_bytes], texture_.channel_bytes);
      texel[channel] = widen(bits);
    }
    return texel;
  }

  Texel border() const {
    Texel texel{};
    if (!texture_.linear_memory)
      std::memcpy(texel.data(), texture_.border.data(), texture_.channels * sizeof(float));
    return texel;
  }

  std::uint32_t widen(std::uint32_t bits) const {
    const int above = 32 - 8 * static_cast<int>(texture_.channel_bytes);
    if (texture_.channel == Texture::Channel::floating) {
      return above == 0 ? bits : single_format.encode(half_format.decode(bits));
    }
    const bool is_signed = texture_.channel == Texture::Channel::signed_int;
    const std::int32_t value = is_signed ? static_cast<std::int32_t>(bits << above) >> above : bits;
    if (!texture_.normalized_values) return value;
    const auto largest = static_cast<float>(~0U >> (above + (is_signed ? 1 : 0)));
    return std::bit_cast<std::uint32_t>(std::max(static_cast<float>(value) / largest, -1.0F));
  }

  Texel blend() const {
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << axes_; ++corner) {
      double weight = 1;
      for (int axis = 0; axis < axes_; ++axis) {
        const std::int64_t share =
            ((corner >> axis) & 1) != 0 ? spans_[axis].weight : steps - spans_[axis].weight;
        weight *= static_cast<double>(share) / steps;
      }
      if (weight == 0) continue;
      const Texel texel = fetch(corner);
      for (std::size_t channel = 0; channel < 4; ++channel)
        sums[channel] += weight * std::bit_cast<float>(texel[channel]);
    }
    Texel texel{};
    std::ranges::transform(sums, texel.begin(), [](double sum) { return single_format.encode(sum); });
    return texel;
  }

  const Texture& texture_;
  std::span<const std::byte> texels_;
  const Lookup& lookup_;
  std::array<Addressing, 3> addressing_;
  int axes_ = 1;
  Position sizes_{};
  bool normalized_ = false;
  bool interpolates_ = false;
  std::array<Span, 3> spans_{};  ///< With fewer than three axes, the last holds the slice.
};

}  // namespace

std::optional<Geometry> find_geometry(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Geometry>(found - names.begin()));
}

Texel sample(const Texture& texture, std::span<const std::byte> texels, const Lookup& lookup) {
  return Sampler(texture, texels, lookup).result();
}

}  // namespace stridelab::isa
