#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <ar.h>
#include <elf.h>

#include <berth/core/error.hpp>
#include <berth/tools/inspect/signatures.hpp>

namespace berth::detail {
namespace {

// A program that links this file has these texts among its constants. So a magic number counts
// only if the fields after it are plausible too.
constexpr std::string_view fat_binary_magic = "\x50\xED\x55\xBA";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

/// Zero if it would lie beyond the end.
template <class T>
T field_at(std::string_view bytes, std::size_t offset) {
  T value{};
  if (offset + sizeof value <= bytes.size())
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// The rest of the file from each place where `magic` stands and `accept` takes that rest.
template <class Accept>
std::vector<std::string_view> find_all(std::string_view file, std::string_view magic,
                                       Accept accept) {
  std::vector<std::string_view> found;
  while (void const* const at = memmem(file.data(), file.size(), magic.data(), magic.size())) {
    file.remove_prefix(static_cast<std::size_t>(static_cast<char const*>(at) - file.data()));
    if (accept(file)) found.push_back(file);
    file.remove_prefix(magic.size());
  }
  return found;
}

int elf_machine(std::string_view file) {
  return file.starts_with(ELFMAG) ? field_at<Elf64_Ehdr>(file, 0).e_machine : EM_NONE;
}

bool elf_is_complete(std::string_view file) {
  if (file.size() < sizeof(Elf64_Ehdr)) return false;
  auto const header = field_at<Elf64_Ehdr>(file, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) return true;
  auto const has_table = [&](std::size_t offset, std::size_t entries, std::size_t entry_size) {
    return offset <= file.size() && entries * entry_size <= file.size() - offset;
  };
  return has_table(header.e_shoff, header.e_shnum, header.e_shentsize) &&
         has_table(header.e_phoff, header.e_phnum, header.e_phentsize);
}

bool archive_is_complete(std::string_view file) {
  for (std::size_t at = SARMAG; at < file.size();) {
    auto const member = field_at<ar_hdr>(file, at);
    std::size_t size = 0;
    if (std::from_chars(std::begin(member.ar_size), std::end(member.ar_size), size).ec !=
            std::errc() ||
        at + sizeof member + size > file.size()) {
      return false;
    }
    at += sizeof member + size + size % 2;
  }
  return true;
}

constexpr std::size_t fat_binary_header = 16;

bool is_fat_binary(std::string_view rest) {
  return field_at<std::uint16_t>(rest, 4) == 1 &&  // the version
         field_at<std::uint16_t>(rest, 6) == fat_binary_header;
}

bool is_plain_bundle(std::string_view rest) {
  auto const entries = field_at<std::uint64_t>(rest, bundle_magic.size());
  return entries > 0 && entries < 256;
}

bool is_compressed_bundle(std::string_view rest) {
  auto const version = field_at<std::uint16_t>(rest, 4);
  return version >= 1 && version <= 3 && field_at<std::uint16_t>(rest, 6) <= 1;  // zlib or zstd
}

/// The bundler refuses a compressed bundle that other bytes follow. Version 1 gives no size.
std::size_t compressed_size(std::string_view rest) {
  switch (field_at<std::uint16_t>(rest, 4)) {
    case 2: return field_at<std::uint32_t>(rest, 8);
    case 3: return field_at<std::uint64_t>(rest, 8);
    default: return rest.size();
  }
}

}  // namespace

void check_complete(std::string_view file) {
  if ((file.starts_with(ELFMAG) && !elf_is_complete(file)) ||
      (file.starts_with(ARMAG) && !archive_is_complete(file)) ||
      (file.starts_with(fat_binary_magic) &&
       (file.size() < fat_binary_header ||
        field_at<std::uint64_t>(file, 8) > file.size() - fat_binary_header))) {
    fail("is truncated: it ends after ", file.size(), " bytes, and its headers tell of more");
  }
}

bool has_nvidia_code(std::string_view file) {
  return elf_machine(file) == EM_CUDA || !find_all(file, fat_binary_magic, is_fat_binary).empty();
}

bool is_amd_code_object(std::string_view file) {
  return elf_machine(file) == EM_AMDGPU;
}

bool has_amd_bitcode(std::string_view file) {
  return !find_all(file, bundle_magic, [](std::string_view section_name) {
            return section_name.substr(bundle_magic.size()).starts_with("hip");
          }).empty();
}

std::vector<std::string_view> offload_bundles(std::string_view file) {
  auto bundles = find_all(file, bundle_magic, is_plain_bundle);
  for (std::size_t i = 1; i < bundles.size(); ++i) bundles[i - 1].remove_suffix(bundles[i].size());
  for (auto const rest : find_all(file, compressed_bundle_magic, is_compressed_bundle)) {
    bundles.push_back(rest.substr(0, compressed_size(rest)));
  }
  return bundles;
}

char const* why_no_gpu_code(std::string_view file) {
  if (file.starts_with(ELFMAG) || file.starts_with(ARMAG) || file.starts_with(fat_binary_magic) ||
      file.starts_with(bundle_magic) || file.starts_with(compressed_bundle_magic)) {
    return "has no GPU kernels; if a shared library has them, name that file";
  }
  if (file.starts_with("!<thin>")) return "is a thin archive; name its object files";
  if (file.starts_with("BC\xC0\xDE")) {
    return "is bitcode, which has no registers until it is compiled to machine code";
  }
  if (file.find("\n.target sm_") != std::string_view::npos) {
    return "is PTX, which has no registers until the driver compiles it";
  }
  return "is not an executable, a library, an object file or a GPU's code object";
}

}  // namespace berth::detail
