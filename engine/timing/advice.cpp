#include "timing/advice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cards/card.hpp"
#include "cards/rates.hpp"
#include "support/durations.hpp"
#include "support/words.hpp"

namespace stridelab::timing {
namespace {

/// A change is suggested only if it leaves at most this share of the time. The model cannot vouch for less.
constexpr double worthwhile_share = 0.8;
constexpr std::uint32_t usual_block_threads = 256;

/// A change, and the words that lead up to its time: "Line 3 is slow. With this change".
struct Remedy {
  Demand demand;
  SourceLine line;
  std::string words;
};

/// To two significant digits, which is all that an estimate supports.
double rounded(double number) {
  if (number <= 0) return 0;
  const double unit = std::pow(10, std::floor(std::log10(number)) - 1);
  return std::round(number / unit) * unit;
}

std::string about(double number) {
  return number < 9.95 ? fmt::format("{:.2g}", number)
                       : grouped(std::llround(std::min(rounded(number), 1e18)));
}

std::string about_ms(double ms) { return duration_words(rounded(ms) * 1e6); }

std::string about_bytes(double bytes) {
  return bytes < 1e6 ? about(bytes / 1e3) + " kB" : about(bytes / 1e6) + " MB";
}

class Adviser {
 public:
  explicit Adviser(const AdviceSubject& subject)
      : subject_(subject),
        profile_(subject.profile),
        demand_(profile_.demand),
        shape_(demand_.shape),
        card_(subject.card) {}

  SpeedAdvice advise() {
    const Prediction& now = subject_.prediction;
    const bool has_room = now.alone(Resource::launch_overhead) < worthwhile_share * now.ms;
    if (has_room && !subject_.in_library) {
      for (std::size_t cause = 0; cause < cause_count; ++cause) consider_removing(static_cast<Cause>(cause));
      consider_combining_atomics();
      consider_more_threads();
      consider_larger_blocks();
      consider_more_resident_blocks();
    }
    return best_ ? *best_ : explain_limit();
  }

 private:
  std::string name_of(SourceLine line) const {
    if (!line.known()) return "the kernel";
    const bool is_elsewhere = line.file != 0 && line.file < subject_.sources.size();
    if (!is_elsewhere) return fmt::format("line {}", line.line);
    const std::string& path = subject_.sources[line.file].path;
    return fmt::format("line {} of {}", line.line, path.substr(path.rfind('/') + 1));
  }
  std::string subject_of(SourceLine line) const { return capitalized(name_of(line)); }

  /// The line for which `cost(work)` is greatest, and its share of the sum over all lines.
  std::pair<SourceLine, double> costliest(auto cost) const {
    std::pair<SourceLine, double> most;
    double sum = 0;
    for (const auto& [line, work] : profile_.lines) {
      const double own = cost(work);
      sum += own;
      if (own > most.second) most = {line, own};
    }
    return {most.first, sum > 0 ? most.second / sum : 0};
  }
  SourceLine slowest_line() const {
    return costliest([](const Work& work) { return work[Unit::chain]; }).first;
  }

  /// A later remedy must be clearly better, so that of two that come to the same, the more specific is given.
  void consider(const Remedy& remedy) {
    const double now = subject_.prediction.ms;
    const double ms = predict(remedy.demand, subject_.l2, card_).ms;
    if (ms > (best_ ? 0.9 * *best_->improved_ms : worthwhile_share * now)) return;
    best_ = {remedy.line,
             fmt::format("{} it would take about {}, not {}.", remedy.words, about_ms(ms), about_ms(now)),
             ms};
  }

  /// Every byte that the threads use must still pass through L2, but no others.
  void make_coalesced(Demand& demand) const {
    double least_ns = 0;
    for (BufferTraffic& buffer : demand.buffers) {
      buffer.read_bytes = std::min(buffer.read_bytes, buffer.loaded_bytes);
      buffer.written_bytes = std::min(buffer.written_bytes, buffer.stored_bytes);
      buffer.isolated_share = 0;
      least_ns += buffer.read_bytes / card_.rates->l2_read_gb_per_s +
                  buffer.written_bytes / card_.rates->l2_write_gb_per_s;
    }
    demand.work[Unit::l2] = std::max(demand.work[Unit::l2], least_ns);
  }

  void consider_removing(Cause cause) {
    const Waste& waste = profile_.waste(cause);
    if (waste.lines.empty()) return;
    const auto& [line, share] =
        *std::ranges::max_element(waste.lines, {}, [](const auto& entry) { return entry.second.cycles; });
    Demand demand = demand_;
    demand.work.remove(waste.work);
    // Without divergence there would be fewer warps at work, but each would take as long.
    const double shorter =
        cause == Cause::divergence ? 1 : demand.work[Unit::chain] / demand_.work[Unit::chain];
    demand.mean_latency = demand.mean_latency * shorter;
    demand.longest_latency = demand.longest_latency * shorter;
    if (cause == Cause::uncoalesced) make_coalesced(demand);
    const bool has_company = std::ranges::count_if(waste.lines, [&](const auto& entry) {
                               return entry.second.cycles > 0.1 * share.cycles;
                             }) > 1;
    const auto [fault, change] = words_for(cause, share);
    consider({demand, line,
              fmt::format("{} {}. {}{}", subject_of(line), fault, change,
                          has_company ? ", there and on the lines like it," : "")});
  }

  /// What a line does, and what to do instead.
  static std::pair<std::string, std::string_view> words_for(Cause cause, const Waste::Share& share) {
    const std::string times = about(share.needed > 0 ? share.used / share.needed : 1);
    switch (cause) {
      case Cause::uncoalesced:
        return {fmt::format("{} {} times the bytes that it uses", share.stores ? "moves" : "fetches", times),
                "With neighbouring threads on neighbouring elements"};
      case Cause::bank_conflicts:
        return {fmt::format("has bank conflicts, so shared memory needs {} times as many turns to serve it",
                            times),
                "With the threads of a warp in different banks"};
      case Cause::shared_atomics:
        return {fmt::format(
                    "makes atomic updates of shared memory that collide, so a warp needs {} turns for each",
                    times),
                "With the threads of a warp on different counters"};
      case Cause::scattered_constants:
        return {
            fmt::format("reads constant memory at {} addresses in each warp, which it serves one at a time",
                        times),
            "With one address for the whole warp"};
      case Cause::local_memory:
        return {
            "uses data that the compiler could not keep in registers, such as an array with a varying index",
            "With that data in registers"};
      case Cause::divergence:
        return {fmt::format("runs with only {:.0f}% of a warp's threads active, while the others wait",
                            std::max(1.0, 100 * share.needed / share.used)),
                "With all the threads of each warp on the same path"};
      case Cause::doubles:
        return {"computes in double precision, which even a constant such as 0.1 without its f can cause",
                "With floats throughout"};
      case Cause::division:
        return {
            fmt::format("has a division, remainder or square root, which takes about {} instructions", times),
            "With a product, a shift or an approximation such as rsqrtf in its place"};
    }
    return {};
  }

  void consider_combining_atomics() {
    const Contention& contention = demand_.contention;
    if (contention.ns == 0) return;
    Demand demand = demand_;
    demand.contention.ns = contention.combined_ns;
    const std::string fault =
        subject_of(contention.line) + " makes atomic updates of a few addresses, which must take turns. ";
    if (contention.combined_ns < 0.5 * contention.ns) {
      // The updates that are left are few, and the others now go to shared memory.
      demand.work[Unit::l2] = demand.work[Unit::port] = 0;
      make_coalesced(demand);
      return consider(
          {demand, contention.line,
           fault + "If each block combined its own updates first, and then made one for each address,"});
    }
    const std::uint64_t fewer = shape_.share() / shape_.resident;
    if (fewer < 2) return;
    demand = with_fewer_blocks(fewer);
    demand.contention.ns /= fewer;
    consider({demand, contention.line,
              fault + fmt::format("With {} that each loop over more elements before they update,",
                                  counted(demand.shape.blocks, "block"))});
  }

  Demand with_fewer_blocks(std::uint64_t factor) const {
    Demand demand = demand_;
    demand.shape.blocks = (shape_.blocks + factor - 1) / factor;
    demand.mean_latency = demand.mean_latency * factor;
    return demand;
  }

  /// The same work, for about so many threads in blocks of the usual size.
  Demand regrouped(double threads) const {
    const LaunchOccupancy& occupancy = profile_.occupancy;
    const std::uint32_t warps = occupancy.limit == OccupancyLimit::blocks
                                    ? occupancy.most_warps_per_multiprocessor
                                    : shape_.resident * shape_.warps();
    Demand demand = demand_;
    demand.shape.threads = usual_block_threads;
    demand.shape.blocks = static_cast<std::uint64_t>(std::ceil(threads / usual_block_threads));
    demand.shape.resident = std::max(1U, warps / demand.shape.warps());
    demand.heaviest_share = 0;
    demand.work = demand.work.scaled(static_cast<double>(shape_.threads) / (shape_.warps() * warp_size));
    if (shape_.threads < warp_size) make_coalesced(demand);
    return demand;
  }

  void consider_more_threads() {
    const double threads = static_cast<double>(shape_.blocks) * shape_.threads;
    const double room = static_cast<double>(shape_.multiprocessors) * card_.device.threads_per_multiprocessor;
    const double factor = std::min(profile_.passes, room / threads);
    if (factor < 2 || 4 * threads > room) return;
    Demand demand = regrouped(threads * factor);
    const Cycles first_load{card_.rates->l2_latency_cycles, card_.rates->memory_latency_cycles};
    demand.longest_latency = demand.mean_latency = demand.mean_latency * (1 / factor) + first_load;
    const SourceLine line = slowest_line();
    consider({demand, line,
              fmt::format("Only {} of {} {} {}, on a card with room for {} threads. If the same work were "
                          "shared among {} of {} threads,",
                          counted(shape_.blocks, "block"), counted(shape_.threads, "thread"),
                          shape_.blocks == 1 ? "runs" : "run", name_of(line), grouped(std::llround(room)),
                          counted(demand.shape.blocks, "block"), usual_block_threads)});
  }

  void consider_larger_blocks() {
    const std::string starts = fmt::format("The card must start {} of {}", counted(shape_.blocks, "block"),
                                           counted(shape_.threads, "thread"));
    if (shape_.threads < usual_block_threads / 2) {
      const std::string idle =
          shape_.threads < warp_size
              ? fmt::format(", and each leaves {} of its warp's 32 lanes empty", warp_size - shape_.threads)
              : "";
      consider(
          {regrouped(static_cast<double>(shape_.blocks) * shape_.threads),
           {},
           fmt::format("{}{}. With the same threads in blocks of {}", starts, idle, usual_block_threads)});
    } else if (subject_.prediction.limit == Resource::block_starts) {
      consider({with_fewer_blocks(4),
                {},
                starts + ", and each has little to do. With a quarter of the blocks, and four elements for "
                         "each thread,"});
    }
  }

  void consider_more_resident_blocks() {
    const LaunchOccupancy& occupancy = profile_.occupancy;
    const std::uint32_t warps = shape_.resident * shape_.warps();
    const bool by_registers = occupancy.limit == OccupancyLimit::registers;
    if (2 * warps > occupancy.most_warps_per_multiprocessor ||
        (!by_registers && occupancy.limit != OccupancyLimit::shared_memory))
      return;
    Demand demand = demand_;
    demand.shape.resident *= 2;
    const std::string need =
        by_registers
            ? "thread needs " + counted(occupancy.registers_per_thread, "register")
            : "block needs " + counted(occupancy.shared_bytes_per_block, "byte") + " of shared memory";
    const SourceLine line = slowest_line();
    consider({demand, line,
              fmt::format("Each {}, so a multiprocessor holds only {}, which is too few to hide the waits on "
                          "{}. With room for twice as many",
                          need, counted(warps, "warp"), name_of(line))});
  }

  /// Says that the launch loads the same data many times from global memory, if that is most of its work.
  std::optional<SpeedAdvice> explain_low_reuse() const {
    const auto busiest = std::ranges::max_element(demand_.buffers, {}, &BufferTraffic::loaded_bytes);
    if (busiest == demand_.buffers.end() || footprint_of(*busiest) == 0 || subject_.in_library)
      return std::nullopt;
    const double times = busiest->loaded_bytes / footprint_of(*busiest);
    const SourceLine line = busiest->busiest_load;
    const auto [costliest_line, share] =
        costliest([&](const Work& work) { return busiest_unit_cycles(work, card_); });
    if (times < 4 || line != costliest_line) return std::nullopt;
    return SpeedAdvice{line,
                       fmt::format("{} loads the same data from global memory again and again: warps ask for "
                                   "each byte about {} times. Keeping it in shared memory or in registers, "
                                   "and using it several times there, would need fewer loads.",
                                   subject_of(line), about(times))};
  }

  SourceLine line_that_moves_most() const {
    return costliest([](const Work& work) { return work[Unit::l2]; }).first;
  }

  SpeedAdvice explain_bus() const {
    const SourceLine line = line_that_moves_most();
    return {line,
            fmt::format("{} reaches the host's memory over the bus, which is far slower than device "
                        "memory. Data that is used more than once should be copied to the device first.",
                        subject_of(line))};
  }

  SpeedAdvice explain_memory() const {
    const Prediction& now = subject_.prediction;
    const SourceLine line = line_that_moves_most();
    const bool is_saturated =
        now.alone(Resource::device_memory) >= 0.75 * (now.ms - now.alone(Resource::launch_overhead));
    return {line, fmt::format("The kernel moves about {} to and from device memory{}{}. "
                              "Only moving fewer bytes would make it much faster.",
                              about_bytes(now.device_memory_bytes),
                              is_saturated ? ", nearly as fast as the card can" : "",
                              line.known() ? ", and " + name_of(line) + " moves the most" : "")};
  }

  SpeedAdvice blame_line(auto cost, std::string_view what, std::string_view hint) const {
    const auto [line, share] = costliest(cost);
    if (!line.known()) return {{}, fmt::format("The kernel is limited by {}.", what)};
    return {line, fmt::format("The kernel is limited by {}, and {} accounts for {:.0f}% of that. {}", what,
                              name_of(line), 100 * share, hint)};
  }

  bool is_card_full() const {
    const std::uint64_t warps = std::min<std::uint64_t>(shape_.resident, shape_.share()) * shape_.warps();
    return 4 * warps > 3 * profile_.occupancy.most_warps_per_multiprocessor;
  }

  SpeedAdvice explain_limit() const {
    const Prediction& now = subject_.prediction;
    // The overhead may be the largest part without being most of the time. The kernel's own limit then says
    // more.
    const auto first = now.alone_ms.begin() + (2 * now.alone(Resource::launch_overhead) >= now.ms ? 0 : 1);
    const auto limit =
        static_cast<Resource>(std::max_element(first, now.alone_ms.end()) - now.alone_ms.begin());
    if (limit == Resource::l1_and_shared || limit == Resource::l2) {
      if (std::optional<SpeedAdvice> advice = explain_low_reuse()) return *advice;
    }
    const auto of = [](Unit unit) { return [=](const Work& work) { return work[unit]; }; };
    switch (limit) {
      case Resource::launch_overhead:
        return {{},
                fmt::format("Most of the time is the {} that any launch takes, so the kernel's own speed "
                            "hardly shows. It would with far more data.",
                            about_ms(now.alone(limit)))};
      case Resource::block_starts:
        return {{},
                fmt::format("Starting {} takes longest, since each has little to do. Fewer blocks that each "
                            "do more would be somewhat faster.",
                            counted(shape_.blocks, "block"))};
      case Resource::issue_slots:
        return blame_line(of(Unit::issue), "the number of its instructions",
                          "Only doing less work would make it much faster.");
      case Resource::arithmetic:
        return blame_line([&](const Work& work) { return arithmetic_cycles(work, card_); }, "its arithmetic",
                          "Only fewer or cheaper operations would make it much faster.");
      case Resource::l1_and_shared:
        return blame_line([](const Work& work) { return work[Unit::l1] + work[Unit::constant]; },
                          "its use of L1 and shared memory",
                          "Using each loaded value several times, from a register, would need fewer loads.");
      case Resource::l2:
        return blame_line(of(Unit::l2), "its traffic to and from L2",
                          "Only moving fewer bytes would make it much faster.");
      case Resource::device_memory: return explain_memory();
      case Resource::bus: return explain_bus();
      case Resource::latency:
        return blame_line(
            of(Unit::chain), "the time that its warps wait for results",
            is_card_full()
                ? "Fewer steps that each wait for the last, such as loads and barriers, would shorten it."
                : "More warps, or more independent work in each thread, would fill that time.");
      case Resource::atomics: break;
    }
    const SourceLine line = demand_.contention.line;
    return {line, subject_of(line) +
                      " makes atomic updates of a few addresses, which must take turns. Only fewer updates, "
                      "or more addresses, would make it much faster."};
  }

  const AdviceSubject& subject_;
  const Profile& profile_;
  const Demand& demand_;
  const LaunchShape& shape_;
  const Card& card_;
  std::optional<SpeedAdvice> best_;
};

}  // namespace

SpeedAdvice advise(const AdviceSubject& subject) { return Adviser(subject).advise(); }

}  // namespace stridelab::timing
