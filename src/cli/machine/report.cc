#include "cli/machine/report.h"

#include "cli/table.h"
#include "recipe/lookup.h"
#include "recipe/pool.h"
#include "report/page.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/progress.h"

namespace hone {
namespace {

struct ReportArguments {
  std::string html;
  std::string budget = "1m";
  bool json = false;
  bool check = false;
};

std::string inlined_names(const Report& report, const InlinedCalls& inlined) {
  std::vector<std::string> names;
  for (const auto& [callee, calls] : inlined) {
    names.push_back(report.names.at(callee) +
                    (calls.size() > 1 ? formatted(" x{}", calls.size()) : ""));
  }
  return join(names, ", ");
}

void print_detail(size_t indent, std::string_view label, const std::string& text) {
  if (!text.empty()) print_line("{:{}}{}: {}", "", 32 + indent, label, printable(text));
}

void print_as_text(const Report& report, bool brief) {
  print_heading(brief ? "file" : "file, function");
  for (const auto& [entry, stale, functions] : report.files) {
    print_row(entry.final_size(),
              formatted("{} ({}, {})", entry.file, entry.target, counted(entry.trials, "trial")));
    print_detail(2, "stale", stale);
    if (const auto& time = entry.time) {
      const auto speedup = [&](uint64_t after) {
        return static_cast<double>(time->before) / static_cast<double>(after);
      };
      print_detail(
          2, "workload",
          describe_speedup(speedup(time->after), speedup(time->most), speedup(time->least)));
    }
    if (brief) continue;
    print_detail(2, "start", pool::names(pool::starts(), entry.recipe.start));
    print_detail(2, "module", pool::names(pool::module_settings(), entry.recipe.settings));
    if (const size_t count = entry.recipe.rewrites.size(); count > 0)
      print_detail(2, "rewrites", grouped(count));
    for (const FunctionRow& row : functions) {
      if (entry.recipe.goal == Goal::Speed) {
        print_line("{:34}{}", "", printable(row.name));
      } else {
        print_row(row.size, "  " + row.name + (row.size.after == 0 ? " (inlined or merged)" : ""));
      }
      print_detail(4, "inlines", inlined_names(report, row.recipe.inlined));
      print_detail(4, "passes", pool::names(pool::passes(), row.recipe.passes));
      print_detail(4, "settings", pool::names(pool::function_settings(), row.recipe.settings));
      for (const auto& [loop, settings] : loop_names(row.recipe))
        print_detail(4, "loop " + loop, settings);
    }
  }
  const size_t stale = report.count_stale();
  print_row(
      report.current_size(),
      stale == 0 ? "total" : formatted("total, without {} stale; tune again to renew", stale));
}

void print_stale(const Report& report) {
  for (const FileRow& file : report.files) {
    if (!file.stale.empty()) print_line("{}: stale: {}", printable(file.entry.file), file.stale);
  }
  const std::string lock = fs::proximate(report.lock).string();
  print_line("{}: {} of {} stale{}", lock, report.count_stale(), report.files.size(),
             report.count_stale() == 0 ? "" : "; tune again, and commit it");
}

Result<Exit> run(const ReportArguments& arguments) {
  const auto lock = lock_here();
  if (!lock) {
    return bad_input(
        "there is no hone.lock in this folder or above it\n"
        "Make one with: hone tune --goal size -- make");
  }
  const Report report = HONE_TRY(read_report(*lock, arguments.check));
  if (!arguments.html.empty()) {
    const fs::path page = resolved(arguments.html);
    if (page == resolved(*lock)) return bad_input("--html would overwrite the lock file");
    const double seconds = HONE_TRY(parse_duration(arguments.budget));
    catch_interrupts();
    HONE_CHECK(write_atomically(page, as_page(report, seconds, usable_cores())));
  }
  if (arguments.json) {
    print_json(as_json(report));
  } else if (arguments.check) {
    print_stale(report);
  } else {
    print_as_text(report, !arguments.html.empty());
  }
  if (interrupted()) return Exit::Interrupted;
  return arguments.check && report.count_stale() > 0 ? Exit::Failed : Exit::Done;
}

}  // namespace

void add_report(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<ReportArguments>();
  CLI::App& command = *app.add_subcommand("report", kReportSummary);
  command
      .add_option("--html", arguments->html, "Write a page, with assembly and each step's worth")
      ->type_name("FILE");
  command.add_option("--budget", arguments->budget,
                     "For compiling what the page shows (default: 1m)");
  command.add_flag("--check", arguments->check, "After a build: exit with 1 if an entry is stale");
  command.add_flag("--json", arguments->json, "Print one JSON object");
  command.footer(
      "Examples:\n"
      "  hone report --html report.html\n"
      "  make && hone report --check");
  command.callback([&action, arguments] { action = [arguments] { return run(*arguments); }; });
}

}  // namespace hone
