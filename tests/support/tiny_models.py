"""Real transformers architectures with tiny random weights, saved as model folders."""

import string

import tokenizers
import torch
import transformers as tf

SPECIAL = [
    *("<pad>", "<s>", "</s>", "<image>", "<video>", "<fake_token_around_image>", "<global-img>"),
    *("<end_of_utterance>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"),
    *("<boi>", "<eoi>", "<img>", "</img>"),
    *(
        "<|image|>",
        "<|image_start|>",
        "<|image_end|>",
        "<|patch|>",
        "<|tile_x_separator|>",
        "<|tile_y_separator|>",
    ),
    *("[IMG]", "[IMG_BREAK]", "[IMG_END]", "<|video|>", "<|img_thumbnail|>", "<audio>", "<boa>", "<eoa>"),
    *("<|begin_of_video|>", "<|end_of_video|>", "<|channel>", "<channel|>"),
    *(f"<|img_row_{row}_col_{column}|>" for row in range(1, 5) for column in range(1, 5)),
    *(f"<row_{row}_col_{column}>" for row in range(1, 7) for column in range(1, 7)),
]
ID = {token: number for number, token in enumerate(SPECIAL)}
# Large weights make the tokens depend strongly on the picture and on each position.
TEXT = {
    **{"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 8},
    **{"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": len(SPECIAL) + 256},
    **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "initializer_range": 0.3},
}
VISION = {
    **{"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2},
    **{"image_size": 32, "patch_size": 8, "initializer_range": 0.3},
}
SQUARE = {"height": 32, "width": 32}


def _tokenizer(**named_tokens):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: number for number, token in enumerate(SPECIAL + alphabet)}
    core = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    core.post_processor = tokenizers.processors.TemplateProcessing(
        single="<s> $A", special_tokens=[("<s>", 1)]
    )
    core.add_special_tokens(SPECIAL)
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="</s>",
        padding_side="right",  # the default that harms batched generation
        extra_special_tokens=named_tokens,
    )


def _template(picture):
    return (
        "{% for m in messages %}{{ m.role }}: {% for p in m.content %}"
        "{% if p.type == 'image' %}" + picture + "{% else %}{{ p.text }}{% endif %}"
        "{% endfor %};{% endfor %}assistant:"
    )


def _clip_processor(kind, **more):
    return kind(size={"shortest_edge": 32}, crop_size=SQUARE, **more)


def _llava(template=True, **text):
    processor = tf.LlavaProcessor(
        _clip_processor(tf.CLIPImageProcessor),
        _tokenizer(),
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=_template("<image>\n") if template else None,
    )
    text_config = {"model_type": "llama"} | TEXT | text
    return processor, tf.LlavaConfig(
        vision_config=tf.CLIPVisionConfig(**VISION), text_config=text_config, image_token_index=ID["<image>"]
    )


def _llava_next():
    grids = [[32, 64], [64, 32], [64, 64]]
    processor = tf.LlavaNextProcessor(
        _clip_processor(tf.LlavaNextImageProcessor, image_grid_pinpoints=grids),
        _tokenizer(),
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=_template("<image>\n"),
    )
    return processor, tf.LlavaNextConfig(
        vision_config=tf.CLIPVisionConfig(**VISION),
        text_config=tf.MistralConfig(**TEXT, sliding_window=None),
        image_token_index=ID["<image>"],
        image_grid_pinpoints=grids,
    )


def _idefics(name):
    pictures = getattr(tf, f"{name}ImageProcessor")(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    videos = [tf.SmolVLMVideoProcessor()] if name == "SmolVLM" else []
    processor = getattr(tf, f"{name}Processor")(
        pictures, _tokenizer(), *videos, image_seq_len=4, chat_template=_template("<image>")
    )
    return processor, getattr(tf, f"{name}Config")(
        vision_config=VISION, text_config=tf.LlamaConfig(**TEXT), image_token_id=ID["<image>"], pad_token_id=0
    )


def _qwen(name, processor_class, vision, interleaved=False, **text):
    pictures = tf.Qwen2VLImageProcessor(
        patch_size=4, size={"shortest_edge": 16 * 16, "longest_edge": 64 * 64}
    )
    template = _template("<|vision_start|><|image_pad|><|vision_end|>")
    videos = tf.Qwen3VLVideoProcessor() if interleaved else tf.Qwen2VLVideoProcessor()
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    return processor_class(pictures, _tokenizer(), videos, chat_template=template), getattr(
        tf, f"{name}Config"
    )(
        text_config=TEXT
        | {"rope_parameters": rope | ({"mrope_interleaved": True} if interleaved else {})}
        | text,
        vision_config={"depth": 2, "num_heads": 2, "patch_size": 4, "initializer_range": 0.3} | vision,
        image_token_id=ID["<|image_pad|>"],
        video_token_id=ID["<|video_pad|>"],
        vision_start_token_id=ID["<|vision_start|>"],
        vision_end_token_id=ID["<|vision_end|>"],
    )


def _internvl():
    tokenizer = _tokenizer(
        start_image_token="<img>",
        end_image_token="</img>",
        context_image_token="<image>",
        video_token="<video>",
    )
    processor = tf.InternVLProcessor(
        tf.GotOcr2ImageProcessor(size=SQUARE, max_patches=2),
        tokenizer,
        tf.InternVLVideoProcessor(),
        image_seq_length=4,
        chat_template=_template("<image>\n"),
    )
    return processor, tf.InternVLConfig(
        vision_config=VISION, text_config=tf.Qwen2Config(**TEXT), image_token_id=ID["<image>"]
    )


def _gemma3():
    tokenizer = _tokenizer(boi_token="<boi>", eoi_token="<eoi>", image_token="<image>")
    processor = tf.Gemma3Processor(tf.Gemma3ImageProcessor(size=SQUARE), tokenizer, _template("<boi>"), 4)
    return processor, tf.Gemma3Config(
        text_config=TEXT
        | {
            "sliding_window": 24,
            "layer_types": ["sliding_attention", "full_attention"],
            "query_pre_attn_scalar": 8,
            "tie_word_embeddings": False,
        },
        tie_word_embeddings=False,
        initializer_range=0.3,
        vision_config=VISION,
        mm_tokens_per_image=4,
        boi_token_index=ID["<boi>"],
        eoi_token_index=ID["<eoi>"],
        image_token_index=ID["<image>"],
    )


def _qwen3_5(name, **text):
    text |= {"layer_types": ["linear_attention", "full_attention"], "head_dim": 32}
    text |= {
        "linear_key_head_dim": 8,
        "linear_value_head_dim": 8,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 4,
    }
    return _qwen(name, tf.Qwen3VLProcessor, _QWEN_VISION | {"num_position_embeddings": 16}, True, **text)


def _gemma4():
    names = {"boi_token": "<boi>", "eoi_token": "<eoi>", "image_token": "<image>", "audio_token": "<audio>"}
    processor = tf.Gemma4Processor(
        tf.Gemma4AudioFeatureExtractor(),
        tf.Gemma4ImageProcessor(patch_size=4, pooling_kernel_size=2, max_soft_tokens=70),
        _tokenizer(**names, boa_token="<boa>", eoa_token="<eoa>"),
        tf.Gemma4VideoProcessor(),
        _template("<image>"),
    )
    text = {
        "num_hidden_layers": 4,
        "num_kv_shared_layers": 2,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
    }
    text |= {"sliding_window": 8, "global_head_dim": 16, "use_bidirectional_attention": "vision"}
    text |= {"vocab_size_per_layer_input": TEXT["vocab_size"], "hidden_size_per_layer_input": 4}
    text |= {"enable_moe_block": True, "num_experts": 4, "top_k_experts": 2, "moe_intermediate_size": 8}
    vision = {"num_key_value_heads": 2, "head_dim": 8, "patch_size": 4, "pooling_kernel_size": 2}
    return processor, tf.Gemma4Config(
        text_config=TEXT | text | {"tie_word_embeddings": False},
        vision_config=VISION | vision | {"position_embedding_size": 256},
        **{f"{name}_token_id": ID[f"<{name}>"] for name in ("boi", "eoi", "image", "video", "audio")},
        tie_word_embeddings=False,
        initializer_range=0.3,
    )


def _llama4():
    images = tf.Llama4ImageProcessor(size=SQUARE, max_patches=4)
    processor = tf.Llama4Processor(images, _tokenizer(), patch_size=8, chat_template=_template("<|image|>"))
    text = {
        "intermediate_size_mlp": 64,
        "num_local_experts": 2,
        "attention_chunk_size": 16,
        "floor_scale": 16,
    }
    vision = {
        "intermediate_size": 64,
        "vision_output_dim": 16,
        "projector_input_dim": 16,
        "projector_output_dim": 16,
    }
    return processor, tf.Llama4Config(
        text_config=TEXT | text | {"no_rope_layer_interval": 2},
        vision_config=VISION | vision,
        image_token_index=ID["<|patch|>"],
    )


def _mistral3():
    images = tf.PixtralImageProcessor(size={"longest_edge": 48}, patch_size={"height": 4, "width": 4})
    processor = tf.PixtralProcessor(images, _tokenizer(), 4, 2, _template("[IMG]"))
    return processor, tf.Mistral3Config(
        text_config=tf.MistralConfig(**TEXT, sliding_window=None),
        vision_config=tf.PixtralVisionConfig(**VISION | {"image_size": 48, "patch_size": 4}),
        image_token_index=ID["[IMG]"],
        tie_word_embeddings=False,
    )


def _llava_onevision():
    grids = [[32, 32], [32, 64], [64, 32], [64, 64]]
    processor = tf.LlavaOnevisionProcessor(
        tf.LlavaOnevisionImageProcessor(size=SQUARE, image_grid_pinpoints=grids),
        _tokenizer(),
        tf.LlavaOnevisionVideoProcessor(),
        num_image_tokens=16,
        vision_feature_select_strategy="full",
        chat_template=_template("<image>\n"),
    )
    return processor, tf.LlavaOnevisionConfig(
        text_config=tf.Qwen2Config(**TEXT),
        vision_config=tf.SiglipVisionConfig(**VISION, vision_use_head=False),
        image_token_index=ID["<image>"],
        video_token_index=ID["<video>"],
        image_grid_pinpoints=grids,
    )


def _glm4v():
    images = tf.Glm4vImageProcessor(patch_size=4, size={"shortest_edge": 16 * 16, "longest_edge": 64 * 64})
    template = _template("<|vision_start|><|image|><|vision_end|>")
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    return tf.Glm4vProcessor(images, _tokenizer(), tf.Glm4vVideoProcessor(), template), tf.Glm4vConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=_QWEN_VISION
        | {"depth": 2, "num_heads": 2, "patch_size": 4, "image_size": 32, "initializer_range": 0.3},
        image_token_id=ID["<|image|>"],
        video_token_id=ID["<|video|>"],
    )


def _lfm2_vl():
    images = tf.Lfm2VlImageProcessor(
        encoder_patch_size=4, tile_size=32, min_image_tokens=4, max_image_tokens=16, max_tiles=4
    )
    vision = {name: value for name, value in VISION.items() if name != "image_size"}
    return tf.Lfm2VlProcessor(images, _tokenizer(), _template("<image>")), tf.Lfm2VlConfig(
        text_config=tf.Lfm2Config(
            **TEXT, layer_types=["full_attention", "conv"], block_auto_adjust_ff_dim=False
        ),
        vision_config=tf.Siglip2VisionConfig(
            **vision | {"patch_size": 4}, num_patches=64, vision_use_head=False
        ),
        image_token_id=ID["<image>"],
        projector_hidden_size=16,
        tie_word_embeddings=False,
    )


def _paligemma():
    images = tf.SiglipImageProcessor(size=SQUARE)
    images.image_seq_length = 16
    return tf.PaliGemmaProcessor(images, _tokenizer(image_token="<image>")), tf.PaliGemmaConfig(
        text_config=tf.GemmaConfig(
            **TEXT | {"vocab_size": TEXT["vocab_size"] + 1152}, use_bidirectional_attention=True
        ),
        vision_config=tf.SiglipVisionConfig(**VISION, vision_use_head=False),
        image_token_index=ID["<image>"],
        projection_dim=32,
        hidden_size=32,
    )


def _blip():
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[DEC]", *string.ascii_lowercase, *"?.:"]
    words += [f"##{letter}" for letter in string.ascii_lowercase]
    tokenizer = tf.BertTokenizer({word: number for number, word in enumerate(words)}, bos_token="[DEC]")
    text = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    text |= {"vocab_size": len(words), "bos_token_id": 5, "sep_token_id": 3, "initializer_range": 0.3}
    return tf.BlipProcessor(tf.BlipImageProcessor(size=SQUARE), tokenizer), tf.BlipConfig(
        text_config=text, vision_config=VISION, initializer_range=0.3
    )


def _blip2(decoder):
    ids = {name: TEXT[name] for name in ("vocab_size", "pad_token_id", "bos_token_id", "eos_token_id")}
    if decoder == "opt":
        sizes = {"hidden_size": 32, "ffn_dim": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
        text = tf.OPTConfig(**ids, **sizes, word_embed_proj_dim=32, init_std=0.3)
    else:
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}
        text = tf.T5Config(**ids, **sizes, decoder_start_token_id=0, initializer_factor=3.0)
    bridge = {name: VISION[name] for name in VISION if name not in ("image_size", "patch_size")}
    processor = tf.Blip2Processor(tf.BlipImageProcessor(size=SQUARE), _tokenizer(), num_query_tokens=4)
    return processor, tf.Blip2Config(
        vision_config=VISION,
        qformer_config=bridge,
        text_config=text,
        num_query_tokens=4,
        image_token_index=ID["<image>"],
        initializer_range=0.3,
    )


_QWEN_VISION = {"hidden_size": 16, "intermediate_size": 32, "out_hidden_size": 32}
BUILDERS = {
    "idefics3": lambda: _idefics("Idefics3"),
    "smolvlm": lambda: _idefics("SmolVLM"),
    "llava": _llava,
    "llava_next": _llava_next,
    "internvl": _internvl,
    "qwen2_vl": lambda: _qwen("Qwen2VL", tf.Qwen2VLProcessor, {"embed_dim": 16, "hidden_size": 32}),
    "qwen2_5_vl": lambda: _qwen(
        "Qwen2_5_VL", tf.Qwen2_5_VLProcessor, _QWEN_VISION | {"window_size": 16, "fullatt_block_indexes": [1]}
    ),
    "qwen3_vl": lambda: _qwen(
        "Qwen3VL",
        tf.Qwen3VLProcessor,
        _QWEN_VISION | {"deepstack_visual_indexes": [0, 1], "num_position_embeddings": 16},
        interleaved=True,
    ),
    "llava_on_qwen3": lambda: _llava(model_type="qwen3"),
    "llava_without_template": lambda: _llava(template=False),
    "llava_sliding": lambda: _llava(model_type="mistral", sliding_window=24),
    "gemma3": _gemma3,
    "gemma4": _gemma4,
    "qwen3_5": lambda: _qwen3_5("Qwen3_5"),
    "qwen3_5_moe": lambda: _qwen3_5(
        "Qwen3_5Moe",
        num_experts=4,
        num_experts_per_tok=2,
        moe_intermediate_size=8,
        shared_expert_intermediate_size=8,
    ),
    "llama4": _llama4,
    "mistral3": _mistral3,
    "llava_onevision": _llava_onevision,
    "glm4v": _glm4v,
    "lfm2_vl": _lfm2_vl,
    "paligemma": _paligemma,
    "blip": _blip,
    "blip2_opt": lambda: _blip2("opt"),
    "blip2_t5": lambda: _blip2("t5"),
}


def save_tiny_model(family, folder):
    processor, config = BUILDERS[family]()
    torch.manual_seed(0)
    model = tf.AutoModelForImageTextToText.from_config(config)
    if family == "lfm2_vl":  # its outer configuration has no range, so its weights start too small to matter
        for weight in (each for each in model.parameters() if each.ndim > 1):
            torch.nn.init.normal_(weight, std=0.3)
    if family == "gemma3":  # its projection starts at 0, which would hide the image
        torch.nn.init.normal_(model.model.multi_modal_projector.mm_input_projection_weight, std=0.3)
    model.generation_config.eos_token_id = ID["</s>"]
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
