"""Whole jobs on public libraries. They were chosen before any was profiled, and stay whatever they gain.

Each function makes its data, and returns the job. Data are synthetic, with the shapes and skew of real ones.
Weights are random.
"""

import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import prune

if not hasattr(torch.jit, "script"):  # which some of these libraries still call when they are imported
    torch.jit.script = lambda function, *_, **__: function

Job = Callable[[], Any]
JOBS: dict[str, Callable[[], Job]] = {}


def job(name: str) -> Callable[[Callable[[], Job]], Callable[[], Job]]:
    return lambda make: JOBS.setdefault(name, make)


def skewed(high: int, *shape: int) -> Tensor:
    """Integers below `high`, of which the low ones are common, as words and the hubs of graphs are."""
    return (torch.rand(shape) ** 3 * high).long()


def scores_and_labels(count: int) -> tuple[Tensor, Tensor]:
    labels = (torch.rand(count) < 0.2).long()
    return torch.sigmoid(torch.randn(count) + 1.5 * labels - 1), labels


def edges(nodes: int, count: int) -> Tensor:
    return torch.stack([torch.randint(nodes, (count,)), torch.randperm(nodes)[skewed(nodes, count)]])


def boxes(count: int, size: int = 800) -> Tensor:
    corner = torch.rand(count, 2) * size * 0.8
    return torch.cat([corner, corner + 8 + torch.rand(count, 2) * size * 0.19], 1)


def gradients(model: nn.Module, loss: Tensor) -> tuple[Tensor, ...]:
    return tuple(torch.autograd.grad(loss, list(model.parameters())))


def without_gradients(run: Job) -> Any:
    with torch.no_grad():
        return run()


@job("torchmetrics: AUROC of a million scores")
def auroc() -> Job:
    from torchmetrics.functional.classification import binary_auroc

    data = scores_and_labels(10**6)
    return lambda: binary_auroc(*data)


@job("torchmetrics: average precision of 20 classes")
def average_precision() -> Job:
    from torchmetrics.functional.classification import multiclass_average_precision

    scores, labels = torch.randn(50_000, 20).softmax(1), skewed(20, 50_000)
    return lambda: multiclass_average_precision(scores, labels, 20)


@job("torchmetrics: IoU of a segmentation")
def segmentation_iou() -> Job:
    from torchmetrics.functional.classification import multiclass_jaccard_index

    logits = torch.randn(4, 21, 256, 256)
    labels = skewed(22, 4, 32, 32).repeat_interleave(8, 1).repeat_interleave(8, 2)
    labels[labels == 21] = 255
    return lambda: multiclass_jaccard_index(logits, labels, 21, ignore_index=255)


@job("torchmetrics: top-5 accuracy")
def top_accuracy() -> Job:
    from torchmetrics.functional.classification import multiclass_accuracy

    logits, labels = torch.randn(5000, 1000), torch.randint(1000, (5000,))
    return lambda: multiclass_accuracy(logits, labels, 1000, top_k=5)


@job("torchmetrics: multilabel F1")
def multilabel_f1() -> Job:
    from torchmetrics.functional.classification import multilabel_f1_score

    scores, labels = (each.view(-1, 80) for each in scores_and_labels(80 * 20_000))
    return lambda: multilabel_f1_score(scores, labels, 80)


@job("torchmetrics: calibration error")
def calibration() -> Job:
    from torchmetrics.functional.classification import multiclass_calibration_error

    scores, labels = (3 * torch.randn(500_000, 10)).softmax(1), torch.randint(10, (500_000,))
    return lambda: multiclass_calibration_error(scores, labels, 10)


@job("torchmetrics: NDCG of 500 queries")
def ndcg() -> Job:
    from torchmetrics.retrieval import RetrievalNormalizedDCG

    data = *scores_and_labels(100_000), torch.randint(500, (100_000,))
    return lambda: RetrievalNormalizedDCG()(*data)


@job("PyG: a GCN training step")
def gcn_step() -> Job:
    from torch_geometric.nn import GCN

    model, x, graph = GCN(64, 64, 2, 16), torch.randn(20_000, 64), edges(20_000, 200_000)
    labels, trains = torch.randint(16, (20_000,)), torch.rand(20_000) < 0.6
    return lambda: gradients(model, nn.functional.cross_entropy(model(x, graph)[trains], labels[trains]))


@job("PyG: GAT inference")
def gat() -> Job:
    from torch_geometric.nn import GAT

    model, x, graph = GAT(64, 64, 2, 16, heads=4).eval(), torch.randn(20_000, 64), edges(20_000, 200_000)
    return partial(without_gradients, lambda: model(x, graph))


@job("PyG: making a graph undirected")
def undirected() -> Job:
    from torch_geometric.utils import remove_self_loops, to_undirected

    graph, weights = edges(100_000, 10**6), torch.rand(10**6)
    return lambda: to_undirected(*remove_self_loops(graph, weights), num_nodes=100_000)


@job("PyG: k-hop subgraphs")
def subgraphs() -> Job:
    from torch_geometric.utils import k_hop_subgraph

    graph, seeds = edges(200_000, 2 * 10**6), torch.randint(200_000, (3, 512))
    return lambda: [k_hop_subgraph(each, 2, graph, relabel_nodes=True) for each in seeds]


@job("PyG: top-k pooling of a batch")
def pooling() -> Job:
    from torch_geometric.nn import TopKPooling, global_max_pool

    batch = torch.arange(1000).repeat_interleave(100)
    graph = edges(100, 500_000) + torch.arange(1000).repeat_interleave(500) * 100
    pool, x = TopKPooling(64), torch.randn(100_000, 64)

    def run() -> Any:
        kept, kept_graph, _, kept_batch, *_ = pool(x, graph, batch=batch)
        return global_max_pool(kept, kept_batch), kept_graph

    return partial(without_gradients, run)


@job("PyG: pooling points by voxel")
def voxels() -> Job:
    from torch_geometric.nn import avg_pool_x

    cells = (torch.randn(10**6, 3) * torch.tensor([60, 60, 4])).clamp(-255, 255).long() + 256
    cluster, x = cells @ torch.tensor([512 * 512, 512, 1]), torch.rand(10**6, 4)
    batch = torch.zeros(10**6, dtype=torch.int64)
    return lambda: avg_pool_x(cluster, x, batch)


def small_language_model() -> Any:
    from transformers import GPT2Config, GPT2LMHeadModel

    return GPT2LMHeadModel(GPT2Config(n_embd=128, n_layer=2, n_head=4, pad_token_id=50256)).eval()


@job("transformers: sampling with top-k and top-p")
def sampling() -> Job:
    model, prompts = small_language_model(), skewed(50_000, 4, 32)
    options = {"do_sample": True, "top_k": 50, "top_p": 0.9, "repetition_penalty": 1.2, "max_new_tokens": 16}
    return lambda: model.generate(prompts, attention_mask=torch.ones_like(prompts), **options)


@job("transformers: beam search")
def beam_search() -> Job:
    model, prompts = small_language_model(), skewed(50_000, 2, 32)
    options = {"num_beams": 4, "max_new_tokens": 16}
    return lambda: model.generate(prompts, attention_mask=torch.ones_like(prompts), **options)


@job("transformers: SegFormer's post-processing")
def segformer() -> Job:
    from transformers import SegformerImageProcessor
    from transformers.modeling_outputs import SemanticSegmenterOutput

    processor, output = SegformerImageProcessor(), SemanticSegmenterOutput(logits=torch.randn(2, 150, 64, 64))
    return lambda: processor.post_process_semantic_segmentation(output, [(256, 256)] * 2)


@job("transformers: RT-DETR's post-processing")
def rt_detr() -> Job:
    from types import SimpleNamespace

    from transformers import RTDetrImageProcessor

    processor = RTDetrImageProcessor()
    output = SimpleNamespace(logits=torch.randn(256, 300, 80) - 4, pred_boxes=torch.rand(256, 300, 4))
    return lambda: processor.post_process_object_detection(output, 0.3, [(480, 640)] * 256)


@job("torchvision: RetinaNet's post-processing")
def retinanet() -> Job:
    from torchvision.models.detection import retinanet_resnet50_fpn

    model, levels = retinanet_resnet50_fpn(weights_backbone=None), [57_600, 14_400, 3600, 900, 225]
    heads = {
        "cls_logits": [torch.randn(2, count, 91) - 6 for count in levels],
        "bbox_regression": [torch.randn(2, count, 4) / 10 for count in levels],
    }
    anchors = [[boxes(count, 640) for count in levels]] * 2
    return lambda: model.postprocess_detections(heads, anchors, [(640, 640)] * 2)


@job("torchvision: matching and sampling anchors")
def anchor_targets() -> Job:
    from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_fpn

    proposer = fasterrcnn_mobilenet_v3_large_fpn(weights_backbone=None).rpn
    anchors, targets = [boxes(150_000)] * 2, [{"boxes": boxes(count)} for count in (7, 20)]
    return lambda: proposer.fg_bg_sampler(proposer.assign_targets_to_anchors(anchors, targets)[0])


@job("torchvision: boxes of masks")
def boxes_of_masks() -> Job:
    from torchvision.ops import masks_to_boxes

    masks = nn.functional.interpolate(torch.randn(1, 100, 6, 8), (480, 640), mode="bilinear")[0] > 1
    return lambda: masks_to_boxes(masks)


@job("torchvision: equalizing and solarizing images")
def augmentation() -> Job:
    from torchvision.transforms.v2 import functional

    images = (torch.randn(32, 3, 224, 224) * 50 + 110).clamp(0, 255).byte()
    return lambda: functional.solarize(functional.equalize(images), 128)


@job("kornia: median blur")
def median_blur() -> Job:
    import kornia

    images = torch.randint(256, (2, 3, 256, 256)) / 255
    return lambda: kornia.filters.median_blur(images, (5, 5))


@job("kornia: RGB to HSV and back")
def hsv() -> Job:
    import kornia

    images = torch.randint(256, (4, 3, 480, 640)) / 255
    return lambda: kornia.color.hsv_to_rgb(kornia.color.rgb_to_hsv(images))


@job("kornia: matching descriptors")
def matching() -> Job:
    import kornia

    first = torch.randn(3000, 128)
    second = first[torch.randperm(3000)] + torch.randn(3000, 128) / 2
    return lambda: kornia.feature.match_smnn(first, second, 0.9)


@job("torch.sparse: coalescing and multiplying")
def sparse() -> Job:
    places, values, x = edges(50_000, 10**6), torch.rand(10**6), torch.randn(50_000, 8)

    def run() -> Any:
        matrix = torch.sparse_coo_tensor(places, values, (50_000, 50_000), check_invariants=False).coalesce()
        return matrix.indices(), matrix.values(), matrix.to_sparse_csr() @ x

    return run


@job("torch.masked: statistics of padded rows")
def masked_statistics() -> Job:
    x, mask = torch.randn(4096, 512), torch.arange(512) < torch.randint(1, 513, (4096, 1))
    names = ["mean", "amax", "argmax", "median"]
    return lambda: [getattr(torch.masked, name)(x, 1, mask=mask) for name in names]


@job("torch.nn.utils.prune: global pruning by magnitude")
def pruning() -> Job:
    original = nn.Sequential(nn.Linear(784, 1024), nn.Linear(1024, 1024), nn.Linear(1024, 10))

    def run() -> Any:
        model = deepcopy(original)
        prune.global_unstructured([(layer, "weight") for layer in model], prune.L1Unstructured, amount=0.3)
        return [layer.weight_mask for layer in model]

    return run


@job("torch.nn: an embedding's training step")
def embedding_step() -> Job:
    model = nn.Sequential(nn.Embedding(200_000, 64, padding_idx=0), nn.Flatten(), nn.Linear(64 * 32, 1))
    words, labels = skewed(200_000, 4096, 32), torch.rand(4096, 1)
    return lambda: gradients(model, nn.functional.binary_cross_entropy_with_logits(model(words), labels))


CHANGING_SHAPES = "ten thousand changing shapes"


def changing_shapes() -> None:
    """Batches of 16 KiB to 16 MiB, of which a few results are kept for a while."""
    kept = {}
    for step, power in enumerate(torch.empty(10_000).uniform_(6, 16).tolist()):
        x = torch.ones(int(2**power), 64)
        kept[step % 7 if step % 100 else step % 1100] = (x + 1)[x[:, 0] > 0].cumsum(0)


def main() -> None:
    """Prints the peak resident bytes of the job that is named."""
    torch.manual_seed(0)
    if sys.argv[1] == CHANGING_SHAPES:
        changing_shapes()
    else:
        run = JOBS[sys.argv[1]]()
        for _ in range(5):
            run()
    lines = Path("/proc/self/status").read_text().splitlines()
    print(1024 * next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")))


if __name__ == "__main__":
    main()
