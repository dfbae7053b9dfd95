#include <doctest/doctest.h>

#include <random>
#include <set>

#include "runtime/pending_work.hpp"

using namespace stridelab;
using namespace stridelab::runtime;

namespace {

/// Stream 0 is the default, 1 and 2 block, and 3 does not.
constexpr std::uint32_t streams = 4;
constexpr std::uint32_t non_blocking = 3;

struct Use {
  std::uint32_t stream;
  Op op;
  ByteRange bytes;
  std::set<CallId> after;  ///< All that must end first.
};

/// CUDA's rules, spelled out with sets.
class Reference {
 public:
  /// Gives whether the new use conflicts with an earlier one.
  bool issue(Use use) {
    use.after = host_;
    use.after.merge(std::set(awaited_[use.stream]));
    for (CallId id = 0; id < uses_.size(); ++id) {
      const std::uint32_t other = uses_[id].stream;
      const bool with_default =
          (other == 0 || use.stream == 0) && other != non_blocking && use.stream != non_blocking;
      if (other == use.stream || with_default) use.after.merge(through(id));
    }
    bool conflicts = false;
    for (CallId id = 0; id < uses_.size(); ++id) {
      const Use& other = uses_[id];
      const bool overlaps = other.bytes.begin < use.bytes.end && use.bytes.begin < other.bytes.end;
      conflicts |= overlaps && !use.after.contains(id) && (other.op != use.op || use.op == Op::write);
    }
    uses_.push_back(use);
    return conflicts;
  }
  void host_waits(CallId id) { host_.merge(through(id)); }
  void stream_waits(std::uint32_t stream, CallId id) { awaited_[stream].merge(through(id)); }

 private:
  std::set<CallId> through(CallId id) const {
    std::set<CallId> all = uses_[id].after;
    all.insert(id);
    return all;
  }

  std::vector<Use> uses_;
  std::set<CallId> host_;
  std::array<std::set<CallId>, streams> awaited_;
};

Footprint footprint_of(const Use& use) {
  Footprint footprint;
  Footprint::Use& sets = footprint.buffers[0];
  (use.op == Op::read ? sets.read : use.op == Op::write ? sets.written : sets.atomic).insert(use.bytes);
  return footprint;
}

}  // namespace

TEST_CASE("conflicts between streams agree with a plain reference") {
  int conflicts = 0;
  constexpr unsigned seeds = 60;
  constexpr CallId calls = 30;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    Timeline timeline;
    for (std::uint32_t stream = 1; stream < streams; ++stream) timeline.add_stream(stream != non_blocking);
    PendingWork pending;
    Reference reference;
    std::vector<VectorClock> ended;
    for (CallId id = 0; id < calls; ++id) {
      const std::uint64_t begin = random() % 9000;
      const Use use{static_cast<std::uint32_t>(random() % streams),
                    static_cast<Op>(random() % 3),
                    {begin, begin + 1 + random() % 3000},
                    {}};
      const CallId event = id == 0 ? 0 : random() % id;
      const std::uint64_t dice = id == 0 ? 99 : random() % 12;
      if (dice < 4) {
        timeline.stream_waits(use.stream, ended[event]);
        reference.stream_waits(use.stream, event);
      } else if (dice == 4) {
        timeline.host_waits(ended[event]);
        pending.retire(timeline.host());
        reference.host_waits(event);
      }
      const bool found =
          pending.conflict_with(footprint_of(use), timeline.before_next(use.stream)).has_value();
      INFO("seed ", seed, ", call ", id);
      REQUIRE(found == reference.issue(use));
      conflicts += found ? 1 : 0;
      ended.push_back(timeline.issue(use.stream, id));
      pending.add(use.stream, id, footprint_of(use));
    }
  }
  CHECK(conflicts > 100);
  CHECK(conflicts < static_cast<int>(seeds * calls) - 100);
}

TEST_CASE("with many streams, the calls that work follows still imply all that it must wait for") {
  constexpr std::uint32_t many = 300;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  Timeline timeline;
  while (timeline.add_stream(random() % 4 != 0) < many - 1) continue;
  std::vector<std::uint32_t> stream_of;
  std::vector<VectorClock> ended;
  std::vector<std::vector<bool>> implied;
  for (CallId id = 0; id < 600; ++id) {
    const std::uint32_t stream = random() % 40 == 0 ? Timeline::default_stream : random() % many;
    if (id > 0 && random() % 3 == 0) timeline.stream_waits(stream, ended[random() % id]);
    if (id > 0 && random() % 50 == 0) timeline.host_waits(ended[random() % id]);
    const VectorClock before = timeline.before_next(stream);
    std::vector<bool> earlier(id);
    for (const CallId call : timeline.last_calls(before)) {
      earlier[call] = true;
      for (CallId other = 0; other < call; ++other) earlier[other] = earlier[other] || implied[call][other];
    }
    int wrong = 0;
    for (CallId call = 0; call < id; ++call) {
      const bool is_known = earlier[call] || timeline.host().covers(stream_of[call], call);
      wrong += is_known != before.covers(stream_of[call], call) ? 1 : 0;
    }
    REQUIRE(wrong == 0);
    implied.push_back(std::move(earlier));
    stream_of.push_back(stream);
    ended.push_back(timeline.issue(stream, id));
  }
}

TEST_CASE("a stream for each step does not make the lists of earlier calls grow") {
  Timeline timeline;
  std::size_t longest = 0;
  VectorClock last;
  for (CallId id = 0; id < 3000; ++id) {
    // The steps are ordered in turn by the host, by an event, and by the default stream.
    const std::uint32_t stream =
        id >= 2000 && id % 2 == 0 ? Timeline::default_stream : timeline.add_stream(true);
    if (id < 1000) timeline.host_waits(last);
    if (id >= 1000 && id <= 2000) timeline.stream_waits(stream, last);
    if (id > 100) longest = std::max(longest, timeline.last_calls(timeline.before_next(stream)).size());
    last = timeline.issue(stream, id);
    REQUIRE(last.covers(stream, id));
    REQUIRE(!last.covers(stream, id + 1));
  }
  CHECK(longest == 1);
  CHECK(last.beyond({}).size() == 2501);
}
