#include "analysis/deferred_accesses.hpp"

#include <algorithm>

namespace stridelab::analysis {

void DeferredAccesses::choose_shape(const LanePattern& pattern) {
  const std::size_t oldest = shapes_.size() - std::min(shapes_.size(), recent_shapes);
  std::size_t end = shapes_.size();
  while (end > oldest && shapes_[end - 1].fingerprint != pattern.fingerprint) --end;
  if (end == oldest) {
    Shape& shape = shapes_.emplace_back(Shape{pattern.fingerprint, pattern.lanes, pattern.repeats,
                                              static_cast<std::uint8_t>(pattern.width), pattern.in_order});
    std::ranges::copy(pattern.deltas, shape.deltas.begin());
    end = shapes_.size();
  }
  last_shape_ = end - 1;
  last_fingerprint_ = pattern.fingerprint;
}

void DeferredAccesses::clear() {
  last_fingerprint_ = 0;
  entries_.clear();
  // A few shapes are kept, since the next accesses are likely to have them too.
  if (shapes_.size() > recent_shapes) shapes_.clear();
}

void DeferredAccesses::unpack(const Shape& shape, LanePattern& pattern) {
  pattern.fingerprint = shape.fingerprint;
  pattern.lanes = shape.lanes;
  pattern.repeats = shape.repeats;
  pattern.width = shape.width;
  pattern.in_order = shape.in_order;
  std::ranges::copy(shape.deltas, pattern.deltas.begin());
}

}  // namespace stridelab::analysis
