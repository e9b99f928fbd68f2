import torch
import transformers

from lab.kit.generation.decoding import continue_text
from lab.kit.models import load_model, load_tokenizer


def test_greedy_is_greedy_whatever_the_generation_config_says(tmp_path):
    tokenizer = load_tokenizer("small")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    transformers.set_seed(0)
    # With a tied table an untrained model repeats its last token, which a penalty would prevent.
    published = transformers.Qwen2ForCausalLM(
        transformers.Qwen2Config(
            vocab_size=len(tokenizer), tie_word_embeddings=True, **sizes, **heads
        )
    )
    published.generation_config.update(repetition_penalty=5.0, eos_token_id=[2, 0], pad_token_id=0)
    for part in (published, tokenizer):
        part.save_pretrained(tmp_path)

    model, tokenizer = load_model(str(tmp_path), device="cpu")

    def written_by(model):
        prompt = torch.tensor([tokenizer.encode("a")])
        return tokenizer.decode(model.generate(prompt, max_new_tokens=6, do_sample=False)[0, 1:])

    by_hand = continue_text(model, tokenizer, "a", 6).text
    assert written_by(model) == by_hand != written_by(published)
    assert model.generation_config.eos_token_id == [2, 0]
