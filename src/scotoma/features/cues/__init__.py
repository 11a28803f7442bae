"""Have a model write what items lack: indirect hints, paraphrases, and prompts for a generator."""
