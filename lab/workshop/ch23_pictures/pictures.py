"""What do three small models make of some photographs?

One writes captions, one answers questions, and one turns each picture into a vector. This lab
keeps what went in and what came out; `picture_marks` scores it.
"""

import csv
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from lab.kit.datasets import photographs
from lab.kit.datasets.photographs import Photograph
from lab.kit.models import make_ready
from lab.kit.retrieval.geometry import cosine
from lab.kit.roster import model_folder
from shelf import Lab

PROMPT = "Describe this photograph in one sentence."
CAPTION_TOKENS = 40
ANSWER_TOKENS = 8
BLANK = Image.new("RGB", (512, 384), "grey")
BASELINE_SIDE = 16

# Between float32 and float64 a vector's entries moved by up to 2e-5. The margin is for resizing,
# which image libraries round differently.
PRECISION = {"search": 1e-3, "probe": 1e-3}
FINDINGS = """
The dog's caption is {captions.rows.dog.text:q}
Asked {answers.rows[0].question:q} the answerer says {answers.rows[0].seen.text:q}.
Shown a blank picture instead, it says {answers.rows[0].blank.text:q}.
The encoder makes each photograph into {search.vector_width} numbers.
"""


def load(role: str, kind: Any) -> tuple[Any, Any]:
    model = kind.from_pretrained(model_folder(role), dtype=torch.float32)
    return make_ready(role, model), transformers.AutoProcessor.from_pretrained(model_folder(role))


def describe(model: Any, processor: Any, inputs: Any) -> dict[str, Any]:
    """How a picture reached the model."""
    return {
        "processor": type(getattr(processor, "image_processor", processor)).__name__,
        "height": inputs.pixel_values.shape[-2],
        "width": inputs.pixel_values.shape[-1],
        "patch": getattr(model.config, "vision_config", model.config).patch_size,
    }


def captions(scenes: dict[str, Image.Image]) -> dict[str, Any]:
    model, processor = load("captioner", transformers.AutoModelForImageTextToText)
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}
    prompt = processor.apply_chat_template([turn], add_generation_prompt=True)
    rows = {}
    for name, image in scenes.items():
        # Splitting would add enlarged tiles of the picture, each as costly as the whole.
        inputs = processor(
            text=prompt, images=[image], do_image_splitting=False, return_tensors="pt"
        )
        output = model.generate(
            **inputs.to(model.device), max_new_tokens=CAPTION_TOKENS, do_sample=False
        )
        ids = output[0, inputs.input_ids.shape[1] :].tolist()
        text = processor.decode(ids, skip_special_tokens=True).strip()
        rows[name] = {"size": image.size, "ids": ids, "text": text}
    return describe(model, processor, inputs) | {
        "prompt": prompt,
        "prompt_tokens": inputs.input_ids.shape[1],
        "picture_tokens": (inputs.input_ids == model.config.image_token_id).sum(),
        "limit": CAPTION_TOKENS,
        "rows": rows,
    }


def answers(scenes: dict[str, Image.Image], questions: list[dict[str, str]]) -> dict[str, Any]:
    model, processor = load("visual_answerer", transformers.BlipForQuestionAnswering)

    def ask(image: Image.Image, question: str) -> dict[str, Any]:
        inputs = processor(images=image, text=question, return_tensors="pt").to(model.device)
        ids = model.generate(**inputs, max_new_tokens=ANSWER_TOKENS, do_sample=False)[0].tolist()
        return {"ids": ids, "text": processor.decode(ids, skip_special_tokens=True)}

    # A blank picture shows how much the wording alone gives away.
    rows = [
        row
        | {
            "seen": ask(scenes[row["photograph"]], row["question"]),
            "blank": ask(BLANK, row["question"]),
        }
        for row in questions
    ]
    inputs = processor(images=BLANK, return_tensors="pt")
    return describe(model, processor, inputs) | {"rows": rows}


def encode(model: Any, processor: Any, image: Image.Image) -> np.ndarray:
    """The encoder's summary token, which has attended to every patch."""
    inputs = processor(images=image, return_tensors="pt").to(model.device)
    return model(**inputs).last_hidden_state[0, 0].cpu().numpy()


def search(photos: dict[str, Photograph]) -> dict[str, Any]:
    """Each photograph's cosine with every reference, by the encoder and by raw pixels."""
    model, processor = load("image_encoder", transformers.AutoModel)
    images = {name: photo.open() for name, photo in photos.items()}
    small = (BASELINE_SIDE, BASELINE_SIDE)
    vectors = {
        "encoder": {name: encode(model, processor, image) for name, image in images.items()},
        "pixels": {name: np.asarray(image.resize(small)).ravel() for name, image in images.items()},
    }
    references = [name for name, photo in photos.items() if photo.use == "reference"]
    return describe(model, processor, processor(images=BLANK, return_tensors="pt")) | {
        "vector_width": model.config.hidden_size,
        "baseline_side": BASELINE_SIDE,
        "references": references,
        "cosines": {
            method: {a: [round(cosine(v[a], v[b]), 5) for b in references] for a in v}
            for method, v in vectors.items()
        },
    }


def measure(lab: Lab) -> dict[str, Any]:
    photos = photographs.load(lab.input("photographs.csv"))
    scenes = {name: photo.open() for name, photo in photos.items() if photo.use == "scene"}
    with lab.input("picture_questions.csv").open(encoding="utf-8", newline="") as lines:
        questions = list(csv.DictReader(lines))
    return {
        "captions": captions(scenes),
        "answers": answers(scenes, questions),
        "search": search(photos),
    }


def probe(lab: Lab) -> dict[str, Any]:
    ramp = Image.linear_gradient("L").convert("RGB")
    return {"vector": encode(*load("image_encoder", transformers.AutoModel), ramp)[:8]}


if __name__ == "__main__":
    Lab.main(measure, probe)
