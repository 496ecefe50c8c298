// Copies between a GPU's memory, a team's scratch and registers, with each vendor's instructions.
#pragma once

#include <cstdint>
#include <cstring>

#include <berth/extend.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define BERTH_GEMM_ASYNC_COPIES 1
#else
#define BERTH_GEMM_ASYNC_COPIES 0
#endif

namespace berth::detail::gemm {

/// The elements that one instruction moves.
template <class Real>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(Real);
  Real at[size];
};

/// Whether every line of a matrix starts on a packet.
template <class Real>
BERTH_INLINE_FUNCTION bool in_packets(Real const* data, int leading) {
  return reinterpret_cast<std::uintptr_t>(data) % sizeof(Packet<Real>) == 0 &&
         leading % Packet<Real>::size == 0;
}

template <class Real>
BERTH_INLINE_FUNCTION Packet<Real> load_packet(Real const* from) {
#if BERTH_ON_DEVICE
  return *reinterpret_cast<Packet<Real> const*>(from);
#else
  Packet<Real> packet;
  std::memcpy(&packet, from, sizeof(packet));
  return packet;
#endif
}

template <class Real>
BERTH_INLINE_FUNCTION void store_packet(Real* to, Packet<Real> const& packet) {
#if BERTH_ON_DEVICE
  *reinterpret_cast<Packet<Real>*>(to) = packet;
#else
  std::memcpy(to, &packet, sizeof(packet));
#endif
}

/// Starts to copy an element or a packet to `scratch[index]`. Other hardware copies it at once.
template <int Count, class Real>
BERTH_INLINE_FUNCTION void start_copy(Real* scratch, int index, Real const* from) {
#if BERTH_GEMM_ASYNC_COPIES
  auto const address =
      static_cast<int>(__cvta_generic_to_shared(scratch)) + index * int{sizeof(Real)};
  if constexpr (Count == 1) {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;"
                 :
                 : "r"(address), "l"(from), "n"(sizeof(Real)));
  } else {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" : : "r"(address), "l"(from));
  }
#else
  if constexpr (Count == 1) {
    scratch[index] = *from;
  } else {
    store_packet(scratch + index, load_packet(from));
  }
#endif
}

/// Makes a group of the copies that this thread has started since the last one.
BERTH_INLINE_FUNCTION void end_copy_group() {
#if BERTH_GEMM_ASYNC_COPIES
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for this thread's groups of copies, except the latest `pending`, or the latest 2 if more.
BERTH_INLINE_FUNCTION void await_copies([[maybe_unused]] int pending) {
#if BERTH_GEMM_ASYNC_COPIES
  asm volatile(
      "{ .reg .pred p, q; setp.lt.s32 p, %0, 2; setp.lt.s32 q, %0, 1;"
      "  cp.async.wait_group 2; @p cp.async.wait_group 1; @q cp.async.wait_group 0; }"
      :
      : "r"(pending)
      : "memory");
#endif
}

/// Waits until the team has the oldest of the `stages - 1` slabs whose copies it has started.
BERTH_INLINE_FUNCTION void await_slab(TeamMember const& member, int stages) {
  await_copies(stages - 2);
  member.team_barrier();
}

/// Returns `value`. What follows from it is then computed here, and not earlier, where it would
/// hold registers all through the main loop.
BERTH_INLINE_FUNCTION int afresh(int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// `a b + c`, in one instruction on a GPU whatever the compiler's flags.
template <class Real>
BERTH_INLINE_FUNCTION Real multiply_add(Real a, Real b, Real c) {
#if BERTH_ON_DEVICE
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

}  // namespace berth::detail::gemm

#undef BERTH_GEMM_ASYNC_COPIES
