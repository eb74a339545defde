#include "tune/workbench.h"

namespace hone {

bool Workbench::price(const std::map<Hash, PriceRequest>& requests,
                      const Allowance& allowance) const {
  std::vector<PriceRequest> list;
  list.reserve(requests.size());
  for (const auto& request : requests) list.push_back(request.second);
  const auto prices = server.price(list, [&] { return allowance.out_of_time(); });
  if (allowance.out_of_time()) return false;
  for (size_t index = 0; const auto& request : requests) {
    const auto& price = prices[index++];
    draft.note_price(request.first, price);
    if (price) trials += share_of(price->size);
  }
  return true;
}

bool Workbench::complete(const Allowance& allowance) const {
  while (true) {
    std::map<Hash, PriceRequest> requests;
    for (const uint32_t function : draft.total().unpriced) {
      requests[draft.key(function)] = draft.request(function, draft.genome(function));
    }
    if (requests.empty()) return true;
    if (!price(requests, allowance)) return false;
  }
}

}  // namespace hone
