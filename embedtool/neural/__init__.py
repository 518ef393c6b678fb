"""Everything torch that models share: devices, word input, the training loop and storage."""
