"""Give Ollama the roster's weights, once: `python -m lab.kit.ollama_import`. Needs no torch."""

import json
import sys
import tempfile
from pathlib import Path

import ollama
from jinja2.sandbox import ImmutableSandboxedEnvironment

from lab.kit.ollama.gguf_file import write_gguf
from lab.kit.ollama.server import connect
from lab.kit.roster import model_folder, roster_entry
from shelf import Unavailable


def unquantized_name(name: str) -> str:
    """The 16-bit copy, kept so that a lab can tell the effect of conversion from rounding."""
    return f"{name.partition(':')[0]}:f16"


def import_folder(client: ollama.Client, folder: Path, name: str) -> None:
    """Create a 16-bit model from safetensors.

    Ollama 0.24 has an importer of its own, but it gives SmolLM2 the wrong rule for splitting text,
    and a chat template without the default system message.
    """
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "model.gguf"
        write_gguf(folder, file)
        files = {file.name: client.create_blob(file)}
    client.create(name, files=files, template=one_turn_template(folder))


def one_turn_template(folder: Path) -> str:
    """The model's own chat template, filled in with Ollama's mark for the user's words."""
    source = json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"]
    template = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    turn = [{"role": "user", "content": "{{ .Prompt }}"}]
    return template.from_string(source).render(messages=turn, add_generation_prompt=True)


def main() -> None:
    entry = roster_entry("ollama")
    name = entry["id"]
    if "import_role" not in entry:
        raise Unavailable(f"{name} comes from Ollama's own library; run `ollama pull {name}`")
    with connect() as client:
        import_folder(client, model_folder(entry["import_role"]), unquantized_name(name))
        client.create(name, from_=unquantized_name(name), quantize=entry["quantization"])
    print(f"Ollama now has {name} and {unquantized_name(name)}")


if __name__ == "__main__":
    try:
        main()
    except (Unavailable, ValueError) as error:
        sys.exit(str(error))
