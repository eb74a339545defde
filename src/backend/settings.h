// What `hone cc` tells the code generator. This needs nothing else of it.
#pragma once

#include <array>
#include <string>

namespace hone::backend {

struct Settings {
  bool is_on = false;  // For every function.
  bool is_strict = false;
  bool is_quiet = false;
  bool traces = false;
  bool checks = false;
  std::string order = {};
  std::string description = {};
  std::string target = {};  // If it is not LLVM's.
};

// The words after -fhone-backend=.
inline constexpr auto kSwitches =
    std::to_array<std::pair<std::string_view, bool Settings::*>>({{"strict", &Settings::is_strict},
                                                                  {"quiet", &Settings::is_quiet},
                                                                  {"trace", &Settings::traces},
                                                                  {"check", &Settings::checks}});

inline constexpr auto kValues = std::to_array<std::pair<std::string_view, std::string Settings::*>>(
    {{"order", &Settings::order},
     {"description", &Settings::description},
     {"target", &Settings::target}});

// It is given once for each switch, each name=value, and "on".
inline constexpr char kOption[] = "hone-backend";

}  // namespace hone::backend
