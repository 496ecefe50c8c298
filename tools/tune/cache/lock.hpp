// The right to replace a file, among threads, processes and machines.
#pragma once

#include <chrono>
#include <string>

#include <berth/tools/tune/cache/descriptor.hpp>

namespace berth::detail {

class LockTimeout : public Error {
 public:
  using Error::Error;
};

/// A lock on the open file description of FILE.berth-lock: the system drops it with its holder.
/// That file stays, since removing it would let two writers lock different files.
class WriterLock {
 public:
  /// Waits for one holder up to `patience`, and for a queue that moves up to 12 times as long.
  WriterLock(std::string const& file, std::chrono::milliseconds patience);
  WriterLock(WriterLock const&) = delete;
  WriterLock& operator=(WriterLock const&) = delete;
  ~WriterLock();

  /// A name for the new file. It is this holder's alone, so that no half-written file is renamed
  /// even where a file system's locks do not reach all machines. The next holder removes the file.
  [[nodiscard]] std::string const& temporary() const { return temporary_; }

 private:
  Descriptor descriptor_;
  std::string temporary_;
};

}  // namespace berth::detail
