"""Tells mutagenic molecules from harmless ones, then scores one built with networkx."""

import networkx as nx
from sklearn.model_selection import StratifiedKFold, cross_val_score

from structk import SVC, datasets
from structk.kernels import WeisfeilerLehman

mutag = datasets.load("mutag")
folds = StratifiedKFold(10, shuffle=True, random_state=0)

for kernel in WeisfeilerLehman(3), WeisfeilerLehman(3, edge_label="label"):
    scores = cross_val_score(SVC(kernel=kernel, C=10), mutag.X, mutag.y, cv=folds)
    print(f"{kernel}: {scores.mean():.1%} right in 10 folds")

# Any networkx graph will do. MUTAG numbers its elements: 0 is carbon, 1 nitrogen, 2 oxygen.
nitrobenzene = nx.cycle_graph(6)
nitrobenzene.add_edges_from([(0, "N"), ("N", "O1"), ("N", "O2")])
nx.set_node_attributes(nitrobenzene, 0, "label")
nx.set_node_attributes(nitrobenzene, {"N": 1, "O1": 2, "O2": 2}, "label")

model = SVC(kernel=WeisfeilerLehman(3), C=10).fit(mutag.X, mutag.y)
score = model.decision_function([nitrobenzene])[0]
print(f"nitrobenzene scores {score:+.2f}: {'mutagenic' if score > 0 else 'not mutagenic'}")
