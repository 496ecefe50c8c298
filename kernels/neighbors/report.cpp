#include <iomanip>
#include <locale>
#include <ostream>
#include <sstream>

#include <berth/kernels/neighbors/distance.hpp>
#include <berth/kernels/neighbors/report.hpp>

namespace berth {

std::string detail::neighbors::as_text(double length) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::setprecision(8) << length;
  return text.str();
}

std::ostream& operator<<(std::ostream& out, SearchMethod method) {
  return out << to_string(method);
}

std::ostream& operator<<(std::ostream& out, SearchReport const& report) {
  std::ostringstream text;  // So that the caller's flags and locale do not matter.
  text.imbue(std::locale::classic());
  text << "search index of " << report.points << " points";
  if (report.use.radius > 0) text << ", for a radius of " << report.use.radius;
  if (report.use.nearest > 0) text << ", for the " << report.use.nearest << " nearest";
  text << "\n  method         " << report.method << ": " << report.reason << '\n';
  if (report.cell_side > 0) {
    text << "  cells          side " << report.cell_side << ", in " << report.slots[0] << " x "
         << report.slots[1] << " x " << report.slots[2] << " slots"
         << (report.shares_slots ? ", which distant cells share\n" : "\n");
  }
  text << "  memory         " << report.memory_bytes << " B\n";
  return out << text.str() << report.launch;
}

}  // namespace berth
