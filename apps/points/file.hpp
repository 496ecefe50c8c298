// A data file's bytes, before they are read as text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace berth::apps {

/// All of a file or a pipe. Throws Error if that cannot be read, or has more than `limit` bytes.
std::string read_bytes(std::filesystem::path const& path, std::uintmax_t limit);

/// Throws Error if the bytes are those of an archive or a document, which should be a `format`
/// file.
void refuse_containers(std::string_view bytes, std::string_view format);

}  // namespace berth::apps
