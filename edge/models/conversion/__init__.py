"""From the makers' files to ONNX, without dlib or PyTorch. Only checked bytes come here."""
