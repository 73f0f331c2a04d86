"""The language model behind `imitate`. `network`, `learning`, `saved` and `writing` need torch."""
