// The registry of targets that have a code generator.
#include "backend/targets.h"

#include "backend/backend.h"

namespace hone::backend {
namespace {

struct Entry {
  std::string_view name;          // Of its folder.
  std::string_view architecture;  // As a triple starts.
  MakeAbi* make_abi;
  bool is_simulated = false;
};

constexpr Entry kTargets[] = {{"x86-64", "x86_64", make_x86_64_abi},
                              {"iloc", "iloc", make_iloc_abi, true}};

// A user's description may include the built-in files, by their paths from targets/.
Result<std::string> read_any(const fs::path& folder, const fs::path& path) {
  if (is_file(path)) return read_file(path);
  const auto built_in = machine::read_built_in("targets" / path.lexically_relative(folder));
  return built_in ? built_in : read_file(path);
}

const Entry* find(std::string_view name) {
  return std::ranges::find_if(kTargets, [&](const Entry& each) {
    return each.name == name || each.architecture == name.substr(0, name.find('-'));
  });
}

}  // namespace

bool Target::exists(std::string_view name) { return find(name) != std::end(kTargets); }

Result<Target> Target::load(std::string_view name, const fs::path& description) {
  const Entry* entry = find(name);
  if (entry == std::end(kTargets)) return bad_input("Hone has no code generator for {}", name);
  std::unique_ptr<machine::Description> loaded;
  if (description.empty()) {
    loaded = HONE_TRY(machine::Description::load(formatted("targets/{}/rules.hone", entry->name),
                                                 machine::read_built_in));
  } else {
    const fs::path file = "." / description;
    loaded =
        HONE_TRY(machine::Description::load(file, std::bind_front(read_any, file.parent_path())));
    if (!loaded->triple.starts_with(entry->architecture))
      return bad_input("{}: this must set a 'triple' for {}", description.string(),
                       entry->architecture);
  }
  std::unique_ptr<Rules> rules = HONE_TRY(Rules::create(std::move(loaded)));
  std::unique_ptr<Abi> abi = entry->make_abi(rules->description().convention);
  return Target{std::string(entry->name), std::move(rules), std::move(abi), entry->is_simulated};
}

}  // namespace hone::backend
