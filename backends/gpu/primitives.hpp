// The seam between the kernels and the vendor whose compiler translates this file. Each defines:
//
// Vendor
//   max_parameter_bytes, max_functor_bytes   of a kernel; the difference is for Berth's own
//   widest_warp                              of all its GPUs
//   second_bound(threads, blocks)            the second argument of `__launch_bounds__`
//   multiprocessor()                         a number that only the caller's has
//   linger(cycles)                           sleeps about so long
//   wait_for_earlier_kernels()               until they have ended, and their writes are visible
//
// Warp
//   size                            in device code; the host asks DeviceFacts
//   inclusive_scan<Block>(value, join)   joins the values of all lanes up to the caller's, in order
//   from_lane(value, source, width) the value of lane `source` in the caller's group, which is an
//                                   aligned run of `width` lanes, a power of two
//   synchronize()                   waits for the warp, and makes its writes visible to all of it
//   publish(word, value), observe(word)   for a word that other blocks read meanwhile; unordered
//   count_round(counter, last)      returns the counter and adds 1, or after `last` makes it 0
//   fence_device(), fence_system()  acquire and release
//
// All lanes of the warp, or of the group, make the first three calls together. A group that is less
// than the warp needs a block of one dimension.
//
// BERTH_DETAIL_IN_PLACE(Type) is the type of a kernel's parameter that is read without a copy.
#pragma once

#if defined(__CUDACC__)
#include <berth/backends/cuda/primitives.hpp>
#else
#include <berth/backends/hip/primitives.hpp>
#endif
