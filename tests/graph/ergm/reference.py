"""Small graphs that R's ergm has also fitted.

The marriages and wealth of Florentine families are John Padgett's, as in Breiger and Pattison 1986.
The school is made by arithmetic, so that it depends on no random generator.
"""

import networkx as nx
import numpy as np

_WEALTH = {
    **{"Acciaiuoli": 10, "Albizzi": 36, "Barbadori": 55, "Bischeri": 44, "Castellani": 20},
    **{"Ginori": 32, "Guadagni": 8, "Lamberteschi": 42, "Medici": 103, "Pazzi": 48},
    **{"Peruzzi": 49, "Pucci": 3, "Ridolfi": 27, "Salviati": 10, "Strozzi": 146, "Tornabuoni": 48},
}


def florentine():
    """The Pucci have no marriage, and only the table names them."""
    table = {"family": list(_WEALTH), "wealth": list(_WEALTH.values())}
    return nx.florentine_families_graph(), table


def school(directed):
    """Thirty pupils in three grades, who mostly link within their own."""
    pupil = np.arange(30)
    table = {
        "grade": 7 + pupil % 3,
        "sex": np.where(pupil % 7 < 3, "M", "F"),
        "mark": pupil**2 % 11 / 2,
    }
    i, j = pupil[:, None], pupil
    chance = np.where(i % 3 == j % 3, 22, 3)
    links = np.triu((37 * i + 11 * j) ** 3 % 101 < chance, 1)
    back = (links & ((i + j) % 5 < 2)).T | np.tril((29 * i + 13 * j) ** 3 % 107 < chance / 1.5, -1)
    return (links | back if directed else (links | back) | (links | back).T).astype(int), table
