// The profile as a timeline, with a track for each thread and each stream.

#include <map>
#include <tuple>

#include <unistd.h>

#include <berth/tools/profile/json_object.hpp>
#include <berth/tools/profile/reports.hpp>
#include <berth/tools/profile/text.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {
namespace {

/// A GPU's space, or nothing for a thread; the owner; the worker. Tracks are shown in this order.
using Track = std::tuple<std::string, std::uint64_t, int>;

Track track_of(Span const& span, Row const& row) {
  return {span.kind == SpanKind::kernel ? space_text(row) : "", span.owner, span.worker};
}

std::string track_name(Track const& track) {
  auto const& [gpu, owner, worker] = track;
  if (!gpu.empty()) return joined({gpu, ", stream ", std::to_string(owner)});
  std::string const thread = owner == 0 ? "main thread" : "thread " + std::to_string(owner);
  return worker == 0 ? thread : joined({"worker ", std::to_string(worker), " of ", thread});
}

std::string_view category_of(SpanKind kind) {
  switch (kind) {
    case SpanKind::region: return R"("region")";
    case SpanKind::work: return R"("work")";
    case SpanKind::merge: return R"("merge")";
    case SpanKind::kernel: return R"("kernel")";
    case SpanKind::launch: break;
  }
  return R"("launch")";
}

std::string in_microseconds(Nanoseconds time) {
  return with_decimals(ratio(time, microsecond), 3);
}

std::string metadata(std::string_view name, int process, int track, JsonObject const& arguments) {
  return JsonObject()
      .text("ph", "M")
      .text("name", name)
      .integer("pid", process)
      .integer("tid", track)
      .raw("args", arguments.closed())
      .closed();
}

}  // namespace

void write_trace(Profile const& profile, Sink sink) {
  std::vector<std::string> names;
  for (Row const& row : profile.rows()) names.push_back(json_string(row.shown));
  std::map<Track, int> tracks;
  for (Span const& span : profile.spans) tracks[track_of(span, profile.rows()[span.row])] = 0;

  // Ranks on different machines can have the same process number.
  int const process = profile.rank ? *profile.rank + 1 : getpid();
  std::string title = printable(profile.program);
  if (profile.rank) title += ", rank " + std::to_string(*profile.rank);
  sink("{\"traceEvents\": [\n");
  sink(metadata("process_name", process, 0, JsonObject().text("name", title)));

  int number = 0;
  for (auto& [track, id] : tracks) {
    id = ++number;
    sink(joined(
        {",\n", metadata("thread_name", process, id, JsonObject().text("name", track_name(track))),
         ",\n",
         metadata("thread_sort_index", process, id, JsonObject().integer("sort_index", id))}));
  }

  for (Span const& span : profile.spans) {
    JsonObject event;
    event.raw("ph", R"("X")")
        .raw("name", span.kind == SpanKind::merge ? R"("merge")" : names[span.row])
        .raw("cat", category_of(span.kind))
        .integer("pid", process)
        .integer("tid", tracks.at(track_of(span, profile.rows()[span.row])))
        .raw("ts", in_microseconds(span.start - profile.start))
        .raw("dur", in_microseconds(span.duration));
    if (span.waited > 0) {
      event.raw("args", JsonObject().raw("waited_us", in_microseconds(span.waited)).closed());
    }
    sink(",\n");
    sink(event.closed());
  }
  sink(joined({"\n], ", R"("displayTimeUnit": "ns", "otherData": )",
               JsonObject().integer("untraced", profile.untraced).closed(), "}\n"}));
}

}  // namespace berth::detail::profile
