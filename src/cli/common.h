// What the commands share, in both of the programs that hold them.
#pragma once

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "support/result.h"

namespace hone {

// The command that the parser chose, ready to run.
using Action = std::function<Result<Exit>()>;

inline constexpr const char* kReportSummary = "Show what hone.lock gains, where and how";

inline constexpr const char* kVerifySummary =
    "Prove two versions of a function equal, or find an input on which they differ";

inline constexpr const char* kSuperoptSummary =
    "Search for a shorter or faster version of one function, and prove it";

inline constexpr const char* kRewritesSummary =
    "Prove the rewrites in hone.lock again: hone rewrites prove";

inline constexpr const char* kTrainSummary = "Learn the order of the code generator's rules";
inline constexpr const char* kRunSummary = "Run ILOC, and print its result and its cycles";
inline constexpr const char* kRulesSummary = "List or prove the code generator's rules";

// Prints the error, and returns its exit status.
int fail(const Error& error);

// Parses the arguments, which sets the action, and runs that.
int run_app(CLI::App& app, const Action& action, int count, char** arguments);

Result<double> parse_duration(const std::string& text);
size_t usable_cores();
void print_json(const nlohmann::ordered_json& object);

}  // namespace hone
