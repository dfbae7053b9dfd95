#include "analysis/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analysis/phrases.hpp"
#include "support/words.hpp"

namespace stridelab::analysis {
namespace {

bool same_block(const Race& race) { return race.earlier.thread.block == race.later.thread.block; }

bool same_warp(const Race& race) {
  return same_block(race) && race.earlier.thread.thread / warp_size == race.later.thread.thread / warp_size;
}

bool both_write(const Race& race) {
  return race.earlier.site.op == Op::write && race.later.site.op == Op::write;
}

class RaceWording {
 public:
  RaceWording(const LaunchScope& scope, std::span<const Race> races, const Race& race, const RaceClues& clues)
      : scope_(scope),
        races_(races),
        race_(race),
        clues_(clues),
        buffer_(scope.buffer(race.later.site.buffer)),
        writer_(race.earlier.site.op == Op::read ? race.later : race.earlier),
        other_(race.earlier.site.op == Op::read ? race.earlier : race.later) {}

  Finding finding() const {
    Finding finding =
        scope_.start_finding(race_.same_value ? FindingKind::same_value_race : FindingKind::race,
                             other_.site.line.known() ? other_.site.line : writer_.site.line);
    finding.buffer = other_.site.buffer;
    finding.index = buffer_.index_of(race_.offset);
    finding.thread = other_.thread;
    finding.other_thread = writer_.thread;
    if (race_.same_value) {
      word_same_value(finding);
      return finding;
    }
    const auto [first, last] = std::minmax(writer_.site.line, other_.site.line);
    finding.title = fmt::format("Threads race on {} at {}{}", buffer_.name, scope_.name(first),
                                one_line() ? "" : " and " + scope_.name(last));
    finding.what = what() + " Nothing makes one wait for the other.";
    finding.why =
        same_warp(race_) && !is_lost_update() && !both_write(race_)
            ? "The lanes of a warp often run in step, which hides this, but a GPU does not promise it."
            : "A GPU may run them in either order, or at once, so the result can change from run to "
              "run even if it looks right today.";
    finding.hint = hint();
    return finding;
  }

 private:
  bool one_line() const { return writer_.site.line == other_.site.line; }
  std::string writer_line() const { return scope_.name(writer_.site.line); }
  std::string other_line() const { return scope_.name(other_.site.line); }

  std::string what() const {
    return fmt::format("{} {} {}{}, and {} {} it{}.", capitalized(scope_.name(writer_.thread)),
                       past_tense(writer_.site.op), element_at(buffer_, race_.offset),
                       one_line() ? "" : " at " + writer_line(), scope_.name(other_.thread),
                       past_tense(other_.site.op),
                       one_line() ? (both_write(race_) ? " too" : "") : " at " + other_line());
  }

  void word_same_value(Finding& finding) const {
    finding.severity = Severity::note;
    finding.title =
        fmt::format("Several threads write the same value to {}", element_at(buffer_, race_.offset));
    finding.what = what();
    finding.why =
        "Their order cannot matter while the values agree, but the work is repeated, and it would be "
        "a race if they differed.";
    finding.hint = hint_about_index();
    if (finding.hint.empty()) finding.hint = "If one write is enough, let one thread make it.";
  }

  /// Whether this is a lost update: several threads each read one element and then write it.
  bool is_lost_update() const {
    const auto overwrites = [&](const Race& race) {
      return both_write(race) && race.later.site.id == writer_.site.id;
    };
    // Volatile writes do not race with one another, so only the code shows that they are updates.
    const bool is_volatile_update =
        traits(writer_).is_volatile() && traits(other_).has_only(ValueUse::rewritten);
    return other_.site.op == Op::read && other_.site.line <= writer_.site.line &&
           (is_volatile_update || std::ranges::any_of(races_, overwrites));
  }

  /// Returns a hint if the races suggest that an index leaves out one of the threads' coordinates, which
  /// makes whole rows of threads collide in pairs.
  std::string hint_about_index() const {
    const Launch& launch = scope_.launch();
    const auto all_races = [&](auto test) {
      return std::ranges::all_of(
          races_, [&](const Race& race) { return test(race.earlier.thread, race.later.thread); });
    };
    const std::uint64_t row = launch.block.x;
    if (row == 1 || race_.count < row || buffer_.elements() < row) return {};
    if (all_races([](ThreadId a, ThreadId b) { return a.thread == b.thread; })) {
      const bool same_column =
          launch.grid.at(writer_.thread.block).x == launch.grid.at(other_.thread.block).x;
      return same_column
                 ? "These threads differ only in blockIdx.y or blockIdx.z: does the index leave it out?"
                 : "These threads have the same threadIdx in different blocks: is blockIdx.x * blockDim.x "
                   "missing from the index, or gridDim.x from the stride?";
    }
    if (same_block(race_) && std::ranges::any_of(races_, both_write) &&
        all_races([&](ThreadId a, ThreadId b) { return a.thread % row == b.thread % row; })) {
      return "These threads differ only in threadIdx.y or threadIdx.z: does the index leave it out?";
    }
    return {};
  }

  const SiteTraits& traits(const Race::Party& party) const { return clues_.sites[party.site.id]; }

  /// Whether the kernel has a lock, a ticket or a flag in another buffer, and no fence to go with it.
  bool may_lack_fence() const {
    const auto is_flag = [&](const Site& site) {
      if (site.id >= clues_.sites.size() || site.buffer == other_.site.buffer) return false;
      const SiteTraits& flag = clues_.sites[site.id];
      return flag.has(ValueUse::polled) || (site.op == Op::atomic && flag.has(ValueUse::tested));
    };
    return !(same_block(race_) ? clues_.has_fences : clues_.has_releases) &&
           std::ranges::any_of(scope_.sites(), is_flag);
  }

  std::string hint() const {
    if (writer_.site.op == Op::atomic && traits(other_).has(ValueUse::rewritten)) {
      return "The read and the atomic are two steps, so another thread can change the value between them. "
             "Let "
             "one atomic do both, such as atomicAdd or atomicMax, or repeat atomicCAS until it succeeds.";
    }
    if (std::string text = hint_about_index(); !text.empty()) return text;
    if (traits(writer_).is_asynchronous_copy() && other_.site.op == Op::read) return hint_for_copy();
    std::string text = hint_for_order();
    if (traits(writer_).is_volatile() && is_lost_update()) text += " volatile does not make it one step.";
    if (may_lack_fence()) {
      text +=
          " If a lock, a counter or a flag is meant to order this, call __threadfence() after the write and "
          "before the signal.";
    }
    if (std::popcount<unsigned>(traits(writer_).extern_names() | traits(other_).extern_names()) > 1)
      text += " These accesses use different extern __shared__ arrays, which all start at the same address.";
    return text;
  }

  std::string hint_for_copy() const {
    return fmt::format(
        "First wait for the copy, before {}. consumer_wait() on a pipeline that the block shares, or a wait "
        "at "
        "the copy's cuda::barrier, covers every thread's copies. Other waits cover only the thread's own, so "
        "__syncthreads() must follow them. Before the next copy into the same place, a barrier must also "
        "show "
        "that everyone has finished reading.",
        other_line());
  }

  std::string hint_across_blocks() const {
    const std::string fact = clues_.barriers.empty() ? "Blocks run in any order. "
                                                     : "__syncthreads() holds back only its own block. ";
    if (other_.site.op != Op::read && !both_write(race_)) {
      const auto [plain, atomic] =
          writer_.site.op == Op::write ? std::pair(writer_, other_) : std::pair(other_, writer_);
      return fact + (plain.site.line <= atomic.site.line
                         ? "Give an atomic its starting value before the launch, with cudaMemset."
                         : "Other blocks may not have made their atomic updates yet, so write it in a later "
                           "launch.");
    }
    if (writer_.site.op == Op::atomic)
      return fact +
             "The result of the atomic updates is complete only when the kernel ends, so read it in a later "
             "launch.";
    return fact + (one_line() ? "Write the results to a second array."
                              : "Split the work into two launches, or write to a second array.");
  }

  std::string hint_for_order() const {
    if (is_lost_update()) {
      return "An update such as += is a read and then a write, so one thread's change can overwrite "
             "another's. Use an atomic, such as atomicAdd or atomicMax, or give each thread an element of "
             "its own.";
    }
    if (both_write(race_) && one_line()) {
      return "Only one of the values survives. Should each thread have an index of its own, or should just "
             "one thread write?";
    }
    if (!same_block(race_)) return hint_across_blocks();
    if (both_write(race_))
      return "Are both lines meant to write this element? If so, put __syncthreads() between them.";
    const char* const barrier = same_warp(race_) && buffer_.space == Space::shared
                                    ? "__syncthreads(), or __syncwarp() if only one warp takes part,"
                                    : "__syncthreads()";
    if (one_line()) {
      return fmt::format(
          "One thread reads what another is changing. Put {} between the steps of a loop; if "
          "that is not enough, read into a variable, wait, and only then write.",
          barrier);
    }
    const auto [first, last] = std::minmax(writer_.site.line, other_.site.line);
    const auto lies_between = [from = first, to = last](SourceLine line) { return from < line && line < to; };
    if (std::ranges::any_of(clues_.barriers, lies_between)) {
      return fmt::format(
          "The barrier between them is not enough in a loop: a fast thread comes round to {} "
          "while a slow one is still at {}. Put {} after {} too.",
          scope_.name(first), scope_.name(last), barrier, scope_.name(last));
    }
    return fmt::format("Put {} between {} and {}. In a loop, one is needed before the next pass too.",
                       barrier, scope_.name(first), scope_.name(last));
  }

  const LaunchScope& scope_;
  std::span<const Race> races_;
  const Race& race_;
  const RaceClues& clues_;
  const Buffer& buffer_;
  const Race::Party& writer_;
  const Race::Party& other_;
};

}  // namespace

Finding describe_races(const LaunchScope& scope, std::span<const Race> races, const RaceClues& clues) {
  const auto harmful = std::ranges::find(races, false, &Race::same_value);
  const Race& shown = harmful == races.end() ? races.front() : *harmful;
  Finding finding = RaceWording(scope, races, shown, clues).finding();
  for (const Race& race : races) {
    if (race.same_value != shown.same_value) continue;
    relate(finding, race.earlier.site.line);
    relate(finding, race.later.site.line);
    finding.count = std::max(finding.count, race.count);
  }
  return finding;
}

}  // namespace stridelab::analysis
