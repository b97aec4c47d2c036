"""Downloads the model, and writes it to the current folder in each type, with llama.cpp's own tools."""

import ctypes
import subprocess
import sys

import llama_cpp
from huggingface_hub import snapshot_download

folder = snapshot_download(
    "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.txt", "model.*"]
)
for kind in ["f32", "f16", "q8_0"]:
    command = ["source/convert_hf_to_gguf.py", folder, "--outtype", kind, "--outfile", f"{kind}.gguf"]
    subprocess.run([sys.executable, *command], check=True)
settings = llama_cpp.llama_model_quantize_default_params()
settings.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
sys.exit(llama_cpp.llama_model_quantize(b"f16.gguf", b"q4_0.gguf", ctypes.byref(settings)))
