"""The operators as PyTorch's own: schemas, shapes without data, and gradients. All of it imports torch."""
