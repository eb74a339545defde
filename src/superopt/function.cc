#include "superopt/function.h"

#include <ranges>

#include "superopt/body.h"
#include "superopt/region.h"
#include "superopt/timing.h"
#include "superopt/versions.h"
#include "support/interrupt.h"

namespace hone::superopt {
namespace {

constexpr size_t kMixedBlocks = 12;
constexpr size_t kSimpleBlocks = 12;
constexpr size_t kMaxRegionLines = 32;
constexpr size_t kMaxWholeLines = 300;
constexpr size_t kMaxTimed = 6;
constexpr double kWeightOfLoops = 8;
// Of the budget, for a function with branches: the rest goes to its regions.
constexpr double kShareOfWhole = 0.7;
// The model decides between versions that are measured this close.
constexpr double kNoiseCycles = 0.4;

bool has_jumps(const Instructions& code) {
  return std::ranges::any_of(code, [](const auto& each) {
    const machine::Effects& effects = each.shape->effects();
    return effects.transfer != machine::Transfer::None && !effects.always_returns();
  });
}

bool has_symbols(const machine::Instruction& instruction) {
  return std::ranges::any_of(instruction.operands,
                             [](const auto& each) { return each.symbol != machine::kNoSymbol; });
}

Limits share_of(Limits limits, double share) {
  if (limits.deadline != Clock::time_point::max())
    limits.deadline = later(Clock::now(), share * seconds_between(Clock::now(), limits.deadline));
  if (limits.trials)
    limits.trials = static_cast<uint64_t>(share * static_cast<double>(*limits.trials));
  return limits;
}

// By names, which stay the same when a file is read again.
std::vector<std::string> spelt(const Instructions& code, const machine::Listing& listing) {
  const auto names = listing.symbols | std::views::transform([](const machine::Symbol& symbol) {
                       return symbol.line && !symbol.is_global ? std::string("code") : symbol.name;
                     }) |
                     std::ranges::to<std::vector>();
  return code | std::views::transform([&](const auto& each) { return print(each, names); }) |
         std::ranges::to<std::vector>();
}

class Improver {
 public:
  Improver(const assembly::Toolchain& toolchain, const Request& request,
           const Repertoire& repertoire, const std::vector<Version>& versions,
           std::span<Workspace> workspaces)
      : toolchain_(toolchain),
        request_(request),
        repertoire_(repertoire),
        versions_(versions),
        workspaces_(workspaces) {}

  Result<Outcome> run() {
    const assembly::Function& function = base_.function;
    if (!function.obstacle.empty() || function.has_inline_assembly) {
      made_.notes.push_back("Nothing was searched, because of " +
                            (function.obstacle.empty() ? "inline assembly" : function.obstacle));
      return made_;
    }
    if (!function.interface && !request_.outputs)
      made_.notes.emplace_back("Without --out, every register that can hold a result is kept.");
    const bool is_whole = prepare_whole();
    const bool has_regions = !is_whole || (has_jumps(code_) && request_.from != From::Empty);
    if (is_whole) search_whole(share_of(request_.limits, has_regions ? kShareOfWhole : 1));
    if (has_regions && found_.empty()) HONE_CHECK(search_regions(is_whole ? 1 - kShareOfWhole : 1));
    if (made_.tally.counts.proposals == 0 && Clock::now() >= request_.limits.deadline)
      made_.notes.emplace_back("The budget ran out before the search began; give a larger one.");
    if (suite_) HONE_CHECK(choose());
    return made_;
  }

 private:
  // Without an instruction that clears them, wide vectors would slow the caller down.
  bool prepare_whole() {
    const auto is_wide = [&](const machine::Instruction& instruction) {
      return instruction.shape->effects().writes.size() > kMaxWrites;
    };
    const auto is_return = [](const auto& each) { return each.shape->effects().always_returns(); };
    const auto exit = std::ranges::find_if(code_, is_return);
    if (exit == code_.end() || code_.size() > kMaxWholeLines || !body_.can_be_replaced())
      return false;
    Cells writable = body_.writable;
    for (const machine::Register& saved : repertoire_.description.convention.saved)
      writable &= ~cell_range(saved.cell, saved.view->stride);
    auto suite = Suite::create(
        {&repertoire_, &base_.function.listing, base_.function.entry, base_.interface, writable},
        kMixedBlocks, kSimpleBlocks, request_.limits.seed);
    if (!suite && request_.limits.trace)
      request_.limits.trace("not searched as a whole: " + suite.error().message);
    if (!suite) return false;
    suite_ = std::move(*suite);
    const auto has_effect = [](const machine::Instruction& instruction) {
      const machine::Effects& effects = instruction.shape->effects();
      return !effects.writes.empty() || !effects.accesses.empty() ||
             effects.transfer != machine::Transfer::None;
    };
    frame_ = {{code_.begin(), std::ranges::find_if(code_, has_effect)}, {*exit}};
    return std::ranges::none_of(code_, is_wide);
  }

  void search_whole(const Limits& limits) {
    std::vector<Program> starts;
    for (const Version& version : versions_) {
      const Instructions code =
          Body(repertoire_.description, version.function, version.interface).instructions();
      if (request_.from == From::Empty ||
          (&version != &base_ && std::ranges::any_of(code, has_symbols)))
        continue;
      if (auto start = suite_->trace(version.function.listing, version.function.entry))
        starts.push_back(std::move(*start));
    }
    found_ = search(*suite_, frame_, starts, base_.price, limits, workspaces_, made_.tally);
  }

  Result<> search_regions(double share) {
    const std::vector<Region> regions = body_.regions(kMaxRegionLines);
    const auto weight_of = [&](const Region& region) {
      const auto lines = static_cast<double>(region.end - region.first);
      return lines * lines *
             (region.is_in_loop && request_.limits.goal == Goal::Speed ? kWeightOfLoops : 1);
    };
    double left =
        std::ranges::fold_left(regions | std::views::transform(weight_of), 0.0, std::plus());
    const double total = left;
    std::vector<Edit> edits;
    for (const Region& region : regions) {
      Limits limits = share_of(request_.limits, weight_of(region) / left);
      limits.trials = share_of(request_.limits, share * weight_of(region) / total).trials;
      left -= weight_of(region);
      if (interrupted() || Clock::now() >= request_.limits.deadline) break;
      Instructions code;
      for (const machine::Line& line : std::span(base_.function.listing.lines)
                                           .subspan(region.first, region.end - region.first)) {
        if (line.instruction) code.push_back(*line.instruction);
      }
      if (auto better = improve_region(repertoire_, code, region.live_out, body_.writable, limits,
                                       workspaces_, made_.tally))
        edits.push_back({region.first, region.end, std::move(better->code)});
    }
    made_.regions = edits.size();
    return edits.empty() ? Result<>() : adopt(body_.edited(edits), body_.instructions(edits));
  }

  // The text must read as what was proved.
  Result<> adopt(std::string text, const Instructions& code) {
    written_ = HONE_TRY(read_function(toolchain_, text, "the output", base_.function.symbol));
    const Body body(repertoire_.description, *written_, base_.interface);
    const auto price = body.price(toolchain_.assembler);
    if (!price ||
        spelt(body.instructions(), written_->listing) != spelt(code, base_.function.listing))
      return failure("{}: the new code does not read back as it was proved, so nothing is written",
                     request_.file.string());
    made_.assembly = std::move(text);
    made_.after = {*price, body.texts()};
    made_.is_better = true;
    return {};
  }

  // For speed, the CPU has the last word on the best few and on the version before.
  Result<> choose() {
    if (found_.size() > kMaxTimed) found_.erase(found_.begin(), found_.end() - kMaxTimed);
    std::deque<machine::Listing> listings;
    std::vector<prove::Version> timed = {{&base_.function.listing, base_.function.entry}};
    for (const Proved& proved : found_)
      timed.push_back({&listings.emplace_back(listing_of(suite_->subject, proved.code)), 0});
    if (written_) timed.push_back({&written_->listing, written_->entry});
    const auto cycles = measure_cycles(toolchain_, *suite_, timed);
    size_t best = timed.size() - 1;
    if (cycles && request_.limits.goal == Goal::Speed && !request_.limits.trials && !written_) {
      for (const double least = std::ranges::min(*cycles); (*cycles)[best] > least + kNoiseCycles;)
        --best;
    }
    if (best == 0 && !found_.empty())
      made_.notes.emplace_back("What the model takes for faster was measured to be slower.");
    if (best > 0 && !written_) {
      const Instructions& code = found_[best - 1].code;
      const Instructions rest(code.begin() + static_cast<ptrdiff_t>(frame_.opening.size()),
                              code.end());
      HONE_CHECK(adopt(body_.replaced(frame_.opening.size(), rest), code));
    }
    if (!cycles) {
      made_.notes.push_back("Cycles were not measured: " + cycles.error().message);
      return {};
    }
    made_.before.measured_cycles = (*cycles)[0];
    made_.after.measured_cycles = (*cycles)[best];
    return {};
  }

  const assembly::Toolchain& toolchain_;
  const Request& request_;
  const Repertoire& repertoire_;
  const std::vector<Version>& versions_;
  std::span<Workspace> workspaces_;
  const Version& base_ = versions_[0];
  const Body body_ = {repertoire_.description, base_.function, base_.interface};
  const Instructions code_ = body_.instructions();
  Outcome made_ = {base_.function.listing.text,
                   base_.flag,
                   {base_.price, body_.texts()},
                   {base_.price, body_.texts()}};
  std::unique_ptr<Suite> suite_;
  Frame frame_;
  std::vector<Proved> found_;
  std::optional<assembly::Function> written_;
};

}  // namespace

Result<Outcome> improve_function(const assembly::Toolchain& toolchain, const Request& request) {
  if (toolchain.description->cell_widths.size() > kFirstMemory)
    return bad_input("the machine has too many registers for the search");
  const Repertoire repertoire(*toolchain.description, toolchain.assembler);
  const std::jthread ahead([&] { repertoire.opcodes(false); });
  std::vector<Workspace> workspaces(request.threads);
  const std::vector<Version> versions =
      HONE_TRY(load_versions(toolchain, repertoire, request, workspaces));
  return Improver(toolchain, request, repertoire, versions, workspaces).run();
}

}  // namespace hone::superopt
