"""What the effect was worth, against what it cost."""
