#include "points/file.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <berth/core/error.hpp>

namespace berth::apps {
namespace {

void check_size(std::uintmax_t bytes, std::uintmax_t limit) {
  if (bytes > limit) throw Error(fmt::format("it is larger than the limit of {} GiB", limit >> 30));
}

}  // namespace

std::string read_bytes(std::filesystem::path const& path, std::uintmax_t limit) {
  namespace fs = std::filesystem;
  std::error_code error;
  auto const type = fs::status(path, error).type();
  if (error) throw Error("cannot open it: " + error.message());
  if (type == fs::file_type::directory) throw Error("it is a directory");
  if (type != fs::file_type::regular && type != fs::file_type::fifo) {
    throw Error("it is neither a file nor a pipe");
  }

  std::string bytes;
  if (auto const size = fs::file_size(path, error); !error) {
    check_size(size, limit);
    bytes.reserve(size);
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot open it: " + std::generic_category().message(errno));
  std::string block(std::size_t{1} << 20, '\0');
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    bytes.append(block, 0, static_cast<std::size_t>(file.gcount()));
    check_size(bytes.size(), limit);
  }
  if (file.bad()) throw Error("cannot read it: " + std::generic_category().message(errno));
  return bytes;
}

void refuse_containers(std::string_view bytes, std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> signatures{{
      {"\x1F\x8B", "compressed with gzip; unpack it first"},
      {"BZh", "compressed with bzip2; unpack it first"},
      {"\xFD\x37zXZ", "compressed with xz; unpack it first"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it first"},
      {"7z\xBC\xAF", "a 7-Zip archive; unpack it first"},
      {"PK\x03\x04", "a ZIP archive or a spreadsheet; unpack it, or save it as {}"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as {}"},
      {"{\\rtf", "rich text; save it as plain text"},
      {"version https://git-lfs", "a Git LFS pointer; fetch the file that it stands for"},
  }};
  for (auto const& [signature, advice] : signatures) {
    if (bytes.starts_with(signature)) {
      throw Error("it is " + fmt::format(fmt::runtime(advice), format));
    }
  }
}

}  // namespace berth::apps
