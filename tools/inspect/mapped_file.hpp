// The bytes of a file that may be too large to copy.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace berth::detail {

class MappedFile {
 public:
  /// Throws an Error, such as "is a folder", unless it is a regular file and not empty.
  explicit MappedFile(std::string const& path);
  MappedFile(MappedFile const&) = delete;
  MappedFile& operator=(MappedFile const&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace berth::detail
