"""Runs OpenCV filters through OpenCL and on the host, and compares the pictures."""

import hashlib
import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy

FILTERS: dict[str, Callable[[Any], Any]] = {
    "grey": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    "gaussian": lambda image: cv2.GaussianBlur(image, (7, 7), 1.5),
    "median": lambda image: cv2.medianBlur(image, 3),
    "sobel": lambda image: cv2.Sobel(image, cv2.CV_16S, 1, 0),
    "dilate": lambda image: cv2.dilate(image, numpy.ones((3, 3), numpy.uint8)),
    "resize": lambda image: cv2.resize(image, (200, 150), interpolation=cv2.INTER_NEAREST),
    "threshold": lambda image: cv2.threshold(image, 100, 255, cv2.THRESH_BINARY)[1],
    "transpose": cv2.transpose,
}
ROUNDING = 2  # levels of 255 by which OpenCV's two implementations may differ


def main() -> int:
    if not cv2.ocl.useOpenCL():
        print("OpenCV found no OpenCL device", file=sys.stderr)
        return 1
    image = numpy.random.default_rng(1).integers(0, 256, (240, 320, 3), numpy.uint8)
    failures = 0
    for name, apply in FILTERS.items():
        on_device = apply(cv2.UMat(image)).get()
        equal = cv2.norm(on_device, apply(image), cv2.NORM_INF) <= ROUNDING
        digest = hashlib.sha256(on_device.tobytes()).hexdigest()[:16]
        print(f"{name}: {'equal' if equal else 'different'} {digest}")
        failures += not equal
    return failures


if __name__ == "__main__":
    sys.exit(main())
