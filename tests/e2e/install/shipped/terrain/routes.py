import networkx as nx


def route(grid):
    graph = nx.grid_2d_graph(*grid.shape)
    path = nx.shortest_path(graph, (1, 1), (2, 2), lambda a, b, _: 1 + float(grid[b]))
    return [list(step) for step in path]
