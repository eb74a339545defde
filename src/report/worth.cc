#include "recipe/pool.h"
#include "report/evidence.h"
#include "tune/workbench.h"

namespace hone {
namespace {

// Compiling the whole file for each of its steps may take this much of the time.
constexpr double kShareOfFile = 0.4;

template <class Item, class Whole>
void add_omissions(std::vector<std::pair<Worth, Whole>>& steps, const char* kind,
                   std::span<const Item> items, const Whole& whole, Choices Whole::* member) {
  for (size_t at = 0; at < (whole.*member).size(); ++at) {
    Whole without = whole;
    (without.*member).erase((without.*member).begin() + static_cast<ptrdiff_t>(at));
    steps.emplace_back(Worth{kind, std::string(items[(whole.*member)[at]].name)}, without);
  }
}

std::vector<Worth> worth_in_file(const Record& unit, const Recipe& recipe, TrialServer& server,
                                 const Allowance& allowance) {
  const Stop stop = [&] { return allowance.out_of_time(); };
  std::vector<std::pair<Worth, Recipe>> steps;
  add_omissions(steps, "module", pool::module_settings(), recipe, &Recipe::settings);
  if (!recipe.rewrites.empty())
    steps.emplace_back(Worth{"rewrites", std::to_string(recipe.rewrites.size())}, recipe)
        .second.rewrites.clear();
  std::vector<Recipe> recipes(std::from_range, std::views::values(steps));
  recipes.insert(recipes.begin(), recipe);
  auto objects = server.compile(recipes, stop);
  const size_t others = steps.size();
  add_omissions(steps, "start", pool::starts(), recipe, &Recipe::start);
  for (const auto& [worth, without] : std::span(steps).subspan(others)) {
    const auto own = stop() ? nullptr : TrialServer::launch(unit, without.start, 1, stop);
    objects.push_back(own ? own->compile(std::span(&without, 1), stop)[0] : std::nullopt);
  }
  std::vector<Worth> found;
  for (size_t at = 0; at < steps.size(); ++at) {
    const auto& [whole, without] = std::tie(objects[0], objects[at + 1]);
    if (whole && without)
      found.emplace_back(steps[at].first).bytes = static_cast<int64_t>(without->size - whole->size);
  }
  return found;
}

// A callee that is no longer inlined may need a body again, so the whole draft is added up.
std::vector<Worth> worth_in_function(const Workbench& bench, uint32_t function,
                                     const Allowance& allowance) {
  Draft& draft = bench.draft;
  const uint64_t whole = draft.total().size;
  std::vector<Worth> found;
  const auto weigh = [&](Worth worth) {
    if (!bench.complete(allowance)) return;
    const Draft::Total total = draft.total();
    worth.bytes = static_cast<int64_t>(total.size - whole);
    if (total.size == total.priced_size) found.push_back(std::move(worth));
  };
  std::map<uint32_t, std::vector<SiteId>> callees;
  for (uint32_t index = 0; const Site& site : draft.survey()[function].sites) {
    if (const SiteId id = {function, index++}; draft.is_inlined(id))
      callees[site.callee].push_back(id);
  }
  for (const auto& [callee, sites] : callees) {
    draft.toggle(sites);
    weigh({"inline", draft.survey()[callee].name});
    draft.toggle(sites);
  }
  const search::Genome genome = draft.genome(function);
  std::vector<std::pair<Worth, search::Genome>> steps;
  add_omissions(steps, "pass", pool::passes(), genome, &search::Genome::sequence);
  add_omissions(steps, "setting", pool::function_settings(), genome, &search::Genome::settings);
  // All at once, so that every worker has some.
  std::map<Hash, PriceRequest> requests;
  for (const auto& [worth, without] : steps) {
    draft.set_genome(function, without);
    requests[draft.key(function)] = draft.request(function, without);
  }
  if (!bench.price(requests, allowance)) steps.clear();
  for (const auto& [worth, without] : steps) {
    draft.set_genome(function, without);
    weigh(worth);
  }
  draft.set_genome(function, genome);
  return found;
}

}  // namespace

std::map<std::string, std::vector<Worth>> worth_of_steps(const Record& unit, const FileRow& file,
                                                         size_t workers,
                                                         const Allowance& allowance) {
  const Recipe& recipe = file.entry.recipe;
  if (recipe.goal != Goal::Size || allowance.out_of_time()) return {};
  const auto server =
      TrialServer::launch(unit, recipe.start, workers, [&] { return allowance.out_of_time(); });
  if (!server) return {};
  std::map<std::string, std::vector<Worth>> found;
  found[""] = worth_in_file(unit, recipe, *server, allowance.share(kShareOfFile));
  Draft draft(recipe.start, server->survey());
  draft.adopt(recipe);
  double trials = 0;
  const Workbench bench = {draft, *server, trials, 1};
  if (!bench.complete(allowance)) return found;
  for (const FunctionRow& row : file.functions) {
    if (allowance.out_of_time()) break;
    const auto place = std::ranges::find(draft.survey(), row.symbol, &FunctionFacts::name);
    if (place != draft.survey().end())
      found[row.symbol] = worth_in_function(bench, place - draft.survey().begin(), allowance);
  }
  return found;
}

}  // namespace hone
