"""What a downstream model needs: vector input, a BiLSTM, the training loop and storage."""
