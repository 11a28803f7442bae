"""SigLIP and CLIP with tiny random weights, saved as model folders."""

import string

import tokenizers
import torch
import transformers as tf

POSITIONS = 48
_VOCABULARY = ["<pad>", "<unk>", *string.ascii_lowercase, " ", "</s>"]
_LAYERS = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
_TEXT = _LAYERS | {
    **{"vocab_size": len(_VOCABULARY), "max_position_embeddings": POSITIONS},
    **{"pad_token_id": 0, "bos_token_id": None, "eos_token_id": len(_VOCABULARY) - 1},
}
_SQUARE = {"height": 32, "width": 32}


def save_tiny_embedder(family, folder, seed=0):
    core = tokenizers.Tokenizer(
        tokenizers.models.BPE({token: at for at, token in enumerate(_VOCABULARY)}, [], unk_token="<unk>")
    )
    core.post_processor = tokenizers.processors.TemplateProcessing(
        single="$A </s>", special_tokens=[("</s>", _TEXT["eos_token_id"])]
    )
    tokenizer = tf.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>", eos_token="</s>")
    vision = _LAYERS | {"patch_size": 8, "image_size": 32}
    torch.manual_seed(seed)
    if family == "clip":
        model = tf.CLIPModel(tf.CLIPConfig(text_config=_TEXT, vision_config=vision, projection_dim=16))
        pictures = tf.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=_SQUARE)
        processor = tf.CLIPProcessor(pictures, tokenizer)
    elif family == "siglip":
        model = tf.SiglipModel(tf.SiglipConfig(text_config=_TEXT, vision_config=vision))
        processor = tf.SiglipProcessor(tf.SiglipImageProcessorPil(size=_SQUARE), tokenizer)
    else:
        vision = _LAYERS | {"patch_size": 8, "num_patches": 16}
        model = tf.Siglip2Model(tf.Siglip2Config(text_config=_TEXT, vision_config=vision))
        processor = tf.Siglip2Processor(
            tf.Siglip2ImageProcessorPil(patch_size=8, max_num_patches=16), tokenizer
        )
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
