#pragma once

namespace berth::detail {

/// What a scan across threads tells each of them.
template <class T>
struct Prefix {
  T before;  ///< The values of the threads before it, joined.
  T total;
};

}  // namespace berth::detail
