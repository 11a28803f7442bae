"""LoRA tuning. Only this part of a repair needs torch."""
