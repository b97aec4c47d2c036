"""Crops merged lidar sweeps to a detector's range, and splits the ground from what stands on it."""

import hashlib
import math

import torch
from torch import Tensor

SWEEPS, BEAMS, STEPS = 8, 64, 2048
REACH, LOWEST, HIGHEST = 51.2, -3.0, 3.0  # metres from the sensor
VEHICLE_LENGTH, VEHICLE_WIDTH, SENSOR_HEIGHT = 4.8, 2.2, 1.8
UNLABELLED = 0


def make_inputs() -> tuple[Tensor, Tensor]:
    """Rows of x, y, z and intensity in the order of scanning, and a class for each."""
    torch.manual_seed(0)
    azimuth = torch.linspace(-math.pi, math.pi, STEPS)[:, None]
    slope = torch.linspace(-0.45, 0.05, BEAMS)
    to_obstacle = 1 + 90 * torch.rand(SWEEPS, STEPS, 1)
    to_ground = SENSOR_HEIGHT / (-slope).clamp(min=1e-3)
    reach = torch.minimum(to_obstacle, to_ground) + 0.02 * torch.randn(SWEEPS, STEPS, BEAMS)
    columns = [reach * azimuth.cos(), reach * azimuth.sin(), reach * slope, torch.rand_like(reach)]
    points = torch.stack(columns, dim=-1).reshape(-1, 4)
    points[torch.rand(len(points)) < 0.05] = math.nan  # no echo
    return points, torch.randint(20, (len(points),))


def run(points: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    x, y, z = points[:, 0].abs(), points[:, 1].abs(), points[:, 2]
    is_in_range = (x < REACH) & (y < REACH) & (z > LOWEST) & (z < HIGHEST)
    is_own_vehicle = (x < VEHICLE_LENGTH / 2) & (y < VEHICLE_WIDTH / 2)
    keep = is_in_range & ~is_own_vehicle & (labels != UNLABELLED)
    points, labels = points[keep], labels[keep]

    is_ground = points[:, 2] < 0.2 - SENSOR_HEIGHT
    return points[is_ground], points[~is_ground], labels[~is_ground]


if __name__ == "__main__":
    points, labels = make_inputs()
    ground, objects, _ = results = run(points, labels)
    print(f"of {len(points)} points, {len(ground)} are ground and {len(objects)} are objects")
    print("digest", hashlib.sha256(b"".join(each.numpy().tobytes() for each in results)).hexdigest()[:16])
