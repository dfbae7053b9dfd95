#include "analysis/fault_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/matrix_call.hpp"
#include "analysis/phrases.hpp"
#include "analysis/stray_access.hpp"
#include "analysis/timeouts.hpp"
#include "support/words.hpp"

namespace stridelab::analysis {
namespace {

/// Writes the finding for one fault.
class FaultDescriber {
 public:
  FaultDescriber(const LaunchScope& scope, const Memory& memory, const Analyses::HostNamer& host_name,
                 const Fault& fault)
      : scope_(scope),
        memory_(memory),
        host_name_(host_name),
        fault_(fault),
        line_(scope.name(fault.line)),
        thread_(capitalized(scope.name(fault.thread))) {}

  Finding operator()(const fault::StrayAccess& stray) const {
    return describe_stray_access(scope_, memory_, host_name_, fault_, stray);
  }

  Finding operator()(const fault::BarrierMismatch& mismatch) const {
    std::vector<Waiters> waiting = mismatch.waiting;
    std::ranges::stable_sort(waiting, {}, &Waiters::line);
    Finding finding = scope_.start_finding(FindingKind::barrier_divergence,
                                           waiting.empty() ? fault_.line : waiting.front().line);
    std::vector<std::string> groups;
    for (const Waiters& group : waiting) {
      const bool line_again = !groups.empty() && (&group - 1)->line == group.line;
      groups.push_back(fmt::format("{} waited at {}{}", counted(group.threads, "thread"),
                                   scope_.name(group.line), line_again ? " by another path" : ""));
      relate(finding, group.line);
    }
    if (mismatch.exited > 0) {
      groups.push_back(fmt::format("{} had already left the kernel (thread {} is one)", mismatch.exited,
                                   in_block(mismatch.first_exited)));
    }
    finding.what = fmt::format("In block {}, {}.", block(), listed(groups));
    if (waiting.size() > 1) {
      finding.thread = waiting.front().first;
      finding.other_thread = waiting.back().first;
      finding.title = "The threads of a block wait at different barriers";
      finding.why =
          "Every thread of a block must reach the same __syncthreads(). A GPU may hang here, or pair "
          "the wrong barriers and carry on with data that is not ready.";
      finding.hint =
          "Is a barrier inside an if, or in a loop that some threads go round more often? Let all threads "
          "reach it, and make only the work before and after it conditional.";
    } else {
      finding.severity = Severity::warning;
      finding.thread = mismatch.first_exited;
      finding.title = fmt::format("Some threads never reach the barrier at {}", scope_.name(finding.line));
      finding.why =
          "Today's GPUs stop waiting for threads that have left, so this often works. But those "
          "threads skip their share of any work that the others are waiting for.";
      finding.hint =
          "Keep __syncthreads() outside the if, with no return before it, and make only the work before and "
          "after it conditional.";
    }
    return finding;
  }

  Finding operator()(const fault::BadWarpMask& bad) const {
    Finding finding = start(FindingKind::bad_warp_mask);
    const LaneMask omitted = bad.callers & ~bad.mask;
    finding.what = fmt::format("In warp {} of block {}, {} called {} with the mask {:#x}",
                               fault_.thread.thread / warp_size, block(), lane_list(bad.callers),
                               bad.operation, bad.mask);
    if (omitted != 0) {
      finding.title = fmt::format("The mask of {} leaves out lanes that call it", bad.operation);
      finding.what += fmt::format(", which leaves out {}.", lane_list(omitted));
      finding.why =
          "Every lane that makes the call must be in its mask. The result is undefined, though a GPU "
          "often gives the expected one.";
    } else {
      finding.title = fmt::format("The mask of {} names lanes that never call it", bad.operation);
      finding.what += fmt::format(", but {} never made that call.", lane_list(bad.absent));
      finding.why =
          "The call waits for every lane in its mask, so a GPU may hang here, or carry on with "
          "values that mean nothing.";
    }
    finding.hint =
        fmt::format("A mask has one bit for each lane, and these callers make {:#x}.", bad.callers);
    if (omitted == 0) {
      finding.hint +=
          " Work the mask out with __ballot_sync before the branch, or let every lane make the call.";
    }
    return finding;
  }

  Finding operator()(const fault::BadMatrixCall& bad) const {
    return describe_matrix_call(scope_, fault_, bad);
  }

  Finding operator()(const fault::Assertion& assertion) const {
    Finding finding = start(FindingKind::assertion);
    if (assertion.expression.empty()) {
      finding.title = fmt::format("{} stops the kernel with a trap", capitalized(line_));
      finding.what = fmt::format("{} reached a trap.", thread_);
      finding.why = "A GPU stops the kernel, and later calls return an error.";
    } else {
      finding.title = fmt::format("The assertion in {} failed", line_);
      finding.what = fmt::format("{} found that {} is false.", thread_, assertion.expression);
      finding.why = "A GPU stops the kernel, and later calls return cudaErrorAssert.";
    }
    return finding;
  }

  Finding operator()(const fault::BadFree& bad) const {
    Finding finding = start(FindingKind::bad_free);
    finding.title = fmt::format("{} frees memory that it may not free", capitalized(line_));
    finding.what = fmt::format(
        "{} called free() on address {:#x}, which did not come from malloc() in a kernel, or has been freed "
        "since.",
        thread_, bad.address);
    finding.why = "On a GPU this damages the heap, or stops the kernel.";
    const Allocation* allocation = memory_.nearest(bad.address);
    if (allocation == nullptr || !allocation->holds(bad.address, 0)) return finding;
    if (scope_.buffer(allocation->buffer).allocated_by) {
      finding.hint = "The host allocated this memory, so the host must free it, with cudaFree.";
    } else if (allocation->freed()) {
      finding.hint = "It had already been freed. If several threads share the pointer, let just one free it.";
    } else if (bad.address != allocation->address) {
      finding.hint =
          "Free exactly the pointer that malloc() returned, and not one into the middle of its block.";
    }
    return finding;
  }

  Finding operator()(const fault::StackOverflow& /*overflow*/) const {
    Finding finding = start(FindingKind::crash);
    finding.title = fmt::format("A thread ran out of stack in {}", line_);
    finding.what = fmt::format("{} made more nested calls than its stack can hold.", thread_);
    finding.why =
        "A GPU thread's stack has 1 KiB unless the program raises it, which is enough for at most 64 nested "
        "calls. Overflowing it stops the kernel, though the optimiser can hide that for a simple recursion.";
    finding.hint =
        "Does a recursion miss its base case? If it only goes deep, turn it into a loop, or call "
        "cudaDeviceSetLimit(cudaLimitStackSize, bytes).";
    return finding;
  }

  Finding operator()(const fault::UnsetVariable& unset) const {
    const std::string& name = unset.name;
    Finding finding = start(FindingKind::uninitialized_read);
    if (name.ends_with("()")) {
      finding.title = fmt::format("{} uses the result of {}, which has no value", capitalized(line_), name);
      finding.what = fmt::format("{} came to the end of {} with no value to return.", thread_, name);
      finding.why = "The result is then whatever a register happened to hold, which may look right on a GPU.";
      finding.hint = fmt::format(
          "Every path through {} must reach a return statement, and any variable that it returns must have "
          "been set.",
          name);
      return finding;
    }
    finding.title = fmt::format("{} uses {} before it has a value", capitalized(line_), name);
    finding.what = fmt::format("{} came to {} without having given {} a value.", thread_, line_, name);
    finding.why = "A variable does not start at zero, though on a GPU it may happen to.";
    const std::string whole = name.substr(0, name.find('.'));
    finding.hint = whole == name
                       ? fmt::format("Give {} a value where it is declared.", name)
                       : fmt::format(
                             "Each member needs a value of its own. Set {} where {} is declared, or in its "
                             "constructor.",
                             name, whole);
    return finding;
  }

  Finding operator()(const fault::AbsentLane& absent) const {
    Finding finding = scope_.start_finding(FindingKind::bad_warp_mask, absent.shuffle);
    finding.thread = fault_.thread;
    relate(finding, fault_.line);
    finding.title = fmt::format("{} reads a lane that takes no part in it", absent.operation);
    finding.what = fmt::format(
        "In warp {} of block {}, lane {} asked for the value of lane {}, but only {} took part. {} then used "
        "something that depends on that value, at {}.",
        fault_.thread.thread / warp_size, block(), absent.reader, absent.source, lane_list(absent.members),
        thread_, line_);
    finding.why = "What a shuffle gets from such a lane is undefined, though on a GPU it is often 0.";
    finding.hint =
        "Use the value only where its lane takes part, or let all 32 lanes take part, and give the spare "
        "ones a "
        "neutral value such as 0.";
    return finding;
  }

  Finding operator()(const fault::BadPrint& bad) const {
    using Type = fault::BadPrint::Type;
    constexpr std::array names{"nothing",          "an int",
                               "a 64-bit integer", "a float or a double",
                               "a pointer",        "something that printf cannot print"};
    const auto name = [&](Type type) { return names.at(static_cast<std::size_t>(type)); };
    Finding finding = start(FindingKind::bad_printf);
    finding.why =
        "printf trusts its format, so a GPU prints a meaningless value there, and may misread the arguments "
        "that "
        "follow.";
    if (bad.is_harmless) {
      finding.severity = Severity::warning;
      finding.why = "It prints as meant only while the number is small, and no int follows it.";
    }
    if (bad.given == Type::none) {
      finding.title = fmt::format("printf has no argument for its {}", bad.conversion);
      finding.what = fmt::format("{} called printf with {} after the format, and none is left for {}.",
                                 thread_, counted(bad.position - 1, "argument"), bad.conversion);
      finding.hint = fmt::format("Pass {} for it, or write %% to print a percent sign.", name(bad.wanted));
      return finding;
    }
    finding.title = fmt::format("printf's {} does not fit its argument", bad.conversion);
    finding.what = fmt::format(
        "{} called printf with a format whose {} takes {}, but argument {} after the format is {}{}.",
        thread_, bad.conversion, name(bad.wanted), bad.position, name(bad.given),
        bad.given == Type::wide_integer ? " or a pointer" : "");
    if (bad.given == Type::integer) finding.hint = "Print an int with %d, and an unsigned int with %u.";
    if (bad.given == Type::floating) finding.hint = "Print a float or a double with %f.";
    if (bad.given == Type::wide_integer)
      finding.hint = "Print a long long with %lld, a size_t with %llu, and a pointer with %p.";
    return finding;
  }

  Finding operator()(const fault::Timeout& timeout) const {
    return describe_timeout(scope_, fault_, timeout);
  }

  Finding operator()(const fault::Unsupported& unsupported) const {
    Finding finding = start(FindingKind::unsupported);
    finding.title = fmt::format("The lab cannot run {}", unsupported.what);
    finding.what = fmt::format("{} needs {}, in {}.", scope_.launch().kernel, unsupported.what, line_);
    finding.why =
        "This is a limit of the lab, not a mistake in the program. The run stopped here, so as not to give a "
        "wrong answer.";
    return finding;
  }

 private:
  Finding start(FindingKind kind) const {
    Finding finding = scope_.start_finding(kind, fault_.line);
    finding.thread = fault_.thread;
    return finding;
  }
  std::string block() const {
    const Dim3 grid = scope_.launch().grid;
    return to_string(grid.at(fault_.thread.block), grid);
  }
  std::string in_block(ThreadId thread) const {
    const Dim3 shape = scope_.launch().block;
    return to_string(shape.at(thread.thread), shape);
  }

  const LaunchScope& scope_;
  const Memory& memory_;
  const Analyses::HostNamer& host_name_;
  const Fault& fault_;
  std::string line_;
  std::string thread_;
};

}  // namespace

void FaultCheck::faulted(const Fault& fault) {
  const auto* mismatch = std::get_if<fault::BarrierMismatch>(&fault.detail);
  const auto* print = std::get_if<fault::BadPrint>(&fault.detail);
  const bool tolerated =
      (mismatch != nullptr && mismatch->waiting.size() < 2) || (print != nullptr && print->is_harmless);
  if (tolerated && scope_.launch().in_library) return;
  // An unset variable is one mistake, however many lines use it.
  const auto* unset = std::get_if<fault::UnsetVariable>(&fault.detail);
  const SourceLine line =
      unset != nullptr ? first_uses_.try_emplace(unset->name, fault.line).first->second : fault.line;
  const auto [place, is_new] = seen_.try_emplace({fault.detail.index(), line, tolerated});
  Seen& seen = place->second;
  if (line != fault.line) {
    relate(seen.finding, fault.line);
    return;
  }
  if (is_new) {
    seen = {scope_.now(), std::visit(FaultDescriber(scope_, memory_, host_name_, fault), fault.detail)};
    seen.finding.count = 0;
    const auto* matrix = std::get_if<fault::BadMatrixCall>(&fault.detail);
    seen.may_be_consequence = matrix != nullptr && matrix->has_unset_operand();
    const auto* timeout = std::get_if<fault::Timeout>(&fault.detail);
    if (timeout != nullptr && !timeout->certain && !timeout->is_stalled && !limit_.option.empty() &&
        timeout->instructions >= limit_.least)
      seen.finding.why += fmt::format(" You can also raise the limit with {} N.", limit_.option);
  }
  const auto* stray = std::get_if<fault::StrayAccess>(&fault.detail);
  seen.finding.count += stray != nullptr ? stray->threads : unset != nullptr ? unset->threads : 1;
}

void FaultCheck::finish() {
  for (auto& [key, seen] : seen_) {
    if (!seen.may_be_consequence || !scope_.has_error_before(seen.sequence))
      scope_.add(seen.sequence, std::move(seen.finding));
  }
}

}  // namespace stridelab::analysis
