// A recipe in the making, for one start. A unit's code is the sum of its live functions, each of
// which is priced alone.
#pragma once

#include <unordered_map>

#include "search/search.h"
#include "tune/server.h"

namespace hone {

class Draft {
 public:
  Draft(Choices start, Survey survey);

  const Choices& start() const { return start_; }
  const Survey& survey() const { return survey_; }

  bool is_inlined(SiteId site) const { return inlined_[site[0]].contains(site[1]); }
  void toggle(std::span<const SiteId> sites);

  const search::Genome& genome(uint32_t function) const { return genomes_[function]; }
  void set_genome(uint32_t function, search::Genome genome);

  // Takes over the decisions of a recipe with the same start.
  void adopt(const Recipe& recipe);
  Recipe recipe() const;

  PriceRequest request(uint32_t function, const search::Genome& genome) const;

  // Names the function as it now stands: its genome, and all that is inlined into it.
  Hash key(uint32_t function) const;
  void note_price(Hash key, const std::optional<Price>& price);
  const Price& price(uint32_t function) const { return prices_.at(key(function)); }

  struct Total {
    uint64_t size = 0;
    uint64_t priced_size = 0;  // Without the functions that failed.
    std::vector<uint32_t> live;
    std::vector<uint32_t> unpriced;  // Unless this is empty, the rest is incomplete.
  };
  Total total() const;

 private:
  void refresh_keys();

  Choices start_;
  Survey survey_;
  std::vector<std::set<uint32_t>> inlined_;
  std::vector<Hash> expansion_keys_;
  std::vector<search::Genome> genomes_;
  std::vector<Hash> genome_keys_;
  std::unordered_map<Hash, Price> prices_;
};

}  // namespace hone
