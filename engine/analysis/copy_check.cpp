#include "analysis/copy_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analysis/phrases.hpp"
#include "support/words.hpp"

namespace stridelab::analysis {
namespace {

/// A copy moves a whole number of aligned words.
constexpr std::uint64_t copied_word = 4;

}  // namespace

void CopyCheck::check(const ResolvedAccess& resolved) {
  Block& block = grown_to(blocks_, resolved.access.slot);
  if (resolved.access.is_asynchronous) return start(resolved, block);
  if (resolved.site.use >= block.in_flight.size()) return;
  const std::vector<std::uint32_t>& words = block.in_flight[resolved.site.use];
  if (words.empty()) return;
  const LaneMask early = lanes_where(resolved.place.pattern->lanes, [&](std::uint32_t lane) {
    const ByteRange bytes = resolved.place.bytes(lane);
    std::uint32_t copies = 0;
    for (std::uint64_t word = bytes.begin / copied_word; word * copied_word < bytes.end; ++word)
      copies |= words[word];
    return copies != 0;
  });
  if (early != 0) note_early_use(resolved, block, early);
}

void CopyCheck::start(const ResolvedAccess& resolved, Block& block) {
  const Access& access = resolved.access;
  if (access.op != Op::write) return;
  Warp& warp = grown_to(block.warps, access.warp.warp);
  Copy& copy = warp.copies.emplace_back();
  copy.stage = warp.stages;
  copy.access = {.warp = access.warp,
                 .slot = access.slot,
                 .line = access.line,
                 .buffer = access.buffer,
                 .space = access.space,
                 .op = access.op,
                 .width = access.width,
                 .is_asynchronous = true};
  copy.site = resolved.site.id;
  copy.lanes = resolved.place.pattern->lanes;
  for_each_lane(copy.lanes, [&](std::uint32_t lane) { copy.offsets[lane] = resolved.place.offset(lane); });
  grown_to(block.in_flight, resolved.site.use).resize(scope_.buffer(access.buffer).bytes / copied_word + 1);
  count(block, copy, copy.lanes, 1);
}

void CopyCheck::count(Block& block, const Copy& copy, LaneMask lanes, int change) const {
  std::vector<std::uint32_t>& words = block.in_flight[scope_.sites()[copy.site].use];
  for_each_lane(lanes, [&](std::uint32_t lane) {
    for (std::uint32_t i = 0; i < copy.access.width / copied_word; ++i)
      words[copy.offsets[lane] / copied_word + i] += change;
  });
}

void CopyCheck::note_early_use(const ResolvedAccess& resolved, const Block& block, LaneMask lanes) {
  const std::int64_t offset = resolved.place.offset(first_lane(lanes));
  const std::uint32_t user = resolved.access.warp.warp;
  const std::uint32_t users_stages = user < block.warps.size() ? block.warps[user].stages : 0;
  for (const Warp& warp : block.warps) {
    for (const Copy& copy : warp.copies) {
      if (copy.access.buffer != resolved.access.buffer) continue;
      const LaneMask copiers = lanes_where(copy.lanes, [&](std::uint32_t lane) {
        return copy.offsets[lane] < offset + resolved.access.width &&
               offset < copy.offsets[lane] + copy.access.width;
      });
      if (copiers == 0) continue;
      EarlyUse& early = early_uses_[{resolved.site.id, copy.site}];
      if (early.count == 0) {
        early = {.sequence = scope_.now(),
                 .user = resolved.access.warp.thread(first_lane(lanes)),
                 .copier = copy.access.warp.thread(first_lane(copiers)),
                 .offset = offset,
                 .is_committed = has_lane(copy.committed, first_lane(copiers)),
                 .is_attached = copy.barrier != 0,
                 .is_overtaken = users_stages > 0 && users_stages <= copy.stage && copy.stage < warp.stages,
                 .last_wait = warp.last_wait};
      }
      early.count += std::popcount(lanes);
      return;
    }
  }
}

void CopyCheck::land(Block& block, Copy& copy, LaneMask lanes) const {
  count(block, copy, lanes, -1);
  copy.lanes &= ~lanes;
}

// The bytes are already there, so to the race check this is a store that changes nothing.
void CopyCheck::store_again(const Copy& copy, LaneMask lanes) {
  if (lanes == 0) return;
  Access access = copy.access;
  access.lanes = access.unchanged = lanes;
  access.offsets = &copy.offsets;
  races_.accessed({access, scope_.sites()[copy.site], patterns_.find(access, lanes)});
}

void CopyCheck::wait(const CopyProgress& progress, Block& block) {
  Warp& warp = block.warps[progress.warp.warp];
  warp.last_wait = progress.line;
  for (Copy& copy : warp.copies) {
    const LaneMask done = lanes_where(copy.lanes & copy.committed & progress.lanes, [&](std::uint32_t lane) {
      return warp.groups[lane] - copy.groups[lane] > progress.groups_left;
    });
    if (copy.barrier == 0) store_again(copy, done);
    land(block, copy, done);
  }
}

// The barrier object passes the copies on to whoever waits there, as it does the thread's other stores.
void CopyCheck::attach(const CopyProgress& progress, Warp& warp) {
  for (std::size_t i = 0, count = warp.copies.size(); i < count; ++i) {
    Copy& copy = warp.copies[i];
    const LaneMask lanes = copy.lanes & progress.lanes;
    if (copy.barrier != 0 || lanes == 0) continue;
    store_again(copy, lanes);
    if (lanes != copy.lanes) warp.copies.emplace_back(copy).lanes &= ~lanes;
    copy.lanes = lanes;
    copy.barrier = progress.barrier;
  }
}

void CopyCheck::progressed(const CopyProgress& progress) {
  Block& block = grown_to(blocks_, progress.slot);
  Warp& own = grown_to(block.warps, progress.warp.warp);
  if (progress.step == CopyStep::commit || progress.step == CopyStep::attach) ++own.stages;
  switch (progress.step) {
    case CopyStep::commit:
      for (Copy& copy : own.copies) {
        for_each_lane(progress.lanes & ~copy.committed,
                      [&](std::uint32_t lane) { copy.groups[lane] = own.groups[lane]; });
        copy.committed |= progress.lanes;
      }
      for_each_lane(progress.lanes, [&](std::uint32_t lane) { ++own.groups[lane]; });
      return;
    case CopyStep::attach: return attach(progress, own);
    case CopyStep::wait: wait(progress, block); break;
    case CopyStep::pass:
      for (Warp& warp : block.warps) {
        for (Copy& copy : warp.copies) land(block, copy, copy.barrier == progress.barrier ? copy.lanes : 0);
      }
      break;
  }
  for (Warp& warp : block.warps) std::erase_if(warp.copies, [](const Copy& copy) { return copy.lanes == 0; });
}

std::string CopyCheck::hint_for(const Site& use, const Site& copy, const EarlyUse& early) const {
  if (early.is_overtaken) {
    return fmt::format(
        "One thread has gone on to the next copy at {0} while another still uses the old values at {1}. Put "
        "__syncthreads() after {1}, so that everyone has finished with them before that copy starts.",
        scope_.name(copy.line), scope_.name(use.line));
  }
  if (early.is_attached)
    return "Wait at the barrier or the pipeline stage that the copy belongs to before you use the data.";
  if (!early.is_committed) {
    return "A wait covers only copies that have been committed. Call __pipeline_commit() after starting "
           "them, "
           "then __pipeline_wait_prior(0), and then __syncthreads() if other threads use the data.";
  }
  if (!early.last_wait.known()) {
    return "Wait for the copy first, as with __pipeline_wait_prior(0). If other threads use the data, call "
           "__syncthreads() after that wait.";
  }
  return fmt::format(
      "The last wait, at {}, did not cover this copy. A wait with the argument N leaves the newest N groups "
      "in "
      "flight, so in the last pass of a loop it needs a smaller N, or an empty group before it. If other "
      "threads use the data, __syncthreads() must come after the wait.",
      scope_.name(early.last_wait));
}

Finding CopyCheck::describe(const Site& use, const Site& copy, const EarlyUse& early) const {
  const Buffer& buffer = scope_.buffer(use.buffer);
  Finding finding = scope_.start_finding(FindingKind::race, use.line);
  finding.buffer = use.buffer;
  finding.index = buffer.index_of(early.offset);
  finding.thread = early.user;
  if (early.copier != early.user) finding.other_thread = early.copier;
  finding.count = early.count;
  relate(finding, copy.line);
  finding.title = fmt::format("{} {} {} before the copy into it is sure to have arrived",
                              capitalized(scope_.name(use.line)), present_tense(use.op), buffer.name);
  finding.what = fmt::format(
      "{} started an asynchronous copy into {} at {}, and {} {} that element at {} while the copy was still "
      "in flight.",
      capitalized(scope_.name(early.copier)), element_at(buffer, early.offset), scope_.name(copy.line),
      early.copier == early.user ? "then" : scope_.name(early.user), past_tense(use.op),
      scope_.name(use.line));
  finding.why =
      "The copy runs in the background, and may land at any time until its thread has waited for it. "
      "__syncthreads() does not wait for copies. On a GPU the element may still hold its old value.";
  finding.hint = hint_for(use, copy, early);
  if (early.is_committed && early.last_wait.known()) relate(finding, early.last_wait);
  return finding;
}

void CopyCheck::finish() {
  for (const auto& [sites, early] : early_uses_)
    scope_.add(early.sequence, describe(scope_.sites()[sites.first], scope_.sites()[sites.second], early));
}

}  // namespace stridelab::analysis
