"""Skeletal formulas, and whether a molecule's is legible."""

import io
from typing import Any

import numpy as np
from PIL import Image

from scotoma.core.extras import need

TURNED = "turned"
SIZE = (512, 384)
PADDING = 0.06  # a share of the image, on each side
BOND = 1.5  # a bond's length in RDKit's coordinates
LONGEST_BOND_PIXELS = 40
SHORTEST_BOND_PIXELS = 21
# RDKit's own colours for fluorine, sulfur and chlorine are too pale to read on white.
COLOURS = {7: (0.1, 0.2, 0.8), 8: (0.8, 0.1, 0.1), 9: (0, 0.5, 0.5), 15: (0.75, 0.35, 0), 16: (0.6, 0.45, 0)}
COLOURS |= {17: (0, 0.5, 0.1)}


def draw(smiles: str, style: str | None) -> Image.Image:
    drawing = need("rdkit.Chem.Draw.rdMolDraw2D", "notation")
    molecule = need("rdkit.Chem", "notation").MolFromSmiles(smiles)
    _lay_out(molecule)
    canvas = drawing.MolDraw2DCairo(*SIZE)
    options = canvas.drawOptions()
    options.includeMetadata = False  # or the PNG would spell out the SMILES
    options.rotate = 180 if style == TURNED else 0  # labels stay upright
    options.padding = PADDING / 2
    options.fixedBondLength = LONGEST_BOND_PIXELS / BOND
    options.minFontSize = 14
    options.additionalAtomLabelPadding = 0.08
    options.updateAtomPalette(COLOURS)
    canvas.DrawMolecule(molecule)
    canvas.FinishDrawing()
    return Image.open(io.BytesIO(canvas.GetDrawingText())).convert("RGB")


def is_legible(molecule: Any) -> bool:
    """Its bonds are long enough to see and all of a length, and nothing touches or crosses."""
    points = _lay_out(molecule) / BOND
    room = np.array(SIZE) * (1 - 2 * PADDING)
    if (np.ptp(points, axis=0) * SHORTEST_BOND_PIXELS > room).any():
        return False
    bonded = need("rdkit.Chem", "notation").GetAdjacencyMatrix(molecule).astype(bool)
    distance = _distances(points)
    if (abs(distance[bonded] - 1) > 0.2).any() or (distance[~bonded] < 0.85).any():
        return False
    # Bonds that cross have their middles closer than any two bonds of a three-membered ring.
    starts, ends = np.nonzero(np.triu(bonded))
    return bool((_distances((points[starts] + points[ends]) / 2) > 0.45).all())


def _distances(points: np.ndarray) -> np.ndarray:
    distance: np.ndarray = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distance, np.inf)
    return distance


def _lay_out(molecule: Any) -> np.ndarray:
    depictor = need("rdkit.Chem.rdDepictor", "notation")
    depictor.Compute2DCoords(molecule, forceRDKit=True)
    depictor.StraightenDepiction(molecule, minimizeRotation=True)
    return np.array(molecule.GetConformer().GetPositions()[:, :2])
