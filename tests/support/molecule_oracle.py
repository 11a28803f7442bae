"""The chemistry tasks' right options, worked out from the SMILES and the question alone, without RDKit."""

import re
from collections import Counter

import networkx

# IUPAC's abridged standard atomic weights, and each element's usual valences.
WEIGHTS = {"H": 1.008, "B": 10.81, "C": 12.011, "N": 14.007, "O": 15.999, "F": 18.998, "Si": 28.085}
WEIGHTS |= {"P": 30.974, "S": 32.06, "Cl": 35.45, "Se": 78.971, "Br": 79.904, "I": 126.90}
VALENCES = {"B": (3,), "C": (4,), "N": (3, 5), "O": (2,), "P": (3, 5), "S": (2, 4, 6), "I": (1, 3, 5)}
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


def right_options(task, question):
    """The places of all the options that are right."""
    graph = parse(question.notation)
    formula = Counter(element for _, element in graph.nodes(data="element"))
    formula["H"] += sum(count for _, count in graph.nodes(data="hydrogens"))
    if task == "caption":
        counts = features(graph, formula)
        return [at for at, option in enumerate(question.options) if _holds(option, counts)]
    weight = sum(WEIGHTS[element] * count for element, count in formula.items())
    value, within = {"carbon": (formula["C"], 0), "hydrogen": (formula["H"], 0), "weight": (weight, 0.6)}[
        task
    ]
    return [at for at, option in enumerate(question.options) if abs(int(option) - value) <= within]


def parse(smiles):
    graph, branches, open_rings = networkx.Graph(), [], {}
    last, order = None, 1
    for token in re.findall(r"\[[^\]]+\]|Cl|Br|%\d\d|.", smiles):
        if token in "-=#/\\":
            order = {"=": 2, "#": 3}.get(token, 1)
            continue
        if token == "(":
            branches.append(last)
        elif token == ")":
            last = branches.pop()
        elif token in open_rings:
            other, opened_with = open_rings.pop(token)
            graph.add_edge(last, other, order=max(order, opened_with))
        elif token[-1].isdigit():
            open_rings[token] = last, order
        else:
            symbol, hydrogens = re.match(r"\[?([A-Za-z][a-z]?)(H\d?)?", token).groups()
            written = (int(hydrogens[1:] or 1) if hydrogens else 0) if token[0] == "[" else None
            atom = len(graph)
            graph.add_node(atom, element=symbol.capitalize(), aromatic=symbol.islower(), hydrogens=written)
            if last is not None:
                graph.add_edge(last, atom, order=order)
            last = atom
        order = 1
    for atom, data in graph.nodes(data=True):
        if data["hydrogens"] is None:
            bonds = graph.degree(atom, weight="order")
            valences = VALENCES.get(data["element"], (1,))
            if data["aromatic"]:
                data["hydrogens"] = max(0, valences[0] - bonds - 1)
            else:
                data["hydrogens"] = next(valence for valence in valences if valence >= bonds) - bonds
    return graph


def features(graph, formula):
    atoms = graph.nodes

    def of(element, among):
        return [atom for atom in among if atoms[atom]["element"] == element]

    def bonded(atom, element, order):
        return [other for other in of(element, graph[atom]) if graph[atom][other]["order"] == order]

    carbons = of("C", graph)
    carbonyls = [carbon for carbon in carbons for _ in bonded(carbon, "O", 2)]
    aromatic = graph.subgraph(carbon for carbon in carbons if atoms[carbon]["aromatic"])
    return {
        "ring": len(networkx.cycle_basis(graph)),
        "benzene ring": sum(len(ring) == 6 for ring in networkx.simple_cycles(aromatic, length_bound=6)),
        "nitrogen atom": formula["N"],
        "oxygen atom": formula["O"],
        "sulfur atom": formula["S"],
        "halogen atom": sum(formula[element] for element in ("F", "Cl", "Br", "I")),
        "methyl group": sum(atoms[carbon]["hydrogens"] == 3 for carbon in carbons),
        "carbonyl group": len(carbonyls),
        "hydroxyl group": sum(atoms[oxygen]["hydrogens"] == 1 for oxygen in of("O", graph)),
        "triple bond": sum(order == 3 for *_, order in graph.edges(data="order")),
        "amide group": sum(len(bonded(carbon, "N", 1)) for carbon in carbonyls),
        "ester group": sum(
            len(bonded(oxygen, "C", 1)) == 2 for carbon in carbonyls for oxygen in bonded(carbon, "O", 1)
        ),
    }


def _holds(description, counts):
    claims = [claim.split(" ", 1) for claim in re.split(", | and ", description.removeprefix("It has ")[:-1])]
    return all(
        counts[name.removesuffix("s")] == (int(number) if number.isdigit() else NUMBERS.index(number))
        for number, name in claims
    )
