#include <unistd.h>

#include <berth/tools/tune/cache/descriptor.hpp>

namespace berth::detail {

// Whoever has written calls fsync, which reports what close could.
Descriptor::~Descriptor() {
  close(number_);
}

}  // namespace berth::detail
