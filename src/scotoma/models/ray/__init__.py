"""One model on many devices or machines, through Ray. The driver plans and stores; workers only answer."""

from scotoma.models.ray.adapter import spread

__all__ = ["spread"]
