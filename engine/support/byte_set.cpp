#include "support/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace stridelab {
namespace {

/// The bits of word `word` that lie from bit `begin` up to bit `end` of a bitmap.
std::uint64_t word_mask(std::uint32_t word, std::uint32_t begin, std::uint32_t end) {
  std::uint64_t mask = ~std::uint64_t{0};
  if (word == begin / 64) mask <<= begin % 64;
  if (word == end / 64) mask &= (std::uint64_t{1} << end % 64) - 1;
  return mask;
}

}  // namespace

void ByteSet::insert(ByteRange range) {
  if (range.end > extent().end) chunks_.resize((range.end + chunk_bytes - 1) / chunk_bytes);
  change(range, true);
}

void ByteSet::erase(ByteRange range) { change({range.begin, std::min(range.end, extent().end)}, false); }

void ByteSet::assign(std::uint64_t to, const ByteSet& other, std::uint64_t from, std::uint64_t size) {
  // Listed first, since `other` may be this set.
  const std::vector<ByteRange> members = other.ranges({from, from + size});
  erase({to, to + size});
  for (const ByteRange range : members) insert({range.begin - from + to, range.end - from + to});
}

std::optional<std::uint64_t> ByteSet::first_common(const ByteSet& other) const {
  const std::uint64_t end = std::min(extent().end, other.extent().end);
  for (std::uint64_t at = find({0, end}, true); at != end; at = find({at, end}, true)) {
    const std::uint64_t theirs = other.find({at, end}, true);
    if (theirs == at) return at;
    at = theirs;
  }
  return std::nullopt;
}

std::vector<ByteRange> ByteSet::ranges(ByteRange range) const {
  std::vector<ByteRange> found;
  for (std::uint64_t at = find(range, true); at != range.end;
       at = find({found.back().end, range.end}, true)) {
    found.push_back({at, find({at, range.end}, false)});
  }
  return found;
}

std::uint64_t ByteSet::find(ByteRange range, bool member) const {
  for (std::uint64_t at = range.begin; at < range.end;) {
    if (at >= extent().end) return member ? range.end : at;
    const std::uint64_t start = at - at % chunk_bytes;
    const Chunk& chunk = chunks_[at / chunk_bytes];
    if (chunk.members == (member ? chunk_bytes : 0)) return at;
    if (chunk.members != (member ? 0 : chunk_bytes)) {
      const auto begin = static_cast<std::uint32_t>(at - start);
      const auto end = static_cast<std::uint32_t>(std::min<std::uint64_t>(range.end - start, chunk_bytes));
      const Bitmap& bitmap = bitmaps_[chunk.bitmap];
      const std::uint64_t unwanted = member ? 0 : ~std::uint64_t{0};
      for (std::uint32_t word = begin / 64; word * 64 < end; ++word) {
        if (bitmap[word] == unwanted) continue;
        const std::uint64_t wanted = (bitmap[word] ^ unwanted) & word_mask(word, begin, end);
        if (wanted != 0) return start + word * 64 + std::countr_zero(wanted);
      }
    }
    at = start + chunk_bytes;
  }
  return range.end;
}

void ByteSet::change(ByteRange range, bool member) {
  for (std::uint64_t at = range.begin; at < range.end;) {
    const std::uint64_t start = at - at % chunk_bytes;
    const std::uint64_t end = std::min(range.end, start + chunk_bytes);
    change_chunk(chunks_[at / chunk_bytes], at - start, end - start, member);
    at = end;
  }
}

void ByteSet::change_chunk(Chunk& chunk, std::uint32_t begin, std::uint32_t end, bool member) {
  const std::uint32_t goal = member ? chunk_bytes : 0;
  if (chunk.members == goal) return;
  const bool has_bitmap = chunk.members != chunk_bytes - goal;
  if (end - begin == chunk_bytes) {
    if (has_bitmap) spare_bitmaps_.push_back(chunk.bitmap);
    chunk.members = goal;
    return;
  }
  if (!has_bitmap) chunk.bitmap = new_bitmap(!member);
  Bitmap& bitmap = bitmaps_[chunk.bitmap];
  for (std::uint32_t word = begin / 64; word * 64 < end; ++word) {
    const std::uint64_t flipped = (member ? ~bitmap[word] : bitmap[word]) & word_mask(word, begin, end);
    if (flipped == 0) continue;
    const std::uint32_t count = std::popcount(flipped);
    bitmap[word] ^= flipped;
    chunk.members = member ? chunk.members + count : chunk.members - count;
  }
  if (chunk.members == goal) spare_bitmaps_.push_back(chunk.bitmap);
}

std::uint32_t ByteSet::new_bitmap(bool full) {
  if (spare_bitmaps_.empty()) {
    spare_bitmaps_.push_back(bitmaps_.size());
    bitmaps_.emplace_back();
  }
  const std::uint32_t index = spare_bitmaps_.back();
  spare_bitmaps_.pop_back();
  bitmaps_[index].fill(full ? ~std::uint64_t{0} : 0);
  return index;
}

}  // namespace stridelab
