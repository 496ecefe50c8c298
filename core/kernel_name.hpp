// The name of a compiled kernel, from its symbol.
#pragma once

#include <string>
#include <string_view>

namespace berth::detail {

/// A function's name with its template arguments, but without its result and parameters, such as
/// `image::blur<float>`. It is one line of at most 200 bytes, as that of a type is.
std::string readable_function_name(std::string_view symbol);

}  // namespace berth::detail
