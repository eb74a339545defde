#include "tune/entries.h"

#include "recipe/lookup.h"

namespace hone {
namespace {

std::unexpected<Error> nothing_to_tune(const Build& build, const std::vector<Record>& records) {
  if (!records.empty()) {
    return bad_input("nothing can be tuned: {}: {}", shown(records[0]), records[0].skipped);
  }
  if (build.saw_link_time_optimization()) {
    return bad_input(
        "nothing can be tuned: with -flto the code is made at the link, and the build linked "
        "nothing through Hone\n"
        "Tune a command that links the program with hone-cc or hone-c++.");
  }
  return bad_input(
      "the build compiled nothing through Hone\n"
      "If it uses another compiler, set CC=hone-cc and CXX=hone-c++, and configure it again.\n"
      "If its outputs are in another folder, clean it first. With cargo, add --release.");
}

std::string what_went(const Recipe& before, const Recipe& after) {
  if (after.empty()) return "its recipe";
  std::string parts = before.settings == after.settings ? "" : "its module settings";
  if (before.rewrites != after.rewrites) parts += parts.empty() ? "its rewrites" : ", its rewrites";
  for (const auto& [name, recipe] : before.functions) {
    if (after.functions.contains(name)) continue;
    parts += formatted("{}the recipe for {}", parts.empty() ? "" : ", ", name);
  }
  return parts;
}

}  // namespace

std::string shown(const Record& record) { return fs::proximate(record.source).string(); }

Result<std::vector<Record>> record_units(Build& build, std::vector<std::string>& notes) {
  std::vector<Record> records = HONE_TRY(build.record());
  const auto is_skipped = [](const Record& record) { return !record.skipped.empty(); };
  if (std::ranges::all_of(records, is_skipped)) return nothing_to_tune(build, records);
  for (const Record& record : records) {
    if (!is_skipped(record)) continue;
    notes.push_back(formatted("{}: not tuned, since {}", shown(record), record.skipped));
  }
  std::erase_if(records, is_skipped);
  if (std::ranges::any_of(records, is_crate)) {
    notes.emplace_back(
        "cargo replays the recipes once .cargo/config.toml has: build.rustc-wrapper = "
        "\"hone-rustc\"");
  }
  return records;
}

Entry entry_for(const fs::path& lock, const Record& record) {
  const uint64_t linked = record.object.program;
  return {.file = entry_name(lock, record.source),
          .target = record.target,
          .llvm = record.llvm,
          .source = record.source_hash,
          .flags = record.flags,
          .input = record.input,
          .size = {.before = record.object.size, .after = record.object.size},
          .trials = 0,
          .recipe = {},
          .function_sizes = {},
          .program = linked == 0 ? std::nullopt : std::optional(Sizes{linked, linked})};
}

void note_unreachable(const fs::path& lock, std::span<const Record> records,
                      std::vector<std::string>& notes) {
  const auto lost = std::ranges::find_if(records, [&](const Record& record) {
    // A link also looks above the sources of its objects.
    if (record.object.program != 0 && !is_crate(record)) return false;
    for (const fs::path& other : locks_for(record.source, record.folder)) {
      if (other == lock) return false;
      const Lock entries = entries_for(other, record.source).value_or(Lock{});
      if (std::ranges::count(entries, record.input, &Entry::input) > 0) break;
    }
    return true;
  });
  if (lost == records.end()) return;
  notes.push_back(formatted(
      "later builds of {} will not use {}, which is not the nearest to it; set HONE_LOCK to its "
      "full path, or tune in the project's top folder and remove any hone.lock below that",
      shown(*lost), lock.string()));
}

Error blame_edits(Error error, std::span<const Record> records) {
  for (const Record& record : records) {
    const auto text = read_file(record.source);
    if (error.exit == Exit::Interrupted || record.object.program != 0 || !text ||
        hash_source(*text) == record.source_hash)
      continue;
    error.message =
        formatted("{} changed while it was being tuned, so nothing was kept", shown(record));
  }
  return error;
}

std::string dropped_note(const Record& record, const Recipe& before, const Recipe& after,
                         const std::string& fault) {
  return formatted("{}: dropped {}, with which {}", shown(record), what_went(before, after),
                   fault.substr(0, fault.find(':')));
}

}  // namespace hone
