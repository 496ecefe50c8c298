// The name of a compiled kernel, from its symbol.
#pragma once

#include <string>
#include <string_view>

namespace berth::detail {

/// A function's name with its template arguments, but without its result and parameters, such as
/// `image::blur<float>`. It is one line of at most 200 bytes, as that of a type is.
std::string readable_function_name(std::string_view symbol);

/// In relocatable code, a local symbol has a text that stands for its source file: nvcc puts it
/// before the symbol, and Clang after it.
std::string_view without_file_id(std::string_view symbol);

/// As in CompiledKernel.
struct NameAndForm {
  /// It is never shortened: the functor and the tag are as `full_type_name` gives them. So it is
  /// the name of their KernelType, unless one of them has over 200 bytes.
  std::string name{};
  std::string form{};
};

/// Takes a demangled symbol.
NameAndForm kernel_name(std::string_view signature);

}  // namespace berth::detail
