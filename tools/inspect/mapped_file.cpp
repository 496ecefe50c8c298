#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <berth/tools/inspect/mapped_file.hpp>
#include <berth/tools/tune/cache/descriptor.hpp>

namespace berth::detail {

MappedFile::MappedFile(std::string const& path) {
  constexpr char const* unreadable = "cannot be read";
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  Descriptor const file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), unreadable);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) fail_call(unreadable);
  if (S_ISDIR(status.st_mode)) fail("is a folder");
  if (!S_ISREG(status.st_mode)) fail("is not a regular file");
  if (status.st_size == 0) fail("is empty");
  size_ = static_cast<std::size_t>(status.st_size);
  start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start_ == MAP_FAILED) fail_call(unreadable);
}

MappedFile::~MappedFile() {
  munmap(start_, size_);  // It fails only for a range that was never mapped.
}

}  // namespace berth::detail
