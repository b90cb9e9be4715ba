"""Sending each candidate, as it finishes, to TensorBoard, MLflow and callbacks."""
