"""How sure a share is."""

from math import sqrt
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def wilson(share: float, size: float) -> tuple[float, float]:
    """Give Wilson's 95% interval. The size may be an effective one, and so not whole."""
    centre = share + Z**2 / (2 * size)
    reach = Z * sqrt(share * (1 - share) / size + (Z / (2 * size)) ** 2)
    scale = 1 + Z**2 / size
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)
