#include "report/page.h"

#include <future>

#include "report/evidence.h"
#include "support/progress.h"
#include "support/text.h"

namespace hone {
namespace {

using Json = nlohmann::ordered_json;

constexpr char kTemplate[] = {
#embed "page.html"
    , 0};

// Assembly is what most readers come for.
constexpr double kShareOfListings = 0.6;

int64_t gain_of(const FileRow& file) {
  return static_cast<int64_t>(file.entry.size.before - file.entry.size.after);
}

void add_listings(const Report& report, const FileRow& file, const Record& unit,
                  const Allowance& allowance, Json& shown) {
  auto untuned = std::async([&] { return listings_of(unit, {}, report.lock, allowance); });
  auto after = listings_of(unit, file.entry.recipe, report.lock, allowance);
  auto before = untuned.get();
  if (!before || !after) return;
  shown["checks"] = after->remarks;
  for (Json& function : shown["functions"]) {
    const std::string symbol = function["symbol"];
    function["assembly"] = Json::array({before->functions[symbol], after->functions[symbol]});
  }
}

void add_worth(const Report& report, std::map<std::string, std::vector<Worth>> found, Json& shown) {
  const auto add = [&](Json& owner, const std::string& symbol) {
    for (const auto& [kind, name, bytes] : found[symbol]) {
      const bool is_named = kind == "inline" && report.names.contains(name);
      owner["worth"].push_back({kind, is_named ? report.names.at(name) : name, bytes});
    }
  };
  add(shown, "");
  for (Json& function : shown["functions"]) add(function, function["symbol"]);
}

}  // namespace

std::string as_page(const Report& report, double seconds, size_t workers) {
  const ProgressLine progress([] { return "hone: compiling again, for the page"; });
  Json data = as_json(report);
  data["project"] = report.lock.parent_path().filename();
  data["names"] = report.names;
  data["timeline"] = kept_timeline(report.lock);
  std::vector<std::pair<size_t, Record>> units;
  for (size_t at = 0; at < report.files.size(); ++at) {
    const auto unit = kept_unit(report.lock, report.files[at].entry);
    data["files"][at]["kept"] = unit.has_value();
    if (unit) units.emplace_back(at, *unit);
  }
  std::ranges::stable_sort(units, std::greater(),
                           [&](const auto& unit) { return gain_of(report.files[unit.first]); });
  const double trials = 0;
  const Allowance all(trials, seconds, kUnlimited);
  const Allowance listings = all.share(kShareOfListings);
  for (const auto& [at, unit] : units)
    add_listings(report, report.files[at], unit, listings, data["files"][at]);
  for (const auto& [at, unit] : units)
    add_worth(report, worth_of_steps(unit, report.files[at], workers, all), data["files"][at]);
  // No text of the user's can then end the element that holds it.
  const std::string text = data.dump(-1, ' ', false, Json::error_handler_t::replace);
  return replaced(kTemplate, "{/* report */}", replaced(text, "<", "\\u003c"));
}

}  // namespace hone
