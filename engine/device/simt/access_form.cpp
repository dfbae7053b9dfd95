#include "device/simt/access_form.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "device/lane_vectors.hpp"
#include "support/vectorized.hpp"

namespace stridelab::simt {

using namespace simd;

namespace {

template <class T>
[[gnu::always_inline]] inline T value_at(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

std::uint64_t base_of(const AccessTarget& target, const std::byte* registers, std::uint32_t lane) {
  return value_at<std::uint64_t>(registers + target.bases + lane * sizeof(std::uint64_t));
}

std::uint32_t index_of(const AccessTarget& target, const std::byte* registers, std::uint32_t lane) {
  return value_at<std::uint32_t>(registers + target.indices + lane * sizeof(std::uint32_t)) ^
         target.access->flip;
}

/// Copies the values of eight lanes, in vectors as wide as those that arithmetic reads them with. A processor
/// stalls if one load must collect what several narrower stores have just written.
template <std::size_t Width>
[[gnu::always_inline]] inline void copy_group(std::byte* to, const std::byte* from) {
  if constexpr (Width < 4) std::memcpy(to, from, 8 * Width);
#pragma GCC unroll 8
  for (std::size_t part = 0; part < Width / 4; ++part)
    reinterpret_cast<Octet*>(to)[part] = octet_at(from, part);
}

}  // namespace

AccessForm::Group AccessForm::classify(std::uint32_t group) const {
  const std::uint32_t first = group * group_lanes;
  if ((lanes_ >> first & 0xFF) != 0xFF) return Group::partial;
  const auto has_stride = [&](std::int64_t stride) {
    return lanes_where(0xFF, [&](std::uint32_t lane) {
             return deltas_[first + lane] == deltas_[first] + lane * stride;
           }) == 0xFF;
  };
  if (has_stride(width_)) return Group::consecutive;
  return has_stride(0) ? Group::uniform : Group::scattered;
}

[[gnu::always_inline]] inline bool AccessForm::has_deltas(const std::byte* registers, std::uint64_t base,
                                                          std::uint32_t index, LaneMask lanes) const {
  Octet wrong_indices{};
#pragma GCC unroll 4
  for (std::size_t octet = 0; octet < octets; ++octet) {
    Octet wrong =
        (octet_at(index_deltas_.data(), octet) + index) ^ octet_at(registers + target_.indices, octet);
    if (lanes != all_lanes) wrong &= Octet((octet_at(own_bits.data(), octet) & lanes) != 0);
    wrong_indices |= wrong;
  }
  auto wrong = Quad(wrong_indices);
  if (!target_.has_constant_base) {
#pragma GCC unroll 8
    for (std::size_t quad = 0; quad < quads; ++quad) {
      wrong |= ((quad_at(base_deltas_.data(), quad) + base) ^ quad_at(registers + target_.bases, quad)) &
               selection(lanes, quad);
    }
  }
  return union_of(wrong) == 0;
}

[[gnu::always_inline]] inline std::int64_t AccessForm::find_start(const std::byte* registers, LaneMask lanes,
                                                                  bool is_proved) const {
  const auto base = value_at<std::uint64_t>(registers + first_base_);
  const auto index = value_at<std::uint32_t>(registers + first_index_);
  if (!is_proved && !has_deltas(registers, base, index, lanes)) return misfit;
  const std::uint64_t start = base + (std::uint64_t{index ^ flip_} << shift_) + constant_;
  const bool fits = (index ^ flip_) - least_index_ <= index_room_ && start - least_start_ <= start_room_ &&
                    (start & (width_ - 1)) == 0;
  return fits ? static_cast<std::int64_t>(start) : misfit;
}

template <std::size_t Width>
[[gnu::always_inline]] inline void AccessForm::load_as(const std::byte* first, std::byte* values) const {
#pragma GCC unroll 4
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t lane = group * group_lanes;
    std::byte* const to = values + lane * Width;
    const auto word = [&](std::size_t next) { return value_at<std::uint32_t>(first + deltas_[lane + next]); };
    if (groups_[group] == Group::consecutive) [[likely]] {
      copy_group<Width>(to, first + deltas_[lane]);
    } else if (Width == 4 && groups_[group] == Group::uniform) [[likely]] {
      broadcast(to, word(0));
    } else if (Width == 4 && groups_[group] == Group::scattered) {
      *reinterpret_cast<Octet*>(to) =
          Octet{word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)};
    } else {
      for (LaneMask rest = lanes_ & 0xFFU << lane; rest != 0; rest &= rest - 1)
        std::memcpy(values + first_lane(rest) * Width, first + deltas_[first_lane(rest)], Width);
    }
  }
}

// All the lanes are compared before any is stored, since several may have one address.
template <std::size_t Width>
[[gnu::always_inline]] inline LaneMask AccessForm::store_as(std::byte* first, const std::byte* values) const {
  Octet same_words{};
  LaneMask unchanged = 0;
#pragma GCC unroll 4
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t lane = group * group_lanes;
    if (Width == 4 && groups_[group] == Group::consecutive) [[likely]] {
      same_words |= Octet(octet_at(first + deltas_[lane], 0) == octet_at(values, group)) &
                    octet_at(own_bits.data(), group);
    } else {
      unchanged |= lanes_where(lanes_ & 0xFFU << lane, [&](std::size_t each) {
        return std::memcmp(first + deltas_[each], values + each * Width, Width) == 0;
      });
    }
  }
#pragma GCC unroll 4
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t lane = group * group_lanes;
    if (groups_[group] == Group::consecutive) [[likely]] {
      copy_group<Width>(first + deltas_[lane], values + lane * Width);
    } else {
      for (LaneMask rest = lanes_ & 0xFFU << lane; rest != 0; rest &= rest - 1)
        std::memcpy(first + deltas_[first_lane(rest)], values + first_lane(rest) * Width, Width);
    }
  }
  return unchanged | union_of(same_words);
}

STRIDELAB_VECTORIZED std::int64_t AccessForm::place(const std::byte* registers) const {
  // With a constant mask, the selections fold away.
  return lanes_ == all_lanes ? find_start(registers, all_lanes) : find_start(registers, lanes_);
}

STRIDELAB_VECTORIZED std::int64_t AccessForm::load_consecutive_words(const AccessForm& form,
                                                                     const std::byte* registers,
                                                                     const std::byte* data, std::byte* values,
                                                                     bool is_proved) {
  const std::int64_t start = form.find_start(registers, all_lanes, is_proved);
  if (start == misfit) return misfit;
#pragma GCC unroll 4
  for (std::size_t group = 0; group < groups; ++group)
    reinterpret_cast<Octet*>(values)[group] = octet_at(data + start + form.deltas_[group * group_lanes], 0);
  return start;
}

STRIDELAB_VECTORIZED std::int64_t AccessForm::load_uniform_words(const AccessForm& form,
                                                                 const std::byte* registers,
                                                                 const std::byte* data, std::byte* values,
                                                                 bool is_proved) {
  const std::int64_t start = form.find_start(registers, all_lanes, is_proved);
  if (start == misfit) return misfit;
#pragma GCC unroll 4
  for (std::size_t group = 0; group < groups; ++group) {
    broadcast(values + group * sizeof(Octet),
              value_at<std::uint32_t>(data + start + form.deltas_[group * group_lanes]));
  }
  return start;
}

STRIDELAB_VECTORIZED std::int64_t AccessForm::load_anything(const AccessForm& form,
                                                            const std::byte* registers, const std::byte* data,
                                                            std::byte* values, bool is_proved) {
  const std::int64_t start =
      is_proved ? form.find_start(registers, form.lanes_, true) : form.place(registers);
  if (start == misfit) return misfit;
  switch (form.width_) {
    case 1: form.load_as<1>(data + start, values); break;
    case 2: form.load_as<2>(data + start, values); break;
    case 4: form.load_as<4>(data + start, values); break;
    case 8: form.load_as<8>(data + start, values); break;
    case 16: form.load_as<16>(data + start, values); break;
    default: form.load_as<32>(data + start, values);
  }
  return start;
}

STRIDELAB_VECTORIZED LaneMask AccessForm::store(std::byte* first, const std::byte* values) const {
  switch (width_) {
    case 1: return store_as<1>(first, values);
    case 2: return store_as<2>(first, values);
    case 4: return store_as<4>(first, values);
    case 8: return store_as<8>(first, values);
    case 16: return store_as<16>(first, values);
    default: return store_as<32>(first, values);
  }
}

STRIDELAB_VECTORIZED void AccessForm::expand(std::int64_t start, Offsets& offsets,
                                             AddressPattern& pattern) const {
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) offsets[lane] = start + deltas_[lane];
  pattern = pattern_;
  pattern.base += start;
}

AccessForm::AccessForm(std::uint32_t number, const AccessTarget& target, const std::byte* registers,
                       LaneMask lanes, const Offsets& offsets, const AddressPattern& pattern)
    : loader_(load_anything),
      last_delta_(offsets[std::bit_width(lanes >> 1)] - offsets[first_lane(lanes)]),
      lanes_(lanes),
      first_base_(target.bases + first_lane(lanes) * sizeof(std::uint64_t)),
      first_index_(target.indices + first_lane(lanes) * sizeof(std::uint32_t)),
      width_(target.access->width()),
      flip_(target.access->flip),
      shift_(std::countr_zero(target.access->scale)),
      constant_(target.access->offset - target.origin),
      number_(number),
      target_(target),
      pattern_(pattern) {
  const std::uint32_t first = first_lane(lanes);
  const std::uint32_t first_index = index_of(target, registers, first);
  std::uint32_t lowest_index = first_index;
  std::uint32_t highest_index = first_index;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const std::uint32_t index = index_of(target, registers, lane);
    lowest_index = std::min(lowest_index, index);
    highest_index = std::max(highest_index, index);
    index_deltas_[lane] = index - first_index;
    base_deltas_[lane] = base_of(target, registers, lane) - base_of(target, registers, first);
    deltas_[lane] = offsets[lane] - offsets[first];
  });
  least_index_ = first_index - lowest_index;
  index_room_ = UINT32_MAX - (highest_index - lowest_index);
  const auto [lowest, highest] = std::ranges::minmax(deltas_);
  least_start_ = -lowest;
  start_room_ = target.size - width_ - (highest - lowest);
  pattern_.base -= offsets[first];
  for (std::uint32_t group = 0; group < groups; ++group) groups_[group] = classify(group);
  const auto has_only_words = [&](Group kind) {
    return width_ == 4 && std::ranges::count(groups_, kind) == groups;
  };
  if (has_only_words(Group::consecutive)) loader_ = load_consecutive_words;
  if (has_only_words(Group::uniform)) loader_ = load_uniform_words;
}

FormTable::FormTable(std::size_t instructions)
    : capacity_(std::bit_ceil(std::clamp<std::size_t>(16 * instructions, 256, 8192))) {}

FormTable::Entry* FormTable::look_up(const AccessTarget& target, const std::byte* registers, LaneMask lanes) {
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  constexpr std::size_t most_probes = 8;
  const auto address = [&](std::uint32_t lane) {
    return base_of(target, registers, lane) +
           std::uint64_t{index_of(target, registers, lane)} * target.access->scale;
  };
  const std::uint32_t first = first_lane(lanes);
  const std::uint32_t last = std::bit_width(lanes) - 1;
  const std::uint32_t second = first == last ? first : first_lane(lanes & (lanes - 1));
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(target.access);
  for (const std::uint64_t part : {target.origin, std::uint64_t{lanes}, address(second) - address(first),
                                   address(last) - address(first)})
    hash = (std::rotl(hash, 29) ^ part) * golden_ratio;
  const Outline outline = hash >> 32 | 1;

  if (entries_.empty()) entries_.resize(capacity_);
  Entry* vacant = nullptr;
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    Entry& entry = entries_[(outline / 2 + probe) & (capacity_ - 1)];
    if (entry.outline == outline) return &entry;
    // An outline that has no form yet gives way only if no place is free.
    if (entry.outline == 0 || (entry.form == 0 && vacant == nullptr)) vacant = &entry;
    if (entry.outline == 0) break;
  }
  if (vacant != nullptr) vacant->outline = outline;
  return nullptr;
}

const AccessForm* FormTable::add(Entry& entry, const AccessTarget& target, const std::byte* registers,
                                 LaneMask lanes, const Offsets& offsets, const AddressPattern& pattern) {
  const LaneMask far = lanes_where(lanes, [&](std::uint32_t lane) {
    return std::abs(offsets[lane] - offsets[first_lane(lanes)]) >= std::int64_t{1} << 30;
  });
  if (far != 0) return nullptr;
  entry.form = forms_.size() + 1;
  forms_.push_back(std::make_unique<AccessForm>(entry.form, target, registers, lanes, offsets, pattern));
  return forms_.back().get();
}

}  // namespace stridelab::simt
