#include <berth/core/kernel_name.hpp>
#include <berth/core/type_name.hpp>

namespace berth::detail {

std::string readable_function_name(std::string_view symbol) {
  return symbol.starts_with("_Z") ? readable_type_name(symbol) : std::string(symbol);
}

}  // namespace berth::detail
