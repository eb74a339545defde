#include "superopt/versions.h"

#include "superopt/body.h"
#include "support/parallel.h"

namespace hone::superopt {
namespace {

// GNU as does not know the table of significant addresses.
constexpr const char* kForAnyAssembler = "-fno-addrsig";
constexpr const char* kOwnBackend = "-O3 -fhone-backend";

Result<Version> load(const assembly::Toolchain& toolchain, const Request& request,
                     const std::string& flag) {
  std::vector<std::string> flags = {kForAnyAssembler};
  if (!flag.empty()) flags.push_back(flag == kOwnBackend ? "-O3" : flag);
  if (flag == kOwnBackend) flags.append_range(request.backend_flags);
  Version version = {
      HONE_TRY(load_function(toolchain, request.file, request.name, flags)), flag, {}, {}};
  version.interface =
      version.function.interface.value_or(any_interface(toolchain.description->convention));
  version.interface.allows_any_nan = version.function.interface.has_value();
  if (request.inputs) version.interface.inputs = *request.inputs;
  if (request.outputs) version.interface.outputs = *request.outputs;
  const auto price =
      Body(*toolchain.description, version.function, version.interface).price(toolchain.assembler);
  if (!price)
    return bad_input("{}: {} has an instruction that cannot be encoded", request.file.string(),
                     request.name);
  version.price = *price;
  return version;
}

}  // namespace

Result<std::vector<Version>> load_versions(const assembly::Toolchain& toolchain,
                                           const Repertoire& repertoire, const Request& request,
                                           std::span<Workspace> workspaces) {
  std::vector<Version> versions;
  versions.push_back(HONE_TRY(load(toolchain, request, "")));
  const Version& given = versions[0];
  if (request.from != From::Best || !given.function.interface) return versions;
  const std::array<std::string, 4> flags = {"-O3", "-Os", "-Oz", kOwnBackend};
  std::array<std::optional<Version>, flags.size()> others;
  const bool can_be_proved =
      given.function.obstacle.empty() && flow_from(given.function.listing, given.function.entry);
  // Nothing if the prover cannot tell.
  const auto differs = [&](const Version& other) -> std::optional<bool> {
    if (!can_be_proved) return {};
    const prove::Task task = {&repertoire.description,
                              {{{&given.function.listing, given.function.entry},
                                {&other.function.listing, other.function.entry}}},
                              given.interface,
                              repertoire.features};
    smt::Circuits circuits;
    // Even past the budget, since the version as given may be far worse.
    const auto deadline = later(Clock::now(), request.limits.proof_seconds);
    const auto finding = prove::compare(task, circuits, {deadline});
    return finding ? std::optional(static_cast<bool>(*finding)) : std::nullopt;
  };
  in_parallel(workspaces.size(), flags.size(), [&](size_t at) {
    auto other = load(toolchain, request, flags[at]);
    if (other && other->function.interface && differs(*other) == false)
      others[at] = std::move(*other);
  });
  // Nothing equals code whose result the CPU leaves undefined, as some do in a division by zero.
  if (!others[0] && differs(given) == true) versions[0] = HONE_TRY(load(toolchain, request, "-O3"));
  for (auto& other : others) {
    if (other) versions.push_back(std::move(*other));
  }
  std::ranges::stable_sort(
      versions, {}, [&](const Version& each) { return each.price.rank(request.limits.goal); });
  return versions;
}

}  // namespace hone::superopt
