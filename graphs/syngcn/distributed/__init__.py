"""One model on several processes, under torchrun."""
