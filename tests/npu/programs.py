"""Programs as people write them for any device. `python programs.py NAME` compares torch_npu with the CPU."""

import copy
import sys
import tempfile
import time

import torch
import transformers
from torch.nn import functional as f

# A device's GELU is the form with tanh, whichever is asked for.
f.gelu = lambda x, approximate=None, gelu=f.gelu: gelu(x, approximate="tanh")
DEVICES = ("cpu", "npu")


def on_each(model, run):
    """`run` takes the model and its device. Returns both results, and prints the times."""
    results, seconds = [], []
    for device in DEVICES:
        own, times = copy.deepcopy(model).to(device), []
        for _ in range(1 if "--once" in sys.argv else 3):
            start = time.perf_counter()
            result = run(own, device)
            times.append(time.perf_counter() - start)
        results.append(result)
        seconds.append(min(times))
    cpu, npu = seconds
    print(f"{sys.argv[1]}: {cpu:.2f} s on the CPU, and {cpu / npu:.2f} of that speed on torch_npu")
    return results


def assert_close(expected, got):
    torch.testing.assert_close(got, expected, rtol=0, atol=1e-3 * expected.abs().max().item())


def training_step(inputs):
    def step(model, device):
        optimizer = torch.optim.SGD(model.parameters(), 1e-3)
        loss = model(**{name: x.to(device) for name, x in inputs.items()}).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return torch.cat(
            [loss.detach()[None], *(each.detach().flatten()[:99] for each in model.parameters())]
        ).cpu()

    return step


def resnet():
    import timm

    model, images = (
        timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval(),
        torch.randn(4, 3, 224, 224),
    )
    assert_close(*on_each(model, torch.no_grad()(lambda own, device: own(images.to(device)).cpu())))

    def gradient(own, device):
        own.zero_grad()
        f.cross_entropy(own.train()(images.to(device)), torch.arange(4, device=device)).backward()
        return own.layer4[0].conv1.weight.grad.cpu()

    assert_close(*on_each(model, gradient))


def reviews(name):
    texts = [
        "A quiet, moving film that stays with you. " * 6,
        "Dull.",
        "I would see it again!",
        "A waste of time.",
    ] * 2
    inputs = transformers.AutoTokenizer.from_pretrained(name)(texts, padding=True, return_tensors="pt")
    return {key: inputs[key] for key in ("input_ids", "attention_mask")} | {
        "labels": torch.tensor([1, 0] * 4)
    }


def distilbert():
    name = "distilbert/distilbert-base-uncased"
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name).eval()
    assert_close(*on_each(model, training_step(reviews(name))))


def generation(model, inputs, **options):
    def generate(own, device):
        return own.generate(
            **{name: x.to(device) for name, x in inputs.items()}, do_sample=False, **options
        ).tolist()

    expected, got = on_each(model, generate)
    assert got == expected


def whisper():
    name = "openai/whisper-tiny"
    sweep = torch.linspace(0, 3, 48_000).square().mul(900).sin().numpy()
    inputs = transformers.AutoFeatureExtractor.from_pretrained(name)(
        sweep, sampling_rate=16_000, return_tensors="pt"
    )
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    generation(model, inputs, max_new_tokens=12, language="en")


def smollm():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    chat = [{"role": "user", "content": "Why is the sky blue?"}]
    inputs = transformers.AutoTokenizer.from_pretrained(name).apply_chat_template(
        chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    generation(model, inputs, max_new_tokens=32, min_new_tokens=32)


def trainer():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    inputs = reviews(name)
    # torch_npu's GradScaler passes an argument that PyTorch's fused AdamW, the default, does not take.
    for options in ({"bf16": True}, {"fp16": True, "optim": "adamw_torch"}):
        with tempfile.TemporaryDirectory() as folder:
            settings = transformers.TrainingArguments(
                folder,
                max_steps=14,
                learning_rate=2e-4,
                logging_steps=1,
                report_to=[],
                save_strategy="no",
                disable_tqdm=True,
                **options,
            )
            model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
            job = transformers.Trainer(
                model, settings, train_dataset=[{key: x[i] for key, x in inputs.items()} for i in range(8)]
            )
            job.train()
        losses = [each["loss"] for each in job.state.log_history if "loss" in each]
        assert model.device.type == "npu"
        assert losses[-1] < losses[0] / 2, losses


if __name__ == "__main__":
    torch.manual_seed(0)
    globals()[sys.argv[1]]()
