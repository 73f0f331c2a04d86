"""The shared network: its inputs, its torch definition, its two runtimes and its decoders."""
