#include "points/read.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <berth/core/error.hpp>

#include "points/text.hpp"

namespace berth::apps {
namespace {

void refuse_other_formats(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> signatures{{
      {"\x1F\x8B", "compressed with gzip; unpack it first"},
      {"BZh", "compressed with bzip2; unpack it first"},
      {"\xFD\x37zXZ", "compressed with xz; unpack it first"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it first"},
      {"PK\x03\x04", "a ZIP archive or a spreadsheet; unpack it, or save it as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
      {"LASF", "a LAS point cloud; export it as XYZ, CSV or PLY"},
      {"{\\rtf", "rich text; save it as plain text"},
      {"version https://git-lfs", "a Git LFS pointer; fetch the file that it stands for"},
  }};
  for (auto const& [signature, advice] : signatures) {
    if (bytes.starts_with(signature)) throw Error(fmt::format("it is {}", advice));
  }
}

void check_size(std::uintmax_t bytes) {
  if (bytes > max_file_bytes) {
    throw Error(fmt::format("it is larger than the limit of {} GiB", max_file_bytes >> 30));
  }
}

std::string read_bytes(std::filesystem::path const& path) {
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
    check_size(size);
    bytes.reserve(size);
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot open it: " + std::generic_category().message(errno));
  std::string block(std::size_t{1} << 20, '\0');
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    bytes.append(block, 0, static_cast<std::size_t>(file.gcount()));
    check_size(bytes.size());
  }
  if (file.bad()) throw Error("cannot read it: " + std::generic_category().message(errno));
  return bytes;
}

/// The first word of the first line that is neither blank nor a comment, in lower case.
std::string first_word(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Lines lines(text.substr(0, std::size_t{1} << 16));
  while (auto const line = lines.next()) {
    std::string_view const words = trim(*line);
    if (!words.empty() && words[0] != '#') {
      return lower_case(words.substr(0, words.find_first_of(" \t")));
    }
  }
  return {};
}

Cloud parse_by_format(std::string bytes, std::string const& extension, Columns const& columns) {
  refuse_other_formats(bytes);
  // A binary PLY file must not be decoded; a text one can be saved in any encoding.
  bool const binary =
      first_word(bytes) == "ply" &&
      lower_case(std::string_view(bytes).substr(0, 4096)).find("_endian") != std::string::npos;
  if (!binary) bytes = decode_text(std::move(bytes));

  std::string const word = first_word(bytes);
  bool const is_obj =
      extension == ".obj" || word == "mtllib" || word == "usemtl" ||
      (extension != ".xyz" && extension != ".csv" && (word == "v" || word == "o" || word == "g"));
  if (word != "ply" && extension != ".ply" && !is_obj) return parse_table(bytes, columns);
  if (!columns.empty()) throw Error("--columns is for XYZ and CSV files only");
  return word == "ply" || extension == ".ply" ? parse_ply(bytes) : parse_obj(bytes);
}

}  // namespace

Cloud parse_points(std::string bytes, std::string_view extension, Columns const& columns) {
  if (bytes.empty()) throw Error("it is empty, so it has no points");
  return parse_by_format(std::move(bytes), lower_case(extension), columns);
}

Cloud read_points(std::string const& path, Columns const& columns) {
  try {
    return parse_points(read_bytes(path), std::filesystem::path(path).extension().string(),
                        columns);
  } catch (Error const& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace berth::apps
