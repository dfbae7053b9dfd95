#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace stridelab {

/// The bytes from `begin` up to, but not including, `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

/// A set of byte offsets into one buffer. Only chunks that are partly in the set hold a bitmap, so a buffer
/// that is filled in order costs next to nothing.
class ByteSet {
 public:
  void insert(ByteRange range);
  void erase(ByteRange range);
  /// Makes the `size` bytes at `to` members just where those of `other` at `from` are.
  void assign(std::uint64_t to, const ByteSet& other, std::uint64_t from, std::uint64_t size);

  bool contains_all(ByteRange range) const { return find(range, false) == range.end; }
  bool contains_any(ByteRange range) const { return find(range, true) != range.end; }
  bool empty() const { return !contains_any(extent()); }
  /// A range that holds every member. It starts at the first, and may end up to a chunk past the last.
  ByteRange bounds() const { return {find(extent(), true), extent().end}; }
  /// The lowest byte that is in both sets.
  std::optional<std::uint64_t> first_common(const ByteSet& other) const;
  /// The members within `range`, as ranges that are in order and do not touch.
  std::vector<ByteRange> ranges(ByteRange range) const;
  std::vector<ByteRange> ranges() const { return ranges(extent()); }

 private:
  static constexpr std::uint32_t chunk_bytes = 4096;
  using Bitmap = std::array<std::uint64_t, chunk_bytes / 64>;

  struct Chunk {
    std::uint32_t members = 0;
    std::uint32_t bitmap = 0;  ///< Has meaning only while the chunk is neither empty nor full.
  };

  ByteRange extent() const { return {0, chunks_.size() * chunk_bytes}; }
  /// The first byte of `range` whose membership is `member`, or the range's end.
  std::uint64_t find(ByteRange range, bool member) const;
  void change(ByteRange range, bool member);
  void change_chunk(Chunk& chunk, std::uint32_t begin, std::uint32_t end, bool member);
  std::uint32_t new_bitmap(bool full);

  std::vector<Chunk> chunks_;
  std::vector<Bitmap> bitmaps_;
  std::vector<std::uint32_t> spare_bitmaps_;
};

}  // namespace stridelab
