// Floating point on bit vectors. SMT-LIB has one NaN, so which bits a NaN gets is spelt out here.
#include "smt/translation.h"

namespace hone::smt {
namespace {

using term::Real;
using z3::expr;

z3::sort format(z3::context& context, unsigned width) {
  return width == 32 ? context.fpa_sort(8, 24) : context.fpa_sort(11, 53);
}

expr as_real(const expr& bits) {
  z3::context& context = bits.ctx();
  return {context, Z3_mk_fpa_to_fp_bv(context, bits, format(context, width_of(bits)))};
}

expr is_nan(const expr& bits) {
  const unsigned width = width_of(bits);
  return z3::ugt(bits.extract(width - 2, 0), bits.ctx().bv_val(term::infinity(width), width - 1));
}

expr quieted(const expr& nan, unsigned width) {
  z3::context& context = nan.ctx();
  const unsigned from = width_of(nan);
  expr fraction = nan.extract(from == 32 ? 22 : 51, from > width ? 29 : 0);
  if (from < width) fraction = z3::concat(fraction, context.bv_val(0, 29));
  const expr plain = z3::concat(nan.extract(from - 1, from - 1),
                                z3::zext(fraction, width - 1 - width_of(fraction)));
  return plain | context.bv_val(term::infinity(width) | term::quiet_bit(width), width);
}

expr to_signed(const expr& bits, unsigned width) {
  z3::context& context = bits.ctx();
  const unsigned from = width_of(bits);
  const uint64_t unit = 2 * term::quiet_bit(from);
  const uint64_t limit = ((term::infinity(from) >> 1) & -unit) + (unit * (width - 1));
  const expr towards_zero(context, Z3_mk_fpa_rtz(context));
  return z3::ite(z3::ult(bits.extract(from - 2, 0), context.bv_val(limit, from - 1)),
                 expr(context, Z3_mk_fpa_to_sbv(context, towards_zero, as_real(bits), width)),
                 context.bv_val(term::sign_bit(width), width));
}

expr real_result(Real real, unsigned width, const std::vector<expr>& operands) {
  z3::context& c = operands[0].ctx();
  const expr nearest(c, Z3_mk_fpa_rne(c));
  const auto at = [&](size_t index) { return as_real(operands[index]); };
  const auto whole = [&](auto mode) {
    return expr(c, Z3_mk_fpa_round_to_integral(c, expr(c, mode(c)), at(0)));
  };
  // clang-format off
  switch (real) {
    case Real::Add: return {c, Z3_mk_fpa_add(c, nearest, at(0), at(1))};
    case Real::Sub: return {c, Z3_mk_fpa_sub(c, nearest, at(0), at(1))};
    case Real::Mul: return {c, Z3_mk_fpa_mul(c, nearest, at(0), at(1))};
    case Real::Div: return {c, Z3_mk_fpa_div(c, nearest, at(0), at(1))};
    case Real::Sqrt: return {c, Z3_mk_fpa_sqrt(c, nearest, at(0))};
    case Real::Fma: return {c, Z3_mk_fpa_fma(c, nearest, at(0), at(1), at(2))};
    case Real::Nearest: return whole(Z3_mk_fpa_rne);
    case Real::Floor: return whole(Z3_mk_fpa_rtn);
    case Real::Ceiling: return whole(Z3_mk_fpa_rtp);
    case Real::Truncate: return whole(Z3_mk_fpa_rtz);
    case Real::Resize: return {c, Z3_mk_fpa_to_fp_float(c, nearest, at(0), format(c, width))};
    default: return {c, Z3_mk_fpa_to_fp_signed(c, nearest, operands[0], format(c, width))};
  }
  // clang-format on
}

}  // namespace

expr floating(const term::Node& node, const std::vector<expr>& operands) {
  const auto real = static_cast<Real>(node.value & ~term::kAnyNan);
  const unsigned width = node.width;
  if (real == Real::ToSigned) return to_signed(operands[0], width);
  z3::context& context = operands[0].ctx();
  const expr number = real_result(real, width, operands);
  expr result(context, Z3_mk_fpa_to_ieee_bv(context, number));
  if (real == Real::FromSigned) return result;
  const uint64_t invalid = term::sign_bit(width) | term::infinity(width) | term::quiet_bit(width);
  std::vector<expr> choices = {z3::ite(expr(context, Z3_mk_fpa_is_nan(context, number)),
                                       context.bv_val(invalid, width), result)};
  for (size_t at = operands.size(); at-- > 0;) {
    const expr nan = quieted(operands[at], width);
    const bool yields = at == 0 && operands.size() > 1 && (node.value & term::kAnyNan) != 0;
    const expr loses = yields ? is_nan(operands[1]) && z3::ult(nan, quieted(operands[1], width))
                              : context.bool_val(false);
    choices.push_back(z3::ite(is_nan(operands[at]) && !loses, nan, choices.back()));
  }
  return choices.back();
}

}  // namespace hone::smt
