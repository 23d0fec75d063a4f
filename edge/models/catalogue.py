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
        "https://github.com/davisking/dlib-models/raw/fd81b6308a6a73d4ce08859eb2f4b628a21e27a2/",
        "dlib_face_recognition_resnet_model_v1.dat.bz2",
        "abb1f61041e434465855ce81c2bd546e830d28bcbed8d27ffbe5bb408b11553a",
        21_428_389,
        "resnet",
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
