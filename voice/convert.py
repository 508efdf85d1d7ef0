"""Converts a Whisper checkpoint to CTranslate2. Run as a child process, because it needs torch."""

import sys
from pathlib import Path

if __name__ == "__main__":
    from ctranslate2.converters import TransformersConverter

    source, target = sys.argv[1:]
    copied = [name for name in ("tokenizer.json", "preprocessor_config.json") if Path(source, name).exists()]
    TransformersConverter(source, copy_files=copied).convert(target, quantization="int8")
