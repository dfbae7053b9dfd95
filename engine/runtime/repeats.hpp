#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "analysis/analyses.hpp"

namespace stridelab::runtime {

struct Runtime;
struct LaunchOutcome;

/// Everything but memory that decides what a piece of work does.
class WorkKey {
 public:
  template <class... T>
    requires(std::is_scalar_v<T> && ...)
  void add(T... values) {
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }
  void add_bytes(std::span<const std::byte> bytes) {
    add(bytes.size());
    bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  auto operator<=>(const WorkKey&) const = default;

 private:
  std::string bytes_;
};

/// Memoises launches and libraries' products, which programs repeat hundreds of times in order to time them.
/// docs/repeats.md gives the rules.
///
/// Each allocation has a version, which changes with every write. The first run of some work shows which
/// allocations it uses. The second notes their states before and after it. Later work with the same key is a
/// repeat if it finds them all as they were before. Equal versions prove that at once. Otherwise, as after a
/// fresh copy of the same input, or in memory that host code writes unseen, every byte is compared.
class Repeats {
  struct State;
  struct Run;

 public:
  explicit Repeats(Runtime& runtime);
  ~Repeats();

  /// The bytes of an allocation, or which of them are set, may have changed.
  void changed(BufferId buffer) { versions_[buffer] = ++last_version_; }
  /// For changes that are not known one by one.
  void forget_all();

  /// One performance of a piece of work: `replay`, or else `watch`, the work itself and `finish`.
  class Attempt {
   public:
    /// What the work has done.
    struct Effects {
      std::map<BufferId, bool> is_written;  ///< For every allocation that it may have used.
      const Footprint& footprint;           ///< It must be complete for pinned and managed memory.
      std::uint64_t instructions = 0;       ///< Or as many as would take the same time to simulate.
      std::shared_ptr<LaunchOutcome> outcome;
    };

    Attempt(Repeats& repeats, WorkKey key);
    ~Attempt();

    /// If the work repeats an earlier run whose outcome is acceptable, this changes memory as that run did
    /// and returns its outcome, which is null for a library's work.
    std::optional<std::shared_ptr<LaunchOutcome>> replay(
        const std::function<bool(const LaunchOutcome&)>& is_acceptable = {});
    /// Notes the state of memory if this run is worth remembering, and returns whether it is.
    bool watch();
    /// Call this once the versions of what the work wrote have been changed. If it is not called, the run is
    /// not remembered.
    void finish(const Effects& effects);

   private:
    Repeats& repeats_;
    WorkKey key_;
    std::unique_ptr<Run> watched_;
  };

  std::uint64_t launches_skipped = 0;

 private:
  /// What is known of the work with one key.
  struct History {
    struct Use {
      bool is_written = false;
      std::uint64_t version = 0;  ///< As the last run left it.
    };
    std::map<BufferId, Use> uses;  ///< Those of the last run.
    std::uint64_t misses = 0;      ///< How often it has been run since it was last repeated.
  };

  const Allocation* live(BufferId buffer) const;
  State state_of(const Allocation& allocation, bool keeps_bytes);
  bool holds(State& state);
  void restore(const Run& run);
  bool make_room(std::uint64_t bytes);
  bool complete(Run& run, const Attempt::Effects& effects);

  Runtime& runtime_;
  std::map<BufferId, std::uint64_t> versions_;
  std::uint64_t last_version_ = 0;
  std::map<WorkKey, History> histories_;
  std::list<Run> runs_;  ///< The most recently used comes first.
};

}  // namespace stridelab::runtime
