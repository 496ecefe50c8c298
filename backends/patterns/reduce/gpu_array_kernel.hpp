// A reduction of an array, in one kernel. Each thread that runs items has an array of its own. The
// threads without one help to set the arrays, to join them, and to write the result.
//
// Arrays in shared memory are joined by their block, which leaves a partial result in temporary
// memory; in a deterministic launch, one for each warp. Arrays in temporary memory are themselves
// the partial results. Both give the same tree, and so the same bits.
#pragma once

#include <cstdint>

#include <berth/backends/gpu/grid_stages.hpp>
#include <berth/backends/patterns/reduce/gpu_arrays.hpp>
#include <berth/backends/patterns/reduce/gpu_items.hpp>

namespace berth::detail {

template <class Loop, class Reduction>
class ArrayReduceKernel {
  using Block = BlockOf<Loop>;
  using Element = typename Reduction::Element;
  using Arrays = PrivateArrays<Reduction>;

 public:
  __device__ __forceinline__ ArrayReduceKernel(Loop const& loop, Reduction const& reduction,
                                               Combining const& combining,
                                               WorkDistribution const& work)
      : loop_(loop),
        reduction_(reduction),
        combining_(combining),
        work_(work),
        stages_(combining) {}

  __device__ __forceinline__ void run() {
    if (!in_shared()) {
      stages_.share(partials().init_steps(), [&](Share const& share) { partials().init(share); });
    }
    stages_.run(combining_.array_blocks, [&](unsigned block) {
      if (in_shared()) {
        accumulate_in_shared(block);
      } else {
        accumulate_in_temporary(block);
      }
    });
    deliver(join_by_grid());
    stages_.end();
  }

 private:
  /// A stage takes longer to begin than one block takes for so many steps a thread.
  static constexpr unsigned few_steps = 4;

  [[nodiscard]] __device__ __forceinline__ bool in_shared() const {
    return !RunsTeams<Loop> && combining_.arrays_in_shared;
  }

  [[nodiscard]] __device__ __forceinline__ Arrays partials() const {
    return {reduction_, reinterpret_cast<Element*>(combining_.memory), combining_.partials};
  }

  [[nodiscard]] __device__ __forceinline__ Arrays shared(unsigned arrays) const {
    return {reduction_, shared_values<Element>(), arrays};
  }

  [[nodiscard]] __device__ __forceinline__ unsigned arrays_of_block() const {
    return RunsTeams<Loop> ? Block::size() : work_.warps * work_.lanes;
  }

  [[nodiscard]] __device__ __forceinline__ unsigned array_of_thread() const {
    return RunsTeams<Loop> ? Block::thread() : this_warp() * work_.lanes + this_lane();
  }

  /// It has a loop of its own, since the compiler starts several items' loads together only if it
  /// can see that the array is in shared memory, where it cannot overlap their input.
  __device__ __forceinline__ void accumulate_in_shared([[maybe_unused]] unsigned block) const {
    if constexpr (!RunsTeams<Loop>) {
      Arrays const own = shared(arrays_of_block());
      own.init({Block::thread(), Block::size()});
      __syncthreads();
      run_chunks<8, Lanes::some>(block, loop_, work_,
                                 AddTo<Reduction>{reduction_, own[array_of_thread()]}, NoAction{});
      __syncthreads();

      unsigned const run = combining_.deterministic ? work_.lanes : arrays_of_block();
      unsigned const results = combining_.deterministic ? work_.warps : 1;
      own.template join_in_block<Block>(1, run);
      partials()
          .from(std::uint64_t{block} * results)
          .template copy_in_block<Block>(1, own, run,
                                         min(results, combining_.partials - block * results));
    }
  }

  __device__ __forceinline__ void accumulate_in_temporary(unsigned block) const {
    AddTo<Reduction> const add{
        reduction_, partials()[std::uint64_t{block} * arrays_of_block() + array_of_thread()]};
    if constexpr (RunsTeams<Loop>) {
      loop_.run(block, add, work_, NoAction{});
      // All lanes of a member run the functor, and only the first one counts.
      if (loop_.lane() != 0) reduction_.init(add.value);
    } else {
      run_chunks<1, Lanes::some>(block, loop_, work_, add, NoAction{});
    }
  }

  /// Joins partial results until one block can do the rest. Returns the spacing of those left.
  __device__ __forceinline__ std::uint64_t join_by_grid() {
    std::uint64_t spacing = 1;
    if constexpr (Reduction::own_join && !RunsTeams<Loop>) {
      // One thread goes through a whole array, which is many times faster in shared memory.
      unsigned const fan_in = 0x8000'0000U >> __clz(static_cast<int>(arrays_of_block()));
      for (; in_shared() && fan_in > 1 && spacing < combining_.partials; spacing *= fan_in) {
        stages_.run(
            static_cast<unsigned>(partials().join_steps(spacing * fan_in)),
            [&](unsigned group) { join_in_shared(group * spacing * fan_in, spacing, fan_in); });
      }
    }
    for (; spacing < combining_.partials; spacing *= Arrays::fan_in) {
      std::uint64_t const width = spacing * Arrays::fan_in;
      std::uint64_t const steps = partials().join_steps(width);
      if (steps <= std::uint64_t{Reduction::own_join ? 1 : few_steps} * Block::size()) break;
      stages_.share(steps, [&](Share const& share) { partials().join(spacing, width, share); });
    }
    return spacing;
  }

  /// Joins up to `most` partial results, `spacing` apart, to the `first` of them.
  __device__ __forceinline__ void join_in_shared(std::uint64_t first, std::uint64_t spacing,
                                                 unsigned most) const {
    Arrays const rest = partials().from(first);
    unsigned const arrays = min(most, static_cast<unsigned>((rest.size + spacing - 1) / spacing));
    Arrays const copies = shared(arrays);
    copies.template copy_in_block<Block>(1, rest, spacing, arrays);
    __syncthreads();
    copies.template join_in_block<Block>(1, arrays);
    rest.template copy_in_block<Block>(1, copies, 1, 1);
  }

  /// Joins the partial results that are `spacing` apart, applies `final`, and writes the result.
  __device__ __forceinline__ void deliver(std::uint64_t spacing) {
    Element* total = partials()[0];
    auto const write = [&](Share const& share) {
      reduction_.write(total, share.thread, share.threads);
    };
    bool const short_array = reduction_.count() <= std::size_t{few_steps} * Block::size();
    stages_.run(1, [&](unsigned /*task*/) {
      partials().template join_in_block<Block>(spacing, combining_.partials);
      if (Block::thread() == 0) reduction_.apply_final(total);
      __syncthreads();
      if (short_array) write({Block::thread(), Block::size()});
    });
    if (!short_array) stages_.share(reduction_.count(), write);
  }

  Loop const& loop_;
  Reduction const& reduction_;
  Combining const& combining_;
  WorkDistribution const& work_;
  GridStages<Block> stages_;
};

}  // namespace berth::detail
