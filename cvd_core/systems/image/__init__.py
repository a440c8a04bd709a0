"""The image branch of DA-ResBiGRU. Only `vgg`, `branch` and what uses them need torch."""
