#include "points/read.hpp"

#include <filesystem>
#include <utility>

#include <berth/core/error.hpp>

#include "points/file.hpp"
#include "points/text.hpp"

namespace berth::apps {
namespace {

void refuse_other_formats(std::string_view bytes) {
  if (bytes.starts_with("LASF")) {
    throw Error("it is a LAS point cloud; export it as XYZ, CSV or PLY");
  }
  refuse_containers(bytes, "CSV");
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
  if (!binary) bytes = decode_text(std::move(bytes), "XYZ, CSV, OBJ or PLY");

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
    return parse_points(read_bytes(path, max_file_bytes),
                        std::filesystem::path(path).extension().string(), columns);
  } catch (Error const& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace berth::apps
