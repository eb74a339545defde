#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/kruskal_min_spanning_tree.hpp>
#include <boost/graph/sequential_vertex_coloring.hpp>

#include "driver.h"

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS,
                                    boost::no_property, boost::property<boost::edge_weight_t, int>>;

// The top of a picture as a grid, in which an edge weighs the change in brightness.
static Graph grid_of(std::string_view file) {
  constexpr size_t kRows = 100;
  const size_t width = atoi(file.data() + strlen("P6"));
  const auto* pixels = reinterpret_cast<const uint8_t*>(pixels_of(file).data());
  Graph graph(width * kRows);
  for (size_t from = 0; from < width * (kRows - 1); from++) {
    for (const size_t to : {from + 1, from + width})
      add_edge(from, to, 1 + abs(pixels[from * 3] - pixels[to * 3]), graph);
  }
  return graph;
}

static uint64_t analyse(std::string_view file) {
  const Graph graph = grid_of(file);
  std::vector<size_t> values(num_vertices(graph));
  uint64_t sum = 0;
  for (size_t source = 0; source < values.size(); source += values.size() / 4) {
    dijkstra_shortest_paths(graph, source, boost::distance_map(values.data()));
    sum = mix_range(sum, values);
  }
  sum = mix(sum, connected_components(graph, values.data()));
  sum = mix(sum, sequential_vertex_coloring(graph, values.data()));
  std::vector<Graph::edge_descriptor> tree;
  kruskal_minimum_spanning_tree(graph, std::back_inserter(tree));
  for (const auto& edge : tree) sum = mix(sum, source(edge, graph));
  return mix_range(sum, values);
}

int main(int argc, char** argv) { return for_each_file(argc, argv, analyse); }
