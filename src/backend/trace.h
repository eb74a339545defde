// The stages of code generation as text, for -fhone-backend=trace.
#pragma once

#include "backend/matcher.h"

namespace hone::backend {

class Trace {
 public:
  Trace(const Rules& rules, const Function& function) : rules_(rules), function_(function) {}

  void heading(std::string_view title) { text += formatted("{}: {}\n", function_.name, title); }
  void line(std::string_view words) { text += formatted("  {}\n", words); }
  void label(Index block);

  // Every transfer as it is now, and each constant before its first use.
  void list();

  // One transfer, with those in `within` written in place of their registers.
  std::string show(Ref ref, std::span<const Ref> within = {}) const;

  // The instructions of a rule, before registers are allocated.
  std::string show(const Match& match, Ref root) const;

  std::string text;

 private:
  std::string value(Ref ref, std::span<const Ref> within) const;
  std::string operand(Ref ref, std::span<const Ref> within, bool is_bare) const;
  std::string operand(const Match& match, Ref root, const machine::Type& type,
                      machine::Operand own) const;
  std::string symbol(Index index) const;
  void list(Ref ref, std::vector<bool>& is_shown);

  const Rules& rules_;
  const Function& function_;
};

}  // namespace hone::backend
