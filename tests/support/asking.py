"""Ask a loaded model directly, and ask transformers the usual way for comparison."""

from scotoma.core.messages import Decoding, Request, Turn

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def request(*parts, max_tokens=8, labels=(), **decoding):
    return Request((Turn("user", parts),), Decoding(max_tokens, **decoding), labels=labels)


def drawing(prompt="A red kite", seed=7, sample=0):
    return Request((Turn("user", (prompt,)),), Decoding(1, seed=seed), sample, draws=True)


def ask(model, requests):
    answered = list(model.ask(requests))
    assert sorted(index for index, _ in answered) == list(range(len(requests)))
    return [reply for _, reply in sorted(answered, key=lambda each: each[0])]


def generate_one_by_one(source, requests, **processor_settings):
    """Each request's prompt length and new tokens, by a loop that uses none of scotoma's model code."""
    import transformers

    processor = transformers.AutoProcessor.from_pretrained(source, **processor_settings)
    model = transformers.AutoModelForImageTextToText.from_pretrained(source, dtype="float32")
    results = []
    for each in requests:
        messages = [{"role": turn.role, "content": list(map(_content, turn.parts))} for turn in each.turns]
        inputs = processor.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        ).to(model.dtype)
        length = inputs["input_ids"].shape[1]
        output = model.generate(**inputs, do_sample=False, max_new_tokens=each.decoding.max_tokens)
        results.append((length, output[0, length:].tolist()))
    return results


def show_tokens(monkeypatch):
    """Make replies give their token ids, which say more than a random model's text."""
    from scotoma.models.local.network import Network

    monkeypatch.setattr(Network, "decode", lambda self, tokens, opening: list(tokens))


def _content(part):
    return (
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": part.open()}
    )
