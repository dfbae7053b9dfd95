#include "timing/profile.hpp"

#include "cards/card.hpp"
#include "cards/rates.hpp"
#include "recording/memory_units.hpp"
#include "timing/latency.hpp"
#include "timing/model.hpp"

namespace stridelab::timing {
namespace {

/// The instructions with which a warp finds its indices and parameters, which PTX does not show.
constexpr double instructions_to_begin = 6;

class Profiler {
 public:
  Profiler(const MachineKernel& kernel, const Card& card, Profile& profile)
      : kernel_(kernel), card_(card), profile_(profile) {}

  void add_run(const MachineRun& run, const RunCount& count) {
    for (const auto& [line, cost, site] : run.instructions) {
      const Work work = cost.work.scaled(count.warps);
      add(line, work);
      profile_.flops += cost.flops * count.lanes;
      if (cost.flops > 0 && work[Unit::tensor] > 0) {
        profile_.tensor_flops += cost.flops * count.lanes;
        profile_.tensor_cycles += work[Unit::tensor] * multiply_adds_in_an_mma / card_.tensor_units;
      }
      const double threads = count.lanes + count.idle_lanes;
      blame(Cause::divergence, line, work.scaled(count.idle_lanes / threads), {0, threads, count.lanes});
      if (!cost.is_double && !cost.is_division) continue;
      // In single precision there would be no conversions, and a division would be replaced by a product.
      Work needless = work;
      if (cost.flops > 0 || !cost.is_double)
        needless.remove(simple_cost(Unit::floating, card_).work.scaled(count.warps));
      if (cost.is_division) blame(Cause::division, line, needless, {0, work[Unit::issue], count.warps});
      if (cost.is_double && cost.is_division) needless = work.scaled(0.5);
      needless[Unit::doubles] = work[Unit::doubles];
      if (cost.is_double) blame(Cause::doubles, line, needless, {});
    }
  }

  void add_site(const AccessSite& site, const SiteTraffic& traffic, const SiteDelay& delay) {
    Work work = traffic.work;
    Work least = traffic.least_work;
    const double waiting = site.op == Op::read ? delay.latency.warm : 0;
    work[Unit::chain] = traffic.requests * (delay.busy_cycles + waiting);
    least[Unit::chain] = least[Unit::l1] + least[Unit::constant] + traffic.requests * waiting;
    add(site.line, work);
    Work needless = work;
    needless.remove(least);

    Waste::Share share{.used = traffic.wavefronts,
                       .needed = least[Unit::l1] + least[Unit::constant],
                       .stores = site.op != Op::read,
                       .loads = site.op == Op::read};
    if (traffic.space == Space::local) return blame(Cause::local_memory, site.line, work, share);
    if (traffic.space == Space::constant)
      return blame(Cause::scattered_constants, site.line, needless, share);
    profile_.requests += traffic.requests;
    if (traffic.space == Space::shared)
      return blame(site.op == Op::atomic ? Cause::shared_atomics : Cause::bank_conflicts, site.line, needless,
                   share);
    profile_.requested_bytes += traffic.bytes;
    share.used = traffic.sectors * sector_bytes;
    share.needed = traffic.different_bytes;
    // A request that is merely misaligned, or has few lanes, is not worth a student's attention. Nor is one
    // whose lanes share their elements, if it moves no more than it would with an element for each.
    // A fragment's pattern is not the student's to choose.
    const bool is_scattered = share.used >= 1.5 * traffic.bytes && traffic.sectors >= 2 * traffic.requests;
    if (is_scattered && site.op != Op::atomic && !site.moves_fragment)
      blame(Cause::uncoalesced, site.line, needless, share);
  }

  void add_latencies(const Sample& sample, const std::vector<Cycles>& latencies) {
    std::vector<double> slots(kernel_.runs.size());
    for (std::size_t run = 0; run < slots.size(); ++run) {
      for (const MachineInstruction& instruction : kernel_.runs[run].instructions)
        slots[run] += instruction.cost.work[Unit::issue];
    }
    Demand& demand = profile_.demand;
    for (std::size_t i = 0; i < latencies.size(); ++i) {
      const SampledBlock& block = sample.blocks[i];
      demand.mean_latency = demand.mean_latency + latencies[i] * (block.weight / demand.shape.blocks);
      demand.longest_latency = later(demand.longest_latency, latencies[i]);
      double own = 0;
      for (const WarpTrace& warp : block.warps) {
        for (const WarpTrace::Step& step : warp.path) own += step.weight * slots[step.run];
      }
      demand.heaviest_share = std::max(demand.heaviest_share, own / demand.work[Unit::issue]);
    }
  }

 private:
  void add(SourceLine line, const Work& work) {
    profile_.demand.work.add(work);
    profile_.lines[line].add(work);
  }

  void blame(Cause cause, SourceLine line, const Work& needless, Waste::Share share) {
    const double cycles = busiest_unit_cycles(needless, card_);
    if (cycles <= 0) return;
    Waste& waste = profile_.waste(cause);
    waste.work.add(needless);
    Waste::Share& sum = waste.lines[line];
    sum = {sum.cycles + cycles, sum.used + share.used, sum.needed + share.needed, sum.stores || share.stores,
           sum.loads || share.loads};
  }

  const MachineKernel& kernel_;
  const Card& card_;
  Profile& profile_;
};

}  // namespace

void Demand::scale_blocks(double factor) {
  work = work.scaled(factor);
  mean_latency = mean_latency * factor;
  longest_latency = longest_latency * factor;
  contention.ns *= factor;
  for (BufferTraffic& buffer : buffers) {
    for (double* amount :
         {&buffer.read_bytes, &buffer.written_bytes, &buffer.loaded_bytes, &buffer.stored_bytes})
      *amount *= factor;
  }
}

void Profile::scale_blocks(double factor) {
  demand.scale_blocks(factor);
  for (double* amount : {&flops, &tensor_flops, &tensor_cycles, &requested_bytes, &requests, &passes})
    *amount *= factor;
  for (Waste& waste : wastes) waste.work = waste.work.scaled(factor);
  for (auto& [line, work] : lines) work = work.scaled(factor);
}

Profile make_profile(const Sample& sample, const MachineKernel& kernel, const LaunchShape& shape,
                     const LaunchOccupancy& occupancy, const Memory& memory, const Card& card) {
  Traffic traffic = find_traffic(sample, kernel, shape, occupancy.shared_bytes_per_block, memory, card);
  const std::vector<SiteDelay> delays = find_delays(traffic, kernel, card);
  Profile profile{{.shape = shape,
                   .contention = find_contention(sample, kernel, shape, card),
                   .buffers = std::move(traffic.buffers)},
                  occupancy};
  const double warps = static_cast<double>(shape.blocks) * shape.warps();
  profile.demand.work[Unit::issue] = warps * instructions_to_begin;

  Profiler profiler(kernel, card, profile);
  for (std::size_t run = 0; run < kernel.runs.size(); ++run) {
    if (sample.runs[run].warps == 0) continue;
    profiler.add_run(kernel.runs[run], sample.runs[run]);
    profile.passes = std::max(profile.passes, sample.runs[run].warps / warps);
  }
  for (std::size_t site = 0; site < kernel.sites.size(); ++site) {
    if (traffic.sites[site].requests > 0)
      profiler.add_site(kernel.sites[site], traffic.sites[site], delays[site]);
  }
  profiler.add_latencies(sample,
                         find_latencies(sample, kernel, delays, occupancy.registers_per_thread, card));
  return profile;
}

}  // namespace stridelab::timing
