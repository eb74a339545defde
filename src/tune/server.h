// The tuner's end of a clang that serves trials for one unit and one start.
#pragma once

#include "compile/protocol.h"
#include "support/process.h"
#include "support/workers.h"

namespace hone {

using Stop = std::function<bool()>;

// In the function and in what it inlines.
size_t instructions_in(const Survey& survey, const PriceRequest& request);

// Compiles the unit again, from its bitcode.
Command compile_again(const Record& unit, const fs::path& object);

struct Launched {
  Process process;
  Channel control;
  nlohmann::json survey;
};

// Nothing if clang fails with this setup, or is stopped.
std::optional<Launched> launch_server(const Record& unit, const Setup& setup, const Stop& stop);

class TrialServer {
 public:
  static std::unique_ptr<TrialServer> launch(const Record& unit, const Choices& start,
                                             size_t workers, const Stop& stop);

  TrialServer(Process process, Channel control, size_t workers, Survey survey)
      : process_(std::move(process)),
        workers_(std::move(control), workers),
        survey_(std::move(survey)) {}

  const Survey& survey() const { return survey_; }
  uint64_t peak_bytes() const { return workers_.peak_bytes(); }

  // A trial that fails or is stopped gives nothing.
  std::vector<std::optional<Price>> price(std::span<const PriceRequest> requests, const Stop& stop);
  std::vector<std::optional<ObjectFacts>> compile(std::span<const Recipe> recipes,
                                                  const Stop& stop);

 private:
  Process process_;
  Workers workers_;
  Survey survey_;
};

}  // namespace hone
