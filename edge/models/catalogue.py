"""The makers' files, and what each becomes."""

from typing import NamedTuple


class Source(NamedTuple):
    address: str  # of the folder that holds it
    file: str
    sha256: str
    size: int
    converter: str  # a module of `edge.models.conversion`


_MINIVISION = (
    "https://github.com/minivision-ai/Silent-Face-Anti-Spoofing/raw/"
    "b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models/"
)
SOURCES = {
    "detector.onnx": Source(
        "https://huggingface.co/opencv/face_detection_yunet/resolve/main/",
        "face_detection_yunet_2023mar.onnx",
        "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
        232_589,
        "yunet",
    ),
    "verifier.onnx": Source(
        "https://huggingface.co/opencv/face_recognition_sface/resolve/main/",
        "face_recognition_sface_2021dec_int8bq.onnx",
        "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
        10_667_852,
        "sface",
    ),
    "liveness-near.onnx": Source(
        _MINIVISION,
        "2.7_80x80_MiniFASNetV2.pth",
        "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
        1_849_453,
        "minifasnet",
    ),
    "liveness-wide.onnx": Source(
        _MINIVISION,
        "4_0_0_80x80_MiniFASNetV1SE.pth",
        "84ee1d37d96894d5e82de5a57df044ef80a58be2b218b5ed7cdfd875ec2f5990",
        1_856_130,
        "minifasnet",
    ),
}
