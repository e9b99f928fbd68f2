"""Give Ollama the roster's weights, once: `python -m lab.kit.ollama_import`. Needs no torch."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import ollama
from jinja2.sandbox import ImmutableSandboxedEnvironment

from lab.kit.ollama.client import unquantized_name
from lab.kit.ollama.gguf_file import write_gguf
from lab.kit.ollama.server import connect
from lab.kit.roster import model_folder, roster_entry
from shelf import Unavailable


def import_folder(
    client: ollama.Client, folder: Path, name: str, quantized: Mapping[str, str] | None = None
) -> None:
    """Create a 16-bit model from safetensors, and any `quantized` copies: {name: scheme}.

    Ollama 0.24 has an importer of its own, but it gives SmolLM2 the wrong rule for splitting text,
    and a chat template without the default system message.
    """
    template = one_turn_template(folder)
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch) / "model.gguf"}
        write_gguf(folder, files[name])
        for copy, scheme in (quantized or {}).items():
            files[copy] = quantize(files[name], scheme)
        for model, file in files.items():
            client.create(model, files={file.name: client.create_blob(file)}, template=template)


def quantize(source: Path, scheme: str) -> Path:
    """By llama.cpp's tool, because Ollama from 0.35 refuses to quantize a GGUF file."""
    target = source.with_stem(scheme)
    run = subprocess.run(
        [quantizer(), source, target, scheme], capture_output=True, text=True, errors="replace"
    )
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2]
        raise Unavailable(f"llama-quantize could not make {scheme}: {cause}")
    return target


def quantizer() -> str:
    if program := shutil.which("llama-quantize"):
        return program
    raise Unavailable("llama-quantize is not on the PATH; install llama.cpp, which has it")


def one_turn_template(folder: Path) -> str:
    """The model's own chat template, filled in with Ollama's mark for the user's words."""
    source = json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"]
    template = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    turn = [{"role": "user", "content": "{{ .Prompt }}"}]
    return template.from_string(source).render(messages=turn, add_generation_prompt=True)


def main() -> None:
    entry = roster_entry("ollama")
    name, control = entry["id"], unquantized_name(entry)
    if "import_role" not in entry or not control:
        pulls = " and ".join(f"`ollama pull {each}`" for each in (name, control) if each)
        raise Unavailable(f"{name} comes from Ollama's own library; run {pulls}")
    quantizer()  # Its absence should stop us before a download of gigabytes.
    with connect() as client:
        folder = model_folder(entry["import_role"])
        import_folder(client, folder, control, {name: entry["quantization"]})
    print(f"Ollama now has {name} and {control}")


if __name__ == "__main__":
    try:
        main()
    except (Unavailable, ValueError) as error:
        sys.exit(str(error))
