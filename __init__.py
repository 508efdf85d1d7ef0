"""Sayso: a terminal assistant that you talk to."""

import os

# These libraries report to their makers unless told otherwise before they load, and every process of ours starts here.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
