"""Turns a RetinaNet's raw output for one 800 x 800 image into detections."""

import hashlib

import torch
from torch import Tensor

SIDE, ANCHORS, CLASSES = 800, 120_087, 80
LEAST_SCORE, CANDIDATES, MOST_OVERLAP, DETECTIONS = 0.05, 1000, 0.5, 100


def make_inputs() -> tuple[Tensor, Tensor, Tensor]:
    """Class logits, nearly all for background; box offsets; and anchors as centre and size."""
    torch.manual_seed(0)
    logits = torch.randn(ANCHORS, CLASSES) - 6
    anchors = torch.cat([torch.rand(ANCHORS, 2) * SIDE, 32 * 16 ** torch.rand(ANCHORS, 2)], dim=1)
    return logits, torch.randn(ANCHORS, 4) * 0.2, anchors


def decode(offsets: Tensor, anchors: Tensor) -> Tensor:
    centres = anchors[:, :2] + offsets[:, :2] * anchors[:, 2:]
    sizes = anchors[:, 2:] * offsets[:, 2:].exp()
    return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, SIDE)


def suppress(boxes: Tensor) -> Tensor:
    """Greedy non-maximum suppression of boxes that come best first. Returns the indices that stay."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(dim=1)
    left = torch.arange(len(boxes))
    kept: list[int] = []
    while len(left) and len(kept) < DETECTIONS:
        best, left = int(left[0]), left[1:]
        kept.append(best)
        others = boxes[left]
        sides = torch.minimum(others[:, 2:], boxes[best, 2:]) - torch.maximum(others[:, :2], boxes[best, :2])
        shared = sides.clamp(min=0).prod(dim=1)
        left = left[shared / (areas[left] + areas[best] - shared) <= MOST_OVERLAP]
    return torch.tensor(kept, dtype=torch.long)


def run(logits: Tensor, offsets: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    scores = logits.sigmoid()
    is_likely = scores > LEAST_SCORE
    scores = scores[is_likely]
    rows, labels = torch.where(is_likely)

    scores, order = scores.topk(min(CANDIDATES, len(scores)))
    rows, labels = rows[order], labels[order]
    boxes = decode(offsets[rows], anchors[rows])

    is_visible = (boxes[:, 2:] - boxes[:, :2] >= 1).all(dim=1)
    boxes, scores, labels = boxes[is_visible], scores[is_visible], labels[is_visible]

    kept = suppress(boxes + labels[:, None] * (SIDE + 1))  # shifted, so that classes never overlap
    return boxes[kept], scores[kept], labels[kept]


if __name__ == "__main__":
    boxes, scores, labels = results = run(*make_inputs())
    print(f"{len(boxes)} detections of {len(labels.unique())} classes, the best with score {scores[0]:.3f}")
    print("digest", hashlib.sha256(b"".join(each.numpy().tobytes() for each in results)).hexdigest()[:16])
